"""Look for a claim's figures in the sentences that are about the same thing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from webspace.text.figures import Date, Figure, Quantity, agrees, is_comparable
from webspace.text.figures.relative import implied_dates
from webspace.text.figures.units import PERCENT
from webspace.text.folding import UNSPACED
from webspace.text.support.sentence_index import Sentence, SentenceIndex, content_words

#: A figure's setting is the content words within this many words on each side.
_SETTING_WORDS = 5
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
#: Another figure stands in the claimed one's place if its setting shares this many more words.
_CLEAR_LEAD = 3
#: Up to here, a number in words is often no figure at all: "one of", "at first", 一些.
_LARGEST_CASUAL_NUMBER = 12
#: A year that nothing contradicts may be this many sentences further away than other figures.
_YEAR_REACH = 2


@dataclass(frozen=True)
class MissingFigure:
    #: As the claim writes it.
    claimed: str
    #: What the source has in its place, if anything.
    instead: str | None = None


@dataclass(frozen=True)
class FigureCheck:
    missing: list[MissingFigure]
    #: How many figures were found.
    found: int
    #: The sentences that have the figures, or that have others in their place.
    sentences: list[Sentence]


class _Stated(NamedTuple):
    """A figure in a source."""

    sentence: Sentence
    figure: Figure
    setting: set[str]


def check_figures(
    claim: Sentence, near: Sequence[Sentence], sources: Sequence[SentenceIndex], *, same_language: bool
) -> FigureCheck:
    """`near` has the sentences in which a figure counts, closest first."""
    if not claim.figures:
        return FigureCheck([], 0, [])
    stated = [
        _Stated(sentence, figure, _setting(sentence, figure) if same_language else set())
        for sentence in near
        for figure in sentence.figures
    ]
    # A figure that the claim gives too is not what the source has instead of another.
    spare = [found for found in stated if not any(agrees(own, found.figure) for own in claim.figures)]
    missing, shown, count = [], [], 0
    for figure in claim.figures:
        setting = _setting(claim, figure)
        match, match_fit = _best_fit(setting, (s for s in stated if _bears_out(claim, figure, s)))
        rival, rival_fit = _best_fit(setting, (s for s in spare if _could_replace(figure, s.figure)))
        if not same_language or not (rival and (rival_fit or rival.sentence is near[0])):
            rival = None
        is_closer = rival and (not match or near.index(rival.sentence) <= near.index(match.sentence))
        is_displaced = is_closer and rival_fit >= match_fit + _CLEAR_LEAD
        if match and not is_displaced:
            shown.append(match.sentence)
            count += not is_casual(figure)
        elif is_displaced or not (is_casual(figure) or _is_implied(figure, near, sources, rival is None)):
            shown += [rival.sentence] if rival else []
            instead = _written(rival.sentence, rival.figure) if rival else None
            missing.append(MissingFigure(_written(claim, figure), instead))
    return FigureCheck(list(dict.fromkeys(missing)), count, shown)


def is_casual(figure: Figure) -> bool:
    if not isinstance(figure, Quantity) or not figure.is_spelled or figure.unit == PERCENT:
        return False
    return figure.readings[0][0] * figure.scale <= _LARGEST_CASUAL_NUMBER


def _best_fit(setting: set[str], candidates: Iterable[_Stated]) -> tuple[_Stated | None, int]:
    best = max(candidates, key=lambda found: len(setting & found.setting), default=None)
    return best, len(setting & best.setting) if best else 0


def _bears_out(claim: Sentence, claimed: Figure, found: _Stated) -> bool:
    stated, is_row = found.figure, found.sentence.is_row
    if isinstance(claimed, Quantity) and isinstance(stated, Quantity):
        # A table gives the scale and the unit once, in its header.
        if is_row and stated.scale == 1 and agrees(replace(claimed, scale=1), stated):
            return True
        if claim.is_row and claimed.scale == 1 and agrees(claimed, replace(stated, scale=1)):
            return True
        if claimed.unit == PERCENT and stated.unit is None and not is_row:
            return False
    return agrees(claimed, stated)


def _is_implied(
    claimed: Figure, near: Sequence[Sentence], sources: Sequence[SentenceIndex], is_unopposed: bool
) -> bool:
    """A source gives its own date once, and a year once for all that happened in it."""
    if not isinstance(claimed, Date):
        return False
    datelines = [date for source in sources for date in source.datelines]
    dates = [found for s in near for date in datelines for found in implied_dates(s.text, s.figures, date)]
    year, month, _ = claimed.readings[0]
    if any(agrees(claimed, date) for date in dates + (datelines if month or is_unopposed else [])):
        return True
    is_around = any(source.has_near(str(year), near, _YEAR_REACH) for source in sources)
    if not (is_unopposed and is_around):
        return False
    without_year = replace(claimed, readings=tuple((0, *reading[1:]) for reading in claimed.readings))
    undated = (f for s in near for f in s.figures if isinstance(f, Date) and not f.readings[0][0])
    return not month or any(agrees(without_year, date) for date in undated)


def _could_replace(claimed: Figure, stated: Figure) -> bool:
    is_one = any(is_casual(figure) and figure.readings[0][0] == 1 for figure in (claimed, stated))
    return is_comparable(claimed, stated) and not is_one


def _setting(sentence: Sentence, figure: Figure) -> set[str]:
    reach = 20 * _SETTING_WORDS
    before, after = (
        sentence.text[max(0, figure.start - reach) : figure.start],
        sentence.text[figure.end :][:reach],
    )
    first = [word.start() for word in _WORD.finditer(before)][-_SETTING_WORDS:]
    last = [word.end() for word in _WORD.finditer(after)][:_SETTING_WORDS]
    return set(content_words(f"{before[min(first, default=0) :]} , {after[: max(last, default=0)]}"))


def _written(sentence: Sentence, figure: Figure) -> str:
    return sentence.text[figure.start : figure.end].strip(" .")
