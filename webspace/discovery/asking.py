"""Ask one search engine. Results are cached, and calls are spaced out."""

from __future__ import annotations

import dataclasses

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery import bot_checks
from webspace.discovery.engines.model import Hit, Kind, Query
from webspace.discovery.engines.table import ENGINES
from webspace.discovery.turns import turn
from webspace.net.endpoints import Endpoint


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
        hits = bot_checks.search_duckduckgo(ctx, endpoint, query, browser, deadline)
    else:
        with turn(ctx, engine, endpoint, deadline) as limit:
            hits = ENGINES[engine].search(endpoint, query, limit)
    ctx.user_cache.put(key, {"at": clock.now(), "hits": list(map(dataclasses.asdict, hits))}, lifetime)
    return hits, False
