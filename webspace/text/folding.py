"""Normalise white space, quote marks, dashes and Unicode for matching, and map matches back to the text."""

from __future__ import annotations

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from webspace.text.plain import ASIDES, SUB, SUBSCRIPTS, SUP, SUPERSCRIPTS, is_power

#: Scripts written without spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"  # noqa: E501
MINUS = "−"

_QUOTE_MARKS = "'\"`´‘’‚‛“”„‟«»‹›「」『』｢｣〝〞ʼ′″＂＇"
_DASHES = "‐‑‒–−﹣－"
_LONG_DASHES = "—―⸺"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_SCRIPTS = rf"[{SUP}{SUB}^]|[{SUPERSCRIPTS}]++|[{SUBSCRIPTS}]++"
# A single space between two letters, by far the commonest case, is already in its final form.
_SPACING = re.compile(rf"(?! (?<={_LETTER} ){_LETTER})(?:\s*+[-—](?:\s*+[-—])*+\s*+|\s++)")
_SIGNED = re.compile(r"(?:(?<![^\s(\[=:,;<>~≈\"^/])|(?<=[\u3040-\u9fff]))-[$€£¥]?\.?\d")


class Folded:
    """`key` is the normalised text; `span` maps a range of the key back to the original."""

    def __init__(self, plain: str, *, asides: bool = True, hyphens: bool = True) -> None:
        self.key = plain
        self._hyphens = hyphens
        self._steps: list[tuple[array[int], array[int], array[int]]] = []
        if not asides:
            self._rewrite(ASIDES, _without_aside)
        folds = {char: fold for char in set(self.key) if (fold := _fold_character(char)) != char}
        resized = re.escape("".join(sorted(char for char, fold in folds.items() if len(fold) != 1)))
        self._rewrite(re.compile(_SCRIPTS + (f"|[{resized}]" if resized else "")), _resized)
        swaps = {char: fold for char, fold in folds.items() if len(fold) == 1}
        if swaps:
            self.key = re.sub(f"[{re.escape(''.join(sorted(swaps)))}]", lambda m: swaps[m[0]], self.key)
        self._rewrite(_SPACING, self._spacing)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _origin(self, position: int) -> tuple[int, int]:
        """The stretch of text that one character of the key came from."""
        first = last = position
        for new_starts, new_ends, old_ends in reversed(self._steps):
            bounds = []
            for index, is_last in ((first, False), (last, True)):
                edit = bisect_right(new_starts, index) - 1
                if index >= new_ends[edit]:
                    bounds.append(old_ends[edit] + index - new_ends[edit])
                elif is_last:
                    bounds.append(old_ends[edit] - 1)
                else:
                    bounds.append(old_ends[edit - 1] + new_starts[edit] - new_ends[edit - 1])
            first, last = bounds
        return first, last + 1

    def _rewrite(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> None:
        new_starts, new_ends, old_ends = array("q", [0]), array("q", [0]), array("q", [0])

        def record(match: re.Match[str]) -> str:
            text = replace(match)
            start, end = match.span()
            if len(text) != end - start:
                new_starts.append(start + new_ends[-1] - old_ends[-1])
                new_ends.append(new_starts[-1] + len(text))
                old_ends.append(end)
            return text

        self.key = pattern.sub(record, self.key)
        self._steps.append((new_starts, new_ends, old_ends))

    def _spacing(self, match: re.Match[str]) -> str:
        """Keep white space only where it separates two words or two numbers."""
        text, (start, end) = match.string, match.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        between_letters = _is_letter(before) and _is_letter(after)
        if not match[0].isspace():
            # "3 - 5" and "3-5" are one range, but "fell to -5" is not "fell to - 5".
            if _SIGNED.match(text, end - 1):
                return MINUS if len(match[0].strip()) == 1 else "-" + MINUS
            return "" if between_letters and not self._hyphens else "-"
        if after.isdecimal():
            digit = text[start - 2 : start - 1] if before in (".", ",") else before
            return " " if digit.isdecimal() else ""
        return " " if between_letters else ""


def _is_letter(char: str) -> bool:
    return bool(char) and unicodedata.category(char)[0] in "LM" and not _IS_UNSPACED(char)


def _without_aside(match: re.Match[str]) -> str:
    """Leave a space where needed, so that "1[2]3" does not become "13"."""
    return " " if match.string[match.end() : match.end() + 1].isalnum() else ""


def _resized(match: re.Match[str]) -> str:
    text, start = match[0], match.start()
    before = match.string[start - 1 : start]
    if text in (SUP, SUB):
        return ("^" if text == SUP else "_") if is_power(match.string, start) else ""
    if text == "^":
        return "" if before.isalpha() and re.match(r"-?\d", match.string[start + 1 : start + 3]) else "^"
    if text[0] in SUPERSCRIPTS + SUBSCRIPTS:
        mark = ("^" if text[0] in SUPERSCRIPTS else "_") if before.isdecimal() else ""
        return mark + unicodedata.normalize("NFKC", text).replace(MINUS, "-")
    return _fold_character(text)


@lru_cache(maxsize=16384)
def _fold_character(char: str) -> str:
    category = unicodedata.category(char)
    if char in _QUOTE_MARKS:
        return '"'
    if char in _DASHES:
        return "-"
    if char in _LONG_DASHES:
        return "—"
    if char in "•◦▪":
        return " "
    if char == "⁄":
        return "/"
    if (category in ("Cf", "Cc") and not char.isspace()) or "\ufe00" <= char <= "\ufe0f":
        return ""
    # Half-width kana carry their voicing mark as a character of its own, so all kana are taken apart.
    folded = unicodedata.normalize("NFKD" if "\u3040" <= char <= "\u30ff" else "NFKC", char)
    # The space keeps 1½ from becoming 11/2.
    return " " + folded.replace("⁄", "/") if category == "No" and len(folded) > 1 else folded
