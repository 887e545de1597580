"""Show the words that changed in the sources."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from webspace import clock
from webspace.errors import WebspaceError, require
from webspace.hints import Command, Hint, InShell, Option
from webspace.ops.common.context import Context
from webspace.ops.common.versions import parse_moment, pick_version, version_before
from webspace.ops.evidence import changes
from webspace.ops.evidence.captured import captured_text, pin
from webspace.results import Result
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.terminal import one_line, printable
from webspace.text.diffs import Hunk

Status = Literal["changed", "added", "removed", "unavailable"]

_HEADER_CHARS = 250


@dataclass(frozen=True, kw_only=True)
class Edit(Result):
    #: The line of the newer file on which the edit starts.
    line: int
    #: The edit and the words around it, written as `[-removed-]{+added+}`.
    text: str
    removed: list[str]
    added: list[str]

    @classmethod
    def of(cls, hunk: Hunk) -> Edit:
        removed, added = ([s.text for s in hunk.segments if s.kind == kind] for kind in ("removed", "added"))
        return cls(line=hunk.new_line, text=printable(hunk.marked()), removed=removed, added=added)

    def __str__(self) -> str:
        return f"  line {self.line}: {self.text}".replace("\n", "\n    ")


@dataclass(frozen=True, kw_only=True)
class Change(Result):
    #: `unavailable` when this copy of the space lacks the text of one of the two versions.
    status: Status
    id: str
    url: str
    title: str
    file: str
    old_version: str
    old_fetched_at: str
    new_version: str
    new_fetched_at: str
    edits: list[Edit]

    def __str__(self) -> str:
        old, new = (
            f"{version} ({time[:16].replace('T', ' ')})"
            for version, time in (
                (self.old_version, self.old_fetched_at),
                (self.new_version, self.new_fetched_at),
            )
        )
        lines = [f"{self.status} {self.id}  {one_line(self.title, 80)}  {one_line(self.url, 200)}"]
        lines += [f"  {old} -> {new}"] if old != new else []
        if self.status == "unavailable":
            lines.append("  This copy of the space lacks the text of one of them; get its full history.")
        elif self.status == "changed" and not self.edits:
            lines.append("  No word of the text differs.")
        return "\n".join([*lines, *map(str, self.edits)])


@dataclass(frozen=True, kw_only=True)
class Changes(Result):
    sources: list[Change]
    truncated: bool
    #: Pass this as `offset` to get the next edits.
    next_offset: int | None
    _rest: str = field(default="", repr=False)

    def __str__(self) -> str:
        return "\n\n".join(filter(None, (*map(str, self.sources), self._rest))) or "No changes."


def diff(
    ctx: Context,
    source: str | None = None,
    *,
    since: str | None = None,
    max_chars: int | None = None,
    offset: int = 0,
    all: bool = False,
) -> Changes:
    """Show the latest change to one source, or to every source that has changed, newest first.

    With `since`, show all changes since that commit, date or age. For one source it may be a version.
    """
    require(offset >= 0 and (max_chars is None or max_chars > 0), "offset or max_chars is too small.")
    store = ctx.require_store()
    chosen = store.source(str(source), removed=True) if source else None
    baseline = _baseline(store, chosen, since.strip()) if since else _previous
    sources = iter([chosen]) if chosen else store.index.sources(removed=bool(since))
    entries = (entry for each in sources for entry in _entries(store, each, baseline(each), bool(since)))
    room = budget = max_chars or ctx.settings.fetch.max_chars
    shown: dict[str, Change] = {}
    next_offset, was_cut = None, False
    for position, (change, hunk) in enumerate(itertools.islice(entries, offset, None), offset):
        fitted = hunk if all or hunk is None else changes.clipped(hunk, budget)
        edit = fitted and Edit.of(fitted)
        room -= len(str(edit)) + (0 if change.id in shown else _HEADER_CHARS)
        if room < 0 and shown and not all:
            next_offset = position
            break
        was_cut |= fitted is not hunk
        shown.setdefault(change.id, replace(change, edits=[])).edits.extend([edit] if edit else [])
    ctx.log("diff", id=chosen and chosen.id, status="ok", results=len(shown))
    return Changes(
        sources=list(shown.values()),
        truncated=was_cut or next_offset is not None,
        next_offset=next_offset,
        _rest=_rest(next_offset, was_cut),
    )


def _entries(
    store: Store, source: Source, old: Row | None, has_since: bool
) -> Iterator[tuple[Change, Hunk | None]]:
    """Each edit to a source since `old`, which is None if the source had not been captured by then."""
    clock.check_cancelled()
    new = source.current
    status: Status = "changed"
    if has_since and source.removed:
        if old is None:
            return
        status = "removed"
    elif old is None:
        if not has_since:
            return
        status, old = "added", source.versions[0]
    elif ledger.blobs(old) == ledger.blobs(new):
        return
    hunks: list[Hunk] = []
    if status != "removed" and old is not new and ledger.text_file(old) and ledger.text_file(new):
        old_text, new_text = captured_text(store, old), captured_text(store, new)
        if old_text and new_text:
            hunks = changes.hunks_between(old, old_text, new, new_text)
        else:
            status = "unavailable"
    change = Change(
        status=status,
        id=source.id,
        url=source.url,
        title=one_line(source.title),
        file=source.text_file or source.file,
        old_version=pin(old),
        old_fetched_at=old["fetched_at"],
        new_version=pin(new),
        new_fetched_at=new["fetched_at"],
        edits=[],
    )
    for hunk in hunks:
        yield change, hunk
    if not hunks:
        yield change, None


def _previous(source: Source) -> Row | None:
    return source.versions[-2] if len(source.versions) > 1 else None


def _baseline(store: Store, chosen: Source | None, since: str) -> Callable[[Source], Row | None]:
    """A function that gives the version that a source had at `since`, or None if it had none."""
    if (moment := parse_moment(since)) is not None:
        return lambda source: _present_at(store, source, moment)
    if chosen:
        try:
            version = pick_version(store, chosen, since)
            return lambda _: version
        except WebspaceError as error:
            # It may be a commit from before the source was captured.
            if error.code != "unknown_version" or store.history.blobs_in(since) is None:
                raise
    blobs = store.history.blobs_in(since)
    if blobs is None:
        raise WebspaceError(
            "unknown_version",
            f"{since!r} is not a commit of this space, a date or an age.",
            Hint(Command("log"), " lists the commits. A date looks like 2026-01-31, and an age like 7d."),
        )
    return lambda source: next(
        (version for version in reversed(source.versions) if blobs & {*ledger.blobs(version).values()}), None
    )


def _present_at(store: Store, source: Source, moment: float) -> Row | None:
    version = version_before(source, moment)
    if version and source.removed:
        earlier = [
            row for row in store.index.rows(source.id) if clock.seconds_of(row["fetched_at"]) <= moment
        ]
        then = ledger.fold(earlier)
        return None if then is None or then.removed else version
    return version


def _rest(next_offset: int | None, was_cut: bool) -> str:
    if next_offset is not None:
        how = Hint(Option("offset", next_offset), InShell(Hint(", or ", Option("all", True))))
        return Hint("... (truncated; continue with the same command with ", how, ")")
    either = Hint(Command("read"), " shows either version whole")
    whole = InShell(Hint(Option("all", True), " shows it whole"), otherwise=either)
    return Hint("... (a long edit was cut; ", whole, ")") if was_cut else ""
