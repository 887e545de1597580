"""Before a write, put back any rows that the ledger has lost, so that the loss is never committed."""

from __future__ import annotations

import logging
from contextlib import suppress

from webspace.errors import WebspaceError
from webspace.results import counted
from webspace.store import files, lost_rows
from webspace.store.history import History
from webspace.store.index import Index
from webspace.store.layout import LEDGER, PRIVATE, Layout
from webspace.store.ledger import Row
from webspace.store.pending import Pending
from webspace.store.recovered import Recovered
from webspace.store.seals import Seals

log = logging.getLogger("webspace")

_SEAL = "ledger"


class LedgerGuard:
    """History is searched only if something other than webspace has changed the ledger, which a seal shows.

    The caller holds the space's lock.
    """

    def __init__(self, layout: Layout, index: Index, history: History) -> None:
        self._layout = layout
        self._index = index
        self._history = history
        self._seals = Seals(layout.root / PRIVATE)

    def restore_lost_rows(self) -> None:
        if self._is_as_left():
            return
        committed = None
        # If git is missing or refused, nothing is committed either, and the next write looks again.
        with suppress(WebspaceError):
            committed = lost_rows.in_history(self._layout, self._history)
        if count := self._put_back([*(committed or ()), *lost_rows.uncommitted(self._layout)]):
            log.warning(
                "The ledger had lost %s, now put back. `webspace check` shows any other damage.",
                counted(count, "row"),
            )
        if committed is not None:
            self.accept()

    def merge_conflict_copies(self) -> None:
        for file in lost_rows.conflict_copies(self._layout):
            count = self._put_back(lost_rows.lines_of(self._layout, file))
            kept = Recovered(self._layout).move(self._layout.root / file)
            log.warning("Merged %s from a copy of the ledger, which is now %r.", counted(count, "row"), kept)

    def append(self, rows: list[Row]) -> None:
        was_as_left = self._is_as_left()
        self._index.append(rows)
        if was_as_left:
            self.accept()

    def accept(self) -> None:
        """Record that the ledger, as it is now, lacks nothing."""
        with suppress(OSError):  # without the seal, the next write only takes longer
            self._seals.put(_SEAL, self._index.stamp())

    def _is_as_left(self) -> bool:
        return self._seals.holds(_SEAL, self._index.stamp())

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
