"""Read an item of CSL JSON, as libraries write it and as Crossref and DataCite serve it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from webspace.context.works.fields import DATES, NAMES, TYPES, letters_of
from webspace.text import dates, names

# Older names of CSL's variables, and Crossref's. The proper name wins if an item has both.
_OTHER_NAMES = {
    "shortTitle": "title-short",
    "short-title": "title-short",
    "journalAbbreviation": "container-title-short",
    "short-container-title": "container-title-short",
    "event": "event-title",
    "url": "URL",
    "doi": "DOI",
    "article-number": "number",
    "publisher-location": "publisher-place",
    "edition-number": "edition",
    "published-print": "issued",
    "published": "issued",
    "published-online": "issued",
    "posted": "issued",
}
_CROSSREF_TYPES = {
    "journal-article": "article-journal",
    "proceedings-article": "paper-conference",
    "posted-content": "article",
    "dissertation": "thesis",
    "reference-entry": "entry",
    "peer-review": "review",
    **dict.fromkeys(("book-chapter", "book-section", "book-part"), "chapter"),
    **dict.fromkeys(("monograph", "edited-book", "reference-book", "proceedings"), "book"),
}


def fields_of(item: Mapping[str, Any]) -> dict[str, Any]:
    """The item with our names and shapes for its values. It is not yet cleaned, and `type` may be ""."""
    fields = {name: _value(name, value) for name, value in item.items()}
    for other, name in _OTHER_NAMES.items():
        if other in item and not fields.get(name):
            fields[name] = _value(name, item[other])
    title, subtitle = fields.get("title"), fields.get("subtitle")
    if isinstance(title, str) and isinstance(subtitle, str) and letters_of(subtitle) not in letters_of(title):
        fields["title"] = with_subtitle(title, subtitle)
    kind = _CROSSREF_TYPES.get(str(fields.get("type")), str(fields.get("type")))
    return fields | {"type": kind if kind in TYPES else ""}


def with_subtitle(title: str, subtitle: str) -> str:
    title, subtitle = title.strip(), subtitle.strip()
    if not (title and subtitle):
        return title or subtitle
    if title.endswith((":", "?", "!", ".")):
        return f"{title} {subtitle}"
    return f"{title}: {subtitle}"


def date_of(date: object) -> str:
    if not isinstance(date, dict):
        return str(_whole(date) or "")
    parts = date.get("date-parts")
    if isinstance(parts, list) and parts:
        # The inner list is often left out by hand.
        first = parts[0] if isinstance(parts[0], list) else parts
        if found := dates.from_parts(*(str(_whole(part)).removesuffix(".0") for part in first)):
            return found
    return str(_whole(date.get("raw") or date.get("literal") or date.get("year") or ""))


def _value(name: str, value: object) -> object:
    if name in DATES:
        return date_of(value)
    if name in NAMES:
        if isinstance(value, str):
            return names.split_byline(value)
        people = value if isinstance(value, list) else [value]
        return [found for person in people for found in _names(person)]
    if isinstance(value, list) and name in ("keyword", "categories"):
        return ", ".join(map(str, value))
    if isinstance(value, list):
        return _whole(next(iter(value), None))
    if isinstance(value, dict) and name == "event-title":
        return value.get("name")
    return _whole(value)


def _whole(value: object) -> object:
    """pandas writes the year 2019 as 2019.0, and a missing value as NaN."""
    if not isinstance(value, float):
        return value
    if value.is_integer():
        return int(value)
    return str(value) if value == value else None


def _names(person: object) -> list[Any]:
    if isinstance(person, str):
        return names.split_field(person)
    if isinstance(person, dict) and person.get("name") and not person.get("family"):
        return [{"literal": person["name"]}]
    return [person]
