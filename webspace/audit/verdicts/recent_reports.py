"""Remember which reports were audited, so that a verdict needs only a claim's id."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from webspace import clock, urls
from webspace.audit.cited_sources import CitedSources
from webspace.audit.claim_ids import claim_id
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, file_errors
from webspace.notes.files import readable_notes, shown_path
from webspace.notes.report import ReadReport, parse_report, read_report
from webspace.urls import without_credentials

_KEY = "recent-reports"
_REPORTS_KEPT = 100
_SECONDS_KEPT = 365 * 86_400


class _Entry(NamedTuple):
    #: The report's path, or else the key under which the cache has its text.
    place: str
    is_file: bool
    ids: list[str]


def remember(ctx: Context, reports: Mapping[str, ReadReport], paths: Mapping[str, Path]) -> None:
    """Keep each report's path, or its text if it is in no file, with every claim id that it has had."""
    entries = []
    for label, report in reports.items():
        ids = [claim_id(claim.text, claim.urls) for claim in report.claims]
        ctx.cache.update(_seen_key(report), lambda first: first or clock.now(), _SECONDS_KEPT)
        if ids and label in paths:
            entries.append(_Entry(str(paths[label]), is_file=True, ids=ids))
        elif ids:
            key = f"{_KEY}:{urls.name_id(report.text)}"
            ctx.cache.put(key, without_credentials(report.text), _SECONDS_KEPT)
            entries.append(_Entry(key, is_file=False, ids=ids))

    def added(stored: list[Any] | None) -> list[_Entry]:
        by_place: dict[str, _Entry] = {}
        for entry in [*entries, *(_Entry(*fields) for fields in stored or ())]:
            newer = by_place.get(entry.place, entry)
            by_place[entry.place] = newer._replace(ids=sorted({*newer.ids, *entry.ids}))
        return list(by_place.values())[:_REPORTS_KEPT]

    ctx.cache.update(_KEY, added, _SECONDS_KEPT)


def first_audited(ctx: Context, report: ReadReport) -> float:
    """When a report with these very words was first audited here; now, if none was."""
    return float(ctx.cache.get(_seen_key(report)) or clock.now())


def remembered_reports(
    ctx: Context, sources: CitedSources, ids: list[str]
) -> Iterator[tuple[str, ReadReport]]:
    """The reports that have had one of these ids or starts of ids, newest first and as they are now."""
    starts = tuple(ids)
    for entry in (_Entry(*fields) for fields in ctx.cache.get(_KEY) or ()):
        if any(known.startswith(starts) for known in entry.ids):
            # The file may have gone since, or be out of this caller's reach.
            with suppress(WebspaceError), file_errors():
                yield _read(ctx, sources, entry)


def likely_reports(ctx: Context, sources: CitedSources, ids: list[str]) -> Iterator[tuple[str, ReadReport]]:
    """Where to look for the claims with these ids: the reports that had them, then the space's notes."""
    yield from remembered_reports(ctx, sources, ids)
    yield from space_reports(ctx, sources)


def space_reports(ctx: Context, sources: CitedSources) -> Iterator[tuple[str, ReadReport]]:
    for label, note in readable_notes(ctx):
        yield label, parse_report(note, sources, sources.store.root / label)


def _read(ctx: Context, sources: CitedSources, entry: _Entry) -> tuple[str, ReadReport]:
    if not entry.is_file:
        return "-", parse_report(ctx.cache.get(entry.place) or "", sources)
    path = permitted(ctx, Path(entry.place), writing=False)
    return shown_path(ctx, path), read_report(path, sources)


def _seen_key(report: ReadReport) -> str:
    return f"first-audited:{urls.name_id(report.text)}"
