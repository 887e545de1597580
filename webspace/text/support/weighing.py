"""Find the sentences closest to a claim, and decide whether they are close enough."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from webspace.text.ellipses import NEGATION
from webspace.text.support import languages
from webspace.text.support.figure_check import MissingFigure, check_figures
from webspace.text.support.sentence_index import Sentence, SentenceIndex, content_words
from webspace.text.terms import is_telling, terms

#: The least `Support.closeness` that counts as a close passage. docs/evidence.md has what it was set by.
CLOSE_ENOUGH = 0.46
MAX_EVIDENCE = 6

#: A passage is a sentence and this many on each side.
_PASSAGE_REACH = 2
_NAME_WEIGHT = 2
#: Figures are sought in this many of the closest sentences, and their neighbours.
_FIGURE_SENTENCES = 6
_FIGURE_REACH = 1
#: A sentence with this share of the claim's words says nearly the same, so a "not" in only one matters.
_NEARLY_THE_SAME = 0.8
_NAME = re.compile(r"(?<![A-Za-z])[A-ZÀ-Þ][\wÀ-ÿ]*", re.ASCII)
_JAPANESE_NEGATIONS = ("ない", "なかっ", "ません")
# These end like a negation, but mean "must", "few" and "dangerous".
_ONLY_LOOKS_NEGATED = re.compile(r"なければ(?:なら|なり|いけ)(?:ない|なかっ|ません)|[少危]な(?:い|かっ)")
# Words that say where a claim comes from. The source has no reason to use them.
_ATTRIBUTION = frozenset(
    terms("according source says said states reports notes writes 根据 据悉 报道 表示 指出")
)


class _Place(NamedTuple):
    score: float
    source: SentenceIndex
    position: int

    @property
    def sentence(self) -> Sentence:
        return self.source.sentences[self.position]


@dataclass(frozen=True)
class Support:
    #: From 0 to 1: the mean of the shares of the claim's words in the whole source and in its best passage.
    closeness: float
    is_close: bool
    #: The closest sentences, each with the number of its source.
    evidence: list[tuple[int, Sentence]]
    missing: list[MissingFigure]
    #: The claim's names that no source has.
    missing_names: list[str]
    #: If so, only figures and names were compared.
    other_language: bool = False
    #: Whether the closest sentence says nearly the same, but only one of the two has a negation.
    is_negated: bool = False
    #: Figures that one side gives as a rise and the other as a fall.
    reversed: Sequence[str] = ()
    has_too_many_figures: bool = False

    @property
    def is_found(self) -> bool:
        doubts = (self.missing, self.is_negated, self.reversed, self.has_too_many_figures)
        return self.is_close and not any(doubts)


def weigh(text: str, sources: Sequence[SentenceIndex], link_texts: Sequence[str] = ()) -> Support:
    """Compare a claim with its sources. Any of them may supply a word or a figure."""
    claim = Sentence(0, text, frozenset(filter(is_telling, terms(text))))
    language = languages.language_of(text)
    words = _words_to_find(claim, link_texts)
    names = _names(text, words, language)
    ranked = [_closest(source, claim.terms) for source in sources]
    anywhere = {word for word in words if any(source.has(word) for source in sources)}
    together = {word for places in ranked for word in _best_passage(places, words)}
    foreign = [source for source in sources if languages.differ(language, source.language)]
    # A page in two languages may have the claim's words after all.
    other_language = bool(foreign) and _closeness(words, names, anywhere, together, 0) < CLOSE_ENOUGH

    places = sorted((place for places in ranked for place in places), key=lambda place: -place.score)
    closest = [place.sentence for place in places]
    near = closest + [s for place in places for s in place.source.around(place.position, _FIGURE_REACH)]
    # With no words to go by, a figure may be anywhere.
    near += [sentence for source in (foreign if words else sources) for sentence in source.sentences]
    check = check_figures(claim, list(dict.fromkeys(near)), sources, same_language=not other_language)
    closeness = _closeness(words, names, anywhere, together, check.found)
    missing_names = [name for name, found in names.items() if not found & anywhere]
    if other_language:
        # A name may be written in another script, so its absence says little beside a figure that is there.
        is_close, shown = check.found > 0 or 2 * len(missing_names) < len(names), check.sentences + closest
    else:
        is_close, shown = closeness >= CLOSE_ENOUGH, closest[:1] + check.sentences + closest
    return Support(
        closeness=closeness,
        is_close=is_close and bool(shown),
        evidence=_with_sources(list(dict.fromkeys(shown))[:MAX_EVIDENCE], sources),
        missing=check.missing,
        missing_names=missing_names,
        other_language=other_language,
        is_negated=not other_language and _is_negated(claim, words, closest),
        reversed=check.reversed,
        has_too_many_figures=check.has_too_many,
    )


def _names(text: str, words: set[str], language: tuple[str, str]) -> dict[str, set[str]]:
    """The capitalised words after the first, each with its terms. In German, every noun would be one."""
    names = _NAME.findall(text, 0 if language[0] == "CJK" else 1) if language[1] != "German" else []
    return {name: found for name in names if (found := set(content_words(name)) & words)}


def _words_to_find(claim: Sentence, link_texts: Sequence[str]) -> set[str]:
    """The claim's content words, without its figures, and without the source's name in a link."""
    text = claim.text
    for figure in claim.figures:
        text = text[: figure.start] + "," * (figure.end - figure.start) + text[figure.end :]
    words = set(content_words(text)) - _ATTRIBUTION
    outside_links = words - set(content_words(", ".join(link_texts)))
    return outside_links if 2 * len(outside_links) >= len(words) else words


def _closest(source: SentenceIndex, wanted: Set[str]) -> list[_Place]:
    best = heapq.nlargest(_FIGURE_SENTENCES, source.scores(wanted).items(), key=lambda item: item[1])
    return [_Place(score, source, position) for position, score in best]


def _best_passage(places: Iterable[_Place], words: set[str]) -> set[str]:
    """The most of `words` that the passage around one of these sentences has."""
    passages = (
        words
        & place.source.context.union(*(s.terms for s in place.source.around(place.position, _PASSAGE_REACH)))
        for place in places
    )
    return max(passages, key=len, default=set())


def _closeness(
    words: set[str], names: dict[str, set[str]], anywhere: set[str], together: set[str], figures: int
) -> float:
    """`figures` is how many were found. Like names, they say more than other words do."""
    name_terms = {term for found in names.values() for term in found}

    def weight(some: set[str]) -> int:
        return len(some - name_terms) + _NAME_WEIGHT * (len(some & name_terms) + figures)

    return (weight(anywhere) + weight(together)) / (2 * weight(words)) if words else 1.0


def _is_negated(claim: Sentence, words: set[str], closest: list[Sentence]) -> bool:
    words = words - set(content_words(" ".join(NEGATION.findall(claim.text))))
    # A Chinese verb loses its 了 when it is negated.
    words = {word for word in words if "了" not in word}
    alike = [s for s in closest if words and len(words & s.terms) >= _NEARLY_THE_SAME * len(words)]
    return bool(alike) and all(_differ_by_negation(claim.text, sentence.text, words) for sentence in alike)


def _differ_by_negation(one: str, other: str, words: set[str]) -> bool:
    """Whether one has no negation, and the other negates a word that both have."""
    negations = [list(NEGATION.finditer(_ONLY_LOOKS_NEGATED.sub("", text))) for text in (one, other)]
    if all(negations):
        return False
    shared = words & set(terms(one)) & set(terms(other))
    return any(shared.intersection(_negated_word(negation)) for found in negations for negation in found)


def _negated_word(negation: re.Match[str]) -> list[str]:
    """The word after it, if there is one. In Japanese, the word before it."""
    text, (start, end) = negation.string, negation.span()
    if negation[0] in _JAPANESE_NEGATIONS:
        return content_words(text[max(0, start - 40) : start])[-1:]
    return content_words(text[end : end + 40])[:1]


def _with_sources(sentences: list[Sentence], sources: Sequence[SentenceIndex]) -> list[tuple[int, Sentence]]:
    return [(next(n for n, source in enumerate(sources) if s in source.sentences), s) for s in sentences]
