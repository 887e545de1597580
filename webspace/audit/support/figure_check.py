"""Look for a claim's figures in the sentences that are about the same thing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import NamedTuple

from webspace.audit.figures import Date, Figure, Quantity, agrees, is_comparable
from webspace.audit.figures.relative import implied_dates
from webspace.audit.figures.units import PERCENT
from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.surroundings import direction_of, neighbours_of, setting_of, year_of

#: Each is compared with every figure nearby, so a claim that has more is not checked.
MAX_FIGURES = 60
#: A page of numbers may have one figure very often. Only the closest of those are weighed.
_MAX_MATCHES = 20

#: Another figure stands in the claimed one's place if its setting fits this much better. A word that only
#: one of the sentences has is worth 1.
_CLEAR_LEAD = 1.0
#: Up to here, a number in words is often no figure at all: "one of", "at first", 一些.
_LARGEST_CASUAL_NUMBER = 12
#: A year that nothing contradicts may be this many sentences further away than other figures.
_YEAR_REACH = 2
_SERIAL = re.compile(r"(?:\b(?:part|table|fig(?:ure|\.)?|section|chapter|step|page|p\.) |[(（表图図])$", re.I)
_SERIAL_AFTER = re.compile("[，、章节節页頁步]|部分")
_LIST_JOINT = re.compile(r"\s*(?:[,、，和与與及或とや至到〜～]|から|,? (?:and|or) )\s*")
#: A figure this many times larger or smaller measures something else.
_OTHER_MAGNITUDE = 1000
_MODEL_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Z][A-Za-z]*)\d+(?![A-Za-z0-9])")


@dataclass(frozen=True)
class MissingFigure:
    #: As the claim writes it.
    claimed: str
    #: What the source has in its place, if anything.
    instead: str | None = None


@dataclass
class FigureCheck:
    missing: list[MissingFigure] = field(default_factory=list)
    #: How many figures were found that are unlikely to match by chance, as a year alone might.
    found: int = 0
    #: Figures that one side gives as a rise and the other as a fall.
    reversed: list[str] = field(default_factory=list)
    #: Small numbers and shares in words that the source neither has nor contradicts.
    unmatched: list[str] = field(default_factory=list)
    has_too_many: bool = False
    #: The sentences that have the figures, or others in their place. Distinctive figures come first.
    sentences: list[Sentence] = field(default_factory=list)


class _Stated(NamedTuple):
    """A figure in a source. `rank` is 0 in the closest sentence."""

    rank: int
    sentence: Sentence
    figure: Figure


def check_figures(
    claim: Sentence, near: Sequence[Sentence], sources: Sequence[SentenceIndex], *, same_language: bool
) -> FigureCheck:
    """`near` has the sentences in which a figure counts, closest first."""
    check = FigureCheck(missing=list(_other_models(claim, near, sources)))
    if not claim.figures:
        return check
    if len(claim.figures) > MAX_FIGURES:
        return FigureCheck(has_too_many=True)
    stated = [
        _Stated(rank, sentence, figure) for rank, sentence in enumerate(near) for figure in sentence.figures
    ]
    # A figure that the claim gives too is not what the source has instead of another.
    spare = [s for s in stated if same_language and not any(agrees(own, s.figure) for own in claim.figures)]
    frequency = Counter(term for sentence in near for term in sentence.terms & claim.terms)
    checked = [figure for figure in claim.figures if not _is_serial(claim, figure)]
    matches = {
        figure: list(islice((s for s in stated if _bears_out(claim, figure, s)), _MAX_MATCHES))
        for figure in checked
    }
    of_the_year = {figure: _for_its_year(claim, figure, matches[figure]) for figure in checked}
    settled_years = {year_of(claim, figure) for figure, found in of_the_year.items() if found}
    for figure in checked:
        weights = {word: 1 / max(1, frequency[word]) for word in setting_of(claim, figure)}
        match, match_fit = _best_fit(weights, matches[figure])
        rivals = (s for s in spare if _could_replace(figure, s))
        # Where both tie a figure to the same year, what the source says of other years is no rival.
        if match and isinstance(figure, Date) and figure.readings[0][0] in settled_years:
            rivals = (s for s in rivals if s.figure.readings[0][0] in (0, figure.readings[0][0]))
        elif of_the_year[figure]:
            rivals = (s for s in rivals if year_of(s.sentence, s.figure) in (0, year_of(claim, figure)))
        rival, rival_fit = _best_fit(weights, rivals)
        rival = rival if rival and (rival_fit or rival.rank == 0) else None
        is_displaced = rival is not None and _displaces(rival, rival_fit, match, match_fit)
        if match and same_language and (other := _misplaced(claim, figure, matches, of_the_year[figure])):
            rival, is_displaced = other, True
        if match and not is_displaced:
            place = check.found if _is_distinctive(figure) else len(check.sentences)
            check.sentences.insert(place, match.sentence)
            check.found += _is_distinctive(figure)
            if direction_of(claim, figure) * direction_of(match.sentence, match.figure) < 0:
                check.reversed.append(_written(claim, figure))
        elif is_displaced or not (_is_casual(figure) or _is_implied(figure, near, sources, rival is None)):
            check.sentences += [rival.sentence] if rival else []
            missing = MissingFigure(_written(claim, figure), rival and _written(rival.sentence, rival.figure))
            check.missing += [missing] if missing not in check.missing else []
        elif _is_casual(figure) and figure.readings[0][0] > 1 and _written(claim, figure).isascii():
            check.unmatched.append(_written(claim, figure))
    return check


def _displaces(rival: _Stated, rival_fit: float, match: _Stated | None, match_fit: float) -> bool:
    """Whether the source has another figure in the claimed one's place, even if it has that one nearby."""
    if match and (_are_listed_together(rival, match) or _differ_in_magnitude(rival.figure, match.figure)):
        return False
    if match and rival.rank == 0 < match.rank:
        return rival_fit > match_fit
    is_closer = match is None or not match_fit or rival.rank <= match.rank
    return is_closer and rival_fit >= match_fit + _CLEAR_LEAD


