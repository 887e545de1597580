"""Connect the index in `store` to the passage splitting in `text`, which may not import each other."""

from __future__ import annotations

from collections.abc import Iterator

from webspace.store.passages import Entry, PassageIndex, Scope
from webspace.store.store import Store
from webspace.text.passages import columns, passages
from webspace.text.terms import TOKENIZER, parse_query


def open_index(store: Store) -> PassageIndex:
    """Open a space's index, which the caller must close. Its first search indexes what has changed."""
    return PassageIndex(store.layout, store.index, TOKENIZER, _entries)


def likely_sources(index: PassageIndex, text: str, limit: int) -> list[str]:
    """The ids of the sources whose passages best match the words of a text, best first."""
    query = parse_query(text.lower().replace('"', " "))
    best = {match.file_number: match for match in sorted(index.search(query.some, Scope()))} if query else {}
    return [
        place.id for match in sorted(best.values(), reverse=True)[:limit] if (place := index.place(match))
    ]


def _entries(body: str, title: str) -> Iterator[Entry]:
    for span in passages(body):
        yield Entry(span.start, span.end, span.heading, span.in_code, columns(body, span, title))
