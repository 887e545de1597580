"""Documents to Markdown. `formats.py` lists the formats."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from webspace import clock
from webspace.extract.document import Document
from webspace.extract.files.failures import check_size
from webspace.extract.files.model import DocumentFile
from webspace.programs import find_program

if TYPE_CHECKING:
    from webspace.results import Progress
    from webspace.settings import Ocr

__all__ = ["read_file"]

# A caller with a time budget needs some of it for the last page, and for storing the text.
_RESERVE_SECONDS = 5


def read_file(
    path: Path,
    name: str | None = None,
    url: str | None = None,
    ocr: Ocr | None = None,
    progress: Progress | None = None,
    *,
    with_links: bool = False,
    with_comments: bool = True,
) -> Document:
    """Read a document. `name` is its original file name, and `url` the address that it came from.

    Scans are read only if `ocr` is given; `progress` hears of each such page.
    A PDF's links behind words are kept only `with_links`, and Office comments only `with_comments`.
    A file that cannot be opened raises OSError; any fault in its content raises WebspaceError.
    """
    from webspace.extract.files.formats import TEXT, format_of
    from webspace.extract.files.workers import POOL

    name = name or path.name
    format = format_of(path, name)
    check_size(name, path.stat().st_size, format.max_bytes)
    file = DocumentFile(
        path,
        name,
        url,
        progress=progress or DocumentFile.progress,
        with_links=with_links,
        with_comments=with_comments,
    )
    if ocr and ocr.enabled and (tesseract := find_program("tesseract")):
        file = replace(
            file,
            tesseract=tesseract,
            languages=ocr.languages,
            ocr_seconds=clock.budget_left() - _RESERVE_SECONDS,
        )
    document = format.read(file) if format is TEXT else POOL.read(file)
    if not document.markdown.strip():
        document = replace(document, notes=(*document.notes, "the file holds no text"))
    return document if document.title else replace(document, title=PurePath(name).stem)