def _for_its_year(claim: Sentence, claimed: Figure, matches: Sequence[_Stated]) -> list[_Stated]:
    """Where a sentence has the claimed figure, the figures of its kind that it gives for the claim's year."""
    year = year_of(claim, claimed)
    if not year:
        return []
    sentences = {match.sentence: match.rank for match in matches}
    beside = (_Stated(rank, s, figure) for s, rank in sentences.items() for figure in s.figures)
    return [s for s in beside if _could_replace(claimed, s) and year_of(s.sentence, s.figure) == year]


def _misplaced(
    claim: Sentence, claimed: Figure, matches: Mapping[Figure, Sequence[_Stated]], of_the_year: list[_Stated]
) -> _Stated | None:
    """What the source has in its place, if it gives the claimed figure for another year or another thing."""
    years = {year_of(match.sentence, match.figure) for match in matches[claimed]}
    if of_the_year and not years & {0, year_of(claim, claimed)}:
        return of_the_year[0]
    return _swapped(claim, claimed, matches)


def _swapped(claim: Sentence, claimed: Figure, matches: Mapping[Figure, Sequence[_Stated]]) -> _Stated | None:
    """Another of the claim's figures, if the source has each of the two where the claim has the other."""

    def fit(figure: Figure, found: _Stated) -> int:
        return len(_place_of(claim, figure) & _place_of(found.sentence, found.figure))

    def fits_better(figure: Figure, other: Figure) -> bool:
        return max(fit(figure, s) for s in matches[other]) > max(fit(figure, s) for s in matches[figure])

    for other, found in matches.items():
        is_alike = bool(found) and _could_replace(claimed, found[0]) and not claim.is_row
        if is_alike and fits_better(claimed, other) and fits_better(other, claimed):
            return max(found, key=lambda s: fit(claimed, s))
    return None


def _place_of(sentence: Sentence, figure: Figure) -> frozenset[str]:
    return setting_of(sentence, figure) | neighbours_of(sentence, figure)


