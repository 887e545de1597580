"""Documents to Markdown: PDF, spreadsheets, CSV, docx, HTML and plain text."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path, PurePath

from webspace.extract.document import Document
from webspace.extract.files.failures import MAX_PDF_BYTES, MAX_TEXT_BYTES, check_size
from webspace.extract.files.kinds import Kind, kind_of

__all__ = ["read_file"]


def read_file(path: Path, name: str | None = None, url: str | None = None) -> Document:
    """Read a document. `name` is its original file name, when that of `path` is not; `url`, where it was.

    A file that cannot be opened raises OSError; any fault in its content raises WebspaceError.
    """
    name = name or path.name
    kind = kind_of(path, name)
    check_size(name, path.stat().st_size, MAX_PDF_BYTES if kind in ("pdf", "docx") else MAX_TEXT_BYTES)
    document = _read(kind, path, name, url)
    if not document.markdown.strip():
        document = replace(document, notes=(*document.notes, "the file holds no text"))
    return document if document.title else replace(document, title=PurePath(name).stem)


def _read(kind: Kind, path: Path, name: str, url: str | None) -> Document:
    # Each reader's libraries take time to import, so only the one that is needed is.
    match kind:
        case "pdf":
            from webspace.extract.files.pdf import read_pdf

            return read_pdf(path, name)
        case "spreadsheet":
            from webspace.extract.files.spreadsheet import read_spreadsheet

            return read_spreadsheet(path, name)
        case "docx":
            from webspace.extract.files.docx import read_docx

            return read_docx(path, name)
        case "html":
            from webspace.extract.convert import convert

            return convert(path.read_bytes(), url)
        case "csv":
            from webspace.extract.files.delimited import read_delimited

            return read_delimited(path, name)
        case "text":
            from webspace.extract.files.text import read_text

            return read_text(path, name)
