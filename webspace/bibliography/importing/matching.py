"""Whether an entry of a library is a work that the space already has."""

from __future__ import annotations

import functools

from webspace import urls
from webspace.context.works.fields import Fields, clean, first_creator, letters_of
from webspace.context.works.titles import is_same_title
from webspace.context.works.work import ENTRY, Work
from webspace.settings import Resolvers
from webspace.text import dates, identifiers


def token(fields: Fields) -> str:
    """Tells one entry of a library from another, whichever format it came in."""
    details = (
        fields.get(name, "") for name in ("type", "title", "container-title", "volume", "page", "edition")
    )
    return _digest(_first_name(fields), _year(fields), *details)


def is_same_entry(fields: Fields, work: Work) -> bool:
    """For a work that shares an address or a DOI. The chapters of a book may all give the book's."""
    known = clean(work.imported)
    if _have_other_identifiers(fields, known):
        return False
    if all(side.get("type") == "article-journal" and "DOI" in side for side in (fields, known)):
        return True
    is_untitled = "title" not in fields or "title" not in known
    return not _differ(_year(fields), _year(known)) and (
        is_untitled or is_same_title(fields["title"], known["title"])
    )


def is_keyed_entry(fields: Fields, work: Work, *, shares_a_name: bool, is_in_this_import: bool) -> bool:
    """For the work that has the entry's key: whether the entry is that work, perhaps corrected.

    Two people, or one tired one, give `smith2020` to two papers. What was read a moment ago in the same
    import cannot have been corrected since.
    """
    known = clean(work.imported) or work.fields
    is_unchanged = work.imported.get(ENTRY) == token(fields)
    has_other_page = _differ(_page(fields), _page(known))
    if _have_other_identifiers(fields, known):
        return is_unchanged and not (has_other_page or is_in_this_import)
    if is_unchanged or (shares_a_name and not is_in_this_import):
        return True
    if _differ(_first_name(fields), _first_name(known)) and not shares_a_name:
        return False
    if has_other_page and _differ(_year(fields), _year(known)):
        return False  # as one "Annual report" and the next
    return is_same_title(
        fields.get("title", ""), known.get("title", ""), may_lack_subtitle=not has_other_page
    )


def _have_other_identifiers(fields: Fields, known: Fields) -> bool:
    if "DOI" in fields and "DOI" in known:
        return _differ(fields["DOI"].lower(), known["DOI"].lower())
    return _differ(fields.get("arxiv", ""), known.get("arxiv", ""))


def _page(fields: Fields) -> str:
    """Its URL, unless that only repeats its DOI."""
    url: str = fields.get("URL", "")
    return "" if identifiers.in_address(url, Resolvers()) else url


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def _first_name(fields: Fields) -> str:
    first = first_creator(fields)
    return letters_of(first.get("family") or first.get("literal", ""))


def _year(fields: Fields) -> str:
    return dates.year_of(fields.get("issued", ""))


@functools.lru_cache(maxsize=16)
def _digest(*parts: str) -> str:
    return urls.name_id("\n".join(map(letters_of, parts)))
