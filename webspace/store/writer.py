"""Every change to `source/` is made here. docs/format.md explains the order of the steps."""

from __future__ import annotations

import logging
import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from webspace import clock
from webspace.errors import WebspaceError, file_errors
from webspace.store import files, ledger, messages
from webspace.store.history import History
from webspace.store.index import Index
from webspace.store.layout import (
    ATTRIBUTES,
    FORMAT,
    LEDGER,
    MANIFEST,
    PRIVATE,
    PRIVATE_LEDGER,
    PRIVATE_SOURCES,
    Layout,
    is_private_file,
    is_source_file,
    private_name,
)
from webspace.store.ledger import Row
from webspace.store.ledger_guard import LedgerGuard
from webspace.store.packing import pack_if_due
from webspace.store.pending import Pending
from webspace.store.private import PrivateFolder
from webspace.store.recovered import Recovered
from webspace.store.repository import Repository
from webspace.store.seals import Seals

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger("webspace")

SPACE_FILES = (MANIFEST, "AGENTS.md", ".gitignore", ATTRIBUTES, LEDGER)

_STAGING = f"{PRIVATE}/staging"
_INTENT = f"{_STAGING}/intent.json"
_LOCK_SECONDS = 300


class Event(NamedTuple):
    """What a row is to say. Fields that are None are left out."""

    event: str
    id: str
    url: str
    fields: Mapping[str, Any] | None = None


