"""Score passages with BM25, and then the sentences of the best ones. docs/find.md explains the method."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from webspace.text.passages import Sentence, visible_words
from webspace.text.query import Query
from webspace.text.signposts import is_signpost
from webspace.text.terms import spaced_terms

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


def rarity(matching: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


def standing(key: int) -> float:
    """What a passage's score is multiplied by: less than 1 for a signpost."""
    return _SIGNPOST_WEIGHT if key & _SIGNPOST else 1


class PassageScores:
    """BM25, summed one term at a time over every passage that has the term."""

    def __init__(self, passages: int, words: int) -> None:
        self.scores: dict[int, float] = {}
        self.rarities: dict[str, float] = {}
        self._passages = passages
        mean = max(words, 1) / max(passages, 1)
        lengths = [(byte % _SIGNPOST + 0.5) * _LENGTH_STEP for byte in range(256)]
        self._damping = [_K1 * (1 - _B + _B * length / mean) for length in lengths]

    def add(self, term: str, counts: Mapping[int, int], under: Iterable[int]) -> None:
        """`counts` is how often each passage has the term; the passages `under` a title with it gain too."""
        if not counts:
            return
        self.rarities[term] = rarity(len(counts), self._passages)
        weighted = {**counts, **{key: counts.get(key, 0) + _ABOVE_WEIGHT for key in under}}
        scores, damping, weight = self.scores, self._damping, self.rarities[term] * (_K1 + 1)
        for key, count in weighted.items():
            scores[key] = scores.get(key, 0) + weight * count / (count + damping[key & 0xFF])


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
        self.terms = [{*words.split(), *others.split()} for words, others in spaced]
        self.scores: list[float] = []
        #: Which sentences have a term of the query, or are near one that does.
        self.relevant: list[int] = []


def score_sentences(query: Query, candidates: Sequence[Candidate], rarities: Mapping[str, float]) -> None:
    """Fill in `scores`. A sentence scores for its passage, and for the query's terms in it and near it."""
    weights = _weights(query, [terms for candidate in candidates for terms in candidate.terms], rarities)
    telling = set(query.telling)
    for candidate in candidates:
        matched = [terms & weights.keys() for terms in candidate.terms]
        for position, words in enumerate(candidate.words):
            nearness: dict[str, float] = {}
            for distance, share in reversed(list(enumerate(_FADING))):
                for near in matched[max(0, position - distance) : position + distance + 1]:
                    nearness |= dict.fromkeys(near, share)
            score = math.fsum(weights[term] * share for term, share in nearness.items())
            if len(matched[position]) > 1:
                pairs = set(itertools.pairwise(word for word in words if word in telling))
                together = (min(weights[a], weights[b]) for a, b in query.neighbours if (a, b) in pairs)
                score += _NEIGHBOURS_WEIGHT * sum(together)
            if nearness:
                candidate.relevant.append(position)
            candidate.scores.append(score + _PASSAGE_WEIGHT * candidate.score)


def _weights(query: Query, sentence_terms: list[set[str]], rarities: Mapping[str, float]) -> dict[str, float]:
    """A term's rarity, half in the whole collection and half among these sentences.

    The name of a paper's subject is rare in a space, but does not tell that paper's sentences apart.
    """
    telling = set(query.telling)
    wanted = telling.union(query.supporting)
    counts = Counter(term for terms in sentence_terms for term in terms & wanted)
    local = {term: rarity(count, len(sentence_terms)) for term, count in counts.items()}
    return {
        term: (here + rarities.get(term, here)) / 2 if term in telling else here * _SUPPORTING_WEIGHT
        for term, here in local.items()
    }
