"""Write a citation of a quote, having checked that its source has it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from webspace.audit.captured import Quotable, quotable
from webspace.audit.cited_sources import dated
from webspace.audit.quote_checker import GET_THE_HISTORY, STRUCK_OUT, is_struck_out
from webspace.audit.quotes.matching import Passage
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.versions import pick_version, pin
from webspace.errors import WebspaceError, require
from webspace.escaping import CONTROLS, as_paragraph
from webspace.hints import Hint, Option
from webspace.notes.citations import format_citation
from webspace.notes.cited_quotes import parse_citations
from webspace.notes.files import read_note, shown_path
from webspace.notes.save_note import append_to_note, note_path, one_writer
from webspace.results import Result
from webspace.store.ledger import Row, Source, text_file
from webspace.store.store import Store
from webspace.terminal import one_line
from webspace.text.plain import plain_text, readable

MAX_QUOTE_CHARS = 10_000

_MAX_EARLIER_VERSIONS = 20
_WRAPPED = re.compile(r"\s*[\"“„«「『‘'](.+)[\"”“»」』’']\s*", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Cited(Result):
    #: Markdown, to paste into a note.
    citation: str
    quote: str
    id: str
    url: str
    title: str
    version: str
    #: Where the quote is in the source.
    file: str
    line: int
    page: int | None
    #: The number that is printed on that page.
    page_label: str | None = None
    #: Whether the source's words were read from an image.
    ocr: bool = False
    comment: str | None = None
    #: The note that it was appended to.
    note: str | None = None

    def __str__(self) -> str:
        return f"{self.comment}\n\n{self.citation}" if self.comment else self.citation


def cite(
    ctx: Context,
    source: str,
    quote: str,
    *,
    at: str | None = None,
    to: str | os.PathLike[str] | None = None,
    comment: str | None = None,
    place: tuple[int, int] = (0, 0),
) -> Cited:
    """A Markdown citation that pins the source's version: the current one, or that of `at`.

    For words that occur twice, `place` is a line of the text, and how many of them to pass over from there.
    """
    store = ctx.require_store()
    cited = _cite(store, store.source(str(source), removed=bool(at)), quote, at, place)
    cited = replace(cited, comment=as_paragraph(CONTROLS.sub("", comment or "")) or None)
    require(
        _ends_with_citation(str(cited), cited),
        "The comment would hide the citation below it.",
        "Close its code block or HTML comment.",
    )
    if to is not None:
        with one_writer(ctx):
            cited = replace(cited, note=_append(ctx, note_path(ctx, to), cited))
    ctx.log("cite", url=cited.url, status="ok", id=cited.id)
    return cited


def _append(ctx: Context, path: Path, cited: Cited) -> str:
    name = shown_path(ctx, path)
    require(
        not path.exists() or _ends_with_citation(f"{read_note(path)}\n\n{cited}", cited),
        f"{name} ends inside a code block or an HTML comment, where a citation would not count.",
        "Close it, or name another note.",
    )
    append_to_note(path, str(cited))
    return name


def _ends_with_citation(note: str, cited: Cited) -> bool:
    line = len(re.findall(r"\r\n?|\n", note)) - cited.citation.count("\n") + 1
    return any(found.line == line and found.quote == cited.quote for found in parse_citations(note))


def _cite(store: Store, source: Source, quote: str, at: str | None, place: tuple[int, int]) -> Cited:
    require(re.search(r"\w", quote), "The quote has no words.", "Copy some from the source.")
    require(
        len(quote) <= MAX_QUOTE_CHARS, f"The quote is over {MAX_QUOTE_CHARS:,} characters.", "Shorten it."
    )
    version = pick_version(store, source, at) if at else source.current
    text = quotable(store, version)
    if text is None:
        raise _no_text(source, version)
    passage = text.find(quote)
    if passage is None and (wrapped := _WRAPPED.fullmatch(quote)):
        passage = text.find(quote := wrapped[1])
    if passage is None:
        raise _not_found(store, source, text, quote)
    from_line = (each for each in text.finder.find_all(quote) if each.line >= place[0])
    chosen = next(islice(from_line, place[1], None), passage)
    is_first, passage = chosen == passage, chosen
    title = one_line(version.get("title") or source.title, 150)
    # Prefer the source's own spelling, unless the quote has an ellipsis: it would be filled in.
    wordings = [readable(plain_text(quote, excerpt=True)), quote]
    wordings.insert(len(wordings) if re.search(r"[…⋯]|\. ?\. ?\.", quote) else 0, passage.text)
    for wording in wordings:
        citation = _written(source, version, title, wording, passage, is_first)
        # Return only a citation that `verify` can read back.
        if (read_back := parse_citations(citation)) and text.find(read_back[0].quote):
            return Cited(
                citation=citation,
                quote=read_back[0].quote,
                id=source.id,
                url=source.url,
                title=title,
                version=pin(version),
                file=text_file(version) or source.file,
                line=text.line_of(passage),
                page=passage.page,
                page_label=passage.page_label,
                ocr=passage.ocr,
            )
    raise WebspaceError(
        "quote_not_found", "This quote cannot be written so that it verifies.", "Quote a shorter part of it."
    )


def _written(source: Source, version: Row, title: str, wording: str, passage: Passage, is_first: bool) -> str:
    # One of the user's own files has no address on the web, so the link is to its copy in the space.
    url = source.url if source.url.startswith(("http://", "https://")) else source.file
    # No viewer of files follows a fragment, but it still tells which of two places is meant.
    fragment = "" if (source.is_file or passage.page) and is_first else passage.fragment
    return format_citation(
        wording,
        title=title,
        url=url,
        version=pin(version),
        fragment=fragment,
        page=passage.page,
        page_label=passage.page_label,
        ocr=passage.ocr,
        provenance=provenance(version),
    )


def _no_text(source: Source, version: Row) -> WebspaceError:
    if text_file(version) is None:
        return WebspaceError(
            "unsupported_document", f"{source.file} has no text to quote.", "Use another source."
        )
    if version is source.current and not source.removed:
        return WebspaceError(
            "version_unavailable",
            f"{source.text_file} is missing or edited, and this copy's history lacks the captured text.",
            "Restore the file, or fetch the page again.",
        )
    return WebspaceError(
        "version_unavailable",
        f"Version {pin(version)} is not in this copy of the space.",
        f"Cite the current version, or do this first. {GET_THE_HISTORY}",
    )


def _not_found(store: Store, source: Source, text: Quotable, quote: str) -> WebspaceError:
    message, hint = f"The quote is not in source {source.id}.", "Copy the words exactly; … may skip text."
    if is_struck_out(text, quote):
        message += f" {STRUCK_OUT}"
    elif nearest := text.finder.nearest(quote):
        message += (
            f' The nearest passage, at line {text.line_of(nearest)}, is: "{one_line(nearest.text, 600)}"'
        )
    else:
        message += " Nothing in it is close."
    for number, version in list(enumerate(source.versions, 1))[::-1][:_MAX_EARLIER_VERSIONS]:
        if version is not text.version and (other := quotable(store, version)) and other.find(quote):
            hint = Hint(
                f"It is in version {number}, of {dated(source, version)}; ",
                Option("at", number),
                " cites that one.",
            )
            break
    return WebspaceError("quote_not_found", message, hint)