class Writer:
    def __init__(self, layout: Layout, index: Index, history: History) -> None:
        self._layout = layout
        self._index = index
        self._history = history
        self._pending = Pending(layout)
        self._seals = Seals(layout.root / PRIVATE)
        self._threads = threading.RLock()
        self._private = PrivateFolder(layout)
        self._writes_privately = False
        self._is_known_untracked = False
        self.guard = LedgerGuard(layout, index, history)

    @contextmanager
    def locked(self, *, recover: bool = True, private: bool = False) -> Iterator[None]:
        """Hold the space's lock. With `recover`, first put back lost rows and finish what a crash left.

        With `private`, all that is written while it is held stays on this machine.
        """
        from filelock import Timeout

        with self._threads, file_errors():
            outermost = not self._lock.is_locked
            try:
                self._lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
            except Timeout:
                raise WebspaceError(
                    "space_busy",
                    f"Another process has held this space for {_LOCK_SECONDS} s.",
                    "Let it finish, or stop it, and try again.",
                ) from None
            was_private = self._writes_privately
            self._writes_privately = was_private or private
            try:
                if outermost:
                    self._history.look_again()
                if outermost and recover:
                    self.guard.restore_lost_rows()
                    self.guard.merge_conflict_copies()
                    self.recover()
                yield
            finally:
                self._writes_privately = was_private
                self._lock.release()

    def write(
        self,
        event: str,
        source_id: str,
        url: str,
        fields: Mapping[str, Any] | None = None,
        content: Mapping[str, bytes | Path] | None = None,
        delete: Iterable[str] = (),
    ) -> Row:
        """Put `content` in place and append one row: both, or neither. A Path is moved, not copied."""
        with self.locked():
            staged = {file: self._stage(data) for file, data in (content or {}).items()}
            fields, delete = dict(fields or {}), list(delete)
            earlier = self._index.rows(source_id)
            private = self._is_private(Event(event, source_id, url, fields), earlier)
            if private:
                fields |= {
                    key: private_name(fields[key]) for key in ("file", "twin") if fields.get(key) in staged
                }
                staged = {private_name(file): path for file, path in staged.items()}
                delete = [private_name(file) for file in delete]
            for key, prefix in (("file", ""), ("twin", "twin_")):
                if fields.get(key) in staged:
                    fields |= {prefix + k: v for k, v in asdict(files.digest(staged[fields[key]])).items()}
            self.keep_in_history([*staged, *delete])
            row = _row(Event(event, source_id, url, fields), earlier, private)
            self._begin([row], {file: path.name for file, path in staged.items()}, delete)
            return row

    def write_rows(self, events: Iterable[tuple[str, str, str, Mapping[str, Any] | None]]) -> list[Row]:
        """Append many rows that have no files, all or none, at about the cost of one."""
        with self.locked():
            rows: list[Row] = []
            wanted = [Event._make(event) for event in events]
            earlier = self._index.rows_by_id(event.id for event in wanted)
            latest = dict(earlier)
            for event in wanted:
                rows.append(_row(event, latest[event.id], self._is_private(event, earlier[event.id])))
                latest[event.id] = rows[-1:]
            if rows:
                self._begin(rows, {}, [])
            return rows

    def remove(self, source_id: str) -> None:
        """Take a source or an entry out of the space: out of both ledgers, if both have it."""
        with self.locked():
            rows = self._index.rows(source_id)
            public = ledger.public_rows(rows)
            private = [row for row in rows if row.get("private")]
            for part in (public, private if ledger.is_private(rows) else []):
                if not part:
                    continue
                source = ledger.fold(part)
                delete = list(ledger.blobs(source.current)) if source else []
                event = Event("removed", source_id, source.url if source else part[0]["url"])
                self.keep_in_history(delete)
                self._begin([_row(event, self._index.rows(source_id), part is not public)], {}, delete)

    def write_as_dated(
        self, rows: list[Row], content: Mapping[str, bytes], delete: Iterable[str] = ()
    ) -> None:
        """Append rows that were first written elsewhere, unchanged, and put these files in place."""
        with self.locked():
            staged, delete = {file: self._stage(data).name for file, data in content.items()}, list(delete)
            self.keep_in_history([*staged, *delete])
            self._begin(rows, staged, delete)

    def commit(self) -> None:
        """Commit what has been written. If git cannot, the text is safe and the next write tries again."""
        if not self.has_unfinished_work():
            return
        try:
            with self.locked():
                self.commit_paths(())
        except WebspaceError as error:
            log.warning("Saved, but not yet committed. %s %s", error.message, error.hint)

    def has_unfinished_work(self) -> bool:
        return self._pending.exists() or self._layout.path(_INTENT).exists()

    def commit_paths(self, paths: Iterable[str], message: str = "", *, merging: bool = False) -> None:
        """Commit `paths` together with every write that is still waiting."""
        self.guard.before_commit()
        paths = [*paths, *filter(self._may_commit, self._pending.claimed_paths())]
        if not paths:
            self._pending.clear()
            return
        changes = self._pending.changes()
        message = f"{message}\n\n{messages.describe(changes) if changes else ''}".strip()
        repository = self.repository(paths)
        self._history.commit(repository, paths, message or "Commit what was waiting", merging=merging)
        self._pending.clear()
        if LEDGER in paths:
            self.guard.after_commit(repository)
        pack_if_due(repository, self._index.totals()[1], self._layout.path(LEDGER))

    def keep_in_history(self, paths: Iterable[str]) -> None:
        """Make sure that what is in these files now can be read back after they are replaced."""
        for file in paths:
            path = self._layout.source_path(file)
            if not path.is_file():
                continue
            if is_private_file(file):
                self._keep_private(file, path)
                continue
            source, blob = self._index.with_file(file), files.digest(path).blob
            is_captured = source and any(blob in ledger.blobs(v).values() for v in source.versions)
            if source is None:
                # It is not webspace's to commit.
                log.warning("%s was in the way. A copy is in %s.", file, Recovered(self._layout).copy(path))
            elif (is_captured or path.stat().st_size) and not self.repository().holds(f"HEAD:{file}", blob):
                self._history.store_again(self.repository(), path)
                self.commit_paths([file], f"Keep {'the previous' if is_captured else 'the edited'} {file}")

    def repository(self, about_to_commit: Iterable[str] = ()) -> Repository:
        """The history to write to, started if there is none."""
        repository = self._history.repository() or self._history.create()
        if not repository.is_unborn():
            return repository
        # A copied or nested space comes with sources but without their history.
        public = (ledger.fold(ledger.public_rows(rows)) for rows in self._index.histories())
        known = [
            file
            for source in public
            if source and not source.removed
            for file in ledger.blobs(source.current)
        ]
        later = set(about_to_commit)
        if earlier := [file for file in (*SPACE_FILES, *known) if file not in later and self._is_safe(file)]:
            self._history.commit(repository, earlier, "Start the history of this space")
        return repository

    def recover(self) -> None:
        """Finish the write that a crash interrupted, if there is one. The caller holds the lock."""
        staging = self._layout.path(_STAGING)
        if not staging.is_dir() or not any(staging.iterdir()):
            return
        # An intent that came with the space is dropped: it could change any source.
        for intent in list(filter(self._seals.is_sealed, files.read_records(self._layout.path(_INTENT)))):
            unmoved = [file for file, name in intent["staged"].items() if (staging / name).exists()]
            self.keep_in_history([*unmoved, *intent["delete"]])
            self._carry_out(intent)
        files.remove(staging)

    def prepare_private_folder(self) -> None:
        """Call this before writing anything in it."""
        if not self._is_known_untracked and (tracked := self._history.tracked_private_files()):
            raise WebspaceError(
                "unsafe_path",
                f"git tracks {tracked[0]!r}, so what is written there would not stay private.",
                f"Run `git rm -r --cached {PRIVATE_SOURCES}` in the space, commit, and try again.",
            )
        self._is_known_untracked = True
        self._private.hide_from_git()

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self._layout.file_in(PRIVATE, "lock"), thread_local=False)

    def _is_private(self, event: Event, earlier: list[Row]) -> bool:
        """Whether a row goes to the private ledger. What is private stays so until it is shared."""
        fields = event.fields or {}
        # Extracting a public version again shows nothing that the space does not already share.
        is_signed_in = fields.get("signed_in") and fields.get("reason") != "extractor"
        if self._writes_privately or is_signed_in or ledger.is_private(earlier):
            return True
        # A note or a description is written on top of the one before, and may repeat it.
        if event.event in ("annotated", "described") and any(
            row.get("private") and row["event"] == event.event for row in earlier
        ):
            return True
        return self._index.is_private_address(event.url)

    def _keep_private(self, file: str, path: Path) -> None:
        source, blob = self._index.with_file(file), files.digest(path).blob
        if source and any(blob in ledger.blobs(version).values() for version in source.versions):
            self._private.keep_version(path)
        elif path.stat().st_size:
            log.warning(
                "%s is not as it was captured. A copy is in %s.", file, Recovered(self._layout).copy(path)
            )

    def _may_commit(self, file: str) -> bool:
        """Whether this is the ledger, a file that it names, or a file of `source/` that is gone."""
        if file == LEDGER:
            return self._is_safe(file)
        if not is_source_file(file):
            return False
        is_gone = not os.path.lexists(self._layout.root / file)
        return is_gone or (self._is_safe(file) and self._index.with_file(file) is not None)

    def _is_safe(self, file: str) -> bool:
        try:
            return (self._layout.path if file in SPACE_FILES else self._layout.source_path)(file).is_file()
        except WebspaceError:
            return False

    def _stage(self, data: bytes | Path) -> Path:
        path = files.temporary_name(self._layout.folder(_STAGING))
        if isinstance(data, Path):
            shutil.move(data, path)
            files.sync_file(path)
        else:
            files.write_synced(path, data)
        return path

    def _begin(self, rows: list[Row], staged: dict[str, str], delete: list[str]) -> None:
        if any(row.get("private") for row in rows) or any(map(is_private_file, staged)):
            self.prepare_private_folder()
        # Once it is recorded, a write that cannot be finished would stand in the way of every other.
        for file in (*staged, *delete):
            files.require_free(self._layout.source_path(file))
        self._layout.folder(_STAGING)
        intent = self._seals.sealed({"rows": rows, "staged": staged, "delete": delete})
        files.replace(self._layout.path(_INTENT), files.json_line(intent), sync=False)
        self._carry_out(intent)

    def _carry_out(self, intent: dict[str, Any]) -> None:
        """Every step can be repeated, so recovery is the same code run again."""
        rows = intent["rows"]
        self._layout.folder("source")
        for file, name in intent["staged"].items():
            if (staged := self._layout.path(f"{_STAGING}/{name}")).exists():
                if is_private_file(file):
                    self._private.keep_version(staged)
                files.rename(staged, self._layout.source_path(file))
        for folder in {self._layout.source_path(file).parent for file in intent["staged"]}:
            files.sync_folder(folder)
        known = self._index.rows_by_id(row["id"] for row in rows)
        new = [row for row in rows if row not in known[row["id"]]]
        if public := ledger.public_rows(new):
            self.guard.append(public)
        if private := [row for row in new if row.get("private")]:
            self._index.append(private, PRIVATE_LEDGER)
        for file in intent["delete"]:
            if (path := self._layout.source_path(file)).is_file():
                files.remove(path)
        self._await_commit(ledger.public_rows(rows), [*intent["staged"], *intent["delete"]])
        self._layout.path(_INTENT).unlink()

    def _await_commit(self, rows: list[Row], changed: list[str]) -> None:
        paths = [file for file in changed if not is_private_file(file)]
        if rows or paths:
            histories = self._index.rows_by_id(row["id"] for row in rows)
            titles = [_title(row, ledger.public_rows(histories[row["id"]])) for row in rows]
            self._pending.add(rows, titles, [LEDGER, *paths])


def _title(row: Row, history: list[Row]) -> str:
    source = ledger.fold(history)
    return source.title if source else str(ledger.description(history).get("title") or row["url"])


def _row(event: Event, earlier: list[Row], private: bool) -> Row:
    row = {"v": FORMAT, "event": event.event, "id": event.id, "url": event.url}
    row |= ledger.dating(clock.now(), earlier)
    # A row that is built from an older one must not inherit its place in the order.
    fields = {k: v for k, v in (event.fields or {}).items() if v is not None and k not in ledger.DATING}
    fields.pop("private", None)
    if private:
        fields["private"] = True
    return cast(Row, row | fields)
