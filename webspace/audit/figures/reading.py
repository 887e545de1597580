"""Find the figures in a sentence."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from webspace.audit.figures import numerals
from webspace.audit.figures.dates import dates_in
from webspace.audit.figures.fractions import fractions_in
from webspace.audit.figures.model import Date, Figure, Hedge, Quantity
from webspace.audit.figures.units import is_currency, per_unit, unit_after, unit_before

# Each character maps to one, so that positions hold.
_NARROW = str.maketrans("０１２３４５６７８９．％＄￥￡−‑\xa0\u2009\u202fµº", "0123456789.%$¥£--   μ°")
# The Lancet writes 1·23.
_RAISED_POINT = re.compile(r"(?<=\d)·(?=\d)")
_NUMBER = re.compile(rf"(?P<han>{numerals.HAN})|(?P<digits>{numerals.DIGITS})|(?P<words>{numerals.WORDS})")
_SCALE = re.compile(rf"[ -]?(?i:({'|'.join(numerals.SCALE_WORDS)}))(?![A-Za-z])|( ?[kKmMbBT])(?![A-Za-z0-9])")
_POWER = re.compile(r" ?[×x] ?10(?:\^(-?\d{1,2})|(⁻?[⁰¹²³⁴-⁹]{1,2}))")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_DEGREES = {"℃": "°C", "℉": "°F"}
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_MINUS = re.compile(r"(?:(?<![0-9A-Za-z%°)])[-–]|\bminus |零下|マイナス)$")
_HEDGES: dict[Hedge, str] = {
    "over": r"\b(?:over|more than|above|at least|exceed\w*|upwards? of|in excess of)"
    r"|[>≥]|超过|超過|逾|超|至少",
    "under": r"\b(?:under|less than|fewer than|below|nearly|almost|close to|up to)|[<≤]|近|不到|不足",
    "about": r"\b(?:about|around|roughly|approximately|approx\.|some|circa|estimated(?: at)?)"
    r"|[~≈]|约|約|およそ",
}
_HEDGE_BEFORE = re.compile(f"(?i:{'|'.join(f'(?P<{name}>{words})' for name, words in _HEDGES.items())}) ?$")
_HEDGE_AFTER = re.compile(
    r"(?P<over>\+|[多余餘]|.{0,2}(?:以上|超)| or more)|(?P<under>.{0,2}(?:以下|未満|近く))"
    r"|(?P<about>.{0,2}(?:左右|前後|程度)| or so)"
)
_RANGE = re.compile(r" ?(?:[-–—~〜～]|to|and|or|至|到|から) ?")
_YEARS = range(1000, 2200)
_MAX_DIGITS = 30


def figures_in(text: str) -> list[Figure]:
    """The quantities and dates of a sentence, in order."""
    text = _RAISED_POINT.sub(".", text.translate(_NARROW))
    phrases: list[Figure] = []
    for read in (dates_in, fractions_in):
        phrases += read(text)
        for figure in phrases:
            text = text[: figure.start] + "\0" * (figure.end - figure.start) + text[figure.end :]
    quantities: list[Quantity] = []
    for match in _NUMBER.finditer(text):
        is_new = not quantities or match.start() >= quantities[-1].end
        if is_new and len(match[0]) <= _MAX_DIGITS:
            quantities += _quantities(text, match)
    figures = [
        *phrases,
        *(_as_year(text, quantity) or quantity for quantity in _with_ranges(text, quantities)),
    ]
    return sorted(figures, key=lambda figure: figure.start)


def _quantities(text: str, match: re.Match[str]) -> list[Quantity]:
    start, end = match.span()
    scale = 1.0
    if match["han"]:
        readings: tuple[tuple[float, float], ...] = (numerals.han_value(match[0]),)
    elif match["words"]:
        value = numerals.word_value(match[0])
        readings = ((value, 0.1 if value % 1 else 1.0),)
    elif not (readings := numerals.digit_readings(match[0])):
        # A version such as 3.11.7, or a list such as 1,2,3.
        return [
            Quantity(
                start=start + p.start(), end=start + p.end(), readings=((int(p[0]), 1.0),), is_label=True
            )
            for p in re.finditer(r"\d+", match[0])
        ]
    unit, start = unit_before(text, start)
    before = text[max(0, start - 20) : start]
    if re.search(r"[A-Za-z_]$", before) and not (unit or match["han"] or re.search(r"\b(?:FY|No)$", before)):
        return []  # part of a word, as in K2 or H2O
    if power := _POWER.match(text, end):
        scale, end = 10.0 ** int((power[1] or power[2]).translate(_LOWERED)), power.end()
    elif (word := _SCALE.match(text, end)) and word[1]:
        scale, end = numerals.SCALE_WORDS[word[1].lower()], word.end()
    elif word and (is_currency(unit) or word[2] in "kKMB"):
        scale, end = numerals.SCALE_LETTERS[word[2].strip().lower()], word.end()
    if ordinal := _ORDINAL.match(text, end):
        end = ordinal.end()
    elif degrees := _DEGREES.get(text[end : end + 1]):
        unit, end = unit_after(degrees, 0)[0], end + 1
    elif unit is None:
        unit, end = unit_after(text, end)
    per, end = per_unit(text, end) if unit else (None, end)
    minus = _MINUS.search(before)
    hedge = _HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(text, end)
    is_joined = bool(re.search(r"[A-Z][A-Za-z]*-$|\d:$", before) or re.match(r":\d", text[end : end + 2]))
    return [
        Quantity(
            start=start - len(minus[0]) if minus else start,
            end=end,
            readings=readings,
            scale=scale,
            unit=unit,
            per=per,
            hedge="over" if re.search("[多余餘]", match[0]) else _hedge(hedge),
            is_negative=bool(minus),
            is_spelled=not re.search(r"\d", match[0]),
            is_label=is_joined or bool(ordinal) or before.endswith(("第", "公元", "公元前", "紀元前")),
        )
    ]


def _hedge(match: re.Match[str] | None) -> Hedge | None:
    return next((name for name in _HEDGES if match and match[name]), None)


def _with_ranges(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """In "3 to 5 million tons", the scale and the unit hold for both ends."""
    shared = list(quantities)
    for index, (low, high) in enumerate(pairwise(quantities)):
        if not _RANGE.fullmatch(text, low.end, high.start) or (_as_year(text, low) and high.scale > 1):
            continue
        scale = high.scale
        if groups := re.search("[万萬亿億兆]+", text[high.start : high.end]):
            scale = numerals.han_value(f"1{groups[0]}")[0]
        is_bare = low.scale == 1 and (low.unit is None or is_currency(low.unit))
        if is_bare and low.readings[0][0] * scale < high.readings[0][0] * high.scale:
            shared[index] = replace(shared[index], scale=scale, unit=low.unit or high.unit)
        shared[index + 1] = replace(high, unit=high.unit or low.unit)
    return shared


def _as_year(text: str, quantity: Quantity) -> Date | None:
    written = text[quantity.start : quantity.end]
    if len(written) == 4 and written.isdecimal() and int(written) in _YEARS:
        return Date(start=quantity.start, end=quantity.end, readings=((int(written), 0, 0),))
    return None
