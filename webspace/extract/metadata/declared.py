"""What a page declares about itself for machines: <meta> tags and JSON-LD."""

from __future__ import annotations

import json
import re
from typing import Any

from turbohtml import Document, unescape

from webspace.extract.tree import collapse_spaces

Work = dict[str, Any]

_WORKS = re.compile(r"Article|Posting|Report|Recipe|Review|WebPage|Question|Book|Thesis|Dataset|Chapter")
_MOST_SCRIPTS = 20
_LONGEST_VALUE = 1000
_LONGEST_LIST_OF_AUTHORS = 200_000


class Declared:
    """The declarations of one page."""

    def __init__(self, page: Document) -> None:
        self._meta: dict[str, list[str]] = {}
        for tag in page.select("meta[content]"):
            key = tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or tag.attr("http-equiv")
            key = (key or "").lower().removeprefix("bepress_")
            longest = _LONGEST_LIST_OF_AUTHORS if key == "citation_authors" else _LONGEST_VALUE
            value = collapse_spaces((tag.attr("content") or "")[:longest])
            if value and not (
                tag.attr("itemprop") and tag.closest("[itemtype*=Comment], [itemtype*=Review]")
            ):
                self._meta.setdefault(key, []).append(value)
        #: The JSON-LD objects that describe a work. Those for the web page around it come last.
        self.works = _works(page)
        title = page.select_one("title:not(svg *)")
        titles = (
            self.first("og:title", "twitter:title"),
            collapse_spaces(title.text[:_LONGEST_VALUE]) if title else "",
        )
        #: What the page calls itself, the title for social media first.
        self.titles = [text for text in titles if text]

    def values(self, *keys: str) -> list[str]:
        """Every value of the first of these <meta> names that the page has."""
        return next((self._meta[key] for key in keys if key in self._meta), [])

    def first(self, *keys: str) -> str | None:
        return next(iter(self.values(*keys)), None)

    def of_work(self, key: str) -> list[str]:
        """The values of a JSON-LD property, from the first work that has it."""
        return next(filter(None, (texts_of(work.get(key)) for work in self.works)), [])


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def texts_of(value: object) -> list[str]:
    """A JSON-LD value as text. An object stands for its name."""
    names = (_name(one) if isinstance(one, dict) else one for one in listed(value))
    texts = (str(name)[:_LONGEST_VALUE] for name in names if type(name) in (str, int))
    return list(filter(None, (collapse_spaces(unescape(text)) for text in texts)))


def _name(thing: Work) -> object:
    parts = (thing.get("givenName"), thing.get("familyName"))
    name = thing.get("name") or thing.get("value") or " ".join(one for one in parts if isinstance(one, str))
    return next(iter(listed(name)), None)


def _works(page: Document) -> list[Work]:
    objects: list[Work] = []
    for script in page.select("script[type='application/ld+json']")[:_MOST_SCRIPTS]:
        try:
            data = json.loads(script.text, strict=False)
        except (ValueError, RecursionError):
            continue
        for item in listed(data):
            if isinstance(item, dict):
                inner = (item, item.get("mainEntity"), *listed(item.get("@graph")))
                objects += [one for one in inner if isinstance(one, dict)]
    by_id = {str(one["@id"]): one for one in objects if "@id" in one and one.keys() - {"@id", "@type"}}
    works = [one for one in objects if _WORKS.search(str(one.get("@type")))]
    for work in works:
        for key in ("author", "publisher", "isPartOf"):
            values = listed(work.get(key))
            work[key] = [by_id.get(str(v.get("@id")), v) if isinstance(v, dict) else v for v in values]
    return sorted(works, key=lambda work: "WebPage" in str(work["@type"]))
