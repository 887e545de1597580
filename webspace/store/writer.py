"""Every change to `source/` is made here. docs/format.md explains the order of the steps."""

from __future__ import annotations

import json
import logging
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from webspace import clock, urls
from webspace.errors import WebspaceError, file_errors
from webspace.store import files, ledger, messages
from webspace.store.history import History
from webspace.store.index import Index
from webspace.store.layout import ATTRIBUTES, FORMAT, LEDGER, MANIFEST, PRIVATE, Layout
from webspace.store.ledger import Row
from webspace.store.packing import pack_if_due
from webspace.store.repository import Repository

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger("webspace")

SPACE_FILES = (MANIFEST, "AGENTS.md", ".gitignore", ATTRIBUTES, LEDGER)

_STAGING = f"{PRIVATE}/staging"
_INTENT = f"{_STAGING}/intent.json"
_UNCOMMITTED = f"{PRIVATE}/uncommitted.jsonl"
_LOCK_SECONDS = 300


class Writer:
    def __init__(self, layout: Layout, index: Index, history: History) -> None:
        self._layout = layout
        self._index = index
        self._history = history
        self._threads = threading.RLock()

    @contextmanager
    def locked(self, *, recover: bool = True) -> Iterator[None]:
        """Hold the space's lock, having first finished whatever a crash left."""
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
            try:
                if outermost and recover:
                    self.recover()
                yield
            finally:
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
            before = self._index.get(source_id)
            # Later than the source's other rows even if another machine's clock ran ahead.
            moment = max(clock.now(), before.touched + 1e-5 if before else 0)
            row: dict[str, Any] = {"v": FORMAT, "event": event, "id": source_id, "url": url}
            row["fetched_at"] = clock.timestamp(moment)
            row |= {key: value for key, value in (fields or {}).items() if value is not None}
            staged = {file: self._stage(data) for file, data in (content or {}).items()}
            for key, prefix in (("file", ""), ("twin", "twin_")):
                if row.get(key) in staged:
                    row |= {prefix + k: v for k, v in asdict(files.digest(staged[row[key]])).items()}
            intent = {"row": row, "staged": {f: path.name for f, path in staged.items()}, "delete": [*delete]}
            self.keep_in_history([*staged, *intent["delete"]])
            self._layout.folder(_STAGING)
            files.replace(self._layout.path(_INTENT), files.json_line(intent), sync=False)
            self._carry_out(intent)
            return cast(Row, row)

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
        return any(self._layout.path(name).exists() for name in (_UNCOMMITTED, _INTENT))

    def commit_paths(self, paths: Iterable[str], message: str = "", *, merging: bool = False) -> None:
        """Commit `paths` together with every write that is still waiting."""
        waiting = list(files.read_records(self._layout.path(_UNCOMMITTED)))
        paths = [*paths, *(str(path) for entry in waiting for path in entry.get("paths", ()))]
        if not paths:
            self._layout.path(_UNCOMMITTED).unlink(missing_ok=True)
            return
        changes = {json.dumps(entry): _change(entry) for entry in waiting}
        described = messages.describe(list(changes.values())) if changes else ""
        repository = self.repository(paths)
        self._history.commit(repository, paths, f"{message}\n\n{described}".strip(), merging=merging)
        self._layout.path(_UNCOMMITTED).unlink(missing_ok=True)
        pack_if_due(repository, self._index.totals()[1], self._layout.path(LEDGER))

    def keep_in_history(self, paths: Iterable[str]) -> None:
        """Make sure that what is in these files now can be read back after they are replaced."""
        for file in paths:
            path = self._layout.source_path(file)
            if not path.is_file():
                continue
            blob = files.digest(path).blob
            if self.repository().object_id(f"HEAD:{file}") != blob:
                source = self._index.with_file(file)
                captured = source and blob in ledger.blobs(source.current).values()
                self.commit_paths([file], f"Keep {'the previous' if captured else 'the edited'} {file}")

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self._layout.file_in(PRIVATE, "lock"), thread_local=False)

    def repository(self, about_to_commit: Iterable[str] = ()) -> Repository:
        """The history to write to, started if there is none."""
        if repository := self._history.repository():
            return repository
        repository = self._history.create()
        # A copied or nested space comes with sources but without their history.
        known = [file for source in self._index.sources() for file in ledger.blobs(source.current)]
        later = set(about_to_commit)
        if earlier := [file for file in (*SPACE_FILES, *known) if file not in later and self._is_safe(file)]:
            self._history.commit(repository, earlier, "Start the history of this space")
        return repository

    def _is_safe(self, file: str) -> bool:
        try:
            return (self._layout.path if file in SPACE_FILES else self._layout.source_path)(file).is_file()
        except WebspaceError:
            return False

    def _stage(self, data: bytes | Path) -> Path:
        path = files.temporary_name(self._layout.folder(_STAGING))
        if isinstance(data, Path):
            shutil.move(data, path)
        else:
            files.write_synced(path, data)
        return path

    def _carry_out(self, intent: dict[str, Any]) -> None:
        """Every step can be repeated, so recovery is the same code run again."""
        row = intent["row"]
        self._layout.folder("source")
        for file, name in intent["staged"].items():
            if (staged := self._layout.path(f"{_STAGING}/{name}")).exists():
                staged.replace(self._layout.source_path(file))
        if intent["staged"]:
            files.sync_folder(self._layout.path("source"))
        if row not in self._index.rows(row["id"]):
            self._index.append(row)
        for file in intent["delete"]:
            self._layout.source_path(file).unlink(missing_ok=True)
        source = self._index.get(row["id"])
        entry = {
            "paths": [LEDGER, *intent["staged"], *intent["delete"]],
            "event": "extracted" if row.get("reason") == "extractor" else row["event"],
            "title": source.title if source else "",
            "url": row["url"],
        }
        files.append_line(self._layout.path(_UNCOMMITTED), files.json_line(entry))
        self._layout.path(_INTENT).unlink()

    def recover(self) -> None:
        """Finish the write that a crash interrupted, if there is one. The caller holds the lock."""
        staging = self._layout.path(_STAGING)
        if not staging.is_dir() or not any(staging.iterdir()):
            return
        for intent in list(files.read_records(self._layout.path(_INTENT))):
            if _is_intent(intent):
                unmoved = [f for f, name in intent["staged"].items() if (staging / name).exists()]
                self.keep_in_history([*unmoved, *intent["delete"]])
                self._carry_out(intent)
        shutil.rmtree(staging)


def _is_intent(intent: dict[str, Any]) -> bool:
    row, staged, delete = intent.get("row"), intent.get("staged"), intent.get("delete")
    if not (isinstance(row, dict) and isinstance(staged, dict) and isinstance(delete, list)):
        return False
    return ledger.is_row(row) and all(isinstance(name, str) for name in (*staged.values(), *delete))


def _change(entry: dict[str, Any]) -> messages.Change:
    event, title, url = (str(entry.get(key, "")) for key in ("event", "title", "url"))
    return messages.Change(event, title, url, urls.host(url))
