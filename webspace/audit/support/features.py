"""The numbers that the fitted judge weighs. After a change here, fit it again: docs/judge.md says how."""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from itertools import groupby
from typing import NamedTuple

from webspace.audit.support.figure_check import FigureCheck
from webspace.audit.support.negation import is_negative
from webspace.audit.support.retrieval import Evidence
from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.wording import Wording, lacking, share, size
from webspace.audit.support.words import Word

Features = dict[str, float]

_SENTENCES_FOR_PHRASES = 12
_SHORTEST_CLAUSE = 2
#: A sentence opens with its subject, which the source usually shares, and ends with what it asserts.
_ENDING = 2
#: The entailment model is seldom right to be surer than this.
_SURE = 1e-3
#: Few labelled sources have more sentences than this, so a longer one is judged as one of this length.
_LONG_SOURCE = 300
_USUAL_LENGTH = math.log(25)


class Entailment(NamedTuple):
    """An entailment model's chances that the evidence implies the claim, and that it contradicts it."""

    entailed: float
    contradicted: float


def of_words(claim: Sentence, wording: Wording, evidence: Evidence, figures: FigureCheck) -> Features:
    """Most say how many of the claim's words are there, from the closest sentence out to the whole source."""
    words = wording.words
    passage = evidence.best_passage(words, reach=2)

    def found_in(terms: Set[str]) -> float:
        """A figure that was found counts as a word, or a claim of figures would hang on its verb."""
        return 1 - size(lacking(words, terms)) / (size(words) + figures.found or 1)

    in_evidence = found_in(evidence.terms)
    # Chinese and Japanese are compared by characters, of which more match by chance.
    unspaced = sum(word.size < 1 for word in words) / max(1, len(words))
    return {
        "in_sentence": found_in(evidence.best_passage(words, reach=0)),
        "in_two_sentences": found_in(evidence.terms_of(evidence.cover[:2])),
        "in_passage": found_in(passage),
        "in_evidence": in_evidence,
        "in_source": 1 - size(wording.absent) / (size(words) or 1),
        "worst_clause": min(share(each, evidence.best_passage(each, reach=0)) for each in _clauses(words)),
        "ending": share(words[-_ENDING:], evidence.terms),
        "triples": _triples_found(claim, evidence),
        "names_not_in_passage": math.log1p(len(lacking(wording.names, passage))),
        "names_not_in_source": math.log1p(sum(name in wording.absent for name in wording.names)),
        "only_claim_denies": is_negative(claim) and not any(is_negative(p.sentence) for p in evidence.cover),
        "figure_missing": bool(figures.missing),
        "figure_unmatched": bool(figures.unmatched),
        "unspaced": unspaced,
        "unspaced_in_evidence": unspaced * in_evidence,
    }


def of_meaning(by_words: float, answer: Entailment, sentences: int) -> Features:
    """`by_words` is the log odds that the words alone give.

    The model reads all of a short source and little of a long one, so the sources' `sentences` count too.
    """
    entailed, length = _log_odds(answer.entailed), math.log1p(min(sentences, _LONG_SOURCE)) - _USUAL_LENGTH
    return {
        "by_words": by_words,
        "entailed": entailed,
        "contradicted": _log_odds(answer.contradicted),
        "length": length,
        "by_words_by_length": by_words * length,
        "entailed_by_length": entailed * length,
    }


def _clauses(words: Sequence[Word]) -> list[Sequence[Word]]:
    clauses = (list(clause) for _, clause in groupby(words, key=lambda word: word.clause))
    return [clause for clause in clauses if size(clause) >= _SHORTEST_CLAUSE] or [words]


def _triples_found(claim: Sentence, evidence: Evidence) -> float:
    """The share of the claim's runs of three words that the closest sentences have."""
    own = _triples(claim)
    stated = {run for place in evidence.places[:_SENTENCES_FOR_PHRASES] for run in _triples(place.sentence)}
    return sum(run in stated for run in own) / max(1, len(own))


def _triples(sentence: Sentence) -> list[tuple[str, str, str]]:
    roots = [word.root for word in sentence.words]
    return list(zip(roots, roots[1:], roots[2:], strict=False))


def _log_odds(chance: float) -> float:
    return math.log((chance + _SURE) / (1 - chance + _SURE))
