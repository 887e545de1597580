"""Show the words that changed in the sources."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from webspace import clock
from webspace.context.context import Context
from webspace.context.versions import parse_moment, pick_version, pin, version_before
from webspace.errors import WebspaceError, require
from webspace.hints import Command, Hint, InShell, Option, joined
from webspace.results import Result
from webspace.review import changes
from webspace.review.word_diffs import Hunk
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.terminal import one_line, printable

Status = Literal["changed", "added", "removed", "unavailable", "reextracted", "edited"]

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
    #: `unavailable`: this copy of the space lacks the text of one of the two versions.
    #: `reextracted`: only the extractor changed. `edited`: the edits were made by hand, to the stored file.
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
    #: `page`, `extractor`, `both` of those, or `hand`.
    cause: changes.Cause = "page"
    #: Whether the source's file now differs from what was captured.
    edited: bool = False
    _remark: str = field(default="", repr=False)

    def __str__(self) -> str:
        old, new = (
            f"{version} ({time[:19].replace('T', ' ')})"
            for version, time in (
                (self.old_version, self.old_fetched_at),
                (self.new_version, self.new_fetched_at),
            )
        )
        lines = [f"{self.status} {self.id}  {one_line(self.title, 80)}  {one_line(self.url, 200)}"]
        lines += [f"  {old} -> {new}"] if old != new else []
        lines += [f"  {self._remark}"] if self._remark else []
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
    found = (_changes(store, each, baseline(each), bool(since), bool(chosen)) for each in sources)
    entries = ((change, hunk) for listed in found for change, hunks in listed for hunk in _or_none(hunks))
    room = budget = max_chars or ctx.settings.fetch.max_chars
    shown: dict[tuple[str, Status], Change] = {}
    next_offset, was_cut = None, False
    for position, (change, hunk) in enumerate(itertools.islice(entries, offset, None), offset):
        fitted = hunk if all or hunk is None else changes.clipped(hunk, budget)
        edit, key = fitted and Edit.of(fitted), (change.id, change.status)
        room -= len(str(edit)) + (0 if key in shown else _HEADER_CHARS + len(change._remark))
        if room < 0 and shown and not all:
            next_offset = position
            break
        was_cut |= fitted is not hunk
        shown.setdefault(key, replace(change, edits=[])).edits.extend([edit] if edit else [])
    ctx.log("diff", id=chosen and chosen.id, status="ok", results=len(shown))
    return Changes(
        sources=list(shown.values()),
        truncated=was_cut or next_offset is not None,
        next_offset=next_offset,
        _rest=_rest(next_offset, was_cut),
    )


def _or_none(hunks: list[Hunk]) -> Sequence[Hunk | None]:
    """A change with no edits still takes one place in the output."""
    return hunks or (None,)


def _changes(
    store: Store, source: Source, old: Row | None, has_since: bool, is_named: bool
) -> Iterator[tuple[Change, list[Hunk]]]:
    """What has happened to a source since `old`, which is None if it had not been captured by then."""
    clock.check_cancelled()
    by_hand = changes.hand_edit(store, source)
    new = source.current
    if has_since and source.removed:
        if old is not None:
            yield _change("removed", changes.Comparison(source, old, new, "page", []), False), []
    elif old is None and has_since:
        found = changes.compare(store, source, source.versions[0], new)
        hunks = [] if found.cause == "extractor" else found.hunks
        yield _change("unavailable" if hunks is None else "added", found, bool(by_hand)), hunks or []
    elif old is not None and ledger.blobs(old) != ledger.blobs(new):
        if changes.cause_of(source, old, new) == "extractor" and not is_named:
            # After an upgrade these edits would bury the real ones.
            found = changes.Comparison(source, old, new, "extractor", [])
            change = _change("reextracted", found, bool(by_hand))
            how = Command("diff", source.id, since=pin(old))
            yield replace(change, _remark=Hint(found.explanation, " ", how, " shows how.")), []
        else:
            found = changes.compare(store, source, old, new)
            status: Status = "reextracted" if found.cause == "extractor" else "changed"
            change = _change("unavailable" if found.hunks is None else status, found, bool(by_hand))
            yield change, found.hunks or []
    if by_hand:
        yield _change("edited", by_hand, True), by_hand.hunks or []


def _change(status: Status, found: changes.Comparison, edited: bool) -> Change:
    source, remarks = found.source, [found.explanation]
    if found.hunks is None:
        remarks.append("This copy of the space lacks the text of one version; get its full history.")
    elif status in ("changed", "edited") and not found.hunks:
        remarks.append("No word of the text differs.")
    if status == "edited":
        remarks.append(Hint(Command("check", repair=True), " restores the capture."))
    return Change(
        status=status,
        id=source.id,
        url=source.url,
        title=one_line(source.title),
        file=source.text_file or source.file,
        old_version=pin(found.old),
        old_fetched_at=found.old["fetched_at"],
        new_version=pin(found.new),
        new_fetched_at=found.new["fetched_at"],
        edits=[],
        cause=found.cause,
        edited=edited,
        _remark=joined(" ", remarks),
    )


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
