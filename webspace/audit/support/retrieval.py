"""Choose the sentences of the sources that a claim is judged by."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence, Set
from itertools import chain
from typing import NamedTuple

from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.wording import share
from webspace.audit.support.words import Word
from webspace.text.terms import terms

#: So many of each source's sentences are considered.
_CANDIDATES = 24
_CLOSEST = 6
_MAX_COVER = 4
#: A sentence next to one that was chosen is likely to go on about the same thing.
_NEARBY, _NEARBY_BONUS = 2, 1.3
#: The entailment model's time grows with this.
_PREMISE_CHARS = 1000
_LONGEST_SENTENCE = 600


class Place(NamedTuple):
    """A sentence of a source, and how well it matches the claim."""

    score: float
    source: SentenceIndex
    position: int

    @property
    def sentence(self) -> Sentence:
        return self.source.sentences[self.position]


class Evidence:
    """What the sources have of the terms `wanted`."""

    def __init__(self, sources: Sequence[SentenceIndex], wanted: Set[str]) -> None:
        self.sources = sources
        ranked = [_closest_places(source, wanted) for source in sources]
        #: Closest first.
        self.places = sorted(chain(*ranked), key=lambda place: -place.score)
        self._best = sorted(chain(*(places[:_CLOSEST] for places in ranked)), key=lambda place: -place.score)
        self.closest = [place.sentence for place in self._best]
        #: Where a figure counts: those, and then their neighbours.
        self.near = self.closest + [s for place in self._best for s in place.source.around(place.position, 1)]
        self.cover = _cover(self.places, wanted)
        self._wanted = wanted
        #: The sentences that matter most, in the order of their sources.
        self.text = _premise(_preferred(self.cover, self.places, sources), sources, wanted)
        self._context = frozenset[str]().union(*(source.context for source in sources))
        self.terms = self._context.union(terms(self.text))

    @property
    def narrow_text(self) -> str:
        """Only the sentences that have the claim's words, and the one before the closest."""
        return _premise([*self.cover, *_beside(self.cover[:1], -1)], self.sources, self._wanted)

    def terms_of(self, places: Iterable[Place]) -> frozenset[str]:
        return self._context.union(*(place.sentence.terms for place in places))

    def best_passage(self, words: Sequence[Word], reach: int) -> frozenset[str]:
        """The terms of the sentence, with `reach` more on each side, that has most of these words."""
        steps = range(-reach, reach + 1)
        passages = (
            self.terms_of(_beside([place], *steps)) for place in (self._best if reach else self.places)
        )
        return max(passages, key=lambda passage: share(words, passage), default=self._context)


def _closest_places(source: SentenceIndex, wanted: Set[str]) -> list[Place]:
    best = heapq.nlargest(_CANDIDATES, source.scores(wanted).items(), key=lambda item: item[1])
    return [Place(score, source, position) for position, score in best]


def _cover(places: Sequence[Place], wanted: Set[str]) -> list[Place]:
    """The closest sentence, then each time the one that adds most of the terms still wanted."""
    chosen = list(places[:1])
    while chosen and len(chosen) < _MAX_COVER:
        wanted = wanted - chosen[-1].sentence.terms
        gain, best = max(
            ((_gain(place, wanted, chosen), place) for place in places), key=lambda pair: pair[0]
        )
        if gain <= 0:
            break
        chosen.append(best)
    return chosen


def _preferred(
    covering: Sequence[Place], places: Sequence[Place], sources: Sequence[SentenceIndex]
) -> list[Place]:
    # The sentence before the closest one often names its "he" or "it".
    preferred = [*covering, *_beside(covering[:1], -1), *places[:3], *_beside(covering, 1, -1), *places]
    return preferred + _beside(places or [Place(0, source, 0) for source in sources], 0, 1, -1, 2, -2)


def _premise(preferred: Sequence[Place], sources: Sequence[SentenceIndex], wanted: Set[str]) -> str:
    """As many of these as there is room for."""
    chosen: dict[tuple[int, int], str] = {}
    room = _PREMISE_CHARS
    for place in preferred:
        key = (sources.index(place.source), place.position)
        if key in chosen:
            continue
        text = _shortened(place.sentence, wanted)
        if len(text) <= room:
            chosen[key] = text
            room -= len(text)
    return " ".join(chosen[key] for key in sorted(chosen))


def _gain(place: Place, wanted: Set[str], chosen: Sequence[Place]) -> float:
    gain = sum(place.source.rarity(term) for term in sorted(wanted & place.sentence.terms))
    if any(c.source is place.source and abs(c.position - place.position) <= _NEARBY for c in chosen):
        return gain * _NEARBY_BONUS
    return gain


def _beside(places: Iterable[Place], *steps: int) -> list[Place]:
    return [
        Place(0, place.source, place.position + step)
        for place in places
        for step in steps
        if 0 <= place.position + step < len(place.source.sentences)
    ]


def _shortened(sentence: Sentence, wanted: Set[str]) -> str:
    """A row with its table's header. Of a run-on sentence, the stretch that has most of the terms."""
    text = sentence.text
    if sentence.header:
        text = f"{sentence.header}: {text}."
    if len(text) <= _LONGEST_SENTENCE:
        return text
    starts = range(0, len(text) - _LONGEST_SENTENCE // 2, _LONGEST_SENTENCE // 3)
    stretches = (text[start : start + _LONGEST_SENTENCE] for start in starts)
    return max(stretches, key=lambda stretch: len(wanted & set(terms(stretch))))
