"""When a space's sources were captured, changed and removed."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from webspace import clock
from webspace.review.changes import is_reextraction
from webspace.review.reading.rendering import day
from webspace.store.ledger import Source
from webspace.store.store import Store

_SHOWN = ("added", "updated", "removed", "gone", "returned")
_MOST_BARS = 60
_FEWEST_BARS = 14


@dataclass(frozen=True)
class TimelineEvent:
    #: The ledger's event, or `reextracted`.
    kind: str
    time: str
    source: Source


@dataclass(frozen=True)
class Bar:
    last_day: date
    days: int
    added: int
    updated: int


def events(store: Store, sources: list[Source]) -> list[TimelineEvent]:
    """Newest first. To save time, a source that was captured once and never touched is not looked up."""
    found = []
    for source in sources:
        is_plain = len(source.versions) == 1 and source.touched <= clock.seconds_of(
            source.current["fetched_at"]
        )
        found += [
            TimelineEvent("reextracted" if is_reextraction(row) else row["event"], row["fetched_at"], source)
            for row in (source.versions if is_plain else store.index.rows(source.id))
            if row["event"] in _SHOWN
        ]
    return sorted(found, key=lambda event: clock.seconds_of(event.time), reverse=True)


def bars(newest_first: list[TimelineEvent]) -> list[Bar]:
    """Captures per day, or per several days when they span too many, ending with the latest."""
    days = [(date.fromisoformat(day(event.time)), event.kind) for event in newest_first]
    if not days:
        return []
    last, span = days[0][0], (days[0][0] - days[-1][0]).days + 1
    step = -(-span // _MOST_BARS)
    counts = Counter(((last - when).days // step, kind) for when, kind in days)
    return [
        Bar(
            last - timedelta(min(back * step, (last - date.min).days)),
            step,
            counts[back, "added"],
            counts[back, "updated"],
        )
        for back in reversed(range(max(_FEWEST_BARS, -(-span // step))))
    ]
