"""Dates as libraries write them, read into `2021`, `2021-03` or `2021-03-14`."""

from __future__ import annotations

import datetime
import re

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_STORED = re.compile(r"\d{4}(?:-\d\d){0,2}")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?)?(?![\d])")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(?:(\d\d?)[-/.] ?)?(\d\d?)([-/.]) ?(\d{4})(?!\d)")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_MONTH_NAME = re.compile(rf"(?<![a-z])({'|'.join(MONTHS)})[a-z]*", re.IGNORECASE)
_DAY = re.compile(r"(?<![\d:+])(\d\d?)(?![\d:])")
# Seconds since 1970, perhaps with milliseconds or microseconds after them.
_EPOCH = re.compile(r"(\d{9,10})(?:\.\d+)?|(\d{10})(?:\d{3}){1,2}")


def read_date(text: str) -> str:
    """As much of the date as is certain: `01/02/2024` gives only `2024`. "" if there is no year."""
    text = text.strip()
    if epoch := _EPOCH.fullmatch(text):
        return datetime.datetime.fromtimestamp(int(epoch[1] or epoch[2]), datetime.UTC).date().isoformat()
    if (month := _MONTH_NAME.search(text)) and (year := _YEAR.search(text)):
        day = _DAY.search(text)
        return from_parts(year[0], MONTHS.index(month[1].lower()) + 1, day and day[1])
    if match := _COMPACT.fullmatch(text) or _YEAR_FIRST.match(text):
        return from_parts(*match.groups())
    if (match := _YEAR_LAST.match(text)) and not is_ambiguous(text):
        first, second, _, last = match.groups()
        return from_parts(last, first, second) if int(second) > 12 else from_parts(last, second, first)
    return year[0] if (year := _YEAR.search(text)) else ""


def is_ambiguous(text: str) -> bool:
    """Whether day and month could be either way round. A date with dots has the day first."""
    match = _YEAR_LAST.match(text.strip())
    if not (match and match[1]) or match[3] == ".":
        return False
    first, second = int(match[1]), int(match[2])
    return first != second and max(first, second) <= 12


def from_parts(*parts: object) -> str:
    """A date from its year, month and day, as far as they are given and possible."""
    numbers: list[int] = []
    for part in parts[:3]:
        try:
            year, month, day = [*numbers, int(str(part)), 1, 1][:3]
            datetime.date(year, month, day)
        except (ValueError, OverflowError):
            break
        numbers = [year, month, day][: len(numbers) + 1]
    return "-".join(f"{number:0{2 if place else 4}}" for place, number in enumerate(numbers))


def parts_of(date: str) -> list[int]:
    """Year, month and day, as far as known. Empty for words such as "in press"."""
    return [int(part) for part in date.split("-")] if _STORED.fullmatch(date) else []


def year_of(date: str) -> str:
    return date[:4] if parts_of(date) else ""
