"""Work out from the call log how much of each source was shown to an agent or a user."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from webspace.store.ledger import Source
from webspace.store.store import Store


@dataclass(frozen=True)
class Shown:
    chars: int
    #: In order, and not overlapping.
    ranges: list[tuple[int, int]]
    #: True if only an earlier version was shown.
    earlier: bool

    @property
    def percent(self) -> int:
        """Rounded, but 0 only if nothing was shown, and 100 only if everything was."""
        shown = sum(end - start for start, end in self.ranges)
        return (
            100 if shown >= self.chars else min(99, max(1, round(100 * shown / self.chars))) if shown else 0
        )


class Coverage:
    def __init__(self, store: Store) -> None:
        self._logged: set[str] = set()
        self._views: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        self._sizes: dict[tuple[str, str], int] = {}
        for call in store.logs.calls():
            key, chars, ranges = (
                (str(call.get("id")), str(call.get("blob"))),
                call.get("chars"),
                call.get("ranges"),
            )
            if call.get("status") == "new":
                self._logged.add(key[0])
            if not (isinstance(chars, int) and chars > 0 and isinstance(ranges, list)):
                continue
            if valid := [(r[0], r[1]) for r in ranges if _is_range(r, chars)]:
                self._views[key] += valid
                self._sizes[key] = chars

    def of(self, source: Source) -> Shown | None:
        """What was shown of the latest version that was shown at all. None if the log lacks the source."""
        for version in reversed(source.versions):
            if (key := (source.id, str(version.get("blob")))) in self._sizes:
                earlier = version.get("blob") != source.current.get("blob")
                return Shown(self._sizes[key], _merged(self._views[key]), earlier)
        # The log is not versioned. Only the copy that captured a source knows that none of it was shown.
        return Shown(1, [], False) if source.id in self._logged else None


def _is_range(value: object, chars: int) -> bool:
    is_pair = isinstance(value, list) and [type(edge) for edge in value] == [int, int]
    return isinstance(value, list) and is_pair and 0 <= value[0] < value[1] <= chars + 1


def _merged(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
