"""Record what a person or an agent has decided about a claim, having checked their evidence."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from posixpath import basename
from typing import Any, get_args

from webspace import clock
from webspace.audit.cite import MAX_QUOTE_CHARS
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_checker import ClaimChecker
from webspace.audit.claim_ids import claim_id
from webspace.audit.claim_results import Claim, ClaimVerdict, VerdictValue
from webspace.audit.support import Judge
from webspace.audit.verdicts.recent_reports import likely_reports
from webspace.audit.verdicts.standing import as_shown, has_words, present_sources
from webspace.capture.outside import is_private
from webspace.context.context import Context
from webspace.context.versions import pin
from webspace.errors import WebspaceError, require, require_choice
from webspace.hints import Command, Hint
from webspace.notes.claims import NoteClaim
from webspace.results import Result, counted
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.store.verdict_files import (
    VerdictRecord,
    commit_verdicts,
    read_verdicts,
    user_name,
    write_verdict,
)
from webspace.terminal import one_line
from webspace.urls import without_credentials

MAX_COMMENT_CHARS = 2000

_MAX_NAME_CHARS = 100
_PASSAGES_SHOWN = 2
_START_OF_ID = re.compile(r"[0-9a-f]{4,12}")
_KEYS = ("claim", "value", "evidence", "source", "comment")


@dataclass(frozen=True, kw_only=True)
class RefusedVerdict(Result):
    claim: str
    error: WebspaceError

    def __str__(self) -> str:
        return f"Refused {self.claim}: {self.error}"


@dataclass(frozen=True, kw_only=True)
class RecordedVerdicts(Result):
    recorded: list[ClaimVerdict]
    refused: list[RefusedVerdict]

    @property
    def failed(self) -> bool:
        return bool(self.refused)

    def __str__(self) -> str:
        count = f"Recorded {counted(len(self.recorded), 'verdict')}; {len(self.refused):,} refused."
        return "\n".join([*map(str, self.refused), count])


def verdict(
    ctx: Context,
    claim: str | Claim,
    value: str,
    *,
    evidence: str | None = None,
    source: str | None = None,
    comment: str | None = None,
    by: str | None = None,
    agent: bool = False,
) -> ClaimVerdict:
    """Record and commit one verdict. `claim` is a claim that an audit gave, its id, or the start of that."""
    asked = {"claim": claim, "value": value, "evidence": evidence, "source": source, "comment": comment}
    result = record_verdicts(ctx, [asked], by=by, agent=agent)
    if result.refused:
        raise result.refused[0].error
    return result.recorded[0]


def record_verdicts(
    ctx: Context, verdicts: Iterable[Mapping[str, Any]], *, by: str | None = None, agent: bool = False
) -> RecordedVerdicts:
    """Record many in one commit. One that is refused does not stop the others."""
    store, verdicts = ctx.require_store(), list(verdicts)
    require(all(isinstance(each, Mapping) for each in verdicts), "Each verdict must be a mapping.")
    reviewer, agent = _reviewer(ctx, by, agent)
    accepted, refused = [], []
    with closing(CitedSources(ctx)) as sources:
        claims = _ClaimFinder(ctx, sources, [_name(asked) for asked in verdicts])
        for asked in verdicts:
            clock.check_cancelled()
            try:
                unknown = ", ".join(map(str, asked.keys() - _KEYS))
                require(not unknown, f"A verdict has no {unknown}.", f"It has {', '.join(_KEYS)}.")
                claim = asked["claim"] if isinstance(asked.get("claim"), Claim) else claims.find(_name(asked))
                accepted.append(_checked(sources, claim, asked, reviewer, agent))
            except WebspaceError as error:
                refused.append(RefusedVerdict(claim=one_line(_name(asked), 40), error=error))
        recorded = []
        if accepted:
            with store.writer.locked():
                recorded = _write(store, accepted)
    ctx.log("verdict", status="failed" if refused else "ok", recorded=len(recorded), refused=len(refused))
    return RecordedVerdicts(recorded=recorded, refused=refused)


class _ClaimFinder:
    """Reads only as many reports as it takes."""

    def __init__(self, ctx: Context, sources: CitedSources, names: list[str]) -> None:
        self._reports = likely_reports(ctx, sources, [name for name in names if _START_OF_ID.fullmatch(name)])
        self._checker = ClaimChecker(sources, Judge.of(ctx, cached_only=True), look_elsewhere=False)
        self._seen: dict[str, tuple[str, NoteClaim]] = {}

    def find(self, name: str) -> Claim:
        hint = Hint(Command("audit"), " shows the id of each claim, which changes when its words do.")
        require(_START_OF_ID.fullmatch(name), f"{one_line(name, 60)!r} is not the id of a claim.", hint)
        # The start of an id may fit a claim of a later report too, so only a whole id ends the search.
        while name not in self._seen and (unread := next(self._reports, None)):
            label, report = unread
            for note in report.claims:
                self._seen.setdefault(claim_id(note.text, note.urls), (label, note))
        matches = [known for known in self._seen if known.startswith(name)]
        if not matches:
            message = f"No claim has the id {name}, in the notes or in the reports that were audited here."
            raise WebspaceError("unknown_claim", message, hint)
        require(
            len(matches) == 1, f"{name} starts several ids: {', '.join(matches)}.", "Give more of the id."
        )
        return self._checker.check(*self._seen[matches[0]])


def _name(asked: Mapping[str, Any]) -> str:
    claim = asked.get("claim")
    return claim.id if isinstance(claim, Claim) else _given(asked, "claim").lower()


def _given(asked: Mapping[str, Any], key: str) -> str:
    return str(asked.get(key) or "").strip()


def _reviewer(ctx: Context, by: str | None, agent: bool) -> tuple[str, bool]:
    """An agent's name always starts with "agent", so it can neither pass for a person nor replace one."""
    name = one_line(by or "", _MAX_NAME_CHARS)
    if re.match(r"agent\b", name, re.IGNORECASE):
        return name, True
    if agent:
        return f"agent ({name})" if name else "agent", True
    return name or user_name(ctx.require_store()), False


