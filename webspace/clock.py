"""The time, time limits and cancellation.

Ask this module for the time and for pauses, not `time` itself, so that tests can use a fake clock.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from webspace.errors import WebspaceError
from webspace.hints import Hint, Option

#: The longest that any wait goes without checking for cancellation.
POLL_SECONDS = 0.2
#: How far apart two clocks may be without either being wrong.
DRIFT_SECONDS = 60

# A date outside 1970 to 9000 is a wrong one, and arithmetic on it would overflow.
_LAST_SECOND = datetime(9000, 1, 1, tzinfo=UTC).timestamp()

_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())
_budget_end: ContextVar[float] = ContextVar("budget_end", default=float("inf"))


def now() -> float:
    """Seconds since 1970."""
    return time.time()


def monotonic() -> float:
    """Seconds on a clock that is never set back, for measuring how long something takes."""
    return time.monotonic()


def sleep(seconds: float) -> None:
    time.sleep(seconds)


def timestamp(seconds: float | None = None) -> str:
    """UTC in ISO 8601, to the microsecond so that ledger rows order by time alone."""
    moment = datetime.fromtimestamp(_in_range(now() if seconds is None else seconds), UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def seconds_of(stamp: str) -> float:
    moment = datetime.fromisoformat(stamp)
    return _in_range((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def readable(seconds: float) -> str:
    return datetime.fromtimestamp(_in_range(seconds), UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def is_ahead(seconds: float) -> bool:
    """Whether a time is further in the future than two good clocks can differ."""
    return seconds > now() + DRIFT_SECONDS


def _in_range(seconds: float) -> float:
    return min(max(seconds, 0.0), _LAST_SECOND)


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Setting `stop`, from any thread, ends the work done in this block with `cancelled`."""
    token = _stop_signals.set((*_stop_signals.get(), stop))
    try:
        yield
    finally:
        _stop_signals.reset(token)


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """For a caller that cannot wait longer: no deadline in this block ends later, and batches stop early."""
    token = _budget_end.set(monotonic() + seconds)
    try:
        yield
    finally:
        _budget_end.reset(token)


def budget_left() -> float:
    """The seconds left of the caller's time budget: 0 once it is spent, and infinite if there is none."""
    return max(0.0, _budget_end.get() - monotonic())


def check_cancelled() -> None:
    if any(stop.is_set() for stop in _stop_signals.get()):
        raise WebspaceError("cancelled", "The call was cancelled.", "Run it again to finish.")


class Deadline:
    """A limit on a whole piece of work, however many waits it is made of."""

    def __init__(self, seconds: float) -> None:
        self.seconds = min(seconds, budget_left())
        self._end = monotonic() + self.seconds

    def left(self) -> float:
        return max(0.0, self._end - monotonic())

    def within(self, seconds: float) -> Deadline:
        """A limit of `seconds` that also ends when this one does."""
        return Deadline(seconds) if seconds < self.left() else self

    def check(self) -> float:
        """The seconds left. Raises once there are none, or the work is cancelled."""
        check_cancelled()
        if left := self.left():
            return left
        raise self.expired()

    def expired(self) -> WebspaceError:
        return WebspaceError(
            "timeout",
            f"No complete answer within {self.seconds:.3g} s.",
            Hint("Try again later, or allow more time with ", Option("timeout"), "."),
        )

    def sleep(self, seconds: float) -> None:
        pause = Deadline(seconds)
        while left := pause.left():
            sleep(min(left, self.check(), POLL_SECONDS))
