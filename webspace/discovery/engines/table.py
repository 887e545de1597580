"""Every search engine that webspace can ask. To add one, write its file and give it a row here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from webspace.clock import Deadline
from webspace.discovery.engines import brave, duckduckgo, google_news, searxng
from webspace.discovery.engines.model import Hit, Query
from webspace.net.endpoints import Endpoint


@dataclass(frozen=True)
class Engine:
    name: str
    search: Callable[[Endpoint, Query, Deadline], list[Hit]]
    #: Whether it is meant for programs, so that calls may be a second apart.
    is_api: bool = False
    #: The row that searches the news in its place, if it has no news of its own.
    news_from: str | None = None


#: The row `x` reads the setting `search.x_url`, and `search.x_key` if there is one.
ENGINES = {
    "duckduckgo": Engine("DuckDuckGo", duckduckgo.search, news_from="news"),
    "news": Engine("Google News", google_news.search),
    "searxng": Engine("SearXNG", searxng.search, is_api=True),
    "brave": Engine("Brave", brave.search, is_api=True),
}
