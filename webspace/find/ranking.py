"""Score passages with BM25, and then the sentences of the best ones. docs/find.md explains the method."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from webspace.find.passages import Sentence, table_header, visible_words
from webspace.find.query import Query
from webspace.find.signposts import is_signpost
from webspace.text.terms import spaced_terms, terms

#: How many passages have their sentences compared with each other.
BATCH = 40

# BM25's usual constants.
_K1, _B = 1.2, 0.75
# What a term in the titles above a passage counts for, where one in its text counts 1.
_ABOVE_WEIGHT = 0.5
_SIGNPOST_WEIGHT = 0.25
_SUPPORTING_WEIGHT = 0.3
_PASSAGE_WEIGHT = 0.7
_NEIGHBOURS_WEIGHT = 0.5
# A term counts in full in its own sentence, by half in the next and the last, and so on.
_FADING = (1, 0.5, 0.25)

# A passage's key is a number whose lowest byte says all that BM25 needs to know of it: whether it is a
# signpost, and its length in steps of eight words. Scoring a match then needs no look-up.
_SIGNPOST = 0x80
_LENGTH_STEP = 8


def traits(markdown: str, heading: str, words: int) -> int:
    """The lowest byte of a passage's key."""
    return min(words // _LENGTH_STEP, _SIGNPOST - 1) | (_SIGNPOST if is_signpost(markdown, heading) else 0)


def standing(key: int) -> float:
    """What a passage's score is multiplied by: less than 1 for a signpost."""
    return _SIGNPOST_WEIGHT if key & _SIGNPOST else 1


class Matches(NamedTuple):
    """Where one term occurs."""

    #: How often each passage has it in its own text, by the passage's key.
    counts: Mapping[int, int]
    #: The passages under a title or heading that has it.
    under: Set[int]


def term_weights(query: Query, matches: Mapping[str, Matches], passages: int) -> dict[str, float]:
    """What each telling term that occurs is worth: mainly, how rare it is."""
    frequency = {term: len(found.counts) for term, found in matches.items() if found.counts}
    straddling = set().union(*(word.straddling(frequency) for word in query.words))
    return {
        term: _rarity(count, passages) * (_SUPPORTING_WEIGHT if term in straddling else 1)
        for term, count in frequency.items()
    }


def bm25(weights: Mapping[str, float], matches: Mapping[str, Matches], mean_words: float) -> dict[int, float]:
    """The score of every passage that has a term in its own text. Its titles may supply other terms."""
    lengths = ((byte % _SIGNPOST + 0.5) * _LENGTH_STEP for byte in range(256))
    damping = [_K1 * (1 - _B + _B * length / mean_words) for length in lengths]
    scores: dict[int, float] = {}
    for term, weight in weights.items():
        counts, under = matches[term]
        weight *= _K1 + 1
        for key, count in counts.items():
            amount = count + _ABOVE_WEIGHT if key in under else count
            scores[key] = scores.get(key, 0) + weight * amount / (amount + damping[key & 0xFF])
    for term, weight in weights.items():
        counts, under = matches[term]
        for key in under:
            if key not in counts and key in scores:
                scores[key] += weight * (_K1 + 1) * _ABOVE_WEIGHT / (_ABOVE_WEIGHT + damping[key & 0xFF])
    return scores


class Candidate:
    """A passage, cut into sentences so that they can be scored."""

    def __init__(self, key: int, score: float, body: str, sentences: list[Sentence]) -> None:
        self.key = key
        self.score = score
        self.body = body
        self.sentences = sentences
        spaced = [spaced_terms(visible_words(body[one.start : one.end])) for one in sentences]
        #: For each sentence: its words in order, as terms; all of its terms; and its score.
        self.words = [words.split() for words, _ in spaced]
        self.terms = [
            {*words, *others.split()} for words, (_, others) in zip(self.words, spaced, strict=True)
        ]
        self._add_table_headers()
        self.scores: list[float] = []
        #: Which sentences have a term of the query, or are near one that does.
        self.relevant: list[int] = []

    def _add_table_headers(self) -> None:
        """A row is read with its header, so it has the header's terms too."""
        header: list[str] = []
        for position, row in enumerate(self.sentences):
            if row.kind != "row":
                continue
            if not position or self.body[self.sentences[position - 1].end : row.start] != "\n":
                found = table_header(self.body, row.start)
                header = terms(visible_words(self.body[slice(*found)])) if found else []
            self.terms[position].update(header)


def score_sentences(query: Query, candidates: Sequence[Candidate], weights: Mapping[str, float]) -> None:
    """Fill in `scores`. A sentence scores for its passage, and for the query's terms in it and near it."""
    weights = _among_sentences(query, [found for one in candidates for found in one.terms], weights)
    neighbours = [pair for pair in query.neighbours if weights.keys() >= set(pair)]
    telling = set(query.telling)
    for candidate in candidates:
        matched = [found & weights.keys() for found in candidate.terms]
        for position, words in enumerate(candidate.words):
            # The rows of a table are separate facts, so they are not each other's context.
            reach = 0 if candidate.sentences[position].kind == "row" else len(_FADING) - 1
            nearness: dict[str, float] = {}
            for distance in range(reach, -1, -1):
                for near in matched[max(0, position - distance) : position + distance + 1]:
                    nearness |= dict.fromkeys(near, _FADING[distance])
            score = math.fsum(weights[term] * share for term, share in nearness.items())
            if neighbours and len(matched[position]) > 1:
                pairs = set(itertools.pairwise(word for word in words if word in telling))
                together = (min(weights[a], weights[b]) for a, b in neighbours if (a, b) in pairs)
                score += _NEIGHBOURS_WEIGHT * sum(together)
            if nearness:
                candidate.relevant.append(position)
            candidate.scores.append(score + _PASSAGE_WEIGHT * candidate.score)


def _among_sentences(
    query: Query, sentences: list[set[str]], weights: Mapping[str, float]
) -> dict[str, float]:
    """Each term's weight, averaged with its rarity among these sentences, which are given as their terms.

    The name of a paper's subject is rare in a space, but does not tell that paper's sentences apart.
    """
    wanted = {*weights, *query.supporting}
    counts = Counter(term for found in sentences for term in found & wanted)
    local = {term: _rarity(count, len(sentences)) for term, count in counts.items()}
    return {
        term: (min(here, weights[term]) + weights[term]) / 2 if term in weights else here * _SUPPORTING_WEIGHT
        for term, here in local.items()
    }


def _rarity(matching: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))
