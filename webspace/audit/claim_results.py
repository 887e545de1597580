"""What an audit gives, and how it is printed."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from webspace.audit.quote_checker import Verdict
from webspace.hints import Command, Hint, InShell
from webspace.results import Failure, Result, counted
from webspace.terminal import one_line

ClaimStatus = Literal["quoted", "found", "outdated", "doubtful", "uncaptured", "misquoted"]
#: From best to worst.
CLAIM_STATUSES: tuple[ClaimStatus, ...] = (
    "quoted",
    "found",
    "outdated",
    "doubtful",
    "uncaptured",
    "misquoted",
)
Opinion = Literal["supported", "unsupported", "unsure"]

MAX_LISTED = 20

_MAX_LINES_NAMED = 10
_MAX_DEAD_LINKS = 10
_SEE_THE_REST = Hint(
    InShell("--all lists every claim", Hint("fix these and call ", Command("audit"), " again"))
)


@dataclass(frozen=True, kw_only=True)
class Evidence(Result):
    """A sentence of a source."""

    id: str
    #: The line of the source's text file, in this version.
    line: int
    text: str
    url: str
    version: str
    #: In a PDF: the page counted from 1, and the number that is printed on it.
    page: int | None = None
    page_label: str | None = None
    #: Whether the words were read from an image.
    ocr: bool = False

    def __str__(self) -> str:
        place = f"{self.id}:{self.line}" + (f", p. {self.page_label}" if self.page_label else "")
        return f'{place}{" (OCR)" if self.ocr else ""}: "{one_line(self.text, 300)}"'


@dataclass(frozen=True, kw_only=True)
class Claim(Result):
    """A sentence, list item or table row that cites something, and what its sources say."""

    file: str
    #: Its first and last line. For a docx, PDF or HTML report, they are lines of the Markdown it converts to.
    line: int
    end_line: int
    #: Without markup and citation marks.
    text: str
    urls: list[str]
    status: ClaimStatus
    #: The figures and dates that the sources lack, as the claim writes them.
    missing: list[str] = field(default_factory=list)
    #: The closest sentences first. For `outdated`, they are from the earlier version.
    evidence: list[Evidence] = field(default_factory=list)
    reason: str | None = None
    quotations: list[Verdict] = field(default_factory=list)
    #: For `outdated`: what the page says in the evidence's place. None if it was removed.
    now: str | None = None
    #: Another source that has the passage.
    other_id: str | None = None
    other_url: str | None = None
    #: Whether it is in another language than its source, so that only figures and names were compared.
    other_language: bool = False
    #: What the decision model thinks of the evidence. It never changes the status.
    opinion: Opinion | None = None
    #: The page that it is on, in a report that is a PDF.
    page: int | None = None
    _strict: bool = field(default=False, repr=False)
    _closeness: float = field(default=1.0, repr=False)

    @property
    def failed(self) -> bool:
        return self.status in ("misquoted", "uncaptured") or (
            self._strict and self.status in ("doubtful", "outdated")
        )

    def __str__(self) -> str:
        page = f" (p. {self.page})" if self.page else ""
        lines = [f"{self.file}:{self.line}{page}: {self.status}: {one_line(self.text, 300)}"]
        lines += [one_line(self.reason, 700)] if self.reason else []
        if self.status not in ("found", "quoted") and self.urls:
            lines.append(f"cites: {one_line(' '.join(self.urls), 200)}")
        lines += map(str, self.evidence[: 2 if self.status == "doubtful" else 1])
        lines += [f'now: "{one_line(self.now, 300)}"'] if self.now else []
        if self.other_id:
            lines.append(f"Another source has it: {self.other_id}  {one_line(self.other_url or '', 200)}")
        lines += [f"The decision model's opinion: {self.opinion}."] if self.opinion else []
        return "\n    ".join(lines)


@dataclass(frozen=True, kw_only=True)
class Audited(Result):
    #: In the order of the notes.
    claims: list[Claim]
    files: list[str]
    #: How many claims have each status.
    counts: dict[str, int]
    #: How many sentences cite nothing, and so were not checked.
    uncited: int = 0
    #: With `fetch`: how many links were captured, and those that could not be.
    fetched: int = 0
    dead_links: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _see_the_rest: str = field(default=_SEE_THE_REST, repr=False)

    @property
    def failed(self) -> bool:
        return any(claim.failed for claim in self.claims)

    def summary(self) -> str:
        lines = list(self.warnings)
        if self.fetched or self.dead_links:
            lines.append(f"Fetched {counted(self.fetched, 'link')}; {len(self.dead_links):,} failed.")
        for failure in self.dead_links[:_MAX_DEAD_LINKS]:
            status = f" {failure.error.status}" if failure.error.status else ""
            lines.append(f"    {failure.error.code}{status}  {one_line(failure.url, 200)}")
        if len(self.dead_links) > _MAX_DEAD_LINKS:
            lines.append(f"    ... and {len(self.dead_links) - _MAX_DEAD_LINKS:,} more")
        seen = f"{counted(len(self.claims), 'claim')} in {counted(len(self.files), 'file')}"
        if not self.claims:
            lines.append(f"Saw {seen}: nothing was checked. A claim is a sentence that cites an address.")
            return "\n".join(lines)
        counts = ", ".join(f"{n:,} {status}" for status, n in reversed(self.counts.items()) if n)
        lines.append(f"Audited {seen}: {counts}.")
        if self.uncited:
            lines.append(f"Not checked: {counted(self.uncited, 'sentence')} with no citation.")
        if self.counts["found"]:
            lines.append(
                "`found` means that the source has a close passage and the figures. It is not proof."
            )
        return "\n".join(lines)

    def describe(self, most: int | None = None) -> str:
        """The claims, worst first, then the counts. With `most`, an uncaptured link is listed once."""
        groups: dict[object, list[Claim]] = defaultdict(list)
        for position, claim in enumerate(sorted(self.claims, key=_urgency)):
            is_grouped = most is not None and claim.status == "uncaptured" and not claim.other_id
            groups[(claim.file, *claim.urls, claim.reason) if is_grouped else position].append(claim)
        listed = list(groups.values())
        if most is not None and len(listed) > most:
            # Links that were never captured must leave room for the claims that were checked and failed.
            room = max(
                most // 4, most - sum(self.counts[name] for name in ("misquoted", "doubtful", "outdated"))
            )
            surplus = {id(group) for group in [g for g in listed if g[0].status == "uncaptured"][room:]}
            listed = [group for group in listed if id(group) not in surplus][:most]
        rest = len(self.claims) - sum(map(len, listed))
        more = [f"... and {rest:,} more: {self._see_the_rest}."] if rest else []
        return "\n".join([*map(_described, listed), *more, self.summary()])

    def __str__(self) -> str:
        return self.describe(MAX_LISTED)


def _urgency(claim: Claim) -> tuple[int, bool, bool, bool, float]:
    return (
        -CLAIM_STATUSES.index(claim.status),
        not claim.missing,
        claim.opinion != "unsupported",
        not claim.reason,
        claim._closeness,
    )


def _described(group: list[Claim]) -> str:
    first, *others = group
    if not others:
        return str(first)
    lines = list(dict.fromkeys(str(claim.line) for claim in others))
    where = "line" if len(lines) == 1 else "lines"
    named = ", ".join(lines[:_MAX_LINES_NAMED]) + (", …" if len(lines) > _MAX_LINES_NAMED else "")
    return f"{first}\n    The same goes for {counted(len(others), 'more claim')}, at {where} {named}."
