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

_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())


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
    moment = datetime.fromtimestamp(now() if seconds is None else seconds, UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def seconds_of(stamp: str) -> float:
    moment = datetime.fromisoformat(stamp)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def readable(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Setting `stop`, from any thread, ends the work done in this block with `cancelled`."""
    token = _stop_signals.set((*_stop_signals.get(), stop))
    try:
        yield
    finally:
        _stop_signals.reset(token)


def check_cancelled() -> None:
    if any(stop.is_set() for stop in _stop_signals.get()):
        raise WebspaceError("cancelled", "The call was cancelled.", "Run it again to finish.")


class Deadline:
    """A limit on a whole piece of work, however many waits it is made of."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = monotonic() + seconds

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
