"""Dates, years and decades."""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.audit.figures.model import Date
from webspace.audit.figures.numerals import han_value
from webspace.text.dates import MONTH_NAMES

_MONTH_NUMBERS = {"sept": 9} | {
    name: number for number, names in enumerate(MONTH_NAMES, 1) for name in (*names, names[0][:3])
}
#: The year before the first of each era.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "民国": 1911, "民國": 1911}

_MONTH = rf"\b(?P<month>(?i:{'|'.join(_MONTH_NUMBERS)}))\b\.?"
_DAY = r"(?P<day>[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th|er)?(?![0-9A-Za-z%]|[.,:]\d)"
_LAST_DAY = r"(?: ?[-–] ?(?P<last>[12]\d|3[01]|[1-9])(?:st|nd|rd|th)?\b)?"
_YEAR = r"(?P<year>(?:1\d|20|21)\d\d)(?![\d%]|[.,]\d)"
_BEFORE_A_MONTH = "in|since|until|through|during|from|for|by|of|early|mid|late|last|next|this"
_START = r"(?<![0-9A-Za-z$€£¥₹])(?<!\d[.,])"
_HAN = "[〇零一二三四五六七八九十]"
_TO = " ?[-–—~〜～至到] ?"
_HAN_DAY = rf"(?P<month>\d\d?|{_HAN}{{1,2}}) ?月(?: ?(?P<day>\d\d?|{_HAN}{{1,3}}) ?[日号號])?"
# The most complete forms come first.
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_START}(?P<year>[12]\d{{3}})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d)",
        rf"{_START}(?P<day>[0-3]?\d)(?P<either>[-/.])(?P<month>[0-3]?\d)(?P=either){_YEAR}",
        rf"{_START}(?P<day>[0-3]?\d)(?P<either>/)(?P<month>[0-3]?\d)/(?P<short>\d\d)(?!\d)",
        rf"{_START}{_DAY}{_LAST_DAY}\.?[ -](?:of |de )?{_MONTH}(?! \d\d?\b(?!:))(?:,?[ -](?:de )?{_YEAR})?",
        rf"{_MONTH} ?(?:the )?{_DAY}{_LAST_DAY}(?: ?,? {_YEAR})?",
        rf"{_MONTH},? (?:of |de )?{_YEAR}",
        rf"(?P<era>{'|'.join(_ERAS)}) ?(?P<year>\d{{1,3}}|元|{_HAN}{{1,3}}) ?年(?: ?{_HAN_DAY})?",
        r"(?P<century>[12]\d) ?世[纪紀] ?(?P<year>\d0)(?P<decade> ?年代)",
        rf"{_START}(?P<year>[12]\d\d0){_TO}(?P<until>\d0)(?P<decade> ?年代)",
        rf"{_START}(?P<year>[12]\d\d0)(?P<decade>['’]?s\b| ?年代)",
        rf"{_START}(?P<year>[12]\d{{3}}|[一二]{_HAN}{{3}}) ?年(?: ?{_HAN_DAY})?",
        # The first month of 10〜12月.
        rf"(?<![\d.])(?P<month>\d\d?)(?={_TO}\d\d? ?月)",
        rf"(?<!\d){_HAN_DAY}",
        rf"{_START}{_YEAR}[-–/~〜～](?P<until>\d\d)(?![\d/-])",
        # A month alone needs a preposition, as April and May are names too.
        rf"\b(?i:{_BEFORE_A_MONTH})[ -](?=[A-Z])(?P<whole>{_MONTH})",
    )
]


def dates_in(text: str) -> Iterator[Date]:
    """Dates that are marked as such. A year that stands alone is left to the reader of numbers."""
    for form in _FORMS:
        for match in list(form.finditer(text)):
            if found := _dates(match):
                yield from found
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]


def _dates(match: re.Match[str]) -> list[Date]:
    parts = match.groupdict()
    if parts.get("month") in ("may", "march", "mar") and not parts.get("year"):
        return []
    year, month, day = (_number(parts.get(name)) for name in ("year", "month", "day"))
    year += _ERAS.get(parts.get("era") or "", 0)
    year += 100 * (int(parts["century"]) - 1) if parts.get("century") else 0
    years = [century + int(parts["short"]) for century in (2000, 1900)] if parts.get("short") else [year]
    orders = [(month, day), (day, month)] if parts.get("either") else [(month, day)]
    readings = tuple((y, m, d) for y in years for m, d in orders if m <= 12 and d <= 31)
    start, end = match.span("whole" if parts.get("whole") else 0)
    if not readings:
        return []
    span = 1 if not parts.get("decade") else 100 if year % 100 == 0 and year < 2000 else 10
    if parts.get("until"):  # 2019–20, or the month of 2019-05
        until = int(parts["until"])
        last = year + (until - year) % 100
        ends = ((last, 0, 0), (year, until, 0)) if until <= 12 else ((last, 0, 0),)
        return [
            Date(start=start, end=start + 4, readings=readings, years=span),
            Date(start=match.start("until"), end=end, readings=ends, years=span),
        ]
    dates = [Date(start=start, end=end, readings=readings, years=span)]
    if parts.get("last"):
        dates.append(Date(start=start, end=end, readings=((year, month, int(parts["last"])),)))
    return dates


def _number(text: str | None) -> int:
    if not text:
        return 0
    return 1 if text == "元" else _MONTH_NUMBERS.get(text.lower()) or int(han_value(text)[0])