def _are_listed_together(one: _Stated, other: _Stated) -> bool:
    """In "in 1990, 1994 and 1998", the words around the list hold for each figure."""
    if one.sentence is not other.sentence:
        return False
    first, last = sorted((one.figure.start, other.figure.start))
    listed = [figure for figure in one.sentence.figures if first <= figure.start <= last]
    return all(_LIST_JOINT.fullmatch(one.sentence.text, a.end, b.start) for a, b in pairwise(listed))


def _differ_in_magnitude(one: Figure, other: Figure) -> bool:
    if not (isinstance(one, Quantity) and isinstance(other, Quantity)) or one.unit or other.unit:
        return False
    small, large = sorted(figure.readings[0][0] * figure.scale for figure in (one, other))
    return large > _OTHER_MAGNITUDE * small > 0


def _other_models(
    claim: Sentence, near: Sequence[Sentence], sources: Sequence[SentenceIndex]
) -> Iterator[MissingFigure]:
    """A name such as K3, where the sources know only of a K2."""
    for name in _MODEL_NAME.finditer(claim.text):
        if near and not any(source.has(name[0].lower()) for source in sources):
            others = (other[0] for other in _MODEL_NAME.finditer(near[0].text) if other[1] == name[1])
            if other := next((other for other in others if other not in claim.text), None):
                yield MissingFigure(name[0], other)


def _best_fit(weights: Mapping[str, float], candidates: Iterable[_Stated]) -> tuple[_Stated | None, float]:
    """The figure whose setting has most of these words, and the sum of their weights."""
    best, best_fit = None, 0.0
    for found in candidates:
        setting = setting_of(found.sentence, found.figure) if weights else frozenset()
        fit = sum(weight for word, weight in sorted(weights.items()) if word in setting)
        if best is None or fit > best_fit:
            best, best_fit = found, fit
    return best, best_fit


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
    reach = _YEAR_REACH if is_unopposed else 0
    if not any(source.has_near(str(year), near, reach) for source in sources):
        return False
    without_year = replace(claimed, readings=tuple((0, *reading[1:]) for reading in claimed.readings))
    undated = (f for s in near for f in s.figures if isinstance(f, Date) and not f.readings[0][0])
    return (is_unopposed and not month) or any(agrees(without_year, date) for date in undated)


def _could_replace(claimed: Figure, stated: _Stated) -> bool:
    pair = (claimed, stated.figure)
    are_ranks = all(isinstance(figure, Quantity) and figure.is_label for figure in pair)
    if not are_ranks and any(_is_casual(figure) and figure.readings[0][0] == 1 for figure in pair):
        return False
    if _is_casual(stated.figure) and _is_distinctive(claimed):
        return False
    is_bare_cell = stated.sentence.is_row and isinstance(stated.figure, Quantity) and not stated.figure.unit
    return is_comparable(claimed, stated.figure) or (is_bare_cell and isinstance(claimed, Quantity))


def _is_casual(figure: Figure) -> bool:
    """Whether a source need not have it. It is wrong only if the source has another in its place."""
    if isinstance(figure, Quantity) and figure.is_fraction:
        return True
    if not isinstance(figure, Quantity) or not figure.is_spelled or figure.unit == PERCENT:
        return False
    return figure.readings[0][0] * figure.scale <= _LARGEST_CASUAL_NUMBER


def _is_serial(claim: Sentence, figure: Figure) -> bool:
    """Whether it only numbers something, as in "(2)" or "Table 2"."""
    is_plain = isinstance(figure, Quantity) and not _is_distinctive(figure)
    before = claim.text[: figure.start][-10:]
    return is_plain and bool(
        _SERIAL.search(before) or (before.endswith("第") and _SERIAL_AFTER.match(claim.text, figure.end))
    )


def _is_distinctive(figure: Figure) -> bool:
    if isinstance(figure, Date):
        return bool(figure.readings[0][1])
    is_small = figure.readings[0][0] * figure.scale <= _LARGEST_CASUAL_NUMBER and figure.readings[0][1] == 1
    return not _is_casual(figure) and (figure.unit is not None or not is_small)


def _written(sentence: Sentence, figure: Figure) -> str:
    return sentence.text[figure.start : figure.end].strip(" .")
