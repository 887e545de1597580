"""Judge quotations against what a space has captured."""

from __future__ import annotations

import dataclasses
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from webspace.audit.captured import Quotable
from webspace.audit.cited_sources import CitedSources, dated, shown_address
from webspace.audit.quotes.matching import Passage, QuoteFinder, find_quote
from webspace.audit.quotes.successors import successor
from webspace.capture.provenance import provenance
from webspace.context.versions import pin, version_with_hash
from webspace.errors import WebspaceError
from webspace.notes.cited_quotes import Citation
from webspace.results import Result
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.terminal import one_line
from webspace.text.pages import select_pages

Status = Literal["ok", "outdated", "unavailable", "not_found", "unknown_source"]
#: From best to worst.
STATUSES: tuple[Status, ...] = ("ok", "outdated", "unavailable", "not_found", "unknown_source")

GET_THE_HISTORY = "Get the space's full history: git fetch --unshallow"
READ_DIFFERENTLY = "The source has not changed, but its text is now extracted differently."
STRUCK_OUT = "The source has struck out some of these words."

_MAX_OTHER_SOURCES = 5


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    #: The note, and the line on which the quote starts.
    file: str
    line: int
    status: Status
    quote: str
    url: str
    #: The version that the citation names.
    pinned: str | None = None
    id: str | None = None
    title: str | None = None
    #: The version that has the quote, and where: the line of its file, and the page of a PDF.
    version: str | None = None
    source_line: int | None = None
    page: int | None = None
    #: The number that is printed on that page.
    page_label: str | None = None
    #: Whether the source's words were read from an image.
    ocr: bool = False
    #: What the current text says in the quote's place.
    nearest: str | None = None
    #: For `outdated`: nothing has taken the quote's place.
    removed: bool = False
    #: The id and address of another source that has the quote.
    other_id: str | None = None
    other_url: str | None = None
    reason: str | None = None
    _strict: bool = dataclasses.field(default=False, repr=False)
    _found_in: tuple[Row, Passage] | None = dataclasses.field(default=None, repr=False, compare=False)

    @property
    def failed(self) -> bool:
        return self.status != "ok" if self._strict else self.status in ("not_found", "unknown_source")

    def __str__(self) -> str:
        lines = [f'{self.file}:{self.line}: {self.status}: "{one_line(self.quote, 240)}"']
        lines.append(f"source: {'' if self.id is None else self.id + '  '}{one_line(self.url, 200)}")
        lines += [self.reason] if self.reason else []
        if self.nearest:
            lines.append(
                f'{"now" if self.status == "outdated" else "nearest"}: "{one_line(self.nearest, 400)}"'
            )
        if self.other_id:
            lines.append(f"It is in another source: {self.other_id}  {one_line(self.other_url or '', 200)}")
        return "\n    ".join(lines)


