"""Read a report in any format: its claims, what each one cites, and what could not be read."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from webspace.notes.claims import NoteClaim, Uncited, cut_claims
from webspace.notes.dating import date_of
from webspace.notes.files import MAX_NOTE_BYTES, NOTE_SUFFIXES, read_note
from webspace.notes.latex.files import read_paper
from webspace.notes.latex.markdown import as_markdown, is_latex
from webspace.notes.library import Library, NoLibrary
from webspace.notes.model import Skipped
from webspace.notes.reading import read_citations

_LATEX_SUFFIXES = (".tex", ".ltx", ".latex")
# From the remarks on a PDF's pages that could not be read.
_LOST_PAGES = ("text is missing", "cannot be decoded", "damaged and")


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
    if path.name.lower().endswith((*NOTE_SUFFIXES, *_LATEX_SUFFIXES, ".txt")):
        return parse_report(read_note(path), library, path)
    markdown, unread = _converted(path)
    report = _parse_markdown(markdown, library, path)
    return replace(report, skipped=unread + report.skipped)


def parse_report(text: str, library: Library | None = None, path: Path | None = None) -> ReadReport:
    """Read a report's text. With its `path`, the files beside it that it relies on are read too."""
    library = library or NoLibrary()
    suffix = path.suffix.lower() if path else ""
    if suffix in _LATEX_SUFFIXES or (suffix not in NOTE_SUFFIXES and is_latex(text)):
        return _parse_latex(text, library, path)
    return _parse_markdown(text, library, path)


def _parse_markdown(text: str, library: Library, path: Path | None) -> ReadReport:
    draft = read_citations(text, library, path)
    claims, uncited = cut_claims(draft.blocks)
    return ReadReport(
        text, claims, uncited, sorted(draft.skipped, key=lambda each: each.line), date_of(draft)
    )


def _parse_latex(tex: str, library: Library, path: Path | None) -> ReadReport:
    paper = read_paper(tex, path, library.bibliography.read_file)
    report = _parse_markdown(as_markdown("\n".join(paper.lines)), library, path)

    def placed(claim: NoteClaim) -> NoteClaim:
        file, line = paper.origins[claim.line - 1]
        return (
            claim
            if (file, line) == (paper.origins[0][0], claim.line)
            else replace(claim, place=f"{file}:{line}")
        )

    return replace(report, claims=list(map(placed, report.claims)), skipped=paper.skipped + report.skipped)


def _converted(path: Path) -> tuple[str, list[Skipped]]:
    from webspace.extract.convert import convert
    from webspace.extract.files import formats, read_file
    from webspace.extract.files.failures import check_size

    if formats.format_of(path, path.name) is formats.HTML:
        check_size(path.name, path.stat().st_size, MAX_NOTE_BYTES)
        # The whole page, because the default engine may take a list of references for a menu.
        return convert(path.read_bytes(), engine="full").markdown, []
    # A reviewer's comment is no part of the report, and a link in it is not the sentence's citation.
    document = read_file(path, with_links=True, with_comments=False)
    lost = [note for note in document.notes if any(words in note for words in _LOST_PAGES)]
    advice = "Audit a copy that has its text, such as the Word file."
    return document.markdown, [Skipped("unread_pages", 1, f"In this file, {note}. {advice}") for note in lost]
