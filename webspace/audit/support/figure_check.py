"""Look for a claim's figures in the sentences that are about the same thing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from webspace.audit.figures import Date, Figure, Quantity, agrees
from webspace.audit.figures.relative import implied_dates
from webspace.audit.figures.units import PERCENT
from webspace.audit.support import rivals
from webspace.audit.support.rivals import Stated
from webspace.audit.support.sentence_index import Sentence, SentenceIndex
from webspace.audit.support.surroundings import direction_of, is_casual, is_distinctive, prefix_of, setting_of
from webspace.text.terms import terms

#: Each is compared with every figure nearby, so a claim that has more is not checked.
MAX_FIGURES = 60
#: A page of numbers may have one figure very often. Only the closest of those are weighed.
_MAX_MATCHES = 20
#: A year that nothing contradicts may be this many sentences further away than other figures.
_YEAR_REACH = 2
_SERIAL = re.compile(
    r"""
    (?: \b(?:part|table|fig(?:ure|\.)?|section|chapter|step|page|p\.|passage|question|option)s?[ ]
          (?:\d+(?:,[ ]|[ ]and[ ]|[-–]))*   # "steps 1 and 2"
      | [(（表图図]
    )$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_SERIAL = 25
# What stands before the year in "Ito et al. (2012)" and "(Ito and Berg, 2012)". A work seldom gives its own.
_AUTHORS = re.compile(r"(?:\bet al\.?,? \(?|[(;] ?[A-Z][\w-]+ (?:and|&) [A-Z][\w-]+, )$")
# As in 第2章, a list's "2)" and "2D".
_SERIAL_AFTER = re.compile("[，、章节節页頁步]|部分")
_LIST_MARK_OR_LETTER = re.compile(r"[)）]|D\b")
_MODEL_NAME = re.compile(r"(?<![A-Za-z0-9])([A-Z][A-Za-z]*)\d+(?![A-Za-z0-9])")


@dataclass(frozen=True)
class MissingFigure:
    #: As the claim writes it.
    claimed: str
    #: Where it starts in the claim.
    start: int
    #: What the source gives for the same thing, if anything.
    instead: str | None = None


@dataclass
class FigureCheck:
    missing: list[MissingFigure] = field(default_factory=list)
    #: How many figures were found that are unlikely to match by chance, as a year alone might.
    found: int = 0
    #: Figures that one side gives as a rise and the other as a fall.
    reversed: list[MissingFigure] = field(default_factory=list)
    #: Small numbers and shares in words, and cited works' years, that the source neither has nor denies.
    unmatched: list[str] = field(default_factory=list)
    has_too_many: bool = False
    #: The sentences that have the figures, or others in their place. Distinctive figures come first.
    sentences: list[Sentence] = field(default_factory=list)


def check_figures(
    claim: Sentence, near: Sequence[Sentence], sources: Sequence[SentenceIndex], *, same_language: bool
) -> FigureCheck:
    """`near` has the sentences in which a figure counts, closest first."""
    check = FigureCheck(missing=list(_other_models(claim, near, sources)))
    if not claim.figures:
        return check
    if len(claim.figures) > MAX_FIGURES:
        return FigureCheck(has_too_many=True)
    stated = [Stated(sentence, figure) for sentence in near for figure in sentence.figures]
    # A figure that the claim gives too is not what the source has instead of another.
    spare = [s for s in stated if same_language and not any(agrees(own, s.figure) for own in claim.figures)]
    matches = {
        figure: list(islice((s for s in stated if _bears_out(claim, figure, s)), _MAX_MATCHES))
        or _further_away(claim, figure, sources)
        for figure in claim.figures
        if not _is_serial(claim, figure)
    }
    for figure, found in matches.items():
        written = _written(claim, figure)
        rival = _rival(claim, figure, matches, spare) if same_language else None
        is_opposed = any(s.sentence is near[0] and rivals.could_replace(figure, s) for s in spare)
        if found and not rival:
            _note_match(check, claim, figure, found)
        elif not found and _is_implied(figure, near, sources, not (rival or is_opposed)):
            continue
        elif isinstance(figure, Date) and not rival and _AUTHORS.search(claim.text, 0, figure.start):
            check.unmatched.append(written)
        elif rival or not (is_casual(figure) or prefix_of(claim, figure)):
            check.sentences += [rival.sentence] if rival else []
            if all(missing.claimed != written for missing in check.missing):
                start = claim.text.index(written, figure.start)
                check.missing.append(MissingFigure(written, start, rival and _written(*rival)))
        elif is_casual(figure) and figure.readings[0][0] > 1 and written.isascii():
            check.unmatched.append(written)
    return check


def _rival(
    claim: Sentence, claimed: Figure, matches: Mapping[Figure, Sequence[Stated]], spare: Sequence[Stated]
) -> Stated | None:
    """What the source has in the claimed figure's place, even if it has that one for something else."""
    rival, found = rivals.in_its_place(claim, claimed, spare), matches[claimed]
    if not found or (rival and rivals.displaces(rival, claim, claimed, found)):
        return rival
    return rivals.for_its_year(claim, claimed, found) or rivals.swapped(claim, claimed, matches)


def _note_match(check: FigureCheck, claim: Sentence, claimed: Figure, found: Sequence[Stated]) -> None:
    match = max(found, key=lambda stated: len(setting_of(claim, claimed) & setting_of(*stated)))
    place = check.found if is_distinctive(claimed) else len(check.sentences)
    check.sentences.insert(place, match.sentence)
    check.found += is_distinctive(claimed)
    if direction_of(claim, claimed) * direction_of(*match) < 0:
        written = _written(claim, claimed)
        check.reversed.append(MissingFigure(written, claim.text.index(written, claimed.start)))


def _further_away(claim: Sentence, claimed: Figure, sources: Sequence[SentenceIndex]) -> list[Stated]:
    """Beyond the closest sentences, a figure needs the same digits and one of the same words beside it."""
    digits = [term for term in terms(_written(claim, claimed)) if term.isdecimal()]
    rarest = (min(map(source.having, digits), key=len, default=[]) for source in sources)
    sentences = (sentence for having in rarest for sentence in having[:_MAX_MATCHES])
    stated = (Stated(sentence, figure) for sentence in sentences for figure in sentence.figures)
    return [
        s for s in stated if _bears_out(claim, claimed, s) and setting_of(claim, claimed) & setting_of(*s)
    ]


def _other_models(
    claim: Sentence, near: Sequence[Sentence], sources: Sequence[SentenceIndex]
) -> Iterator[MissingFigure]:
    """A name such as K3, where the sources know only of a K2."""
    for name in _MODEL_NAME.finditer(claim.text):
        if near and not any(source.has(name[0].lower()) for source in sources):
            others = (other[0] for other in _MODEL_NAME.finditer(near[0].text) if other[1] == name[1])
            if other := next((other for other in others if other not in claim.text), None):
                yield MissingFigure(name[0], name.start(), other)


def _bears_out(claim: Sentence, claimed: Figure, found: Stated) -> bool:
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


def _is_serial(claim: Sentence, figure: Figure) -> bool:
    """Whether it only numbers something, as in "(2)" or "Table 2"."""
    if not isinstance(figure, Quantity) or is_distinctive(figure):
        return False
    before = claim.text[: figure.start]
    if before.endswith("第"):
        return bool(_SERIAL_AFTER.match(claim.text, figure.end))
    is_in_brackets = before.count("(") > before.count(")")
    return bool(
        _SERIAL.search(before[-_LONGEST_SERIAL:])
        or (_LIST_MARK_OR_LETTER.match(claim.text, figure.end) and not is_in_brackets)
    )


def _written(sentence: Sentence, figure: Figure) -> str:
    return sentence.text[figure.start : figure.end].strip(" .")
