"""Space out the calls to an outside service, across all of the user's processes."""

from __future__ import annotations

from webspace import clock
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.store.cache import Cache


def wait_for_turn(cache: Cache, key: str, interval: float, deadline: Deadline, service: str) -> None:
    """Wait until no process has taken a turn under this key for `interval` seconds, and take it."""
    pause = 0.0

    def claim(last: float | None) -> float:
        nonlocal pause
        now = clock.now()
        last = min(last or 0, now)  # the clock may have been set back
        pause = last + interval - now
        return last if pause > 0 else now

    while cache.update(key, claim, interval) and pause > 0:
        if pause >= deadline.left():
            raise WebspaceError(
                "timeout",
                f"Calls to {service} are {interval:g} s apart, so this one would come too late.",
                "Run fewer of them at once.",
            )
        deadline.sleep(pause)
