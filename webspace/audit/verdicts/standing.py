"""Set the recorded verdicts beside the claims that they are about, and tell which have lapsed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from posixpath import basename
from typing import cast

from webspace import clock
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_ids import Wording, rewordings
from webspace.audit.claim_results import Claim, ClaimVerdict, VerdictValue
from webspace.audit.verdicts.recent_reports import remembered_reports
from webspace.context.context import Context
from webspace.context.versions import pin
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.store.verdict_files import PRIVATE_VERDICTS, VerdictRecord, read_verdicts
from webspace.terminal import one_line

Filed = tuple[str, VerdictRecord]


def with_verdicts(sources: CitedSources, claims: list[Claim]) -> list[Claim]:
    """`claims` has to hold whole reports, or a verdict on one claim might be shown as lapsed on its like."""
    recorded = latest_verdicts(sources.store)
    if not recorded:
        return claims
    earlier = _judged_as([Wording(claim.id, claim.text, claim.urls) for claim in claims], recorded)
    judged = []
    for claim in claims:
        filed = recorded.get(earlier.get(claim.id, claim.id), [])
        verdicts = [as_shown(file, record, _why_lapsed(sources, claim, record)) for file, record in filed]
        verdicts.sort(key=lambda verdict: (verdict.lapsed, verdict.value == "supported"))
        judged.append(replace(claim, verdicts=verdicts, verdict=next(iter(verdicts), None)))
    return judged


def lapsed_verdicts(ctx: Context, claims: list[Claim], changed: set[str]) -> list[ClaimVerdict]:
    """Those on `claims`, on other reports that were audited here, and on the `changed` sources."""
    attached = {verdict.file: verdict for claim in claims for verdict in claim.verdicts}
    lapsed = [verdict for verdict in attached.values() if verdict.lapsed]
    recorded = latest_verdicts(ctx.require_store())
    others = {key: filed for key, filed in recorded.items() if filed[0][0] not in attached}
    with closing(CitedSources(ctx)) as sources:
        reports = remembered_reports(ctx, sources, list(others))
        wordings = [Wording.of(note) for _, report in reports for note in report.claims]
        current = {wording.id for wording in wordings}
        reworded = set(_judged_as(wordings, recorded).values())
        for file, record in (each for filed in others.values() for each in filed):
            why = None
            if record.claim in reworded:
                why = "The claim has changed."
            elif record.claim in current or changed.intersection(record.versions):
                why = _why_evidence_lapsed(sources, present_sources(sources, record.cites), record)
            if why:
                lapsed.append(as_shown(file, record, why))
    return lapsed


def latest_verdicts(store: Store) -> dict[str, list[Filed]]:
    """By the claim's id, the verdicts that their reviewers have not replaced, newest first.

    The date does not decide that. Two clones may disagree under one name, as two agents of one make do.
    """
    every = sorted(read_verdicts(store), key=lambda filed: clock.seconds_of(filed[1].at), reverse=True)
    replaced = {(record.reviewer, name) for _, record in every for name in record.replaces}
    by_claim = defaultdict(list)
    for file, record in every:
        if (record.reviewer, basename(file)) not in replaced:
            by_claim[record.claim].append((file, record))
    return dict(by_claim)


def _judged_as(claims: list[Wording], recorded: Mapping[str, list[Filed]]) -> dict[str, str]:
    """For each claim that was reworded after it was judged, the id that it had then."""
    current = {claim.id for claim in claims}
    records = (filed[0][1] for key, filed in recorded.items() if key not in current)
    return rewordings(
        [claim for claim in claims if claim.id not in recorded],
        [Wording(record.claim, record.text, record.cites) for record in records],
    )


def as_shown(file: str, record: VerdictRecord, why_lapsed: str | None = None) -> ClaimVerdict:
    return ClaimVerdict(
        value=cast(VerdictValue, record.verdict),
        by=record.by,
        at=record.at,
        comment=record.comment or None,
        evidence=record.evidence or None,
        source=record.source or None,
        version=record.versions.get(record.source),
        lapsed=why_lapsed is not None,
        lapsed_reason=why_lapsed,
        agent=record.agent,
        claim=record.claim,
        text=record.text,
        file=file,
        private=file.startswith(PRIVATE_VERDICTS),
    )


def present_sources(sources: CitedSources, addresses: list[str]) -> list[Source]:
    cited = (source for url in addresses for source in sources.at(url) or ())
    return list({source.id: source for source in cited if not source.removed}.values())


def _why_lapsed(sources: CitedSources, claim: Claim, record: VerdictRecord) -> str | None:
    if record.claim != claim.id:
        if record.text == claim.text:
            return "The claim's links have changed."
        return f'The claim has changed. It read: "{one_line(record.text, 300)}"'
    if record.verdict == "supported":
        if any(link.doubts and link.url not in record.doubted for link in claim.links):
            return "A doubt about its source has come up since it was judged."
        if record.agent and not record.evidence:
            return "An agent's verdict needs evidence."
    return _why_evidence_lapsed(sources, present_sources(sources, claim.urls), record)


def _why_evidence_lapsed(sources: CitedSources, cited: list[Source], record: VerdictRecord) -> str | None:
    if record.evidence:
        # Any source may speak against a claim, but only one that it cites may speak for it.
        named = sources.store.index.get(record.source) if record.verdict == "unsupported" else None
        own = [s for s in (*cited, named) if s and s.id == record.source and not s.removed]
        if not own:
            return "The source of its evidence is no longer cited, or is missing from the space."
        return (
            None if has_words(sources, own, record.evidence) else "Its evidence is no longer in the source."
        )
    versions = {source.id: pin(source.current) for source in cited}
    is_same = record.versions.items() <= versions.items() and bool(record.versions) == bool(versions)
    # With no evidence given, the verdict rests on what the audit showed.
    if is_same or (record.shown and all(has_words(sources, cited, words) for words in record.shown)):
        return None
    return "The source has changed since it was judged."


def has_words(sources: CitedSources, cited: list[Source], words: str) -> bool:
    texts = (sources.text(source.current) for source in cited)
    return any(text and text.find(words) for text in texts)
