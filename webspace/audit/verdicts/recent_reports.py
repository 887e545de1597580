"""Remember which reports were audited, so that a verdict needs only a claim's id."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from webspace import clock, urls
from webspace.audit.cited_sources import CitedSources, without_credentials
from webspace.audit.claim_ids import claim_id
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, file_errors
from webspace.notes.files import readable_notes, shown_path
from webspace.notes.report import ReadReport, parse_report, read_report

_KEY = "audited-reports"
_REPORTS_KEPT = 100
_SECONDS_KEPT = 365 * 86_400


def remember(ctx: Context, reports: Mapping[str, ReadReport], paths: Mapping[str, Path]) -> None:
    """Keep each report's path, or its text if it is in no file, with the ids of its claims."""
    entries = []
    for label, report in reports.items():
        ids = " ".join(claim_id(claim.text, claim.urls) for claim in report.claims)
        ctx.cache.update(_seen_key(report), lambda first: first or clock.now(), _SECONDS_KEPT)
        if ids and label in paths:
            entries.append({"ids": ids, "path": str(paths[label])})
        elif ids:
            key = f"{_KEY}:{urls.name_id(report.text)}"
            ctx.cache.put(key, without_credentials(report.text), _SECONDS_KEPT)
            entries.append({"ids": ids, "text": key})

    def added(earlier: list[dict[str, str]] | None) -> list[dict[str, str]]:
        places = set(map(_place, entries))
        return [*entries, *(entry for entry in earlier or () if _place(entry) not in places)][:_REPORTS_KEPT]

    ctx.cache.update(_KEY, added, _SECONDS_KEPT)


def first_audited(ctx: Context, report: ReadReport) -> float:
    """When a report with these very words was first audited here; now, if none was."""
    return float(ctx.cache.get(_seen_key(report)) or clock.now())


def remembered_ids(ctx: Context) -> set[str]:
    return {key for entry in ctx.cache.get(_KEY) or () for key in entry["ids"].split()}


def likely_reports(ctx: Context, sources: CitedSources, ids: list[str]) -> Iterator[tuple[str, ReadReport]]:
    """As they are now: the reports that had one of these ids or starts of ids, then the space's notes."""
    for entry in ctx.cache.get(_KEY) or ():
        if any(f" {wanted}" in f" {entry['ids']}" for wanted in ids):
            # The file may have gone since, or be out of this caller's reach.
            with suppress(WebspaceError), file_errors():
                yield _read(ctx, sources, entry)
    for label, note in readable_notes(ctx):
        yield label, parse_report(note, sources)


def _read(ctx: Context, sources: CitedSources, entry: Mapping[str, Any]) -> tuple[str, ReadReport]:
    if "text" in entry:
        return "-", parse_report(ctx.cache.get(entry["text"]) or "", sources)
    path = permitted(ctx, Path(entry["path"]), writing=False)
    return shown_path(ctx, path), read_report(path, sources)


def _seen_key(report: ReadReport) -> str:
    return f"first-audited:{urls.name_id(report.text)}"


def _place(entry: Mapping[str, str]) -> str:
    return entry.get("path") or entry["text"]
