"""The fields of a reference. They have CSL's names, whichever format they came from."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, TypeAlias

from webspace import urls
from webspace.terminal import one_line
from webspace.text import dates, identifiers, names
from webspace.text.names import Name

#: Lists of `Name` under `NAMES`, and one line of text under every other field.
Fields: TypeAlias = dict[str, Any]

NAMES = ("author", "editor", "translator", "container-author", "collection-editor", "director", "interviewer")
DATES = ("issued", "accessed", "original-date")
#: `arxiv` and `pin` are not CSL's. They are the arXiv id, and the version of the text that was read.
TEXTS = (
    *("type", "title", "title-short", "container-title", "container-title-short", "collection-title"),
    *("collection-number", "volume", "issue", "number", "page", "number-of-pages", "chapter-number"),
    *("edition", "version", "section", "publisher", "publisher-place", "event-title", "event-place", "genre"),
    *("medium", "status", "authority", "archive", "archive_location", "call-number", "language", "abstract"),
    *("DOI", "arxiv", "ISBN", "ISSN", "PMID", "PMCID", "URL", "note", "pin"),
)
TYPES = (
    *("article", "article-journal", "article-magazine", "article-newspaper", "bill", "book", "broadcast"),
    *(
        "chapter",
        "dataset",
        "document",
        "entry",
        "entry-dictionary",
        "entry-encyclopedia",
        "figure",
        "graphic",
    ),
    *("hearing", "interview", "legal_case", "legislation", "manuscript", "map", "motion_picture", "pamphlet"),
    *("paper-conference", "patent", "periodical", "personal_communication", "post", "post-weblog"),
    *("regulation", "report", "review", "review-book", "software", "song", "speech", "standard", "thesis"),
    *("treaty", "webpage"),
)

_MAX_CHARS = 20_000
_MAX_NAMES = 10_000
_VERSION_FIELDS = {
    "title": "title",
    "published": "issued",
    "doi": "DOI",
    "arxiv_id": "arxiv",
    "journal": "container-title",
    "volume": "volume",
    "issue": "issue",
    "page_range": "page",
    "publisher": "publisher",
    "work_type": "type",
}


def clean(given: Mapping[str, Any]) -> Fields:
    """The known fields that have a usable value. `given` may come from any file, or a stranger's ledger."""
    fields: Fields = {}
    for field, value in given.items():
        if field in NAMES and isinstance(value, list):
            fields[field] = [name for item in value[:_MAX_NAMES] if (name := _clean_name(item))]
        elif (field in TEXTS or field in DATES) and isinstance(value, str | int):
            fields[field] = _clean_text(field, _line(str(value), _MAX_CHARS))
    return {field: value for field, value in fields.items() if value}


def of_version(row: Mapping[str, Any], *, with_authors: bool = True) -> Fields:
    """What a page or file said of itself, from the ledger row that stored it."""
    fields = clean({field: row.get(name) for name, field in _VERSION_FIELDS.items()})
    if not dates.parts_of(fields.get("issued", "")):
        fields.pop("issued", None)
    if with_authors:
        listed = row["authors"] if isinstance(row.get("authors"), list) else []
        byline, site = (one_line(str(row.get(name) or "")) for name in ("author", "site_name"))
        authors = [one_line(name) for name in listed[:_MAX_NAMES] if isinstance(name, str)]
        fields |= clean({"author": names.from_page(authors, byline, site)})
    return fields


def default_type(fields: Fields) -> str:
    """The type of a reference that does not say what it is."""
    if fields.get("container-title") and {"DOI", "volume", "issue", "page"} & set(fields):
        return "article-journal"
    return "article" if fields.get("arxiv") else "webpage" if fields.get("URL") else "document"


def first_creator(fields: Fields) -> Name:
    """The first author, or else the first editor. Empty if there is neither."""
    people: list[Name] = fields.get("author") or fields.get("editor") or [{}]
    return people[0]


def letters_of(title: str) -> str:
    """A title's letters and digits alone, for comparing two spellings of it."""
    return re.sub(r"[\W_]+", "", title.casefold())


# An entry is cleaned several times on its way in, and names and journals repeat.
@functools.lru_cache(maxsize=256)
def _line(text: str, limit: int = 300) -> str:
    return unicodedata.normalize("NFC", one_line(text, limit))


@functools.lru_cache(maxsize=256)
def _clean_text(field: str, text: str) -> str:
    if field in DATES:
        return dates.read_date(text) or (text if field != "accessed" and not re.search(r"\d", text) else "")
    if field == "type":
        return text if text in TYPES else ""
    if field == "DOI":
        return identifiers.doi_of(text) or ""
    if field == "arxiv":
        return identifiers.arxiv_id_of(text) or ""
    if field == "URL":
        return urls.redact(text) if text.lower().startswith(("http://", "https://")) else ""
    return re.sub(r" ?(?:-+|[–—]) ?", "-", text) if field == "page" else text


def _clean_name(given: object) -> Name | None:
    if not isinstance(given, dict):
        return None
    part = {key: _line(value) for key, value in given.items() if isinstance(value, str)}
    particle = part.get("non-dropping-particle", "")
    family = (
        f"{particle}{'' if particle.endswith(('’', '-', chr(39))) else ' '}{part.get('family', '')}".strip()
    )
    first = f"{part.get('given', '')} {part.get('dropping-particle', '')}".strip()
    if part.get("literal") or not (family and first):
        whole = part.get("literal") or family or first
        return {"literal": whole} if whole else None
    name: Name = {"family": family, "given": first}
    return {**name, "suffix": part["suffix"]} if part.get("suffix") else name
