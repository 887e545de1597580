"""One page of the library: the sources that pass the filters, or the passages in them that match a query."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from webspace.context.context import Context
from webspace.find.find import find_hits
from webspace.find.hits import Hit
from webspace.review.reading.holdings import Filters, Holdings, opening_words
from webspace.review.reading.notes import Notes
from webspace.store.ledger import Source
from webspace.text.folding import UNSPACED
from webspace.text.terms import is_telling, terms

PAGE_SIZE = 40

_WORD = re.compile(rf"([^\W{UNSPACED}]+)")


@dataclass(frozen=True)
class Excerpt:
    #: The words in pieces. Each says whether it was searched for.
    pieces: list[tuple[str, bool]]
    hit: Hit


@dataclass(frozen=True)
class LibraryEntry:
    source: Source
    #: With no query, the start of the text.
    opening: str = ""
    #: With one, the source's hits on this page, best first.
    excerpts: Sequence[Excerpt] = ()


@dataclass(frozen=True)
class LibraryPage:
    entries: list[LibraryEntry]
    #: How many sources pass the filters, whatever the query.
    sources: int
    has_more: bool
    #: What the search has to say, such as that a word occurs nowhere.
    remarks: Sequence[str] = ()


def library_page(
    ctx: Context, holdings: Holdings, notes: Notes, query: str, filters: Filters, offset: int
) -> LibraryPage:
    store = ctx.require_store()
    cited = notes.cited_ids() if filters.state in ("cited", "uncited") else set()
    sources = holdings.matching(filters, cited)
    if not query.strip() or not sources:
        shown = sources[offset : offset + PAGE_SIZE]
        entries = [LibraryEntry(source, opening_words(store, source)) for source in shown]
        return LibraryPage(entries, len(sources), len(sources) > offset + PAGE_SIZE)
    by_id = {source.id: source for source in sources}
    only = None if filters == Filters() else by_id.keys()
    hits = find_hits(ctx, query, only=only, limit=PAGE_SIZE, offset=offset)
    excerpts: dict[str, list[Excerpt]] = defaultdict(list)
    for hit in hits:
        excerpts[hit.id].append(Excerpt(_pieces(hit.snippet, query), hit))
    entries = [LibraryEntry(by_id[name], excerpts=found) for name, found in excerpts.items() if name in by_id]
    return LibraryPage(entries, len(sources), hits.next_offset is not None, hits.notes)


def _pieces(text: str, query: str) -> list[tuple[str, bool]]:
    """A word counts as searched for in any of its forms. In Chinese and Japanese, two characters do."""
    sought = {term for term in terms(query) if is_telling(term)}
    runs = re.findall(f"[{UNSPACED}]+", query)
    pairs = {run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))}
    marked = {at + n for pair in pairs for at in _positions(text, pair) for n in range(len(pair))}
    for word in _WORD.finditer(text) if sought else ():
        if sought.intersection(terms(word[0])):
            marked.update(range(*word.span()))
    groups = itertools.groupby(enumerate(text), key=lambda place: place[0] in marked)
    return [("".join(char for _, char in group), is_sought) for is_sought, group in groups]


def _positions(text: str, part: str) -> list[int]:
    return [match.start() for match in re.finditer(re.escape(part), text)]
