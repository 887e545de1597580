"""`audit --since`: tell the claims that have to be read again from those that are as they were."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from webspace import clock
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_ids import Wording, rewordings
from webspace.audit.claim_results import Change, Claim
from webspace.audit.verdicts.recent_reports import first_audited
from webspace.capture.outside import is_private
from webspace.context.context import Context
from webspace.context.versions import pin
from webspace.errors import WebspaceError, require
from webspace.notes.files import NOTE_SUFFIXES, chosen_notes
from webspace.notes.report import ReadReport, read_report
from webspace.store import files
from webspace.store.layout import LEDGER
from webspace.store.ledger import Source
from webspace.store.revisions import Revision
from webspace.terminal import one_line

#: What a LaTeX report, or one that names a library, takes its text and its references from.
_PARTS = (".tex", ".bib", ".bbl")


@dataclass(frozen=True)
class LastRound:
    """The reports and the sources as they were."""

    reports: list[ReadReport]
    moment: float
    #: The id and the time of each row that the ledger had. None if only `moment` tells.
    rows: set[tuple[str, str]] | None = None
    warnings: list[str] = field(default_factory=list)


def last_round(ctx: Context, since: str | os.PathLike[str], paths: Mapping[str, Path]) -> LastRound:
    """`since` is an earlier copy of the report if there is such a file, and otherwise a commit."""
    require(str(since).strip(), "since needs a commit or a file.")
    with closing(CitedSources(ctx)) as sources:
        earlier = [path for path in chosen_notes(ctx, [since], None) if path.is_file()]
        # A branch may have the name of a folder, such as "review".
        is_a_file = [path.name for path in earlier] == [Path(since).name]
        if not is_a_file and (revision := _revision(ctx, since, paths)):
            return _at_commit(sources, revision, str(since), paths)
        if not earlier:
            raise WebspaceError(
                "unknown_version",
                f"{one_line(str(since), 200)!r} is neither a file nor a commit.",
                "Give an earlier copy of the report, or a commit such as HEAD~1 or origin/main.",
            )
        reports = [read_report(path, sources) for path in earlier]
    # A copy that was made just now is dated by the audit that first saw its words.
    moments = [path.stat().st_mtime for path in earlier] + [first_audited(ctx, each) for each in reports]
    return LastRound(reports, min(moments))


def with_changes(ctx: Context, claims: list[Claim], before: LastRound) -> list[Claim]:
    """The claims, each with its `change`, which is None if it is as it was."""
    notes = (note for report in before.reports for note in report.claims)
    old = {wording.id: wording for wording in map(Wording.of, notes)}
    new = {claim.id: Wording(claim.id, claim.text, claim.urls) for claim in claims}
    reworded = rewordings(
        [wording for key, wording in new.items() if key not in old],
        [wording for key, wording in old.items() if key not in new],
    )
    with closing(CitedSources(ctx)) as sources:

        def change(claim: Claim) -> Change | None:
            if claim.id not in old:
                return "reworded" if claim.id in reworded else "new"
            return "source_changed" if _has_other_sources(sources, claim, before) else None

        return [replace(claim, change=change(claim)) for claim in claims]


def _revision(ctx: Context, since: str | os.PathLike[str], paths: Mapping[str, Path]) -> Revision | None:
    """In the repository that holds the reports, else that which holds the space, else the space's own."""
    store = ctx.require_store()
    for path in [*list(paths.values())[:1], store.root / LEDGER]:
        if revision := Revision.around(path.resolve(), str(since)):
            return revision
    own = store.history.repository()
    return Revision.of(own, str(since)) if own else None


def _at_commit(sources: CitedSources, revision: Revision, name: str, paths: Mapping[str, Path]) -> LastRound:
    reports, absent = [], {}
    for label, path in paths.items():
        if report := _report_at(sources, revision, path.resolve()):
            reports.append(report)
        else:
            absent[label] = path.resolve()
    warnings = [f"{label} is not in {name}, so it has no earlier version there." for label in absent]
    for folder in {path.parent for path in absent.values()}:
        reports += _renamed_notes(sources, revision, folder)
    ledger = revision.read(sources.store.root / LEDGER)
    if ledger is None:
        return LastRound(reports, revision.seconds(), None, warnings)
    records = files.parse_records(ledger.splitlines())
    rows = {(str(row.get("id")), str(row.get("fetched_at"))) for row in records}
    return LastRound(reports, revision.seconds(), rows, warnings)


def _renamed_notes(sources: CitedSources, revision: Revision, folder: Path) -> Iterator[ReadReport]:
    """The notes that the folder had and no longer has. A report that is not in the commit may be one."""
    for path in revision.files_under(folder):
        is_gone = path.parent == folder and path.suffix.lower() in NOTE_SUFFIXES and not path.exists()
        if is_gone and (report := _report_at(sources, revision, path)):
            yield report


def _report_at(sources: CitedSources, revision: Revision, path: Path) -> ReadReport | None:
    data = revision.read(path)
    if data is None:
        return None
    parts = []
    if path.suffix.lower() == ".tex" or b".bib" in data:
        parts = [part for part in revision.files_under(path.parent) if part.suffix in _PARTS]
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            copy = Path(folder, part.relative_to(path.parent))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(revision.read(part) or b"")
        Path(folder, path.name).write_bytes(data)
        return read_report(Path(folder, path.name), sources)


def _has_other_sources(sources: CitedSources, claim: Claim, before: LastRound) -> bool:
    if before.rows is None and (claim.status == "outdated" or any(each.lapsed for each in claim.verdicts)):
        # The date of a file is a weak guide, and these show that a source did change.
        return True
    is_in_doubt = any(link.doubts for link in claim.links)
    for source in (source for url in claim.urls for source in sources.at(url) or ()):
        if _pin_then(source, before) != pin(source.current):
            return True
        if (source.removed or is_in_doubt) and source.touched > before.moment:
            return True
    return False


def _pin_then(source: Source, before: LastRound) -> str | None:
    """The version that the source had; None if the space did not have it yet."""
    if before.rows is not None and not is_private(source):
        known = [row for row in source.versions if (row["id"], row["fetched_at"]) in before.rows]
        return pin(known[-1]) if known else None
    # A report is older than its sources if they were fetched for it, and that first capture is no change.
    earlier = [row for row in source.versions if clock.seconds_of(row["fetched_at"]) <= before.moment]
    return pin(earlier[-1] if earlier else source.versions[0])
