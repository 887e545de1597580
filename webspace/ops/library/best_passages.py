"""Put scored passages in their final order, and choose what each one shows."""

from __future__ import annotations

import functools
import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from webspace import clock
from webspace.ops.library.passage_index import Scored
from webspace.store.passages import FILE_SHIFT, PassageIndex, Place, Shelf
from webspace.store.source_file import SourceText
from webspace.text.passages import Span, sentences
from webspace.text.query import Query
from webspace.text.ranking import BATCH, Candidate, score_sentences, standing
from webspace.text.repeats import Likeness
from webspace.text.snippets import best_sentence, chosen_sentences, least_worth_showing

# What a passage gains from the query's terms anywhere in its source.
_SOURCE_WEIGHT = 0.5
# For keywords, each further passage of a source counts for less, so that one page does not fill the list.
_REPEAT_WEIGHTS = (1, 0.7, 0.5, 0.35)


@dataclass
class Found:
    shelf: Shelf
    place: Place
    text: SourceText
    candidate: Candidate
    is_complete: bool
    #: The sentences to show, and the best of them.
    chosen: list[int] = field(default_factory=list)
    best: int = 0
    #: The ids of other sources that have nearly the same passage.
    also_in: list[str] = field(default_factory=list)
    #: Lower is better.
    rank: tuple[bool, float] = (False, 0)


def best_passages(index: PassageIndex, query: Query, scored: Scored) -> Iterator[Found]:
    """Every hit, best first. Passages are read a batch at a time, so paging does not change the order."""
    read = functools.lru_cache(BATCH)(index.shelf.text)
    keys = (key for key, _ in _in_order(query, scored, scored.scores))
    shown: dict[object, list[tuple[Likeness, Found]]] = defaultdict(list)
    while batch_keys := list(itertools.islice(keys, BATCH)):
        clock.check_cancelled()
        batch = {key: found for key in batch_keys if (found := _found(index, read, scored, key))}
        score_sentences(query, [found.candidate for found in batch.values()], scored.weights)
        best = {key: max(found.candidate.scores) for key, found in batch.items()}
        distinct = []
        for key, rank in _in_order(query, scored, best):
            batch[key].rank = rank
            if not _is_repeat(batch[key], query, shown):
                distinct.append(batch[key])
        least = least_worth_showing(found.candidate for found in distinct)
        for found in distinct:
            found.chosen, found.best = (
                chosen_sentences(found.candidate, least),
                best_sentence(found.candidate),
            )
        yield from distinct


def _in_order(
    query: Query, scored: Scored, scores: dict[int, float]
) -> Iterator[tuple[int, tuple[bool, float]]]:
    """Keys and their ranks, best first. For keywords, passages with every word come before all others."""
    if query.is_keywords:
        tiers: Iterable[Iterable[int]] = (scores.keys() & scored.complete, scores.keys() - scored.complete)
    else:
        tiers = (scores,)
    seen: Counter[int] = Counter()
    for is_lower, keys in enumerate(tiers):
        # A heap orders only as many as are asked for. Of two equal passages, the newer source comes first.
        heap = [(-scores[key] * standing(key), -(key >> FILE_SHIFT), key, 0) for key in keys]
        heapq.heapify(heap)
        while heap:
            score, newness, key, counted = heapq.heappop(heap)
            repeats = min(seen[newness], len(_REPEAT_WEIGHTS) - 1) if query.is_keywords else 0
            if repeats > counted:
                lowered = score / _REPEAT_WEIGHTS[counted] * _REPEAT_WEIGHTS[repeats]
                heapq.heappush(heap, (lowered, newness, key, repeats))
            else:
                seen[newness] += 1
                yield key, (bool(is_lower), score)


def _found(index: PassageIndex, read: Callable[[str], SourceText], scored: Scored, key: int) -> Found | None:
    """None if the file has changed since it was indexed a moment ago."""
    if (place := index.place(key)) is None:
        return None
    text = read(place.file)
    split = sentences(text.body, Span(place.start, place.stop, place.heading, place.in_code))
    counts = ((weight, scored.spread[term][key >> FILE_SHIFT]) for term, weight in scored.weights.items())
    score = scored.scores[key] + _SOURCE_WEIGHT * sum(
        weight * count / (count + 1) for weight, count in counts
    )
    candidate = Candidate(key, score, text.body, split)
    return Found(index.shelf, place, text, candidate, key in scored.complete) if split else None


def _is_repeat(found: Found, query: Query, shown: dict[object, list[tuple[Likeness, Found]]]) -> bool:
    """Whether an earlier hit from another source stands for this one. Either way, it is remembered."""
    source = found.place.id or found.place.file
    likeness = Likeness(found.candidate, set(query.telling), f"{found.place.title} {found.place.url}")
    for other, earlier in shown[likeness.key]:
        if found.place.file != earlier.place.file and likeness.is_like(other):
            earlier.also_in += [source] if source not in earlier.also_in else []
            return True
    shown[likeness.key].append((likeness, found))
    return False
