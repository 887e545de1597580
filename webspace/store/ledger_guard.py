"""Before a write, put back any rows that the ledger has lost, so that the loss is never committed."""

from __future__ import annotations

import logging
from contextlib import suppress

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.results import counted
from webspace.store import files, lost_rows
from webspace.store.history import History
from webspace.store.index import Index
from webspace.store.layout import LEDGER, PRIVATE, Layout
from webspace.store.ledger import Row
from webspace.store.pending import Pending
from webspace.store.recovered import Recovered
from webspace.store.repository import Repository
from webspace.store.seals import Seals

log = logging.getLogger("webspace")

_SEAL_OF_LEDGER, _SEAL_OF_COMMIT = "ledger", "ledger-commit"
_RECENT_COMMITS = 50


class LedgerGuard:
    """History is searched only if something other than webspace has changed the ledger, which a seal shows.

    The caller holds the space's lock.
    """

    def __init__(self, layout: Layout, index: Index, history: History) -> None:
        self._layout = layout
        self._index = index
        self._history = history
        self._seals = Seals(layout.root / PRIVATE)
        #: The ledger's stamp when history could not be searched, so that a batch does not try for each page.
        self._unsearched: str | None = None
        self._listed_at: int | None = None

    def restore_lost_rows(self) -> None:
        if self._is_as_left() or self._unsearched == self._index.stamp_of(LEDGER):
            return
        committed, is_damaged = None, False
        # If git is missing or refused, nothing is committed either, and the next commit looks again.
        with suppress(WebspaceError):
            repository = self._history.repository()
            is_damaged = bool(repository and not repository.is_unborn() and repository.head()[0] is None)
            committed = lost_rows.in_history(self._layout, self._history, self._last_complete_commit())
        if is_damaged:
            raise WebspaceError(
                "git_error",
                "Something else has changed the ledger, and git is too damaged to show whether it lost rows.",
                Hint("Nothing was written. Run ", Command("check", repair=True), "."),
            )
        if count := self._put_back([*(committed or ()), *lost_rows.uncommitted(self._layout)]):
            log.warning(
                "The ledger had lost %s, now put back. `webspace check` shows any other damage.",
                counted(count, "row"),
            )
        if committed is None:
            self._unsearched = self._index.stamp_of(LEDGER)
        else:
            self.accept()

    def merge_conflict_copies(self) -> None:
        folder = self._layout.path("source")
        changed_at = folder.stat().st_mtime_ns if folder.is_dir() else None
        # Listing a large folder is slow, so a batch does not do it for each page.
        if changed_at == self._listed_at or Pending(self._layout).exists():
            return
        self._listed_at = changed_at
        for file in lost_rows.conflict_copies(self._layout):
            count = self._put_back(lost_rows.lines_of(self._layout, file))
            kept = Recovered(self._layout).move(self._layout.root / file)
            log.warning("Merged %s from a copy of the ledger, which is now %r.", counted(count, "row"), kept)

    def append(self, rows: list[Row]) -> None:
        was_as_left, was_unsearched = self._is_as_left(), self._unsearched == self._index.stamp_of(LEDGER)
        self._index.append(rows)
        if was_as_left:
            self.accept()
        elif was_unsearched:
            self._unsearched = self._index.stamp_of(LEDGER)

    def before_commit(self) -> None:
        if self._unsearched is not None:
            self._unsearched = None
            self.restore_lost_rows()

    def after_commit(self, repository: Repository) -> None:
        """Note that the new commit's ledger has every row, so that no search need go further back."""
        if self._is_as_left():
            with suppress(OSError):
                self._seals.put(_SEAL_OF_COMMIT, "".join(repository.reflog("HEAD")[:1]))

    def accept(self) -> None:
        """Record that the ledger, as it is now, lacks nothing."""
        with suppress(OSError):  # without the seal, the next write only takes longer
            self._seals.put(_SEAL_OF_LEDGER, self._index.stamp_of(LEDGER))

    def _is_as_left(self) -> bool:
        return self._seals.holds(_SEAL_OF_LEDGER, self._index.stamp_of(LEDGER))

    def _last_complete_commit(self) -> str | None:
        repository = self._history.repository()
        recent = repository.reflog("HEAD")[:_RECENT_COMMITS] if repository else []
        return next((commit for commit in recent if self._seals.holds(_SEAL_OF_COMMIT, commit)), None)

    def _put_back(self, lines: list[bytes]) -> int:
        if not lines:
            return 0
        known = lost_rows.RowSet()
        known.add_all(lost_rows.lines_of(self._layout, LEDGER))
        named = set(known.named)
        if lost := known.add_all(lines):
            self._layout.folder("source")
            Pending(self._layout).add([], [], [LEDGER, *sorted(known.named - named)])
            files.append_line(self._layout.path(LEDGER), b"".join(lost), locked=True)
        return len(lost)
