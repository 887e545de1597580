"""Set every claim of a report beside what its sources say."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from webspace import clock
from webspace.audit.cited_sources import CitedSources, shown_address
from webspace.audit.claim_checker import ClaimChecker
from webspace.audit.claim_results import CLAIM_STATUSES, Audited, Claim
from webspace.capture.relevance import has_model
from webspace.context.context import Context
from webspace.notes.claims import NoteClaim, claims_in
from webspace.notes.files import MAX_NOTE_BYTES, NOTE_SUFFIXES, Names, chosen_notes, read_note, readable_notes
from webspace.results import Failure, Progress, counted
from webspace.text.pages import PAGE_MARKER, page_at


def audit(
    ctx: Context,
    files: Names = (),
    *,
    text: str | None = None,
    fetch: bool = False,
    strict: bool = False,
    progress: Progress | None = None,
) -> Audited:
    """Audit these reports and folders and `text`; with neither, all the space's notes."""
    ctx.require_store()
    reports = {label: _read_report(path) for path, label in chosen_notes(ctx, files, text).items()}
    reports |= {} if text is None else {"-": text}
    with closing(CitedSources(ctx)) as sources:
        parsed = {label: claims_in(report, sources.is_known) for label, report in reports.items()}
        found = [(label, claim) for label, note in parsed.items() for claim in note.claims]
        cited = dict.fromkeys(url for _, claim in found for url in claim.urls) if fetch else {}
        lacking = {
            url: sources.web_address(url) for url in cited if all(s.removed for s in sources.at(url) or ())
        }
    outcomes = _capture(ctx, lacking, progress)
    failures = {url: failure for url, failure in outcomes.items() if failure}
    unreached = sum(bool(address) and url not in outcomes for url, address in lacking.items())
    warnings = (
        [f"Time ran out before {counted(unreached, 'link')}. Audit again to go on."] if unreached else []
    )
    with closing(CitedSources(ctx)) as sources:
        errors = {url: failure.error for url, failure in failures.items()}
        claims = _checked(ClaimChecker(sources, strict=strict, failures=errors), found)
    paged = {label: report for label, report in reports.items() if PAGE_MARKER.search(report)}
    claims = [replace(claim, page=page_at(paged.get(claim.file, ""), claim.line)) for claim in claims]
    if has_model(ctx):
        from webspace.audit.opinions import with_opinions

        claims, failed = with_opinions(ctx, claims)
        warnings += failed
    tally = Counter(claim.status for claim in claims)
    result = Audited(
        claims=claims,
        files=list(reports),
        counts={status: tally[status] for status in CLAIM_STATUSES},
        uncited=sum(note.uncited for note in parsed.values()),
        fetched=len({shown_address(lacking[url]) for url in outcomes if url not in failures}),
        warnings=warnings,
        dead_links=list({failure.url: failure for failure in failures.values()}.values()),
    )
    ctx.log(
        "audit", status="failed" if result.failed else "ok", files=result.files[:50], counts=result.counts
    )
    return result


def audit_notes(
    ctx: Context, paths: Iterable[Path] | None = None, *, look_elsewhere: bool = False
) -> list[Claim]:
    """The claims of these notes, or of all in the space. It uses no network and no model."""
    with closing(CitedSources(ctx)) as sources:
        notes = readable_notes(ctx, paths)
        found = [
            (label, claim) for label, note in notes for claim in claims_in(note, sources.is_known).claims
        ]
        return _checked(ClaimChecker(sources, look_elsewhere=look_elsewhere), found)


def _checked(checker: ClaimChecker, found: list[tuple[str, NoteClaim]]) -> list[Claim]:
    claims = {}
    # Source by source, so that each text is prepared once and few are held in memory.
    for position in sorted(range(len(found)), key=lambda position: found[position][1].urls):
        clock.check_cancelled()
        claims[position] = checker.check(*found[position])
    return [claims[position] for position in range(len(found))]


def _read_report(path: Path) -> str:
    """Markdown and plain text as they are, and any other document as the Markdown that it converts to."""
    if path.name.lower().endswith((*NOTE_SUFFIXES, ".txt")):
        return read_note(path)
    from webspace.extract.convert import convert
    from webspace.extract.files import formats, read_file
    from webspace.extract.files.failures import check_size

    if formats.format_of(path, path.name) is not formats.HTML:
        return read_file(path, with_links=True).markdown
    check_size(path.name, path.stat().st_size, MAX_NOTE_BYTES)
    # The whole page, because the default engine may take a list of references for a menu.
    return convert(path.read_bytes(), engine="full").markdown


def _capture(
    ctx: Context, lacking: Mapping[str, str], progress: Progress | None
) -> dict[str, Failure | None]:
    """Fetch each citation's address in one commit. Gives the failure, or None, of each that was tried."""
    citations: dict[str, list[str]] = defaultdict(list)
    for cited, address in lacking.items():
        citations[shown_address(address)] += [cited] if address else []
    groups = [group for group in citations.values() if group]
    if not groups:
        return {}
    from webspace.capture.files.mixed_batch import MixedBatch
    from webspace.capture.model import Request

    outcomes: dict[str, Failure | None] = {}
    with MixedBatch(ctx, None, None, len(groups)) as batch:
        # As a revisit, so that an address that failed a moment ago is asked again before it is called dead.
        results = batch.run([Request(lacking[group[0]], revisit=True) for group in groups])
        for done, (position, result) in enumerate(results, 1):
            outcomes |= dict.fromkeys(groups[position], result if isinstance(result, Failure) else None)
            if progress:
                progress(done, len(groups), groups[position][0])
    return outcomes
