"""Documents to Markdown. `formats.py` lists the formats."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path, PurePath

from webspace.extract.document import Document
from webspace.extract.files.failures import check_size

__all__ = ["read_file"]


def read_file(path: Path, name: str | None = None, url: str | None = None) -> Document:
    """Read a document. `name` is its original file name, and `url` the address that it came from.

    A file that cannot be opened raises OSError; any fault in its content raises WebspaceError.
    """
    from webspace.extract.files.formats import format_of

    name = name or path.name
    format = format_of(path, name)
    check_size(name, path.stat().st_size, format.max_bytes)
    document = format.read(path, name, url)
    if not document.markdown.strip():
        document = replace(document, notes=(*document.notes, "the file holds no text"))
    return document if document.title else replace(document, title=PurePath(name).stem)
