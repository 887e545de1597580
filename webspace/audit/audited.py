"""What a whole audit gives, and how it is printed."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from webspace.audit.claim_results import Claim, Evidence, worst_first
from webspace.hints import Command, Hint, InShell, Option
from webspace.results import Failure, Result, counted
from webspace.terminal import one_line

MAX_LISTED = 20

_MAX_LINES_NAMED = 10
_MAX_DEAD_LINKS = 10
_SEE_THE_REST = Hint(
    InShell("--all lists every claim", Hint("call ", Command("audit"), " with an ", Option("offset")))
)
_SEE_UNCHANGED = Hint("Without ", Option("since"), ", every claim is listed.")
_HOW_TO_DECIDE = Hint(
    "Mend each, or record what you find with ",
    InShell("`webspace verdict CLAIM supported|unsupported`", Hint(Command("record_verdicts"))),
    ".",
)


@dataclass(frozen=True, kw_only=True)
class UncitedSentence(Result):
    """A sentence that states a figure, a date or a quotation, and cites nothing."""

    file: str
    line: int
    text: str
    #: Always "uncited", which tells it from a claim.
    status: str = "uncited"
    #: The figures, dates and quotations in it.
    states: list[str]
    #: The passage in the space that could back it, if there is one.
    evidence: list[Evidence] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: uncited: {one_line(self.text, 300)}"]
        for found in self.evidence:
            lines += [f"could cite: {one_line(found.url, 200)}", str(found)]
        if not self.evidence:
            lines.append("No passage in the space backs it.")
        return "\n    ".join(lines)


@dataclass(frozen=True, kw_only=True)
class Audited(Result):
    #: In the order of the notes. With `since`, only those that have to be read again.
    claims: list[Claim]
    files: list[str]
    #: How many of `claims` have each status.
    counts: dict[str, int]
    #: How many sentences cite nothing, and so were not checked.
    uncited: int = 0
    #: With `uncited`: those of them that state a figure, a date or a quotation.
    uncited_sentences: list[UncitedSentence] | None = None
    #: What looked like citations but could not be read. Any of it fails a strict audit.
    skipped: list[str] = field(default_factory=list)
    #: With `since`: how many claims are as they were, and how many of those still fail.
    unchanged: int | None = None
    unchanged_failing: int = 0
    #: With `fetch`: how many links were captured, and those that could not be.
    fetched: int = 0
    dead_links: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: The file that was written.
    output: str | None = None
    _strict: bool = field(default=False, repr=False)
    _reviewed: bool = field(default=False, repr=False)
    _see_the_rest: str = field(default=_SEE_THE_REST, repr=False)
    _see_unchanged: str = field(default=_SEE_UNCHANGED, repr=False)
    _how_to_decide: str = field(default=_HOW_TO_DECIDE, repr=False)

    @property
    def failed(self) -> bool:
        is_empty = not self.claims and not self.unchanged
        if self._strict and (self.skipped or is_empty):
            return True
        return bool(self.unchanged_failing) or any(claim.failed for claim in self.claims)

    def summary(self) -> str:
        """What was skipped comes first, since every count below it leaves that out."""
        lines = [
            *self.skipped,
            *self.warnings,
            *self._of_fetching(),
            *self._of_claims(),
            *self._of_links(),
            *self._of_verdicts(),
            *self._of_uncited(),
            *self._of_judging(),
            *self._of_outcome(),
        ]
        return "\n".join(lines)

    def describe(self, most: int | None = None) -> str:
        """The claims, worst first, then the counts. With `most`, an uncaptured link is listed once."""
        groups: dict[object, list[Claim]] = defaultdict(list)
        for position, claim in enumerate(worst_first(self.claims)):
            is_plain = claim.status == "uncaptured" and not claim.other_id and not claim.verdict
            if most is not None and is_plain:
                groups[claim.file, *claim.urls, claim.reason].append(claim)
            else:
                groups[position].append(claim)
        listed = list(groups.values())[:most]
        lines = [_described(group) for group in listed]
        if rest := len(self.claims) - sum(map(len, listed)):
            lines.append(f"... and {rest:,} more: {self._see_the_rest}.")
        lines += map(str, self.uncited_sentences or ())
        return "\n".join([*lines, self.summary()])

    def __str__(self) -> str:
        return self.describe(MAX_LISTED)

    def _of_fetching(self) -> list[str]:
        if not self.fetched and not self.dead_links:
            return []
        lines = [f"Fetched {counted(self.fetched, 'link')}; {len(self.dead_links):,} failed."]
        for failure in self.dead_links[:_MAX_DEAD_LINKS]:
            status = f" {failure.error.status}" if failure.error.status else ""
            lines.append(f"    {failure.error.code}{status}  {one_line(failure.url, 200)}")
        if len(self.dead_links) > _MAX_DEAD_LINKS:
            lines.append(f"    ... and {len(self.dead_links) - _MAX_DEAD_LINKS:,} more")
        return lines

    def _of_claims(self) -> list[str]:
        seen = f"{counted(len(self.claims), 'claim')} in {counted(len(self.files), 'file')}"
        if self.claims:
            counts = ", ".join(f"{n:,} {status}" for status, n in reversed(self.counts.items()) if n)
            lines = [f"Audited {seen}: {counts}."]
        elif self.unchanged:
            lines = ["No claim is new or reworded, and no source has changed."]
        else:
            lines = [f"Saw {seen}: nothing was checked. A claim is a sentence that cites an address."]
        not_shown = f"Not shown: {counted(self.unchanged or 0, 'unchanged claim')}"
        if self.unchanged_failing:
            lines.append(f"{not_shown}, {self.unchanged_failing:,} still failing. {self._see_unchanged}")
        elif self.unchanged:
            lines.append(f"{not_shown}.")
        return lines

    def _of_links(self) -> list[str]:
        states = Counter[str](
            {link.url: link.state for claim in self.claims for link in claim.links}.values()
        )
        names = {"dead": "dead", "failed": "failed", "untried": "not tried", "removed": "removed"}
        counts = [f"{states[state]:,} {name}" for state, name in names.items() if state in states]
        return [f"Links with no source: {', '.join(counts)}."] if counts else []

    def _of_verdicts(self) -> list[str]:
        if not self._reviewed and not any(claim.verdict for claim in self.claims):
            return []
        tally = Counter(map(_verdict_kind, self.claims))
        kinds = ("supported", "unsupported", "disputed", "lapsed", "with none")
        return [
            f"Verdicts: {', '.join(f'{tally[kind]:,} {kind}' for kind in kinds if tally[kind]) or 'none'}."
        ]

    def _of_uncited(self) -> list[str]:
        if not self.uncited:
            return []
        line = f"Not checked: {counted(self.uncited, 'sentence')} with no citation."
        if self.uncited_sentences is not None:
            line += f" With a figure, a date or a quotation: {len(self.uncited_sentences):,}."
        return [line]

    def _of_judging(self) -> list[str]:
        lines = []
        if judges := {claim.judge for claim in self.claims if claim.judge}:
            lines.append(f"Judged by {'; '.join(sorted(judges))}.")
        if any(claim.status == "found" and not claim.standing for claim in self.claims):
            lines.append(
                "`found` means that the source has a close passage and the figures. It is not proof."
            )
        return [" ".join(lines)] if lines else []

    def _of_outcome(self) -> list[str]:
        lines = []
        if failing := [claim for claim in self.claims if claim.failed]:
            line = f"Failing: {counted(len(failing), 'claim')}."
            if any(not claim.standing and claim.status != "misquoted" for claim in failing):
                line += f" {self._how_to_decide}"
            lines.append(line)
        if self._strict:
            kind = "review" if self._reviewed else "strict audit"
            lines.append(f"The {kind} {'fails' if self.failed else 'passes'}.")
        if self.output:
            lines.append(f"Wrote {self.output}.")
        return lines


def _verdict_kind(claim: Claim) -> str:
    if claim.verdict is None:
        return "with none"
    if claim.verdict.lapsed:
        return "lapsed"
    return "disputed" if len(claim.standing) > 1 else claim.verdict.value


def _described(group: list[Claim]) -> str:
    first, *others = group
    if not others:
        return str(first)
    lines = list(dict.fromkeys(str(claim.line) for claim in others))
    where = "line" if len(lines) == 1 else "lines"
    named = ", ".join(lines[:_MAX_LINES_NAMED]) + (", …" if len(lines) > _MAX_LINES_NAMED else "")
    return f"{first}\n    The same goes for {counted(len(others), 'more claim')}, at {where} {named}."
