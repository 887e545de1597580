"""The limits on documents, and the ways in which reading one fails."""

from __future__ import annotations

from webspace.errors import WebspaceError

MB = 1_000_000
#: Formats whose bulk is mostly pictures.
MAX_PICTURED_BYTES = 500 * MB
#: Every other kind of file.
MAX_TEXT_BYTES = 50 * MB
#: The XML inside a zip file, and the text that any file gives.
MAX_UNPACKED_BYTES = 250 * MB
MAX_PAGES = 5_000
#: Rows times columns, over all sheets.
MAX_CELLS = 5_000_000


def memory_limit(size: int) -> int:
    """The bytes of memory that reading a file of this size may take."""
    return min(800 * MB + 150 * size, 4000 * MB)


def time_limit(size: int) -> float:
    """The seconds of processor time that reading a file of this size may take, OCR apart."""
    return min(12 + 100 * max(size - 50_000, 0) / MB, 900)


def out_of_memory(name: str) -> WebspaceError:
    return too_large(f"{name} needs more memory to read than a file of its size is given.")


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


def library_failed(name: str, error: ImportError) -> WebspaceError:
    message = (
        f"A library that is needed to read {name} does not load ({error}). The file itself may be sound."
    )
    return WebspaceError(
        "missing_extra", message, "In webspace's folder, run: pip install --force-reinstall ."
    )


def encrypted(name: str) -> WebspaceError:
    hint = "Open it with its password and save a copy without one."
    return WebspaceError("encrypted_document", f"{name} is encrypted.", hint)


def unsupported(name: str, what: str) -> WebspaceError:
    hint = "Convert it to PDF, an Office format, HTML or text."
    return WebspaceError("unsupported_document", f"{name} is {what}, which cannot be read as text.", hint)
