"""Whether a figure in a source bears out a figure in a claim."""

from __future__ import annotations

import math

from webspace.audit.figures.model import Date, Figure, Hedge, Quantity, Unit
from webspace.audit.figures.units import is_currency

#: How far a round number such as 4,000 may be from the source's, without and with a word like "about".
_ROUNDING, _HEDGED_ROUNDING = 0.05, 0.15
#: Below this, a number without such a word is taken as exact: 80% is not 83%.
_SMALLEST_ROUND_NUMBER = 100
_NO_UNIT = Unit("")


def agrees(claimed: Figure, stated: Figure) -> bool:
    """True if `claimed` is `stated` in other words or units, or is an honest rounding of it."""
    if isinstance(claimed, Date) and isinstance(stated, Date):
        return any(_same_date(a, b, claimed.years) for a in claimed.readings for b in stated.readings)
    # Four digits may be a year on one side and a count on the other.
    ours, theirs = _as_quantity(claimed), _as_quantity(stated)
    return bool(ours and theirs and _same_quantity(ours, theirs))


def is_comparable(claimed: Figure, stated: Figure) -> bool:
    """Whether one could stand in the other's place: quantities of one kind, or dates that conflict."""
    if isinstance(claimed, Date) and isinstance(stated, Date):
        ours, theirs = claimed.readings[0], stated.readings[0]
        return any(a and b and a != b for a, b in zip(ours, theirs, strict=True))
    if isinstance(claimed, Quantity) and isinstance(stated, Quantity):
        is_money = is_currency(claimed.unit) and is_currency(stated.unit)
        return is_money or (claimed.unit or _NO_UNIT).dimension == (stated.unit or _NO_UNIT).dimension
    return False


def _same_date(claimed: tuple[int, int, int], stated: tuple[int, int, int], years: int) -> bool:
    """Every part that the claim gives must be there."""
    year, *rest = claimed
    has_year = not year or year <= stated[0] < year + years
    return has_year and all(not ours or ours == theirs for ours, theirs in zip(rest, stated[1:], strict=True))


def _as_quantity(figure: Figure) -> Quantity | None:
    if isinstance(figure, Quantity):
        return figure
    if figure.end - figure.start != 4 or any(figure.readings[0][1:]):
        return None
    return Quantity(start=figure.start, end=figure.end, readings=((figure.readings[0][0], 1),), is_label=True)


def _same_quantity(claimed: Quantity, stated: Quantity) -> bool:
    ours, theirs = (claimed.unit, stated.unit) if claimed.unit and stated.unit else (_NO_UNIT, _NO_UNIT)
    our_per, their_per = (claimed.per, stated.per) if claimed.per and stated.per else (_NO_UNIT, _NO_UNIT)
    if ours.dimension != theirs.dimension or our_per.dimension != their_per.dimension:
        return False
    if (claimed.is_fraction or stated.is_fraction) and ours is _NO_UNIT:
        return False
    # "Fell by 5%" may report "-5%", but -5 °C is not 5 °C.
    is_signed = ours.dimension == "temperature"
    if claimed.is_negative != stated.is_negative and is_signed:
        return False
    sign = -1 if is_signed and claimed.is_negative else 1
    for value, step in claimed.readings:
        for number, _ in stated.readings:
            number *= stated.scale * our_per.factor / their_per.factor
            base = sign * number * theirs.factor + theirs.offset
            actual = sign * (base - ours.offset) / ours.factor / claimed.scale
            if math.isclose(value, actual):
                return True
            is_exact = claimed.is_label or stated.is_label
            if not is_exact and _is_rounding(value, step, actual, claimed.hedge):
                return True
    return False


def _is_rounding(value: float, step: float, actual: float, hedge: Hedge | None) -> bool:
    """Whether `actual` rounds to `value`, whose last written digit has the place value `step`."""
    error = abs(value - actual)
    if not value or (hedge == "over" and actual < value):
        return False
    if error <= step / 2 * (1 + 1e-9):
        return True
    if hedge is None and value < _SMALLEST_ROUND_NUMBER:
        return False
    if hedge == "under" and actual > value:
        return False
    while 10 * step <= value and round(value / step) % 10 == 0:
        step *= 10
    if hedge is None:
        return error <= min(step / 2, _ROUNDING * value)
    # "Over 300" may round down from 340, and "about 25" is a round number too.
    if value > 5 * step and round(value / step) % 5 == 0:
        step *= 5
    return error <= min(step / 2 if hedge == "about" else step, _HEDGED_ROUNDING * value)
