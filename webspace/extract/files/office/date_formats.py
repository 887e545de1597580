"""Dates and times as a spreadsheet's number format shows them. anydoc would give them all in one form."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|AM/PM|A/P|y+|m+|d+|h+|s+|\.0+|.', re.IGNORECASE)
_NOT_OF_A_DATE = re.compile(r"general|[eg#?]", re.IGNORECASE)
# The system's own long forms, and other calendars and digits.
_OTHER_SYSTEM = re.compile(r"\[\$-(?:f[48]00|x-sys\w+|0*[1-9a-f][0-9a-f]{4,}|.*,.*)\]", re.IGNORECASE)
_NOT_ENGLISH = re.compile(r"\[\$-(?![0-9a-f]*09\]|en-).*\]", re.IGNORECASE)
_IN_WORDS = re.compile(r"m{3,}|d{3,}|a|AM/PM|A/P", re.IGNORECASE)
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]", re.IGNORECASE)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_NAMES = {
    "mmm": "%b",
    "mmmm": "%B",
    "ddd": "%a",
    "dddd": "%A",
    "yy": "%y",
    "y": "%y",
    "yyy": "%Y",
    "yyyy": "%Y",
    "am/pm": "%p",
}


def _tokens(code: str) -> list[str]:
    tokens = _TOKEN.findall(code)
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _unit(token: str) -> str:
    """The letter of a field, such as "h" for hh or [h]. Other tokens have none."""
    letter = token[1 if _ELAPSED.fullmatch(token) else 0].lower()
    return letter if letter in "ymdhs" else ""


def date_code(code: str) -> str | None:
    """The format to give `shown`: this one, or an ISO form if it needs a locale. None if it is no date's."""
    tokens = _tokens(code)
    units = set(map(_unit, tokens)) - {""}
    if not units or any(map(_NOT_OF_A_DATE.fullmatch, tokens)):
        return None
    has_foreign_words = any(map(_NOT_ENGLISH.fullmatch, tokens)) and any(map(_IN_WORDS.fullmatch, tokens))
    if not (has_foreign_words or any(map(_OTHER_SYSTEM.fullmatch, tokens))):
        return code
    time = "hh:mm:ss" if "s" in units else "hh:mm" if "h" in units else ""
    return f"yyyy-mm-dd {time}" if units & {"y", "d"} or not time else time


def shown(serial: float, code: str, from_1904: bool) -> str:
    """`serial` counts days. One that is no date is given as the number that it is."""
    tokens = _tokens(code)
    if serial < 0 and any(map(_ELAPSED.fullmatch, tokens)):
        return "-" + shown(-serial, code, from_1904)
    if not 0 <= serial < 2_957_000:
        return f"{serial:.15g}"
    # Spreadsheets count a 29 February 1900, which there was not.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if serial < 60 else 30)
    digits = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    moment = start + timedelta(seconds=round(serial * 86_400, digits))
    fields = [(index, _unit(token)) for index, token in enumerate(tokens) if _unit(token)]
    # "m" is the minute after an hour or before a second, and else the month.
    minutes = {
        index
        for (_, before), (index, _), (_, after) in zip(
            [(0, ""), *fields], fields, [*fields[1:], (0, "")], strict=False
        )
        if before == "h" or after == "s"
    }
    hour = (
        (moment.hour % 12 or 12)
        if any("/" in token[1:] and token[0] in "aA" for token in tokens)
        else moment.hour
    )

    def text(index: int, token: str) -> str:
        lower = token.lower()
        numbers = {
            "m": moment.minute if index in minutes else moment.month,
            "d": moment.day,
            "h": hour,
            "s": moment.second,
        }
        if _ELAPSED.fullmatch(token):
            return f"{(moment - start) // timedelta(seconds=_SECONDS[lower[1]]):0{len(token) - 2}}"
        if lower in _NAMES:
            return moment.strftime(_NAMES[lower])
        if lower in ("a/p", "mmmmm"):
            return moment.strftime("%p" if lower == "a/p" else "%b")[0]
        if lower[0] in numbers:
            return f"{numbers[lower[0]]:0{min(len(token), 2)}}"
        if token.startswith(".0"):
            return f".{moment.microsecond:06}"[: len(token)]
        return {'"': token[1:-1], "\\": token[1:], "[": "", "_": " ", "*": ""}.get(token[0], token)

    return "".join(text(index, token) for index, token in enumerate(tokens)).strip()
