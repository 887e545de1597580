"""Find and read the Markdown notes whose citations are checked."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.settings import MEGABYTE
from webspace.store.layout import is_space

MAX_NOTE_BYTES = 10 * MEGABYTE

_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_NOT_NOTES = ("source", "logs", "input", "AGENTS.md")


def notes_under(top: Path) -> Iterator[Path]:
    """Markdown files, leaving out hidden ones, links, a space's own files, and spaces inside a space."""
    top_is_space = is_space(top)
    for name, folders, files in os.walk(top):
        folder = Path(name)
        skipped = ("node_modules", *(_NOT_NOTES if is_space(folder) else ()))
        folders[:] = sorted(
            child
            for child in folders
            if child[0] != "." and child not in skipped and not (top_is_space and is_space(folder / child))
        )
        for file in sorted(files):
            path = folder / file
            is_markdown = file.lower().endswith(_SUFFIXES) and file[0] != "." and file not in skipped
            if is_markdown and path.is_file() and not path.is_symlink():
                yield path


def read_note(path: Path) -> str:
    with path.open("rb") as file:
        return decode_note(file.read(MAX_NOTE_BYTES + 1), str(path))


def decode_note(data: bytes, name: str) -> str:
    if len(data) > MAX_NOTE_BYTES:
        raise WebspaceError(
            "too_large", f"{name} is over {MAX_NOTE_BYTES // MEGABYTE} MB.", "Split the note."
        )
    text = _decoded(data)
    if "\0" in text or data.startswith((b"%PDF-", b"{\\rtf")):
        raise WebspaceError(
            "unsupported_document", f"{name} is not a text file.", "Save the note as Markdown."
        )
    return text


def _decoded(data: bytes) -> str:
    if data.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return data.decode("utf-32", "replace")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    # UTF-16 without its mark: any link puts these bytes in the file.
    if (link := data.find(b":\0/\0/")) >= 0:
        return data.decode("utf-16-be" if link % 2 else "utf-16-le", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from webspace.extract.files.text import decode

        return decode(data)
