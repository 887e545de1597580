"""Where a quote may begin and end without changing a word or a number."""

from __future__ import annotations

import re
import unicodedata

from webspace.text.folding import UNSPACED
from webspace.text.plain import SUBSCRIPTS, SUPERSCRIPTS

_REACH = 24
_LETTER = rf"[^\W\d_{UNSPACED}]"
_NUMERAL = "[〇零一二两三四五六七八九十百千万萬億亿兆]"
_INVISIBLE = re.compile("[\x03\x04\x07\xad\u200c\u200d\u2060\ufeff]")
# `is_boundary` puts a NUL where the quote is cut, and these patterns match around it.
_INSIDE_TOKEN = re.compile(
    "|".join(
        [
            rf"(?<=[^\W{UNSPACED}\uac00-\ud7a3])\0[^\W{UNSPACED}\uac00-\ud7a3]",
            r"(?<=\d[.,:/．，'’])\0\d|(?<=\d)\0[.,:/．，'’]\d",  # 2.5, 1,000, 10:30, 1/2
            r"(?<=[\s(]\.)\0\d",  # .5
            r"(?<=\d[\xa0\u2009\u202f])\0\d{3}|(?<=\d)\0[\xa0\u2009\u202f]\d{3}",  # 1 000
            r"(?<=[^0-9A-Za-z%)][-−–－])\0[$€£¥]?\.?\d",  # -5
            rf"(?<=\w)\0[\x05\x06][-−+]?\d|(?<=\d)\0[\^\x05{SUPERSCRIPTS}{SUBSCRIPTS}]",  # powers
            r"(?<=\d[\^\x05\x06])\0|(?<=\d[\^\x05][-−])\0",
            rf"(?<=n)\0['’]t\b|(?<={_LETTER}['’])\0(?:t|s|d|ll|re|ve)\b",  # can't
            rf"(?:(?<=\b[Nn]on[-‐‑])|(?<=\b[Uu]n[-‐‑])|(?<=\b[Aa]nti[-‐‑]))\0{_LETTER}",
            rf"(?<={_NUMERAL})\0{_NUMERAL}|(?<=\d)\0[百千万萬億亿兆]",
            rf"(?<=[不未非無无没沒])\0[{UNSPACED}]|(?<=[{UNSPACED}])\0(?:ない|ません|なかった)",
        ]
    )
)
# The raised label of a note, as in "¹University". An isotope's symbol, as in "¹⁴C", is shorter.
_LEADING_LABEL = re.compile(rf"(?<![\w\x07])(?:[{SUPERSCRIPTS}]+|\x05(?:[\d, ]+|[a-z])\x07)\0{_LETTER}{{3}}")


def is_boundary(plain: str, position: int) -> bool:
    """False inside a word or number: "5%" is not in "2.5%", nor "can" in "can't"."""
    before = _INVISIBLE.sub("", plain[max(0, position - _REACH) : position]).rjust(2)
    after = _INVISIBLE.sub("", plain[position : position + _REACH])
    if not after:
        return True
    is_mark = [unicodedata.category(char)[0] == "M" and char < "\ufe00" for char in (before[-1], after[0])]
    if is_mark[1] or (is_mark[0] and re.match(_LETTER, after)):
        return False
    return not _INSIDE_TOKEN.match(f"{before}\0{after}", len(before)) or _follows_label(plain, position)


def _follows_label(plain: str, position: int) -> bool:
    cut = f"{plain[max(0, position - _REACH) : position]}\0{plain[position : position + 3]}"
    return bool(_LEADING_LABEL.search(cut))
