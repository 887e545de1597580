"""The little that grouping and keys need to know of one ledger id. A large space holds one for each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from webspace.context.works import keys
from webspace.context.works.fields import Fields, clean, of_version
from webspace.context.works.work import ENTRY, KEY, OTHER_KEYS, RELEASED_KEYS, TEXT_IN, site_of
from webspace.settings import Resolvers
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.text import identifiers
from webspace.text.identifiers import Identifier


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    #: When it came into the space, in seconds.
    since: float
    has_text: bool
    #: Its DOIs, arXiv ids and addresses. Members that share one are the same work.
    names: tuple[str, ...]
    #: The addresses at which its text was captured.
    addresses: tuple[str, ...]
    #: The name of its own DOI, or "".
    doi: str
    #: Which entry of a library was imported to it, or "".
    entry: str
    #: The sources that were captured for it under other ids, or the work that this file was added for.
    text_in: tuple[str, ...]
    #: Every key that it was given and has not released, and when.
    claims: tuple[tuple[float, str], ...]
    came_with_key: bool

    @classmethod
    def of(cls, rows: list[Row], resolvers: Resolvers) -> Member | None:
        """None for an id that has neither text nor a description."""
        source, descriptions = ledger.fold(rows), [row for row in rows if row["event"] == "described"]
        described = ledger.description(descriptions)
        if not (source or described.keys() - {RELEASED_KEYS}):
            return None
        since = min(map(ledger.arrival_of, rows))
        imported = ledger.description(descriptions, "import")
        names = _names(source, described, resolvers)
        return cls(
            id=rows[0]["id"],
            since=since,
            has_text=source is not None,
            names=names,
            addresses=(source.url, *source.aliases) if source and _is_whole(source) else (),
            doi=next((name for name in names if name.startswith("doi:")), ""),
            entry=str(imported.get(ENTRY) or ""),
            text_in=(*_strings(imported.get(TEXT_IN)), *_strings([source and source.current.get("work")])),
            claims=_standing_claims(descriptions),
            came_with_key=any(at <= since for row in descriptions for at, _ in _claims(row)),
        )


def names_of(fields: Fields, resolvers: Resolvers) -> tuple[str, ...]:
    """The names that a description gives a work, its identifiers first."""
    url = fields.get("URL", "")
    found = (
        identifiers.parse(fields.get("DOI", "")),
        Identifier("arxiv", fields["arxiv"]) if "arxiv" in fields else None,
        identifiers.in_address(url, resolvers) if url else None,
    )
    return tuple(
        dict.fromkeys([*(identifier.name for identifier in found if identifier), *filter(None, [url])])
    )


def first_readable_key(rows: list[Row]) -> str:
    """The key that an id's earliest row gives. Nothing that happens later can change it."""
    first = next(
        row for row in ledger.in_time_order(rows) if ledger.stores_text(row) or row["event"] == "described"
    )
    if ledger.stores_text(first):
        fields = of_version(first)
    else:
        fields = clean(ledger.description([first], "registry") | ledger.description([first], "import"))
    return keys.readable_key(fields, site_of(first["url"])) or keys.id_key(first["id"])


def _names(source: Source | None, described: dict[str, Any], resolvers: Resolvers) -> tuple[str, ...]:
    names = list(names_of(clean({name: described.get(name) for name in ("DOI", "arxiv", "URL")}), resolvers))
    if source and _is_whole(source):
        row = source.current
        addresses = [
            url for url in (source.url, row.get("final_url"), row.get("pdf_url")) if isinstance(url, str)
        ]
        reached = (identifiers.in_address(url, resolvers) for url in (source.url, *source.aliases))
        said = names_of(clean({"DOI": row.get("doi"), "arxiv": row.get("arxiv_id")}), resolvers)
        found = [*said, *(identifier.name for identifier in reached if identifier), *addresses]
        # A DOI that the user gave, or cleared, overrules any that the page names.
        names += [name for name in found if name and not ("DOI" in described and name.startswith("doi:"))]
    return tuple(dict.fromkeys(names))


def _is_whole(source: Source) -> bool:
    """A part of a page, or what clicks on it led to, is not the work that the page is."""
    return not (source.current.get("selector") or source.current.get("state"))


def _standing_claims(descriptions: list[Row]) -> tuple[tuple[float, str], ...]:
    claims: list[tuple[float, str]] = []
    for row in ledger.in_time_order(descriptions):
        fields = row.get("fields")
        released = _strings(fields.get(RELEASED_KEYS)) if isinstance(fields, dict) else []
        claims = [claim for claim in claims if claim[1] not in released] + _claims(row)
    return tuple(sorted(claims))


def _claims(row: Row) -> list[tuple[float, str]]:
    fields = row.get("fields")
    given = [fields.get(KEY), *_strings(fields.get(OTHER_KEYS))] if isinstance(fields, dict) else []
    return [(ledger.arrival_of(row), str(key)) for key in given if keys.is_key(key)]


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
