"""Ask the chosen search engine: from the cache, in turn with other processes, by browser if need be."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterator
from contextlib import contextmanager

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.ops.common.context import Context
from webspace.providers.search import brave, duckduckgo, google_news, searxng
from webspace.providers.search.model import Hit, Kind, Query

NAMES = {"duckduckgo": "DuckDuckGo", "news": "Google News", "searxng": "SearXNG", "brave": "Brave"}

# SearXNG and Brave are meant for programs, and take a web and a news call for each search.
_API_INTERVAL_SECONDS = 1.0
_STAY_IN_BROWSER_SECONDS = 1800
_REQUEST_SECONDS = 30


def engine_for(ctx: Context, kind: Kind) -> str:
    engine = ctx.settings.search.engine
    return "news" if (engine, kind) == ("duckduckgo", "news") else engine


def ask(ctx: Context, query: Query, browser: bool, force: bool, deadline: Deadline) -> tuple[list[Hit], bool]:
    """The engine's unfiltered results, and whether they came from the cache."""
    settings, engine = ctx.settings.search, engine_for(ctx, query.kind)
    endpoint = Endpoint(ctx.settings.network, f"search.{engine}_url", getattr(settings, f"{engine}_url"))
    key = f"search:{engine}:{urls.name_id(f'{endpoint.url} {query!r}')}"
    lifetime = settings.cache_minutes * 60
    if not force and (known := ctx.user_cache.get(key)) and 0 <= time.time() - known["at"] < lifetime:
        return [Hit(**fields) for fields in known["hits"]], True
    if engine == "duckduckgo":
        hits = _duckduckgo(ctx, endpoint, query, browser, deadline)
    else:
        with _turn(ctx, engine, endpoint, deadline) as limit:
            if engine == "brave":
                hits = brave.search(endpoint, query, limit, settings.brave_key)
            else:
                hits = (google_news if engine == "news" else searxng).search(endpoint, query, limit)
    ctx.user_cache.put(key, {"at": time.time(), "hits": list(map(dataclasses.asdict, hits))}, lifetime)
    return hits, False


def _duckduckgo(
    ctx: Context, endpoint: Endpoint, query: Query, browser: bool, deadline: Deadline
) -> list[Hit]:
    if browser:
        return _in_browser(ctx, endpoint, query, deadline)
    # Once it has turned a plain request away, more of them only prolong that.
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
    if engine in ("searxng", "brave"):
        interval = min(interval, _API_INTERVAL_SECONDS)
    key = f"search-turn:{engine}:{endpoint.origin}"
    pause = 0.0

    def claim(last: float | None) -> float:
        nonlocal pause
        now = time.time()
        last = min(last or 0, now)  # the clock may have been set back
        pause = last + interval - now
        return last if pause > 0 else now

    while ctx.user_cache.update(key, claim, interval) and pause > 0:
        if pause >= deadline.left():
            raise WebspaceError(
                "timeout",
                f"Calls to {NAMES[engine]} are {interval:g} s apart, and this one's turn came too late.",
                "Run fewer searches at once.",
            )
        deadline.sleep(pause)
    try:
        yield deadline.within(_REQUEST_SECONDS)
    finally:
        # Connecting, or starting a browser, may have used up part of the interval.
        ctx.user_cache.update(key, lambda _: time.time(), interval)
