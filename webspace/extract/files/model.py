"""What a format's reader is given, and what it may give back besides a plain `Document`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

from webspace.extract.document import Document
from webspace.results import Progress


def _ignore(done: int, total: int | None, label: str) -> None:
    pass


@dataclass(frozen=True)
class DocumentFile:
    path: Path
    #: What it was called where it came from. Messages use this name.
    name: str
    #: The address that it came from.
    url: str | None = None
    #: The path of tesseract; None if scans are not to be read.
    tesseract: str | None = None
    #: Tesseract's names for the languages to expect. Empty chooses among those that are installed.
    languages: tuple[str, ...] = ()
    #: OCR starts no page after this many seconds.
    ocr_seconds: float = math.inf
    progress: Progress = _ignore
    #: Whether a PDF's links behind words are kept. Other formats always keep theirs.
    with_links: bool = False


@dataclass(frozen=True)
class SavedPage(Document):
    """A page that a browser saved, with the address and the time (UTC) that the file gives for it."""

    saved_from: str = ""
    saved_at: str | None = None
