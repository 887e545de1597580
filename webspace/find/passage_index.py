"""Open a space's full-text index, and score its passages for a query."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

from webspace.find.indexing import indexed_passages
from webspace.find.query import Query, parse_query
from webspace.find.ranking import Matches, bm25, standing, term_weights
from webspace.find.shelves import SourceShelf
from webspace.results import Progress
from webspace.store.passages.index import PassageIndex
from webspace.store.passages.model import FILE_SHIFT, Entry, Shelf, TextToIndex, key_range
from webspace.store.store import Store

_FILES_WORTH_PROCESSES = 200
_FILES_PER_TASK = 10


@dataclass(frozen=True)
class Scored:
    #: The score of every passage that may be a hit, by its key.
    scores: dict[int, float]
    #: Those of them that have every word.
    complete: set[int]
    #: What each term is worth.
    weights: dict[str, float]
    #: For each term, the keys of the passages that have it, in order.
    having: dict[str, list[int]]
    #: The passages that have the required phrases; None if there are none to have.
    with_phrases: set[int] | None
    #: The numbers of the files that were searched; None for all.
    files: Container[int] | None

    def passages_with(self, term: str, file: int) -> int:
        """How many passages of a file have a term."""
        keys = self.having[term]
        start, stop = key_range(file)
        return bisect_left(keys, stop) - bisect_left(keys, start)


def open_index(store: Store, progress: Progress | None = None) -> PassageIndex:
    """Open the index of a space's sources, which the caller must close."""
    return index_of(SourceShelf(store), progress)


def index_of(
    shelf: Shelf, progress: Progress | None = None, pool: Callable[[], Executor] | None = None
) -> PassageIndex:
    """`pool` gives processes that cut files into passages. It is called only if many files are new."""

    def split(files: list[TextToIndex]) -> Iterator[list[Entry]]:
        if pool and len(files) >= _FILES_WORTH_PROCESSES:
            return pool().map(_entries, files, chunksize=_FILES_PER_TASK)
        return map(_entries, files)

    return PassageIndex(shelf, split, progress)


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
    passages, words = index.totals()
    matches = {term: Matches(*index.matches(term)) for term in query.telling}
    weights = term_weights(query, matches, passages)
    scores = bm25(weights, matches, max(words, 1) / max(passages, 1))
    with_phrases = None
    for phrases in query.required:
        having = index.with_any(phrases, in_text=query.is_one_clause)
        with_phrases = having if with_phrases is None else with_phrases & having
        scores = {key: scores[key] for key in having & scores.keys()}
    if files is not None:
        scores = {key: score for key, score in scores.items() if key >> FILE_SHIFT in files}
    complete = set(scores)
    # Starting with the rarest term leaves the fewest passages to look at.
    for counts, under in sorted((matches[term] for term in query.expected), key=lambda m: len(m.counts)):
        complete = (counts.keys() & complete) | (complete & under)
    for quotation in query.quotations:
        complete &= index.with_any([quotation], in_text=False)
    in_order = {term: sorted(matches[term].counts) for term in weights}
    return Scored(scores, complete, weights, in_order, with_phrases, files)


def _entries(file: TextToIndex) -> list[Entry]:
    return [
        Entry(span.start, span.end, span.heading, span.in_code, digest, traits, words, above, text)
        for span, digest, traits, words, above, text in indexed_passages(file.body, file.title)
    ]
