"""Set every claim of a report beside what its sources say."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from webspace.audit.audited import Audited
from webspace.audit.cited_papers import look_up_cited
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_checker import ClaimChecker
from webspace.audit.claim_links import capture_links
from webspace.audit.claim_results import CLAIM_STATUSES, Claim
from webspace.audit.handing_back.output import AsHtml, checked_path, hand_back
from webspace.audit.second_round import last_round, with_changes
from webspace.audit.support import Judge
from webspace.audit.uncited import uncited_sentences
from webspace.audit.verdicts.recent_reports import remember, space_reports
from webspace.audit.verdicts.standing import with_verdicts
from webspace.capture.paper_step import PaperStep
from webspace.capture.relevance import has_model
from webspace.context.context import Context
from webspace.notes.files import Names, chosen_notes, shown_path
from webspace.notes.report import ReadReport, parse_report, read_report
from webspace.results import Failure, Progress, counted
from webspace.text.pages import PAGE_MARKER, page_at

_MAX_FILES_LOGGED = 50


def audit(
    ctx: Context,
    files: Names = (),
    *,
    text: str | None = None,
    fetch: bool = False,
    signed_in: bool = False,
    strict: bool = False,
    reviewed: bool = False,
    since: str | os.PathLike[str] | None = None,
    uncited: bool = False,
    output: str | os.PathLike[str] | None = None,
    as_html: AsHtml | None = None,
    progress: Progress | None = None,
) -> Audited:
    """Audit these reports and folders and `text`; with neither, all the space's notes."""
    ctx.require_store()
    strict = strict or reviewed
    names = [files] if isinstance(files, str | os.PathLike) else list(files)
    paths = {label: path for path, label in chosen_notes(ctx, names, text).items()}
    # As against those that were found in a folder, where a README need not claim anything.
    named = [label for label, path in paths.items() if any(path.name == Path(name).name for name in names)]
    # Whatever can be refused is, before any link is fetched.
    destination = None if output is None else checked_path(ctx, output, paths, has_text=text is not None)
    before = None if since is None else last_round(ctx, since, paths)
    judge = Judge.of(ctx)
    reports = _read(ctx, paths, text)

    fetched, warnings = 0, []
    failures: dict[str, Failure] = {}
    if fetch:
        papers = PaperStep(ctx)
        fetched, unreached, failures = capture_links(
            ctx, reports.values(), signed_in=signed_in, progress=progress, papers=papers
        )
        warnings += look_up_cited(ctx, reports.values(), papers.registry)
        if unreached:
            warnings.append(f"Time ran out before {counted(unreached, 'link')}. Audit again to go on.")
    if fetched:
        # A key means its source once it has one, and the claim's id has to be the one that it keeps.
        reports = _read(ctx, paths, text)
    remember(ctx, reports, paths)

    claims = audit_reports(
        ctx, reports, judge=judge, look_elsewhere=True, failures=failures, progress=progress
    )
    claims = [_held_to(claim, strict=strict, reviewed=reviewed) for claim in claims]
    unbacked = uncited_sentences(ctx, reports) if uncited else None
    if destination:
        hand_back(ctx, destination, reports, paths, claims, unbacked or [], as_html)
    unchanged = []
    if before:
        claims = with_changes(ctx, claims, before)
        unchanged = [claim for claim in claims if not claim.change]
        claims = [claim for claim in claims if claim.change]
        warnings += before.warnings
    if has_model(ctx):
        from webspace.audit.opinions import with_opinions

        claims, failed = with_opinions(ctx, claims)
        warnings += failed

    tally = Counter(claim.status for claim in claims)
    result = Audited(
        claims=claims,
        files=list(reports),
        counts={status: tally[status] for status in CLAIM_STATUSES},
        uncited=sum(len(report.uncited) for report in reports.values()),
        uncited_sentences=unbacked,
        skipped=_skipped(reports, named if strict else ()),
        unchanged=len(unchanged) if before else None,
        unchanged_failing=sum(claim.failed for claim in unchanged),
        fetched=fetched,
        warnings=warnings,
        dead_links=list({failure.url: failure for failure in failures.values()}.values()),
        output=shown_path(ctx, destination) if destination else None,
        _strict=strict,
        _reviewed=reviewed,
    )
    status = "failed" if result.failed else "ok"
    ctx.log("audit", status=status, files=result.files[:_MAX_FILES_LOGGED], counts=result.counts)
    return result


def audit_notes(ctx: Context) -> list[Claim]:
    """The claims of the space's notes. A note that cannot be read is skipped."""
    with closing(CitedSources(ctx)) as sources:
        reports = dict(space_reports(ctx, sources))
    return audit_reports(ctx, reports)


def audit_reports(
    ctx: Context,
    reports: Mapping[str, ReadReport],
    *,
    judge: Judge | None = None,
    look_elsewhere: bool = False,
    failures: Mapping[str, Failure] | None = None,
    progress: Progress | None = None,
) -> list[Claim]:
    """The claims of reports that have been read, with their verdicts. Each key is a claim's `file`.

    It uses no network. With no `judge`, it uses only those of the entailment model's answers that are cached.
    """
    found = [(label, claim) for label, report in reports.items() for claim in report.claims]
    with closing(CitedSources(ctx)) as sources:
        judge = judge or Judge.of(ctx, cached_only=True)
        checker = ClaimChecker(sources, judge, look_elsewhere=look_elsewhere, failures=failures)
        claims = with_verdicts(sources, checker.check_all(found, progress))
    paged = {label: report.text for label, report in reports.items() if PAGE_MARKER.search(report.text)}
    return [replace(claim, page=page_at(paged.get(claim.file, ""), claim.line)) for claim in claims]


def _read(ctx: Context, paths: Mapping[str, Path], text: str | None) -> dict[str, ReadReport]:
    with closing(CitedSources(ctx)) as sources:
        reports = {label: read_report(path, sources) for label, path in paths.items()}
        if text is not None:
            reports["-"] = parse_report(text, sources)
    return reports


def _held_to(claim: Claim, *, strict: bool, reviewed: bool) -> Claim:
    quotations = [replace(quotation, _strict=strict) for quotation in claim.quotations]
    return replace(claim, quotations=quotations, _strict=strict, _reviewed=reviewed)


def _skipped(reports: Mapping[str, ReadReport], must_claim: Collection[str]) -> list[str]:
    """What was not read. A report in `must_claim` that has no claims cannot pass beside one that has some."""
    lines = []
    for label, report in reports.items():
        lines += [f"{label}:{each.line}: not checked: {each.message}" for each in report.skipped]
        if label in must_claim and len(reports) > 1 and not report.claims:
            lines.append(f"{label}: not checked: it has no claims.")
    return lines
