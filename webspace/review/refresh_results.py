"""What `refresh` reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from webspace.audit.claim_results import Claim, ClaimVerdict
from webspace.audit.quote_checker import Verdict
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.results import Result, counted

_MAX_LISTED = 20


@dataclass(frozen=True, kw_only=True)
class Revisit(Result):
    #: `same`, `changed`, `gone`, `held`, `skipped` or `failed`; or `new` for an alias with a new text.
    status: str
    id: str
    url: str
    title: str
    file: str
    error: WebspaceError | None = None
    #: `extractor` if the status is `changed` only because the page was extracted again.
    reason: str | None = None
    note: str | None = None

    @property
    def failed(self) -> bool:
        return self.status in ("held", "failed")

    @property
    def label(self) -> str:
        return "extracted again" if self.reason == "extractor" else self.status

    def to_dict(self) -> dict[str, object]:
        return {key: value for key, value in super().to_dict().items() if value is not None}

    def __str__(self) -> str:
        remarks = "".join(f"\n         {remark}" for remark in (self.error, self.note) if remark)
        return f"{self.label:8} {self.id}  {self.url}{remarks}"


@dataclass(frozen=True, kw_only=True)
class Refreshed(Result):
    sources: list[Revisit]
    #: The quotations in the space's notes that the sources no longer have.
    outdated: list[Verdict]
    #: The other claims in the notes whose evidence has gone.
    outdated_claims: list[Claim] = field(default_factory=list)
    #: The verdicts whose claim has changed, or whose evidence has gone.
    lapsed_verdicts: list[ClaimVerdict] = field(default_factory=list)
    #: A line for each retraction, concern or correction that was not known before.
    notices: list[str] = field(default_factory=list)
    #: A line for each scholarly service that did not answer.
    warnings: list[str] = field(default_factory=list)
    dry_run: bool = False
    #: How many addresses were due but not reached, because the caller's time ran out.
    remaining: int = 0
    _more_sources: str = field(default=Hint(Command("diff"), " lists what changed"), repr=False)
    _more_citations: str = field(default=Hint(Command("verify"), " lists them"), repr=False)
    _more_claims: str = field(default=Hint(Command("audit"), " lists them"), repr=False)

    @property
    def failed(self) -> bool:
        return any(revisit.failed for revisit in self.sources)

    def describe(self, most: int | None = None) -> str:
        counts = Counter(revisit.label for revisit in self.sources)
        summary = ", ".join(f"{count:,} {label}" for label, count in counts.items())
        summary = summary or ("time ran out" if self.remaining else "nothing was due")
        # The unchanged ones are only counted, unless there are few.
        listed = [r for r in self.sources if r.status != "same" or len(self.sources) <= _MAX_LISTED]
        lines = _first(listed, most, self._more_sources)
        lines.append(f"Revisited {counted(len(self.sources), 'source')}: {summary}.")
        if counts["extracted again"]:
            lines.append("Where a source was extracted again, only the extractor changed, not the page.")
        if self.dry_run:
            lines.append("This was a dry run: nothing was stored, and the notes were not checked.")
        lines += self.warnings
        if self.notices:
            lines += ["", f"{counted(len(self.notices), 'new notice')} about papers:", *self.notices]
        if self.outdated:
            lines += ["", f"{counted(len(self.outdated), 'citation')} outdated:"]
            lines += _first(self.outdated, most and most // 2, self._more_citations)
        if self.outdated_claims:
            lines += ["", f"{counted(len(self.outdated_claims), 'claim')} whose evidence has gone:"]
            lines += _first(self.outdated_claims, most and most // 2, self._more_claims)
        if self.lapsed_verdicts:
            lines += ["", f"{counted(len(self.lapsed_verdicts), 'verdict')} lapsed:"]
            lines += _first(self.lapsed_verdicts, most and most // 2, self._more_claims)
        return "\n".join([*lines, self._way_on] if self._way_on else lines)

    def __str__(self) -> str:
        return self.describe(_MAX_LISTED)


def _first(results: Sequence[Result], most: int | None, rest: str) -> list[str]:
    lines = [str(result) for result in results[:most]]
    return lines + [f"... and {len(results) - len(lines):,} more; {rest}."] * (len(lines) < len(results))
