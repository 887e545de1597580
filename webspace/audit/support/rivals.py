"""Whether a source has another figure in the place of a claim's. Both must measure the same thing."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from webspace.audit.figures import Date, Figure, Quantity, is_comparable
from webspace.audit.support.sentence_index import Sentence
from webspace.audit.support.surroundings import (
    counted_by,
    is_casual,
    is_distinctive,
    neighbours_of,
    prefix_of,
    setting_of,
    year_of,
)
from webspace.audit.support.wording import share, size
from webspace.text.terms import terms

#: A sentence with less of the claim's words may be about something else.
_SAME_SUBJECT = 0.6
#: A figure with other words on both its sides measures the same thing only in a sentence that has this much.
_SAME_STATEMENT = 0.8
#: A clause with fewer content words does not say what its figure is about.
_SHORTEST_CLAUSE = 3
#: A figure this many times larger or smaller measures something else.
_OTHER_MAGNITUDE = 1000
_LIST_JOINT = re.compile(r"\s*(?:[-–,、，和与與及或とや至到〜～]|から|,? (?:and|or|to|through|until) )\s*")


class Stated(NamedTuple):
    """A figure in a source."""

    sentence: Sentence
    figure: Figure


def in_its_place(claim: Sentence, claimed: Figure, spare: Sequence[Stated]) -> Stated | None:
    """The one figure among `spare` that measures what the claimed one does."""
    fits = {
        stated: len(_shared_place(claim, claimed, stated))
        for stated in spare
        if could_replace(claimed, stated) and _measures_the_same(claim, claimed, stated)
    }
    best = [stated for stated, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len({stated.figure.readings for stated in best}) == 1 else None


def displaces(rival: Stated, claim: Sentence, claimed: Figure, matches: Sequence[Stated]) -> bool:
    """Whether the claim's words belong to `rival`, though the source has the claimed figure at `matches`."""
    # If the year is there, it is the amount for that year that is wrong. Changing both would spoil it again.
    if isinstance(claimed, Date) and any(year_of(claim, f) == claimed.readings[0][0] for f in claim.figures):
        return False
    rivals_words = _shared_setting(claim, claimed, rival)
    counted, year = counted_by(claim, claimed), year_of(claim, claimed)
    for match in matches:
        if _are_listed_together(rival, match) or (year and year == year_of(*match)):
            return False
        # A sentence that has the figure and as much of the claim bears it out, whatever another says.
        is_elsewhere = match.sentence is not rival.sentence
        if is_elsewhere and share(claim.content, match.sentence.terms) >= share(
            claim.content, rival.sentence.terms
        ):
            return False
        counts_another = counted and counted == counted_by(*rival) and counted_by(*match) - counted
        # In "has 9,300 installers and will need 33,700", "need" ties a claim to the second figure.
        if not counts_another and not _shared_setting(claim, claimed, match) < rivals_words:
            return False
    return True


def for_its_year(claim: Sentence, claimed: Figure, matches: Sequence[Stated]) -> Stated | None:
    """What a sentence gives for the claim's year, if it gives the claimed figure for another."""
    year = year_of(claim, claimed)
    if not year or {year_of(*match) for match in matches} & {0, year}:
        return None
    beside = (Stated(match.sentence, figure) for match in matches for figure in match.sentence.figures)
    return next((s for s in beside if could_replace(claimed, s) and year_of(*s) == year), None)


def swapped(claim: Sentence, claimed: Figure, matches: Mapping[Figure, Sequence[Stated]]) -> Stated | None:
    """Another of the claim's figures, if the source has each of the two where the claim has the other."""

    def fit(figure: Figure, found: Stated) -> int:
        return len(_shared_place(claim, figure, found))

    def fits_better(figure: Figure, other: Figure) -> bool:
        return max(fit(figure, s) for s in matches[other]) > max(fit(figure, s) for s in matches[figure])

    for other, found in matches.items():
        is_alike = bool(found) and could_replace(claimed, found[0]) and not claim.is_row
        if is_alike and fits_better(claimed, other) and fits_better(other, claimed):
            return max(found, key=lambda s: fit(claimed, s))
    return None


