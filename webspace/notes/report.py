"""Read a report in any format: its claims, what each one cites, and what could not be read."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from webspace.notes.claims import NoteClaim, Uncited, claims_in
from webspace.notes.files import MAX_NOTE_BYTES, NOTE_SUFFIXES, read_note
from webspace.notes.model import Skipped


class Library(Protocol):
    """What the space knows, as far as reading a report needs it."""

    def is_known(self, address: str) -> bool:
        """Whether a relative path or an `@key` names a source or a work."""


@dataclass(frozen=True)
class ReadReport:
    #: The report as Markdown. All line numbers are lines of this text.
    text: str
    claims: list[NoteClaim]
    #: The sentences that cite nothing.
    uncited: list[Uncited]
    #: What may hold claims or citations and was not read. A report with any is not fully checked.
    skipped: list[Skipped]
    #: When it says that it was written, or that its sources were read: `2026`, `2026-05` or `2026-05-03`.
    date: str = ""


def read_report(path: Path, library: Library) -> ReadReport:
    """Read a Markdown, text, LaTeX, Word, HTML or PDF file."""
    return parse_report(_as_markdown(path), library)


def parse_report(text: str, library: Library) -> ReadReport:
    """Read a report that is in no file."""
    found = claims_in(text, library.is_known)
    return ReadReport(text, found.claims, found.uncited_sentences, [])


def _as_markdown(path: Path) -> str:
    if path.name.lower().endswith((*NOTE_SUFFIXES, ".txt")):
        return read_note(path)
    from webspace.extract.convert import convert
    from webspace.extract.files import formats, read_file
    from webspace.extract.files.failures import check_size

    if formats.format_of(path, path.name) is not formats.HTML:
        return read_file(path, with_links=True).markdown
    check_size(path.name, path.stat().st_size, MAX_NOTE_BYTES)
    # The whole page, because the default engine may take a list of references for a menu.
    return convert(path.read_bytes(), engine="full").markdown
