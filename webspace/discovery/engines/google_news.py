"""Google News's RSS search."""

from __future__ import annotations

from xml.etree import ElementTree

from webspace.capture.news_links import NO_CONSENT
from webspace.clock import Deadline
from webspace.discovery.engines.model import Hit, Query, distinct, hit, with_query
from webspace.net.endpoints import Endpoint


def search(endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    edition = query.edition
    fields: dict[str, str | None] = {
        "q": f"{query.text} when:{query.time_range}",
        "hl": edition.locale,
        "gl": edition.country,
        "ceid": f"{edition.country}:{edition.tag}",
    }
    response = endpoint.request("GET", with_query(endpoint.url, fields), deadline, headers=NO_CONSENT)
    endpoint.require_success(response)
    return parse(endpoint, response.body)


def parse(endpoint: Endpoint, feed: bytes) -> list[Hit]:
    try:
        channel = ElementTree.fromstring(feed.lstrip()).find("channel")
    except (ElementTree.ParseError, ValueError, LookupError):
        channel = None
    items = [] if channel is None else channel.findall("item")
    hits = distinct(map(_hit, items))
    if channel is None or (items and not hits):
        raise endpoint.unrecognised("a news feed")
    return hits


def _hit(item: ElementTree.Element) -> Hit | None:
    source = (item.findtext("source") or "").strip()
    title = (item.findtext("title") or "").strip().removesuffix(f" - {source}")
    return hit(title, item.findtext("link"), None, source, item.findtext("pubDate"))
