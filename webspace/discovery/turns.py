"""Space out the calls to a search engine, across all of the user's processes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from webspace import clock
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.turns import wait_for_turn
from webspace.discovery.engines.table import ENGINES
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
    wait_for_turn(ctx.user_cache, key, interval, deadline, ENGINES[engine].name)
    try:
        yield deadline.within(_REQUEST_SECONDS)
    finally:
        # Connecting, or starting a browser, may have used up part of the interval.
        ctx.user_cache.update(key, lambda _: clock.now(), interval)
