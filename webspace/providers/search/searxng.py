"""A SearXNG instance's JSON interface."""

from __future__ import annotations

from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.providers.search.model import Hit, Query, distinct, hit, with_query
from webspace.terminal import one_line


def search(endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    address, mark, rest = endpoint.url.partition("?")
    address = address.rstrip("/").removesuffix("/search") + f"/search{mark}{rest}"
    fields = {
        "q": query.text,
        "format": "json",
        "categories": "news" if query.kind == "news" else "general",
        "language": query.edition.locale,
        "time_range": query.period,
    }
    response = endpoint.request("GET", with_query(address, fields), deadline)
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
    return hits
