"""The limits on documents, and the ways in which reading one fails."""

from __future__ import annotations

from webspace.errors import WebspaceError

MB = 1_000_000
#: PDF and docx files, whose bulk is mostly pictures that are never loaded.
MAX_PDF_BYTES = 500 * MB
#: Every other kind of file.
MAX_TEXT_BYTES = 50 * MB
#: The XML inside a docx or a spreadsheet.
MAX_UNPACKED_BYTES = 100 * MB
MAX_PAGES = 5_000
#: Rows times columns, over all sheets.
MAX_CELLS = 5_000_000


def check_size(name: str, size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise too_large(f"{name} {verb} {size / MB:,.1f} MB; the limit is {limit // MB} MB.")


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise too_large(f"{name} spans {cells:,} cells or more; the limit is {MAX_CELLS:,}.")


def too_large(message: str) -> WebspaceError:
    return WebspaceError("too_large", message, "Split it, or save just the part that you need.")


def broken(name: str, why: str) -> WebspaceError:
    hint = "Download or export it again; it may have been cut short."
    return WebspaceError("broken_document", f"{name} cannot be read: {why.rstrip('.')}.", hint)


def encrypted(name: str) -> WebspaceError:
    hint = "Open it with its password and save a copy without one."
    return WebspaceError("encrypted_document", f"{name} is encrypted.", hint)


def unsupported(name: str, what: str) -> WebspaceError:
    hint = "Convert it to PDF, docx, xlsx, xls, ods, CSV, HTML or text."
    return WebspaceError("unsupported_document", f"{name} is {what}, which cannot be read as text.", hint)
