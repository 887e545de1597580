"""Find the sentences closest to a claim, and decide whether they are close enough."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from webspace.audit.support import languages
from webspace.audit.support.figure_check import MissingFigure, check_figures
from webspace.audit.support.negation import is_negated
from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.wording import Wording
from webspace.text.terms import is_telling, terms

MAX_EVIDENCE = 6

#: A passage is a sentence and this many on each side.
_PASSAGE_REACH = 2
#: Figures are sought in this many of the closest sentences, and their neighbours.
_FIGURE_SENTENCES = 6
_FIGURE_REACH = 1


class _Place(NamedTuple):
    score: float
    source: SentenceIndex
    position: int

    @property
    def sentence(self) -> Sentence:
        return self.source.sentences[self.position]


@dataclass(frozen=True)
class Support:
    #: The share of the claim's words that the source has. Figures that were found add to it.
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
    #: Small numbers and shares in words that the source neither has nor contradicts.
    unmatched: Sequence[str] = ()
    has_too_many_figures: bool = False
    text: str = ""
    judge: str = "words"

    @property
    def is_contradicted(self) -> bool:
        return bool(self.is_negated or self.reversed or self.has_too_many_figures)

    @property
    def is_found(self) -> bool:
        return self.is_close and not self.missing and not self.is_contradicted

    @property
    def score(self) -> float:
        return round(min(self.closeness, 1.0 if self.is_found else 0.3), 3)

    @property
    def unsupported(self) -> list[str]:
        return [] if self.is_found else [figure.claimed for figure in self.missing] or [self.text]


def weigh(
    text: str,
    sources: Sequence[SentenceIndex],
    link_texts: Sequence[str] = (),
    *,
    starts_with_name: bool = False,
) -> Support:
    """Compare a claim with its sources. Any of them may supply a word or a figure."""
    claim = Sentence(0, text, frozenset(filter(is_telling, terms(text))))
    language = languages.language_of(text)
    wording = Wording(claim, link_texts, language, starts_with_name)
    words, names = wording.words, wording.names
    ranked = [_closest(source, claim.terms) for source in sources]
    anywhere = {word for word in words if any(source.has(word) for source in sources)}
    together = {word for places in ranked for word in _best_passage(places, words)}
    foreign = [source for source in sources if languages.differ(language, source.language)]
    # A page in two languages may have the claim's words after all.
    other_language = bool(foreign) and not wording.shares_language(together)

    places = sorted((place for places in ranked for place in places), key=lambda place: -place.score)
    closest = [place.sentence for place in places]
    near = closest + [s for place in places for s in place.source.around(place.position, _FIGURE_REACH)]
    # With no words to go by, a figure may be anywhere.
    near += [sentence for source in (foreign if words else sources) for sentence in source.sentences]
    check = check_figures(claim, list(dict.fromkeys(near)), sources, same_language=not other_language)
    closeness = wording.closeness(anywhere, together, check.found)
    missing_names = [name for name, found in names.items() if not found & anywhere]
    if other_language:
        # A name may be written in another script, so its absence says little beside a figure that is there.
        is_close, shown = check.found > 0 or 2 * len(missing_names) < len(names), check.sentences + closest
    else:
        is_close, shown = closeness >= wording.close_enough, closest[:1] + check.sentences + closest
    return Support(
        text=text,
        closeness=closeness,
        is_close=is_close and bool(shown),
        evidence=_with_sources(list(dict.fromkeys(shown))[:MAX_EVIDENCE], sources),
        missing=check.missing,
        missing_names=missing_names,
        other_language=other_language,
        is_negated=not other_language and is_negated(claim, words, closest),
        reversed=check.reversed,
        unmatched=check.unmatched,
        has_too_many_figures=check.has_too_many,
    )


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


def _with_sources(sentences: list[Sentence], sources: Sequence[SentenceIndex]) -> list[tuple[int, Sentence]]:
    return [(next(n for n, source in enumerate(sources) if s in source.sentences), s) for s in sentences]