class CitationChecker:
    """Checks citations. With `look_elsewhere`, a quote that its source lacks is sought in the others."""

    def __init__(self, sources: CitedSources, *, strict: bool = False, look_elsewhere: bool = True) -> None:
        self._sources = sources
        self._strict = strict
        self._look_elsewhere = look_elsewhere

    def verdict(self, file: str, citation: Citation) -> Verdict | None:
        """The best verdict that any of its links gives. None if none of them can lead to a source."""
        addresses = dict.fromkeys((citation.url, *citation.other_urls))
        verdicts = [verdict for address in addresses for verdict in self._verdicts(file, citation, address)]
        best = min(verdicts, key=lambda verdict: STATUSES.index(verdict.status), default=None)
        if best and self._look_elsewhere and best.status in ("not_found", "unknown_source"):
            other = self._other_source(citation.quote)
            return dataclasses.replace(best, other_id=other.id, other_url=other.url) if other else best
        return best

    def _verdicts(self, file: str, citation: Citation, address: str) -> list[Verdict]:
        sources = self._sources.at(address)
        if sources is None:
            return []
        if address != citation.url:
            citation = Citation(citation.line, citation.quote, address)
        unknown = Verdict(
            file=file,
            line=citation.line,
            status="unknown_source",
            quote=citation.quote,
            url=shown_address(address),
            pinned=citation.version,
            reason="This address was never captured. Fetch it, then verify again.",
            _strict=self._strict,
        )
        # One address may have several sources (the page, selections, a download). A pinned version picks one.
        meant = [source for source in sources if _pinned(source, citation)] or sources
        return [dataclasses.replace(unknown, **self._judge(source, citation)) for source in meant] or [
            unknown
        ]

    def _judge(self, source: Source, citation: Citation) -> dict[str, Any]:
        about: dict[str, Any] = {"id": source.id, "title": one_line(source.title), "reason": None}
        pinned = _pinned(source, citation)
        current = None if source.removed else self._sources.text(source.current)
        if current and (passage := current.find(citation.quote)):
            reason = _remark(source, citation, current, passage)
            return about | _place(current, passage) | {"status": "ok", "reason": reason}
        if current is None and not source.removed:
            # Not `unavailable`, or editing a source file would be a way to get any quote through.
            return about | {"status": "not_found", "reason": why_no_text(source)}
        earlier = source.versions[::-1] if source.removed else source.versions[-2::-1]
        missing = []
        for version in sorted(earlier, key=lambda version: version is not pinned):
            text = self._sources.text(version)
            if text is None:
                missing += [version] if ledger.text_file(version) else []
            elif passage := text.find(citation.quote):
                if is_only_reread(source, version):
                    return about | _place(text, passage) | {"status": "ok", "reason": READ_DIFFERENTLY}
                now = successor(citation.quote, text.finder, current.finder) if current else None
                reason = f"The quote is in the version of {dated(source, version)}.{since_then(source, now)}"
                outdated = {"status": "outdated", "reason": reason, "nearest": now, "removed": now is None}
                return about | _place(text, passage) | outdated
        nearest = current and current.finder.nearest(citation.quote)
        about["nearest"] = nearest.text if nearest else None
        if missing and (citation.version is None or pinned in missing):
            reason = (
                f"It is not in the current text, and this copy lacks version {pin(pinned or missing[0])}."
            )
            return about | {"status": "unavailable", "reason": f"{reason} {GET_THE_HISTORY}"}
        if current and is_struck_out(current, citation.quote):
            return about | {"status": "not_found", "reason": STRUCK_OUT}
        unknown_pin = citation.version is not None and pinned is None
        return about | {"status": "not_found", "reason": _no_such_version(citation) if unknown_pin else None}

    def _other_source(self, quote: str) -> Source | None:
        for source in self._sources.likely_to_have(quote, _MAX_OTHER_SOURCES):
            if (text := self._sources.text(source.current)) and text.find(quote):
                return source
        return None


def is_only_reread(source: Source, version: Row) -> bool:
    """Whether every later version came from a new extractor, so that the page or file is as it was."""
    later = takewhile(lambda other: other is not version, reversed(source.versions))
    return not source.removed and all(other.get("reason") == "extractor" for other in later)


def since_then(source: Source, now: str | None) -> str:
    """A sentence to follow the date of an earlier version, if nothing has taken the passage's place."""
    if source.removed:
        return " The source has been removed."
    return "" if now else " It has since been removed from the page."


def is_struck_out(text: Quotable, quote: str) -> bool:
    """Whether a quote that was not found takes in words that the page has crossed out."""
    body = text.text.body
    return bool(re.search("~~|</(?:s|del|strike)>", body) and QuoteFinder(body, keep_struck=True).find(quote))


def _pinned(source: Source, citation: Citation) -> Row | None:
    return version_with_hash(source, citation.version) if citation.version else None


def _place(text: Quotable, passage: Passage) -> dict[str, Any]:
    return {
        "version": pin(text.version),
        "source_line": text.line_of(passage),
        "page": passage.page,
        "page_label": passage.page_label,
        "ocr": passage.ocr,
        "_found_in": (text.version, passage),
    }


def _remark(source: Source, citation: Citation, text: Quotable, passage: Passage) -> str | None:
    """A remark on a quote that was found, such as a wrong page number; None if there is none."""
    if citation.page and passage.page and citation.page != passage.page:
        with suppress(WebspaceError):
            if find_quote(select_pages(text.text.body, str(citation.page)), citation.quote):
                return None
        printed = f" (printed as {passage.page_label})" if passage.page_label != str(passage.page) else ""
        return f"It is on page {passage.page}{printed}, not {citation.page}."
    if citation.version and not _pinned(source, citation):
        return _no_such_version(citation)
    if stand_in := provenance(text.version):
        return f"Checked against {'an ' if stand_in.startswith('archived') else ''}{stand_in}."
    if source.gone:
        return "The page has gone from the web; its captured text has the quote."
    return (
        "The source's words were read by OCR, so compare them with the page itself." if passage.ocr else None
    )


def _no_such_version(citation: Citation) -> str:
    return f"The ledger has no version {citation.version} of this source."


def why_no_text(source: Source) -> str:
    if source.text_file is None:
        return f"{source.file} has no text to check a quote against."
    return (
        f"{source.text_file} is missing or has been edited, and this copy's history lacks the captured text. "
        "Restore the file, or fetch the page again."
    )
