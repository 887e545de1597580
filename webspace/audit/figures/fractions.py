"""Shares in words: "two thirds", "half of", "one in five", 三分之一, 3分の1."""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.audit.figures.model import Quantity
from webspace.audit.figures.numerals import han_value, word_value
from webspace.audit.figures.units import PERCENT

#: "A third" is fair for a share that is this part of it away: 30% or 36%.
_LEEWAY = 0.1
_FEW = "one|two|three|four|five|six|seven|eight|nine"
_PART = "third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_HAN = r"\d{1,2}|[一二两三四五六七八九十]"
# "A third" and "half" need "of the" or the like, because of "a third album" and "half of an hour".
_OF_A_WHOLE = r"(?= of (?!an? ))"
_NO_SCALE = r"(?![ -](?:hundred|thousand|[mb]illion))"
_FORMS = [
    re.compile(form, re.I)
    for form in (
        rf"\b(?P<some>a|one)[ -](?P<all>{_PART}){_OF_A_WHOLE}",
        rf"\b(?P<some>one)-(?P<all>{_PART})\b",
        rf"\b(?P<some>{_FEW})[ -](?P<all>{_PART})s\b(?! (?:in a row|running))",
        rf"\b(?P<some>{_FEW}) (?:in|out of) (?:every )?(?P<all>{_FEW}|ten)\b{_NO_SCALE}",
        rf"(?<!first )(?<!second )(?<!latter )(?<!last )(?<!the )\bhalf{_OF_A_WHOLE}",
        rf"(?<![\d十百千])(?P<all>{_HAN})分[之の](?P<some>{_HAN})(?![\d十])",
    )
]


def fractions_in(text: str) -> Iterator[Quantity]:
    """Each as a percentage."""
    for form in _FORMS:
        for match in list(form.finditer(text)):
            parts = match.groupdict()
            some, whole = (_value(parts["some"]), _value(parts["all"])) if parts else (1, 2)
            if 0 < some < whole:
                share = 100 * some / whole
                yield Quantity(
                    start=match.start(),
                    end=match.end(),
                    readings=((share, 2 * _LEEWAY * min(share, 100 - share)),),
                    unit=PERCENT,
                    is_fraction=True,
                )
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]


def _value(number: str) -> float:
    if number.lower() == "quarter":
        return 4
    return word_value(number) if number.isascii() and number.isalpha() else han_value(number)[0]
