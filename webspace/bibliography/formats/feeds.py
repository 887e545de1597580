"""Read the items of an RSS, Atom or JSON feed, and the feeds of an OPML list."""

from __future__ import annotations

import io
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lxml import etree
from turbohtml import parse_fragment

from webspace import urls
from webspace.bibliography.formats.bookmarks import items_of
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable
from webspace.errors import WebspaceError
from webspace.text import dates, names

_PROLOGUE = r"\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+|<!DOCTYPE(?:[^>\[]|\[[^\]]*+\])*+>\s*+)*+"
START = re.compile(
    _PROLOGUE + r"<(?:rss|(?:\w+:)?feed|rdf:RDF(?=.*purl\.org/rss))\b", re.DOTALL | re.IGNORECASE
)
OPML_START = re.compile(_PROLOGUE + r"<opml\b", re.DOTALL | re.IGNORECASE)

_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")


@dataclass(frozen=True)
class Subscription:
    url: str
    #: The folders that hold it.
    tags: tuple[str, ...]


def read_xml(text: str, base: str) -> Iterator[Entry | Unreadable]:
    import feedparser

    # Given a string, feedparser would take it for a path or a URL and open it.
    feed = feedparser.parse(io.BytesIO(_DECLARATION.sub("", text).encode(errors="replace")))
    for item in feed.entries:
        is_html = "html" in item.get("title_detail", {}).get("type", "")
        written = item.get("published") or dict.get(item, "updated", "")
        moment = item.get("published_parsed") or dict.get(item, "updated_parsed")
        fields = {
            "URL": _absolute(item.get("link", ""), base),
            "title": parse_fragment(item["title"]).text if is_html else item.get("title"),
            "author": [
                name for who in item.get("authors", ()) for name in names.split_byline(who.get("name") or "")
            ],
            # The day that the publisher wrote, which may not be the day in UTC.
            "issued": dates.read_date(written) or (moment and time.strftime("%Y-%m-%d", moment)),
            "DOI": item.get("prism_doi"),
        }
        yield Draft(None, fields, tags=[tag.get("term") or "" for tag in item.get("tags", ())]).finish()
    if feed.bozo and hasattr(error := feed.bozo_exception, "getLineNumber"):
        reason = f"The feed is not well-formed ({error.getMessage()}), so an item may be missing."
        yield Unreadable(error.getLineNumber(), reason, is_fault=not feed.entries)


def read_json(feed: dict[str, Any], base: str) -> Iterator[Entry | Unreadable]:
    for item in items_of(feed, "items", dict):
        fields = {
            "URL": _absolute(str(item.get("url") or item.get("external_url") or ""), base),
            "title": item.get("title"),
            "author": [names.split_name(name) for name in _authors(item) or _authors(feed)],
            "issued": item.get("date_published"),
        }
        yield Draft(None, fields, tags=items_of(item, "tags", str)).finish()


def read_opml(text: str) -> Iterator[Subscription | Entry | Unreadable]:
    """The feeds in the list, and any plain links."""
    # Feed readers often leave & unescaped in an address, and a recovering parser would drop it.
    text = re.sub(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)", "&amp;", _DECLARATION.sub("", text))
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    for outline in () if root is None else root.iter("outline"):
        attributes = {str(name).lower(): str(value) for name, value in outline.items()}
        folders = tuple(up.get("text") or up.get("title") or "" for up in outline.iterancestors("outline"))
        if attributes.get("xmlurl"):
            yield Subscription(re.sub(r"^feed:(?://)?", "", attributes["xmlurl"].strip()), folders)
        elif attributes.get("url"):
            fields = {"URL": attributes["url"], "title": attributes.get("text")}
            yield Draft(outline.sourceline, fields, tags=folders).finish()  # type: ignore[arg-type]
    for fault in list(parser.error_log)[:1]:
        yield Unreadable(
            fault.line, f"The list is not well-formed ({fault.message}), so a feed may be missing."
        )


def _authors(record: dict[str, Any]) -> list[str]:
    """Version 1.1 of JSON Feed has `authors`, and 1.0 has `author`."""
    people = items_of(record, "authors", dict) or [record.get("author")]
    return [str(person["name"]) for person in people if isinstance(person, dict) and person.get("name")]


def _absolute(link: str, base: str) -> str:
    with suppress(WebspaceError):
        return urls.join(base, link) if base and link else link
    return link
