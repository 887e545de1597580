"""Web pages on disk, which are converted as `fetch` converts them."""

from __future__ import annotations

from pathlib import Path

from webspace.extract.document import Document
from webspace.extract.files.sample import Sample
from webspace.extract.sniff import HTML_DOCUMENT


def recognise(sample: Sample) -> bool:
    # Without its zero bytes and its byte order mark, the markup of UTF-16 is ASCII.
    start = sample.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    # Many programs export an HTML table under the name .xls.
    return bool(HTML_DOCUMENT.match(start)) or (sample.suffix == ".xls" and "<table" in start.lower())


def read(path: Path, name: str, url: str | None) -> Document:
    from webspace.extract.convert import convert

    return convert(path.read_bytes(), url)
