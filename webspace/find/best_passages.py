"""Put scored passages in their final order, and choose what each one shows."""

from __future__ import annotations

import functools
import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from webspace import clock
from webspace.find.passage_index import Scored
from webspace.find.passages import Span, sentences
from webspace.find.query import Query
from webspace.find.ranking import BATCH, Candidate, score_sentences, standing
from webspace.find.repeats import Likeness
from webspace.find.snippets import chosen_sentences, least_worth_showing
from webspace.store.passages.index import PassageIndex
from webspace.store.passages.model import FILE_SHIFT, Place, Shelf
from webspace.store.source_file import SourceText

# What a passage gains from the query's terms anywhere in its source.
_SOURCE_WEIGHT = 0.5
# For keywords, each further passage of a source counts for less, so that one page does not fill the list.
_REPEAT_WEIGHTS = (1, 0.7, 0.5, 0.35)
_MOST_COMPARED = 100

#: Whether a passage is in the lower tier, and its score made negative. Lower is better.
Rank: TypeAlias = tuple[bool, float]


@dataclass
class Found:
    shelf: Shelf
    place: Place
    text: SourceText
    candidate: Candidate
    is_complete: bool
    #: The ids of other sources that have nearly the same passage. One may be here more than once.
    also_in: list[str]
    #: The sentences to show.
    chosen: list[int] = field(default_factory=list)
    rank: Rank = (False, 0)
    #: Whether it stands for its source, which the query found by its title, tags or note.
    is_by_label: bool = False


def best_passages(index: PassageIndex, query: Query, scored: Scored) -> Iterator[Found]:
    """Every hit, best first. Passages are read a batch at a time, so paging does not change the order."""
    read = functools.lru_cache(BATCH)(index.shelf.text)
    places = _distinct_places(index, (key for key, _ in _in_order(query, scored, scored.scores)))
    shown: dict[object, list[tuple[Likeness, Found]]] = defaultdict(list)
    while chosen := list(itertools.islice(places, BATCH)):
        clock.check_cancelled()
        batch = {}
        for key, place, copies in chosen:
            text = read(place.file)
            # There are none if the file has been emptied since it was indexed a moment ago.
            if split := sentences(text.body, Span(place.start, place.stop, place.heading, place.in_code)):
                candidate = Candidate(key, _with_source_score(scored, key), text.body, split)
                batch[key] = Found(index.shelf, place, text, candidate, key in scored.complete, copies)
        score_sentences(query, [found.candidate for found in batch.values()], scored.weights)
        distinct = []
        for key, rank in _in_order(query, scored, {key: max(f.candidate.scores) for key, f in batch.items()}):
            batch[key].rank = rank
            if not _is_repeat(batch[key], query, shown):
                distinct.append(batch[key])
        least = least_worth_showing(found.candidate for found in distinct)
        for found in distinct:
            found.chosen = chosen_sentences(found.candidate, least)
        yield from distinct


def _in_order(query: Query, scored: Scored, scores: dict[int, float]) -> Iterator[tuple[int, Rank]]:
    """Keys and their ranks, best first. For keywords, passages with every word come before all others."""
    tiers: Iterable[Iterable[int]] = [scores]
    if query.is_keywords:
        tiers = [scores.keys() & scored.complete, scores.keys() - scored.complete]
    seen: Counter[int] = Counter()

    def rank(key: int) -> tuple[float, int, int]:
        """Lower is better. Of two equal passages, the one in the newer source comes first."""
        repeats = min(seen[key >> FILE_SHIFT], len(_REPEAT_WEIGHTS) - 1) if query.is_keywords else 0
        return -scores[key] * standing(key) * _REPEAT_WEIGHTS[repeats], -(key >> FILE_SHIFT), key

    for is_lower, keys in enumerate(tiers):
        # The weights only lower a score. So a passage needs no rank until its plain score could lead.
        waiting = sorted(keys, key=scores.__getitem__)
        heap: list[tuple[float, int, int]] = []
        while waiting or heap:
            if waiting and (not heap or -scores[waiting[-1]] <= heap[0][0]):
                heapq.heappush(heap, rank(waiting.pop()))
            elif (current := rank(heap[0][2])) > heap[0]:
                heapq.heapreplace(heap, current)
            else:
                score, _, key = heapq.heappop(heap)
                seen[key >> FILE_SHIFT] += 1
                yield key, (bool(is_lower), score)


def _distinct_places(index: PassageIndex, keys: Iterable[int]) -> Iterator[tuple[int, Place, list[str]]]:
    """Each passage, with a list that collects the other sources of its exact copies, which are skipped."""
    first: dict[int, tuple[str, list[str]]] = {}
    for key in keys:
        if place := index.place(key):
            file, copies = first.setdefault(place.digest, (place.file, []))
            if file == place.file:
                yield key, place, copies
            else:
                copies.append(place.id or place.file)


def _with_source_score(scored: Scored, key: int) -> float:
    counts = (
        (weight, scored.passages_with(term, key >> FILE_SHIFT)) for term, weight in scored.weights.items()
    )
    return scored.scores[key] + _SOURCE_WEIGHT * sum(weight * count / (count + 1) for weight, count in counts)


def _is_repeat(found: Found, query: Query, shown: dict[object, list[tuple[Likeness, Found]]]) -> bool:
    """Whether an earlier hit from another source stands for this one. If not, this one is remembered."""
    place = found.place
    path = place.url.split("/", 3)[-1]
    likeness = Likeness(found.candidate, set(query.telling), f"{place.title} {path}")
    for other, earlier in shown[likeness.key][-_MOST_COMPARED:]:
        if place.file != earlier.place.file and likeness.is_like(other):
            earlier.also_in += [place.id or place.file, *found.also_in]
            return True
    shown[likeness.key].append((likeness, found))
    return False
