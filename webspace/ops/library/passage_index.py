"""Connect the index in `store` to the passage splitting in `text`, which may not import each other."""

from __future__ import annotations

from collections.abc import Iterator

from webspace.store.passages import Entry, PassageIndex
from webspace.store.store import Store
from webspace.text.passages import columns, passages
from webspace.text.terms import TOKENIZER


def open_index(store: Store) -> PassageIndex:
    """Open a space's index, which the caller must close. Its first search indexes what has changed."""
    return PassageIndex(store.layout, store.index, TOKENIZER, _entries)


def _entries(body: str, title: str) -> Iterator[Entry]:
    for span in passages(body):
        yield Entry(span.start, span.end, span.heading, span.in_code, columns(body, span, title))
