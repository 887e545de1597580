"""Check the quotations in Markdown notes, word for word."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from webspace import clock
from webspace.audit.cited_sources import CitedSources
from webspace.audit.quote_checker import STATUSES, CitationChecker, Verdict
from webspace.context.context import Context
from webspace.hints import Command, Hint, InShell
from webspace.notes.cited_quotes import Citation, parse_citations, quotations_in
from webspace.notes.files import Names, chosen_notes, read_note, readable_notes
from webspace.notes.reading import read_citations, references_in
from webspace.results import Result, counted
from webspace.store.layout import enclosing_space
from webspace.store.store import Store

MAX_LISTED = 20
_SEE_THE_REST = Hint(
    InShell("`citations` has them all", Hint("fix these and call ", Command("verify"), " again"))
)


@dataclass(frozen=True, kw_only=True)
class Verified(Result):
    citations: list[Verdict]
    #: The notes that were read.
    files: list[str]
    #: How many citations have each status.
    counts: dict[str, int]
    #: Quotations that have no link, and links that have no quotation.
    unchecked_quotations: int = 0
    unchecked_links: int = 0
    _try_audit: str = field(
        default=Hint(Command("audit"), " checks the claims that quote nothing."), repr=False
    )
    _see_the_rest: str = field(default=_SEE_THE_REST, repr=False)

    @property
    def failed(self) -> bool:
        return any(citation.failed for citation in self.citations)

    def summary(self) -> str:
        seen = f"{counted(len(self.citations), 'citation')} in {counted(len(self.files), 'file')}"
        if not self.citations:
            checked = f"Saw {seen}: nothing was checked. A citation is a quotation with a link."
        else:
            checked = f"Checked {seen}: {', '.join(f'{n:,} {name}' for name, n in self.counts.items() if n)}."
        if not self.unchecked_quotations and not self.unchecked_links:
            return checked
        return (
            f"{checked}\nNot checked: {counted(self.unchecked_quotations, 'quotation')} with no link, "
            f"and {counted(self.unchecked_links, 'link')} with no quotation. {self._try_audit}"
        )

    def describe(self, most: int | None = None) -> str:
        """The citations that need a look, then the counts."""
        listed = [citation for citation in self.citations if citation.status != "ok" or citation.reason]
        if most is None or len(listed) <= most:
            return "\n".join([*map(str, listed), self.summary()])
        worst = sorted(listed, key=lambda citation: -STATUSES.index(citation.status))[:most]
        more = f"... and {len(listed) - most:,} more: {self._see_the_rest}."
        return "\n".join([*map(str, worst), more, self.summary()])

    def __str__(self) -> str:
        return self.describe(MAX_LISTED)


def verify(ctx: Context, files: Names = (), *, text: str | None = None, strict: bool = False) -> Verified:
    """Check the quotations in these files and folders and in `text`; with neither, in every note."""
    notes = chosen_notes(ctx, files, text)
    by_space: dict[Path | None, list[tuple[str, str]]] = defaultdict(list)
    for path, label in notes.items():
        note = read_note(path)
        # A note that cites nothing needs no space, so the one around it is not opened.
        if ctx.store or references_in(note):
            by_space[None if ctx.store else enclosing_space(path.resolve().parent)].append((label, note))
    if text:
        by_space[None].append(("-", text))
    verdicts: list[Verdict] = []
    unchecked: Counter[str] = Counter()
    for root, texts in by_space.items():
        with closing(Store(root)) if root else nullcontext(ctx.store) as store:
            if store is None and not any(parse_citations(note) for _, note in texts):
                continue
            with closing(CitedSources(ctx, store)) as sources:
                citations = _citations(sources, texts, unchecked)
                verdicts += _verdicts(CitationChecker(sources, strict=strict), citations)
    tally = Counter(verdict.status for verdict in verdicts)
    result = Verified(
        citations=verdicts,
        files=[*notes.values(), *([] if text is None else ["-"])],
        counts={status: tally[status] for status in STATUSES},
        unchecked_quotations=unchecked["quotations"],
        unchecked_links=unchecked["links"],
    )
    ctx.log(
        "verify", status="failed" if result.failed else "ok", files=result.files[:50], counts=result.counts
    )
    return result


def verify_notes(ctx: Context, *, look_elsewhere: bool = False) -> list[Verdict]:
    """Check the citations in all the space's notes. An unreadable note is skipped with a warning."""
    with closing(CitedSources(ctx)) as sources:
        citations = _citations(sources, readable_notes(ctx), Counter())
        return _verdicts(CitationChecker(sources, look_elsewhere=look_elsewhere), citations)


def _citations(
    sources: CitedSources, notes: Iterable[tuple[str, str]], unchecked: Counter[str]
) -> list[tuple[str, Citation]]:
    """Each citation, with its note's name. Quotations with no link, and links with none, are counted."""
    citations = []
    for label, note in notes:
        blocks = read_citations(note, sources).blocks
        quotations = list(quotations_in(blocks))
        citations += [(label, quotation.citation()) for quotation in quotations if quotation.has_address]
        used = {id(link) for quotation in quotations for link in quotation.links}
        prose = [block for block in blocks if not block.is_reference]
        unchecked["links"] += sum(id(link) not in used for block in prose for link in block.links if link.url)
        unchecked["quotations"] += sum(
            not (quotation.has_address or quotation.blocks[0].is_reference) for quotation in quotations
        )
    return citations


def _verdicts(checker: CitationChecker, citations: list[tuple[str, Citation]]) -> list[Verdict]:
    verdicts: dict[int, Verdict | None] = dict.fromkeys(range(len(citations)))
    # Source by source, so that each text is prepared once and few are held in memory.
    for position in sorted(verdicts, key=lambda position: citations[position][1].url):
        clock.check_cancelled()
        verdicts[position] = checker.verdict(*citations[position])
    return [verdict for verdict in verdicts.values() if verdict]
