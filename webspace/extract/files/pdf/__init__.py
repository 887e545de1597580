"""PDF files."""

from __future__ import annotations

from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.sample import Sample


def recognise(sample: Sample) -> bool:
    # Viewers accept up to 1,024 bytes of junk before the header.
    starts = sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")
    return starts or (sample.suffix == ".pdf" and not sample.parts and b"%PDF-" in sample.head[:1024])


def read(file: DocumentFile) -> Document:
    from webspace.extract.files.pdf.reader import read_pdf

    return read_pdf(file)
