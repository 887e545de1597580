"""One source's sentences, indexed by their terms."""

from __future__ import annotations

import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import chain, islice

from webspace.audit.figures import Date, Figure, figures_in
from webspace.audit.support.languages import language_of
from webspace.audit.support.words import Word, words_of
from webspace.notes.model import CELL_EDGE
from webspace.text.terms import is_telling, terms

#: A sentence of this many terms has an average length. Longer ones match more by chance.
_USUAL_LENGTH = 20
_LENGTH_PENALTY = 0.15
#: The share of each neighbour's score that a sentence gets.
_FROM_NEIGHBOURS = 0.1
_LONGEST_DATELINE = 20
_MAX_DATELINES = 3
_SHORT_STEM = 4
_LONGEST_ENDING = 3
_LINES_AROUND = 4


@dataclass(frozen=True, eq=False)
class Sentence:
    #: Counted from 1. The title is on line 0.
    line: int
    text: str
    terms: frozenset[str]
    #: For a row of a table, the table's first row.
    header: str = ""

    @functools.cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)

    @functools.cached_property
    def words(self) -> list[Word]:
        return words_of(self.text)

    @functools.cached_property
    def content(self) -> list[Word]:
        """Its words without numbers and words of grammar."""
        return [word for word in self.words if word.forms]

    @functools.cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(word.root for word in self.words)

    @functools.cached_property
    def is_row(self) -> bool:
        return CELL_EDGE in self.text


class SentenceIndex:
    """`sentences` are lines and texts. `about` is what else the source is known by: its site and authors."""

    def __init__(
        self, sentences: Iterable[tuple[int, str]], *, title: str = "", about: str = "", published: str = ""
    ) -> None:
        self.sentences = list(_with_headers(sentences))
        if title and all(title != sentence.text for sentence in self.sentences[:5]):
            self.sentences.insert(0, Sentence(0, title, frozenset(terms(title))))
        #: Terms that hold for every sentence, as the title's do.
        self.context = frozenset(terms(f"{title} {about}"))
        self._published = published[:10]
        self._places: dict[str, list[int]] = defaultdict(list)
        for position, sentence in enumerate(self.sentences):
            for term in sentence.terms:
                self._places[term].append(position)

    def has(self, term: str) -> bool:
        return term in self._places or term in self.context

    def having(self, term: str) -> list[Sentence]:
        return [self.sentences[position] for position in self._places.get(term, ())]

    @property
    def size(self) -> int:
        """How many different terms it has."""
        return len(self._places)

    def kin(self, term: str) -> list[str]:
        """Its terms that differ from this one only in their ending, as Germany does from German."""
        return [
            other
            for other in self._by_beginning.get(term[:_SHORT_STEM], ())
            if (other.startswith(term[:-1]) or term.startswith(other[:-1]))
            and abs(len(term) - len(other)) <= _LONGEST_ENDING
        ]

    @functools.cached_property
    def _by_beginning(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for term in self._places.keys() | self.context:
            if len(term) >= _SHORT_STEM and term.isalpha():
                found[term[:_SHORT_STEM]].append(term)
        return found

    def has_near(self, term: str, sentences: Iterable[Sentence], reach: int) -> bool:
        wanted = set(sentences)
        return any(wanted.intersection(self.around(at, reach)) for at in self._places.get(term, ()))

    @functools.cached_property
    def language(self) -> tuple[str, str]:
        return language_of(" ".join(sentence.text for sentence in self.sentences))

    @functools.cached_property
    def datelines(self) -> list[Date]:
        """When the source was written: its metadata's date, and the first that have a line to themselves."""
        short = (
            s for s in self.sentences if len(s.terms) <= _LONGEST_DATELINE and re.search(r"\d{4}", s.text)
        )
        figures = chain(figures_in(self._published), (figure for line in short for figure in line.figures))
        dates = (figure for figure in figures if isinstance(figure, Date) and all(figure.readings[0][:2]))
        return list(islice(dates, _MAX_DATELINES))

    def rarity(self, term: str) -> float:
        return math.log((len(self.sentences) + 1) / (len(self._places.get(term, ())) + 0.5))

    def scores(self, wanted: Set[str]) -> dict[int, float]:
        """How well each sentence matches, by its position. Rare terms count for more, as in BM25."""
        own: dict[int, float] = defaultdict(float)
        for term in sorted(wanted):
            weight = self.rarity(term)
            for position in self._places.get(term, ()):
                own[position] += weight
        for position in own:
            own[position] /= 1 + _LENGTH_PENALTY * (len(self.sentences[position].terms) / _USUAL_LENGTH - 1)
        return {at: own[at] + _FROM_NEIGHBOURS * (own.get(at - 1, 0) + own.get(at + 1, 0)) for at in own}

    def around(self, position: int, reach: int) -> list[Sentence]:
        return self.sentences[max(0, position - reach) : position + reach + 1]


def _with_headers(sentences: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    header, next_row = "", 0
    for line, text in sentences:
        is_in_table = CELL_EDGE in text and line == next_row
        yield Sentence(line, text, frozenset(terms(text)), header if is_in_table else "")
        if is_in_table:
            next_row = line + 1
        elif CELL_EDGE in text:
            header, next_row = text, line + 2  # past the rule under the header


def likely_part(markdown: str, claim: str) -> str:
    """The lines around the one that has most of the claim's words. Finding it is cheaper than indexing."""
    # A stem is not always the start of its word ("studi"), and this is only a first sift.
    starts = {word[:-1] if len(word) > _SHORT_STEM else word for word in content_words(claim)}
    lines = markdown.split("\n")
    hits = [sum(start in line for start in starts) if line else 0 for line in map(str.lower, lines)]
    best = hits.index(max(hits))
    return "\n".join(lines[max(0, best - _LINES_AROUND) : best + _LINES_AROUND + 1])


def content_words(text: str) -> list[str]:
    """The terms that carry a text's meaning, apart from its figures."""
    return [term for term in terms(text) if is_telling(term) and not term[0].isdigit()]
