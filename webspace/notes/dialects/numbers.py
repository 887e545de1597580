"""Lists and ranges of numbers, as several dialects write them in a mark."""

from __future__ import annotations

import re
import unicodedata

from webspace.notes.model import Link

#: "3", "1, 4-6" or "2–5".
NUMBERS = r"\d{1,4}(?:[ ]?(?:--|[-–—~,;，、])[ ]?\d{1,4}){0,40}"

_LONGEST_RANGE = 50


def numbers_in(written: str) -> list[str]:
    """Empty if it cannot name references, as "0, 1" and "007" cannot."""
    written = unicodedata.normalize("NFKC", written)
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–—~−]+ ?(\d+))?", written):
        if first.startswith("0") or int(last or first) < int(first):
            return []
        numbers += range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
    return [str(number) for number in numbers]


def numbered(span: tuple[int, int], numbers: list[str], *, covers_paragraph: bool = False) -> list[Link]:
    return [Link(*span, "", label=number, covers_paragraph=covers_paragraph) for number in numbers]
