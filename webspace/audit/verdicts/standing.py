"""Set the recorded verdicts beside the claims that they are about, and tell which have lapsed."""

from __future__ import annotations

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from typing import cast

from webspace import clock
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_ids import Wording, rewordings
from webspace.audit.claim_results import Claim, ClaimVerdict, VerdictValue
from webspace.audit.verdicts.recent_reports import remembered_ids
from webspace.context.context import Context
from webspace.context.versions import pin
from webspace.store.ledger import Source
from webspace.store.verdict_files import PRIVATE_VERDICTS, VerdictRecord, read_verdicts
from webspace.terminal import one_line

Filed = tuple[str, VerdictRecord]


def with_verdicts(sources: CitedSources, claims: list[Claim]) -> list[Claim]:
    """`claims` has to hold whole reports, or a verdict on one claim might be shown as lapsed on its like."""
    recorded = latest_verdicts(sources)
    if not recorded:
        return claims
    current = {claim.id for claim in claims}
    earlier = rewordings(
        [Wording(claim.id, claim.text, claim.urls) for claim in claims if claim.id not in recorded],
        [
            Wording(key, filed[0][1].text, filed[0][1].cites)
            for key, filed in recorded.items()
            if key not in current
        ],
    )
    judged = []
    for claim in claims:
        filed = recorded.get(earlier.get(claim.id, claim.id), [])
        verdicts = [as_shown(file, record, _why_lapsed(sources, claim, record)) for file, record in filed]
        verdicts.sort(key=lambda verdict: (verdict.lapsed, verdict.value == "supported"))
        judged.append(replace(claim, verdicts=verdicts, verdict=next(iter(verdicts), None)))
    return judged


def lapsed_verdicts(ctx: Context, claims: list[Claim], changed: set[str]) -> list[ClaimVerdict]:
    """Those on `claims`, and those on the claims of other reports whose evidence has gone.

    Another report counts if it was audited here, or if the verdict is on one of the `changed` sources.
    """
    attached = {verdict.file: verdict for claim in claims for verdict in claim.verdicts}
    lapsed = [verdict for verdict in attached.values() if verdict.lapsed]
    remembered = remembered_ids(ctx)
    with closing(CitedSources(ctx)) as sources:
        for file, record in (each for filed in latest_verdicts(sources).values() for each in filed):
            if file in attached or not (record.claim in remembered or changed.intersection(record.versions)):
                continue
            if why := _why_evidence_lapsed(sources, present_sources(sources, record.cites), record):
                lapsed.append(as_shown(file, record, why))
    return lapsed


def latest_verdicts(sources: CitedSources) -> dict[str, list[Filed]]:
    """By the claim's id, the last verdict of each reviewer, newest first."""
    by_claim: dict[str, dict[str, Filed]] = defaultdict(dict)
    every = sorted(
        read_verdicts(sources.store), key=lambda filed: clock.seconds_of(filed[1].at), reverse=True
    )
    for file, record in every:
        by_claim[record.claim].setdefault(record.by.casefold(), (file, record))
    return {claim: list(by_reviewer.values()) for claim, by_reviewer in by_claim.items()}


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
