"""Open a space's full-text index, and score its passages for a query."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass

from webspace.ops.library.shelves import SourceShelf
from webspace.results import Progress
from webspace.store.passages import FILE_SHIFT, Entry, PassageIndex, Shelf
from webspace.store.store import Store
from webspace.text.indexing import indexed_passages
from webspace.text.query import Query, parse_query
from webspace.text.ranking import PassageScores, standing


@dataclass(frozen=True)
class Scored:
    #: The score of every passage that may be a hit, by its key.
    scores: dict[int, float]
    #: Those of them that have every word.
    complete: set[int]
    rarities: dict[str, float]
    #: For each term, how many passages of each file have it.
    spread: dict[str, Counter[int]]
    #: The passages that have the required phrases; None if there are none to have.
    with_phrases: set[int] | None
    #: The numbers of the files that were searched; None for all.
    files: Container[int] | None


def open_index(store: Store, progress: Progress | None = None) -> PassageIndex:
    """Open the index of a space's sources, which the caller must close."""
    return index_of(SourceShelf(store), progress)


def index_of(shelf: Shelf, progress: Progress | None = None) -> PassageIndex:
    return PassageIndex(shelf, _entries, progress)


def likely_sources(index: PassageIndex, text: str, limit: int) -> list[str]:
    """The ids of the sources whose passages best match the words of a text, best first."""
    # In lower case and with no quotation marks, nothing in the text is an OR or a phrase.
    query = parse_query(text.lower().translate(dict.fromkeys(map(ord, '"“”„「」『』'), " ")))
    best: dict[int, tuple[float, int]] = {}
    for key, score in score_passages(index, query).scores.items() if query else ():
        best[key >> FILE_SHIFT] = max(best.get(key >> FILE_SHIFT, (0, 0)), (score * standing(key), key))
    return [place.id for _, key in heapq.nlargest(limit, best.values()) if (place := index.place(key))]


def score_passages(index: PassageIndex, query: Query, files: Container[int] | None = None) -> Scored:
    """Score every passage that has a telling term and the required phrases, in these files or in all."""
    bm25 = PassageScores(*index.totals())
    matching: set[int] = set()
    complete: set[int] | None = None
    spread = {}
    expected = query.expected
    for term in query.telling:
        counts, under = index.matches(term)
        bm25.add(term, counts, under)
        # A title may supply some of the words, but a passage needs one of its own.
        matching.update(counts)
        spread[term] = Counter([key >> FILE_SHIFT for key in counts])
        if term in expected:
            having = under.union(counts)
            complete = having if complete is None else complete & having
    with_phrases = None
    for phrases in query.required:
        having = index.with_any(phrases, in_text=query.is_one_clause)
        with_phrases = having if with_phrases is None else with_phrases & having
        matching &= having
    if files is not None:
        matching = {key for key in matching if key >> FILE_SHIFT in files}
    complete = matching if complete is None else complete & matching
    for quotation in query.quotations:
        complete = complete & index.with_any([quotation], in_text=False)
    scores = {key: bm25.scores[key] for key in matching}
    return Scored(scores, complete, bm25.rarities, spread, with_phrases, files)


def _entries(body: str, title: str) -> Iterator[Entry]:
    for span, *indexed in indexed_passages(body, title):
        yield Entry(span.start, span.end, span.heading, span.in_code, *indexed)
