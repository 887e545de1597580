"""What is known about a figure once it has been read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Hedge: TypeAlias = Literal["about", "over", "under"]


@dataclass(frozen=True)
class Unit:
    """A value in this unit is `value * factor + offset` in the base unit of its dimension."""

    dimension: str
    factor: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Quantity:
    #: Where it is in the sentence, with its currency sign, scale and unit.
    start: int
    end: int
    #: Each way to read its digits, as the value and the place value of the last digit: "3.2" is (3.2, 0.1).
    #: There are two for "1.234", which is over a thousand in German.
    readings: tuple[tuple[float, float], ...]
    #: 1e6 for "million" or "百万".
    scale: float = 1.0
    unit: Unit | None = None
    #: What a rate is for each of, as the kWh of "$115/kWh".
    per: Unit | None = None
    hedge: Hedge | None = None
    is_negative: bool = False
    #: Written in words, as "three" or "三".
    is_spelled: bool = False
    #: A share such as "two thirds", which is held as a percentage.
    is_fraction: bool = False
    #: Part of a name, a time or a version, as in "F-16" or "10:30". It is never rounded.
    is_label: bool = False


@dataclass(frozen=True, kw_only=True)
class Date:
    start: int
    end: int
    #: Each way to read it, as year, month and day, with 0 for a part that is not given.
    #: There are two for "5/3/2024".
    readings: tuple[tuple[int, int, int], ...]
    #: How many years it spans: 10 for "the 1990s".
    years: int = 1


Figure: TypeAlias = Quantity | Date
