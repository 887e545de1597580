"""Space out the calls to a search engine, across all of the user's processes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from webspace import clock
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery.engines.table import ENGINES
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint

_API_INTERVAL_SECONDS = 1.0
_REQUEST_SECONDS = 30


@contextmanager
def turn(ctx: Context, engine: str, endpoint: Endpoint, deadline: Deadline) -> Iterator[Deadline]:
    """Wait until none of the user's processes has called this engine for an interval."""
    interval = ctx.settings.search.interval_seconds
    if ENGINES[engine].is_api:
        interval = min(interval, _API_INTERVAL_SECONDS)
    key = f"search-turn:{engine}:{endpoint.origin}"
    pause = 0.0

    def claim(last: float | None) -> float:
        nonlocal pause
        now = clock.now()
        last = min(last or 0, now)  # the clock may have been set back
        pause = last + interval - now
        return last if pause > 0 else now

    while ctx.user_cache.update(key, claim, interval) and pause > 0:
        if pause >= deadline.left():
            raise WebspaceError(
                "timeout",
                f"Calls to {ENGINES[engine].name} are {interval:g} s apart, so this one would come too late.",
                "Run fewer searches at once.",
            )
        deadline.sleep(pause)
    try:
        yield deadline.within(_REQUEST_SECONDS)
    finally:
        # Connecting, or starting a browser, may have used up part of the interval.
        ctx.user_cache.update(key, lambda _: clock.now(), interval)
