"""The dates that "on Tuesday", "in June" and "last year" stand for, given when they were written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, timedelta

from webspace.audit.figures.model import Date, Figure

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "昨天": -1, "昨日": -1, "tomorrow": 1, "明天": 1, "明日": 1}
_YEARS_AWAY = {"last year": -1, "去年": -1, "昨年": -1, "next year": 1, "明年": 1, "来年": 1}
_MONTHS_AWAY = {"last month": -1, "上月": -1, "先月": -1, "next month": 1, "下月": 1, "来月": 1}
_RELATIVE = re.compile("|".join([*_WEEKDAYS, *_DAYS_AWAY, *_YEARS_AWAY, *_MONTHS_AWAY]), re.I | re.A)


def implied_dates(text: str, figures: list[Figure], written: Date) -> Iterator[Date]:
    """`figures` are those of `text`. Where it could mean the last such date or the next, both are given."""
    year, month, day = written.readings[0]
    try:
        today = date(year, month, day or 1)
    except ValueError:
        return
    for figure in figures:
        if isinstance(figure, Date) and not figure.readings[0][0]:
            _, *rest = figure.readings[0]
            years = {year, year - (rest[0] > month) + (rest[0] < month)}
            yield Date(
                start=figure.start,
                end=figure.end,
                readings=tuple((y, rest[0], rest[1]) for y in sorted(years)),
            )
    for match in _RELATIVE.finditer(text):
        # In "Thursday 18 October" the weekday adds nothing.
        if any(0 <= figure.start - match.end() <= 2 for figure in figures if isinstance(figure, Date)):
            continue
        if readings := _readings(match[0].lower(), today, knows_day=bool(day)):
            yield Date(start=match.start(), end=match.end(), readings=readings)


def _readings(words: str, today: date, *, knows_day: bool) -> tuple[tuple[int, int, int], ...]:
    if words in _YEARS_AWAY:
        return ((today.year + _YEARS_AWAY[words], 0, 0),)
    if words in _MONTHS_AWAY:
        year, month = divmod(12 * today.year + today.month - 1 + _MONTHS_AWAY[words], 12)
        return ((year, month + 1, 0),)
    if words in _DAYS_AWAY:
        offsets = [_DAYS_AWAY[words]]
    else:
        offsets = [n for n in range(-6, 7) if _WEEKDAYS[(today.weekday() + n) % 7] == words]
    days = [today + timedelta(offset) for offset in offsets if knows_day]
    return tuple((day.year, day.month, day.day) for day in days)
