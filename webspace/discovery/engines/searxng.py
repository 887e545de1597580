"""A SearXNG instance's JSON interface."""

from __future__ import annotations

from webspace import clock
from webspace.clock import Deadline
from webspace.discovery.engines.model import Hit, Query, distinct, hit, with_query
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.terminal import one_line

_WEEK_SECONDS = 7 * 86_400


def search(endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    address, mark, rest = endpoint.url.partition("?")
    address = address.rstrip("/").removesuffix("/search") + f"/search{mark}{rest}"
    # Given a time range, SearXNG skips the engines that have none, and its main news engines are among them.
    # So the usual week of news is asked for without one, and older stories are dropped here.
    is_weeks_news = (query.kind, query.time_range) == ("news", "7d")
    fields = {
        "q": query.text,
        "format": "json",
        "categories": "news" if query.kind == "news" else "general",
        "language": query.edition.locale,
        "time_range": None if is_weeks_news else query.period,
    }
    # Its limiter refuses a request that does not accept HTML, or names no language.
    headers = {
        "Accept": "application/json, text/html;q=0.9",
        "Accept-Language": query.edition.accept_language,
    }
    response = endpoint.request("GET", with_query(address, fields), deadline, headers=headers)
    if response.status == 429:
        raise WebspaceError(
            "http_error",
            "SearXNG answered HTTP 429. Its limiter allows only a few JSON requests an hour.",
            "Add your address to pass_ip in the instance's limiter.toml, or turn its server.limiter off.",
            response.status,
        )
    endpoint.require_success(response, "Add json to search.formats in the instance's settings.yml.")
    reply = endpoint.json(response)
    results = reply.get("results")
    if not isinstance(results, list):
        raise endpoint.unrecognised("a list of search results")
    hits = distinct(
        hit(item.get("title"), item.get("url"), item.get("content"), None, item.get("publishedDate"))
        for item in results
        if isinstance(item, dict)
    )
    if results and not hits:
        raise endpoint.unrecognised("a list of search results")
    if not hits and reply.get("unresponsive_engines"):
        raise WebspaceError(
            "network_error",
            f"SearXNG's engines did not answer: {one_line(str(reply['unresponsive_engines']), 200)}.",
            "Try again later.",
        )
    earliest = clock.timestamp(clock.now() - _WEEK_SECONDS)
    return [one for one in hits if not (is_weeks_news and one.published and one.published < earliest)]
