"""Ask one search engine. Results are cached, calls are spaced out, and a bot check leads to the browser."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.ops.common.context import Context
from webspace.providers.search import duckduckgo
from webspace.providers.search.model import Hit, Kind, Query
from webspace.providers.search.table import ENGINES

_API_INTERVAL_SECONDS = 1.0
_STAY_IN_BROWSER_SECONDS = 1800
_REQUEST_SECONDS = 30


def engine_for(ctx: Context, kind: Kind) -> str:
    engine = ctx.settings.search.engine
    return (ENGINES[engine].news_from or engine) if kind == "news" else engine


def ask(ctx: Context, query: Query, browser: bool, force: bool, deadline: Deadline) -> tuple[list[Hit], bool]:
    """The engine's unfiltered results, and whether they came from the cache."""
    settings, engine = ctx.settings.search, engine_for(ctx, query.kind)
    url, api_key = getattr(settings, f"{engine}_url"), getattr(settings, f"{engine}_key", "")
    endpoint = Endpoint(ctx.settings.network, f"search.{engine}_url", url, api_key)
    key = f"search:{engine}:{urls.name_id(f'{endpoint.url} {query!r}')}"
    lifetime = settings.cache_minutes * 60
    if not force and (known := ctx.user_cache.get(key)) and 0 <= clock.now() - known["at"] < lifetime:
        return [Hit(**fields) for fields in known["hits"]], True
    if engine == "duckduckgo":
        hits = _duckduckgo(ctx, endpoint, query, browser, deadline)
    else:
        with _turn(ctx, engine, endpoint, deadline) as limit:
            hits = ENGINES[engine].search(endpoint, query, limit)
    ctx.user_cache.put(key, {"at": clock.now(), "hits": list(map(dataclasses.asdict, hits))}, lifetime)
    return hits, False


def _duckduckgo(
    ctx: Context, endpoint: Endpoint, query: Query, browser: bool, deadline: Deadline
) -> list[Hit]:
    if browser:
        return _in_browser(ctx, endpoint, query, deadline)
    # After one plain request is refused, more of them only make the block last longer.
    wary = f"search-browser:{endpoint.origin}"
    if not ctx.user_cache.get(wary):
        try:
            with _turn(ctx, "duckduckgo", endpoint, deadline) as limit:
                return duckduckgo.search(endpoint, query, limit)
        except WebspaceError as error:
            if error.status != duckduckgo.RATE_LIMITED:
                raise
        ctx.user_cache.put(wary, True, _STAY_IN_BROWSER_SECONDS)
    try:
        return _in_browser(ctx, endpoint, query, deadline)
    except WebspaceError as error:
        ctx.user_cache.delete(wary)
        if error.code in ("challenge", "cancelled"):
            raise
        message = f"DuckDuckGo sent a bot check, and the browser did not get past it. {error.message}"
        raise WebspaceError("challenge", message, error.hint) from None


def _in_browser(ctx: Context, endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    from webspace.ops.capture import rendered

    try:
        with _turn(ctx, "duckduckgo", endpoint, deadline) as limit:
            page = rendered.render(ctx, duckduckgo.page_url(endpoint, query), limit)
        return duckduckgo.parse(endpoint, page.html)
    except WebspaceError as error:
        if error.code != "challenge":
            raise
        raise WebspaceError(
            "challenge",
            "DuckDuckGo sent a bot check instead of results, in the browser too.",
            "Wait a few minutes, or choose another search.engine.",
        ) from None


@contextmanager
def _turn(ctx: Context, engine: str, endpoint: Endpoint, deadline: Deadline) -> Iterator[Deadline]:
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
