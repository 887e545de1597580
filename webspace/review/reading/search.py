"""One page of the library: the sources that pass the filters, or the passages in them that match a query."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webspace.context.context import Context
from webspace.find.find import find_hits
from webspace.find.hits import Hit
from webspace.review.reading.holdings import Filters, Holdings, opening_words
from webspace.review.reading.notes import Notes
from webspace.review.typeset.marks import Pointer, Span
from webspace.store.ledger import Source
from webspace.text.folding import UNSPACED
from webspace.text.terms import folded_words, is_telling, terms

PAGE_SIZE = 40

_WORD = re.compile(rf"\d+(?:,\d{{3}})+|[^\W_{UNSPACED}]+(?:\+\+|#)?")


@dataclass(frozen=True)
class LibraryEntry:
    source: Source
    #: With no query, the start of the text.
    opening: str = ""
    #: With one, the source's hits on this page, best first.
    hits: Sequence[Hit] = ()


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
    hits = find_hits(
        ctx, query, only=only, removed=filters.state == "removed", limit=PAGE_SIZE, offset=offset
    )
    by_source: dict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        by_source[hit.id].append(hit)
    entries = [LibraryEntry(by_id[name], hits=found) for name, found in by_source.items() if name in by_id]
    return LibraryPage(entries, len(sources), hits.next_offset is not None, hits.notes)


def at_sought(query: str) -> Pointer:
    """A word counts as searched for in any of its forms. In Chinese and Japanese, two characters do."""
    every = set(terms(query))
    sought = set(filter(is_telling, every)) or {term for term in every if term.isascii()}
    runs = re.findall(f"[{UNSPACED}]+", folded_words(query))
    pairs = {run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))}

    def pointer(text: str) -> Iterator[Span]:
        marked: set[int] = set()
        for word in _WORD.finditer(text):
            if sought.intersection(terms(word[0])):
                marked.update(range(*word.span()))
        # One character for each, so that Traditional Chinese is marked where Simplified was typed.
        folded = "".join((folded_words(char) or " ")[0] for char in text) if pairs else ""
        for pair in pairs:
            marked.update(n for found in re.finditer(pair, folded) for n in range(*found.span()))
        for is_marked, group in itertools.groupby(range(len(text)), key=marked.__contains__):
            if is_marked:
                places = list(group)
                yield places[0], places[-1] + 1

    return pointer
