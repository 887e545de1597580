"""Dates as pages, documents and libraries write them, read into `2021`, `2021-03` or `2021-03-14`."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass

#: Each month in English, then the German, French, Spanish, Portuguese and Italian names that differ.
MONTH_NAMES = (
    ("january", "januar", "janvier", "enero", "janeiro", "gennaio"),
    ("february", "februar", "février", "febrero", "fevereiro", "febbraio"),
    ("march", "märz", "mars", "marzo", "março"),
    ("april", "avril", "abril", "aprile"),
    ("may", "mai", "mayo", "maio", "maggio"),
    ("june", "juni", "juin", "junio", "junho", "giugno"),
    ("july", "juli", "juillet", "julio", "julho", "luglio"),
    ("august", "août", "aout", "agosto"),
    ("september", "septembre", "septiembre", "setembro", "settembre"),
    ("october", "oktober", "octobre", "octubre", "outubro", "ottobre"),
    ("november", "novembre", "noviembre", "novembro"),
    ("december", "dezember", "décembre", "diciembre", "dezembro", "dicembre"),
)
ENGLISH_MONTHS = tuple(names[0] for names in MONTH_NAMES)
#: "jan" to "dec".
MONTHS = tuple(name[:3] for name in ENGLISH_MONTHS)
# Three letters tell the months apart, but for the French "juin" and "juillet".
_MONTH_OF_START = {
    name[: 4 if name.startswith("jui") else 3]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names
}

_MONTH = rf"\b(?P<month>{'|'.join(_MONTH_OF_START)})[^\W\d]{{0,7}}\.?"
_YEAR = r"(?P<year>\d{4})"
_DAY = r"(?P<day>\d\d?)"
_ORDINAL = r"(?:st|nd|rd|th)"
_NUMBERED_MONTH = r"(?P<month>\d\d?)"
_DAY_AFTER_12TH = r"(?P<day>1[3-9]|[23]\d)"
# The first that fits is taken, so the most complete come first. None fits 3/4/2020, which is ambiguous.
_FORMS = (
    rf"{_YEAR} ?[-/.年년] ?{_NUMBERED_MONTH} ?[-/.月월] ?{_DAY}",  # 2021-03-14, 2021年3月14日
    rf"{_MONTH} {_DAY}{_ORDINAL}?,? {_YEAR}",  # March 14th, 2021
    rf"{_DAY}(?:{_ORDINAL}|\.)?[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}",  # 14 de marzo de 2021
    rf"{_YEAR}[ ,/-]+{_MONTH}[ /-]{_DAY}\b",  # 2021 Mar 14, in PubMed
    rf"{_DAY}\. ?{_NUMBERED_MONTH}\. ?{_YEAR}",  # 14.3.2021: with dots, the day is first
    rf"\b{_NUMBERED_MONTH}[/-]{_DAY_AFTER_12TH}[/-]{_YEAR}",  # 3/14/2021
    rf"\b{_DAY_AFTER_12TH}[/-]{_NUMBERED_MONTH}[/-]{_YEAR}",  # 14/3/2021
    rf"\b{_NUMBERED_MONTH}[/-](?P<day>(?P=month))[/-]{_YEAR}",  # 3/3/2021
    rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",  # 20210314
    rf"{_MONTH} {_DAY} \d\d:\d\d:\d\d (?:\S+ )?{_YEAR}",  # Sun Mar 14 10:00:00 UTC 2021
    rf"^{_MONTH} {_DAY} ?[-–] ?\d\d?,? {_YEAR}",  # March 14-16, 2021, of a conference
    rf"^{_YEAR}[-/.年]{_NUMBERED_MONTH}月?(?!\d)",  # 2021-03
    rf"^{_NUMBERED_MONTH}[-/.]{_YEAR}(?!\d)",  # 03/2021
    rf"{_YEAR}[ ,/-]+{_MONTH}(?:-\w+)?",  # 2021 Mar-Apr
    rf"{_MONTH}(?:[-–/]\w+\.?)?,?[ /-](?:de )?{_YEAR}",  # March 2021
    r"(?<!\d)(?P<year>[12]\d{3})(?!\d)(?:/+| [a-z]+)?",  # 2021/// in RIS, 2021 Spring
)
_HAS_YEAR = re.compile(r"\d{4}")
_YEARS = range(1001, 2200)
_MAX_CHARS = 300
_STORED = re.compile(r"\d{4}(?:-\d\d){0,2}")
_EITHER_WAY_ROUND = re.compile(r"(0?[1-9]|1[0-2])[-/](0?[1-9]|1[0-2])[-/]\d{4}(?!\d)")
# Seconds since 1970, perhaps with milliseconds or microseconds after them.
_EPOCH = re.compile(r"(\d{9,10})(?:\.\d+)?|(\d{10})(?:\d{3}){1,2}")


@dataclass(frozen=True)
class WrittenDate:
    #: YYYY, YYYY-MM or YYYY-MM-DD.
    value: str
    starts_the_text: bool
    is_the_whole_text: bool

    @property
    def has_day(self) -> bool:
        return self.value.count("-") == 2


def find_date(text: str) -> WrittenDate | None:
    """The most complete date in a text."""
    if not _HAS_YEAR.search(text[:_MAX_CHARS]):
        return None
    text = " ".join(text[:_MAX_CHARS].lower().split())
    for form in _FORMS:
        if not (match := re.search(form, text)):
            continue
        named = match.groupdict()
        parts = [
            _MONTH_OF_START.get(named[part], named[part])
            for part in ("year", "month", "day")
            if part in named
        ]
        value = from_parts(*parts)
        if len(parts_of(value)) == len(parts) and int(match["year"]) in _YEARS:
            return WrittenDate(value, match.start() == 0, match[0] == text)
    return None


def read_date(text: str) -> str:
    """The date in a field, as far as it is certain: `01/02/2024` gives only `2024`. "" without a year."""
    if epoch := _EPOCH.fullmatch(text.strip()):
        return datetime.datetime.fromtimestamp(int(epoch[1] or epoch[2]), datetime.UTC).date().isoformat()
    found = find_date(text)
    return found.value if found else ""


def is_ambiguous(text: str) -> bool:
    """Whether day and month could be either way round."""
    match = _EITHER_WAY_ROUND.match(text.strip())
    return bool(match and int(match[1]) != int(match[2]))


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
