"""What a format's reader is given, and what it may give back besides a plain `Document`."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from webspace import urls
from webspace.errors import WebspaceError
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
    #: Whether a PDF's links behind words are kept, and the works in a Word file's citation fields.
    with_links: bool = False
    #: Whether an Office file's comments are kept, as footnotes.
    with_comments: bool = True


@dataclass(frozen=True)
class SavedPage(Document):
    """A saved or clipped page, with the address and the time (UTC) that the file gives for it."""

    saved_from: str = ""
    saved_at: str | None = None


def web_address(claimed: str | None) -> str | None:
    """The address that a file gives for itself, if it is one on the web."""
    if not claimed or not re.match("https?://", claimed, re.IGNORECASE):
        return None
    try:
        return urls.normalise(urls.parse(claimed))
    except WebspaceError:
        return None


def with_origin(document: Document, saved_from: str | None, saved_at: datetime | None) -> Document:
    """A `SavedPage`, if the file names the web address that it was saved from."""
    address = web_address(saved_from)
    if address is None:
        return document
    moment = saved_at and saved_at.replace(tzinfo=saved_at.tzinfo or UTC).astimezone(UTC)
    return SavedPage(
        **vars(document),
        saved_from=address,
        saved_at=moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None,
    )
