"""Web pages on disk, which are converted as `fetch` converts them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime

from webspace import urls
from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile, SavedPage
from webspace.extract.files.sample import Sample
from webspace.extract.sniff import HTML_DOCUMENT
from webspace.text.decoding import known_charset

# The comments that SingleFile, and a browser's "Save page as", put at the top.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:(?:Page saved with|Archive processed by) SingleFileZ?\s+url: |saved from url=\(\d+\))(\S+)"
)
_SAVED_AT = re.compile(r"saved date: \w+ (\w+ \d+ \d{4} [\d:]+ GMT[-+]\d{4})")
_TOP_BYTES = 10_000


def recognise(sample: Sample) -> bool:
    # Without its zero bytes and its byte order mark, the markup of UTF-16 is ASCII.
    start = sample.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    # Many programs export an HTML table under the name .xls.
    return bool(HTML_DOCUMENT.match(start)) or (sample.suffix == ".xls" and "<table" in start.lower())


def read(file: DocumentFile) -> Document:
    data = file.path.read_bytes()
    top = data[:_TOP_BYTES].decode(errors="replace")
    address, date, saved_at = _SAVED_FROM.search(top), _SAVED_AT.search(top), None
    with suppress(ValueError):
        saved_at = datetime.strptime(date[1], "%b %d %Y %H:%M:%S GMT%z") if date else None
    return saved_page(data, file.url, None, address[1] if address else None, saved_at)


def saved_page(
    data: bytes | str, url: str | None, charset: str | None, saved_from: str | None, saved_at: datetime | None
) -> Document:
    """Convert a page. If it names the web address that it was saved from, the result is a `SavedPage`."""
    from webspace.extract.convert import convert

    original = None
    with suppress(WebspaceError):
        original = (
            urls.normalise(urls.parse(saved_from))
            if saved_from and re.match("https?://", saved_from)
            else None
        )
    document = convert(data, original or url, encoding=known_charset(charset))
    if original is None:
        return document
    moment = saved_at and saved_at.replace(tzinfo=saved_at.tzinfo or UTC).astimezone(UTC)
    return SavedPage(
        **vars(document),
        saved_from=original,
        saved_at=moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None,
    )
