"""Web pages on disk, which are converted as `fetch` converts them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile, web_address, with_origin
from webspace.extract.files.sample import Sample
from webspace.extract.sniff import HTML_DOCUMENT
from webspace.text.decoding import known_charset

_SAVED_FROM = re.compile(
    r"""<!--\s*(?:
        (?:Page\ saved\ with|Archive\ processed\ by)\ SingleFileZ?\s+url:\   # SingleFile
      | saved\ from\ url=\(\d+\)                                            # a browser's "Save page as"
      | Saved\ from\ (?=http)                                               # monolith
    )(\S+)""",
    re.VERBOSE,
)
_SINGLEFILE_DATE = re.compile(r"saved date: \w+ (\w+ \d+ \d{4} [\d:]+ GMT[-+]\d{4})")
_MONOLITH_DATE = re.compile(r" at (\S+) using monolith")
_TOP_BYTES = 10_000


def recognise(sample: Sample) -> bool:
    # Without its zero bytes and its byte order mark, the markup of UTF-16 is ASCII.
    start = sample.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    # Many programs export an HTML table under the name .xls.
    return bool(HTML_DOCUMENT.match(start)) or (sample.suffix == ".xls" and "<table" in start.lower())


def read(file: DocumentFile) -> Document:
    data = file.path.read_bytes()
    top = data[:_TOP_BYTES].decode(errors="replace")
    address = _SAVED_FROM.search(top)
    return saved_page(data, file.url, None, address[1] if address else None, _saved_at(top))


def _saved_at(top: str) -> datetime | None:
    with suppress(ValueError):
        if date := _SINGLEFILE_DATE.search(top):
            return datetime.strptime(date[1], "%b %d %Y %H:%M:%S GMT%z")
        if date := _MONOLITH_DATE.search(top):
            return datetime.fromisoformat(date[1])
    return None


def saved_page(
    data: bytes | str, url: str | None, charset: str | None, saved_from: str | None, saved_at: datetime | None
) -> Document:
    """Convert a page. If it names the web address that it was saved from, the result is a `SavedPage`."""
    from webspace.extract.convert import convert

    document = convert(data, web_address(saved_from) or url, encoding=known_charset(charset))
    return with_origin(document, saved_from, saved_at)