def _checked(
    sources: CitedSources, claim: Claim, asked: Mapping[str, Any], by: str, agent: bool
) -> tuple[VerdictRecord, bool]:
    """The record, not yet dated, and whether it has to stay private."""
    value, evidence = _given(asked, "value").lower(), _given(asked, "evidence")
    named, comment = _given(asked, "source"), _given(asked, "comment")
    require_choice("The verdict", value, get_args(VerdictValue))
    require(len(comment) <= MAX_COMMENT_CHARS, f"The comment is over {MAX_COMMENT_CHARS:,} characters.")
    cited = present_sources(sources, claim.urls)
    candidates = cited
    if named:
        # A link, a DOI or a key, as a report writes it; else an id or a file.
        candidates = present_sources(sources, [named]) or [sources.store.source(named)]
    if value == "supported":
        _require_supportable(claim, cited, candidates, lacks_evidence=agent and not evidence)
    require(evidence or not named, "A source was given with no evidence.", "Add its words, or leave it out.")
    record = VerdictRecord(
        text=claim.text,
        verdict=value,
        by=by,
        at="",
        agent=agent,
        comment=without_credentials(one_line(comment, MAX_COMMENT_CHARS)),
        claim=claim.id,
        cites=claim.urls,
        doubted=[link.url for link in claim.links if link.doubts],
    )
    if evidence:
        source, evidence = _source_with(sources, candidates, evidence)
        record = replace(record, evidence=evidence, source=source.id)
        cited = [*cited, source]
    else:
        shown = (found.text.removesuffix("…") for found in claim.evidence[:_PASSAGES_SHOWN])
        record = replace(record, shown=[words for words in shown if has_words(sources, cited, words)])
    record = replace(record, versions={source.id: pin(source.current) for source in cited})
    return record, claim.is_private or any(map(is_private, cited))


def _require_supportable(
    claim: Claim, cited: list[Source], candidates: list[Source], *, lacks_evidence: bool
) -> None:
    if claim.status == "misquoted":
        raise WebspaceError(
            "verdict_refused",
            f"A verdict cannot clear a misquotation. {claim.reason}",
            "Correct the quotation, or take away its quotation marks.",
        )
    if lacks_evidence:
        raise WebspaceError(
            "verdict_refused",
            "An agent's `supported` needs evidence.",
            "Give the source's own words as its evidence.",
        )
    if others := {source.id for source in candidates} - {source.id for source in cited}:
        raise WebspaceError(
            "verdict_refused",
            f"The claim does not cite source {others.pop()}, so a reader could not find its support.",
            "Cite that source in the report, and audit again.",
        )


def _source_with(sources: CitedSources, candidates: list[Source], evidence: str) -> tuple[Source, str]:
    """The source that has these words, and the words without any quotation marks around them."""
    require(re.search(r"\w", evidence), "The evidence has no words.", "Copy some from the source.")
    require(len(evidence) <= MAX_QUOTE_CHARS, f"The evidence is over {MAX_QUOTE_CHARS:,} characters.")
    evidence = " ".join(evidence.split())
    texts = [(source, text) for source in candidates if (text := sources.text(source.current))]
    if not texts:
        raise WebspaceError(
            "unknown_source",
            "The claim has no captured source in which to check the evidence.",
            Hint(Command("audit", fetch=True), " captures its links."),
        )
    for words in dict.fromkeys((evidence, evidence.strip("\"'“”„‘’«»「」『』 "))):
        for source, text in texts:
            if text.find(words):
                return source, words
    message = f"The evidence is not in source {' or '.join(source.id for source, _ in texts)}."
    near = [(passage, source, text) for source, text in texts if (passage := text.finder.nearest(evidence))]
    if near:
        passage, source, text = max(near, key=lambda found: found[0].similarity)
        place = f"{source.id}:{text.line_of(passage)}"
        message += f' The nearest passage, at {place}, is: "{one_line(passage.text, 600)}"'
    else:
        message += " Nothing in it is close."
    raise WebspaceError("quote_not_found", message, "Copy the words exactly; … may skip text.")


def _write(store: Store, accepted: list[tuple[VerdictRecord, bool]]) -> list[ClaimVerdict]:
    earlier = defaultdict(list)
    for file, record in read_verdicts(store):
        earlier[record.claim, record.reviewer].append(basename(file))
    written = []
    for undated, private in accepted:
        own = earlier[undated.claim, undated.reviewer]
        record = replace(undated, at=clock.timestamp(), replaces=list(own))
        file = write_verdict(store, record, private=private)
        own.append(basename(file))
        written.append(as_shown(file, record))
    if public := [each for each in written if not each.private]:
        commit_verdicts(store, _commit_message(public))
    return written


def _commit_message(verdicts: list[ClaimVerdict]) -> str:
    lines = [f"{each.value}: {one_line(each.text, 100)}" for each in verdicts]
    return "\n".join([f"Record {counted(len(verdicts), 'verdict')} by {verdicts[0].by}", "", *lines])
