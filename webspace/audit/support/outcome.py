"""What the judge makes of a claim: how likely it is to be supported, and which of its words are not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from webspace.audit.support.features import Entailment, Features, of_meaning
from webspace.audit.support.figure_check import FigureCheck, MissingFigure
from webspace.audit.support.fitted import fitted
from webspace.audit.support.negation import Negation
from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.shifts import Shift

#: A claim that fails a check has no more support than this, whatever its words say. Of the labelled claims
#: that fail one, about this share is supported.
_FAILED_CHECK = 0.25
_SURELY_CONTRADICTED = 0.95
#: A claim with this share of its words in one sentence restates that sentence.
SAME_WORDS = 0.6

Span = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Support:
    text: str
    #: The fitted chance that the sources support the claim, and the least that is not doubted.
    chance: float
    threshold: float
    #: Who worked that out: "words", or "words + " and an entailment model's name.
    judge: str = "words"
    #: The share of the claim's words that one passage has.
    closeness: float
    #: The closest sentences, each with the number of its source.
    evidence: list[tuple[int, Sentence]]
    figures: FigureCheck
    #: The claim's names that no source has.
    missing_names: list[str]
    #: If so, only figures and names were compared, and it has no `features`.
    other_language: bool
    #: Where the closest sentence says nearly the same, but only one of the two has a negation.
    negation: Negation | None
    shifts: list[Shift]
    #: Where the claim has words that the evidence lacks.
    gaps: list[Span]
    features: Features
    #: How many sentences its sources have.
    sentences: int
    #: The evidence and the claim, if an entailment model can read them.
    pair: tuple[str, str] | None
    answer: Entailment | None = None
    #: Whether a model is set that has not read it yet.
    awaits_model: bool = False

    @property
    def missing(self) -> list[MissingFigure]:
        return self.figures.missing

    @property
    def is_contradicted(self) -> bool:
        """Whether a check fails, apart from missing figures."""
        figures = self.figures.reversed or self.figures.has_too_many
        return bool(self.negation or self.shifts or figures or self.is_denied_by_model)

    @property
    def is_denied_by_model(self) -> bool:
        """Whether it has one sentence's words, and the entailment model is sure that it says otherwise.

        The labelled claims have too few such errors for the fit to learn that shared words then mean nothing.
        """
        if self.answer is None or self.answer.contradicted < _SURELY_CONTRADICTED:
            return False
        return self.features["in_sentence"] >= SAME_WORDS

    @property
    def is_close(self) -> bool:
        return self.chance >= self.threshold

    @property
    def is_found(self) -> bool:
        return self.is_close and not self.missing and not self.is_contradicted

    @property
    def score(self) -> float:
        if self.missing or self.is_contradicted:
            return round(min(self.chance, _FAILED_CHECK), 3)
        return round(self.chance, 3)

    @property
    def lacks_words(self) -> bool:
        """Whether its words would be doubted even if its figures were right."""
        if self.other_language or not self.evidence:
            return not self.is_close
        words = fitted("words")
        return not self.is_close and words.chance(self.features | {"figure_missing": 0}) < words.threshold

    @property
    def unsupported(self) -> list[str]:
        """The parts of a doubted claim that the evidence does not back, in order."""
        if self.is_found:
            return []
        spans = [(f.start, f.start + len(f.claimed)) for f in (*self.missing, *self.figures.reversed)]
        spans += [(shift.start, shift.end) for shift in self.shifts]
        if self.negation:
            spans.append((self.negation.start, self.negation.end))
        if not spans or self.lacks_words:
            spans += self.gaps
        return [self.text[start:end] for start, end in merged(spans)] or [self.text]

    def with_meaning(self, answer: Entailment, model: str) -> Support:
        """The same, judged with an entailment model's answer too."""
        meaning = fitted("meaning")
        chance = meaning.chance(of_meaning(fitted("words").log_odds(self.features), answer, self.sentences))
        return replace(
            self, chance=chance, threshold=meaning.threshold, judge=f"words + {model}", answer=answer
        )


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order. Those that overlap, or have only a space between them, become one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