def could_replace(claimed: Figure, stated: Stated) -> bool:
    """Whether the two are figures of one kind."""
    pair = (claimed, stated.figure)
    are_ranks = all(isinstance(figure, Quantity) and figure.is_label for figure in pair)
    if not are_ranks and any(is_casual(figure) and figure.readings[0][0] == 1 for figure in pair):
        return False
    if is_casual(stated.figure) and is_distinctive(claimed) and _unit(claimed) != _unit(stated.figure):
        return False
    is_bare_cell = stated.sentence.is_row and isinstance(stated.figure, Quantity) and not stated.figure.unit
    return is_comparable(claimed, stated.figure) or (is_bare_cell and isinstance(claimed, Quantity))


def _measures_the_same(claim: Sentence, claimed: Figure, stated: Stated) -> bool:
    if prefix_of(claim, claimed) or prefix_of(*stated):
        return prefix_of(claim, claimed) == prefix_of(*stated)
    years = {year_of(claim, claimed), year_of(*stated)} - {0}
    if len(years) > 1 or _differ_in_magnitude(claimed, stated.figure):
        return False
    clause = next((word.clause for word in claim.words if word.end > claimed.start), 0)
    outside = [word for word in claim.content if not claimed.start <= word.start < claimed.end]
    own_clause = [word for word in outside if word.clause == clause]
    present = stated.sentence.terms.union(terms(stated.sentence.header))
    likeness = share(outside, present)
    if size(own_clause) >= _SHORTEST_CLAUSE:
        likeness = max(likeness, share(own_clause, present))
    if likeness < _SAME_SUBJECT:
        return False
    setting = setting_of(claim, claimed)
    shared = _shared_setting(claim, claimed, stated)
    if stated.sentence.is_row:
        return bool(shared)
    if likeness < _SAME_STATEMENT and not neighbours_of(claim, claimed) & neighbours_of(*stated):
        return False
    ours, theirs = counted_by(claim, claimed), counted_by(*stated)
    if not _unit(claimed) and ours == theirs and _counts_another_noun(claim, claimed, present):
        return False
    if (
        shared
        and year_of(claim, claimed) == year_of(*stated) != 0
        and not (ours and theirs and ours != theirs)
    ):
        return True
    if not _unit(claimed) and ours and theirs and ours != theirs:
        return ours <= setting_of(*stated) or theirs <= setting
    return 2 * len(shared) >= len(setting)


def _counts_another_noun(claim: Sentence, claimed: Figure, present: Set[str]) -> bool:
    """As "450 training centres" does beside "9,300 trained installers"."""
    after = [word for word in claim.words if word.start >= claimed.end][:2]
    if len(after) < 2 or after[0].size < 1 or after[0].clause != after[1].clause:
        return False
    return all(word.forms for word in after) and not after[1].is_past and after[1].forms.isdisjoint(present)


def _shared_setting(claim: Sentence, claimed: Figure, stated: Stated) -> frozenset[str]:
    return setting_of(claim, claimed) & setting_of(*stated)


def _shared_place(claim: Sentence, claimed: Figure, stated: Stated) -> frozenset[str]:
    return _shared_setting(claim, claimed, stated) | (neighbours_of(claim, claimed) & neighbours_of(*stated))


def _are_listed_together(one: Stated, other: Stated) -> bool:
    """In "in 1990, 1994 and 1998", the words around the list hold for each figure."""
    if one.sentence is not other.sentence:
        return False
    first, last = sorted((one.figure.start, other.figure.start))
    listed = [figure for figure in one.sentence.figures if first <= figure.start <= last]
    return all(_LIST_JOINT.fullmatch(one.sentence.text, a.end, b.start) for a, b in pairwise(listed))


def _unit(figure: Figure) -> str:
    return "" if isinstance(figure, Date) or figure.unit is None else figure.unit.dimension


def _differ_in_magnitude(one: Figure, other: Figure) -> bool:
    if not (isinstance(one, Quantity) and isinstance(other, Quantity)) or one.unit or other.unit:
        return False
    small, large = sorted(figure.readings[0][0] for figure in (one, other))
    return large > _OTHER_MAGNITUDE * small > 0
