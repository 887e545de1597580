"""The words around a figure, which say what it measures."""

from __future__ import annotations

import functools
import re
from bisect import bisect_left

from webspace.audit.figures import Date, Figure, Quantity, figures_in
from webspace.audit.figures.units import PERCENT
from webspace.audit.support.sentence_index import Sentence, content_words
from webspace.notes.model import CELL_EDGE
from webspace.text.folding import UNSPACED
from webspace.text.terms import HAN, terms

_SETTING_WORDS = 5
_DIRECTION_WORDS = 3
_REACH = 120
#: Up to here, a number in words is often no figure at all: "one of", "at first", 一些.
_LARGEST_CASUAL_NUMBER = 12
_NAME_BEFORE = re.compile(r"\b([A-Z][A-Za-z]*)[-‐‑]$")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
_CLAUSE_EDGE = re.compile(r"[;；，]|\b(?:and|but|while|whereas|versus|vs|compared)\b")
# A Chinese or Japanese number is followed by a character for the kind of thing, but 个 goes with anything.
_COUNTER = re.compile(f"(?![个個的和与與及或])[{HAN}]")
_RISE = re.compile(
    r"\b(?:rose|ris(?:e[ns]?|ing)|gr[eo]w(?:s|n|th|ing)?|increas\w+|gain(?:s|ed)?"
    r"|climb\w*|jump\w*|surg(?:e[ds]?|ing))\b"
    r"|增长|增長|增加|上[升涨漲昇]|提[高升]|増加",
    re.I,
)
_FALL = re.compile(
    r"\b(?:fell|fall(?:s|en|ing)?|drop(?:s|ped)?|decreas\w+|declin\w+|shr[aiu]nk\w*|plung\w+|reduc\w+)\b"
    r"|下[降跌滑落]|[减減]少|降低|低下",
    re.I,
)
# Japanese names the direction after the figure, and Chinese may: 8%増加, 8%減, 8%的降幅.
_DIRECTION_AFTER = re.compile(
    r" ?[のも的]?(?:(?P<rise>[増增]|上[升涨漲昇])|[減减]|下[降跌滑落]|降[低幅]|低下)"
)
_BEFORE_ITS_YEAR = re.compile(
    r"(?: [\w-]+){0,3}? (?:in|by|for|during|as of|at) (?:the \w+ of |\w+ )?| ?[(（]"
)
_BEFORE_A_BASE_YEAR = re.compile(r"(?:\b(?:since|than|with|from|to|over) |[较較比自])$", re.I)


def is_casual(figure: Figure) -> bool:
    """Whether a source need not have it. It is wrong only if the source has another in its place."""
    if isinstance(figure, Quantity) and figure.is_fraction:
        return True
    if not isinstance(figure, Quantity) or not figure.is_spelled or figure.unit == PERCENT:
        return False
    return figure.readings[0][0] * figure.scale <= _LARGEST_CASUAL_NUMBER


def is_distinctive(figure: Figure) -> bool:
    if isinstance(figure, Date):
        return bool(figure.readings[0][1])
    is_small = figure.readings[0][0] * figure.scale <= _LARGEST_CASUAL_NUMBER and figure.readings[0][1] == 1
    return not is_casual(figure) and (figure.unit is not None or not is_small)


@functools.lru_cache(4096)
def setting_of(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The content words near it in its clause. In a table, those of its whole row."""
    if sentence.is_row:
        return frozenset(content_words(sentence.text))
    before, after = _around(sentence, figure, _SETTING_WORDS)
    # What it counts matters most, so that is there a second time.
    counted = (f"# {word}" for word in counted_by(sentence, figure))
    return frozenset([*content_words(f"{before} , {after}"), *counted])


def counted_by(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The word right after a number, which says what it counts."""
    if not isinstance(figure, Quantity) or sentence.is_row:
        return frozenset()
    if counter := _COUNTER.match(sentence.text, figure.end):
        return frozenset(terms(counter[0])[:1])
    return frozenset(content_words(_around(sentence, figure, 1)[1])[:1])


def prefix_of(sentence: Sentence, figure: Figure) -> str:
    """The name that it is a part of, as the "F" of "F-16"."""
    name = _NAME_BEFORE.search(sentence.text, max(0, figure.start - _REACH), figure.start)
    return name[1].lower() if name and isinstance(figure, Quantity) and not figure.unit else ""


@functools.lru_cache(4096)
def neighbours_of(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The content word on each side of it, marked by its side. Two figures in one clause differ in these."""
    before, after = (content_words(side) for side in _around(sentence, figure, _DIRECTION_WORDS))
    return frozenset([*(f"{word} #" for word in before[-1:]), *(f"# {word}" for word in after[:1])])


def year_of(sentence: Sentence, figure: Figure) -> int:
    """The year that a quantity is given for, as in "5% in 2023" or "In 2023 it was 5%". 0 if none is."""
    figures, text = sentence.figures, sentence.text
    if not isinstance(figure, Quantity):
        return 0
    if sentence.is_row:
        return _year_of_column(sentence, figure)

    def is_year_of_previous(at: int) -> bool:
        if not (0 < at < len(figures) and isinstance(figures[at], Date)):
            return False
        previous = figures[at - 1]
        return isinstance(previous, Quantity) and bool(
            _BEFORE_ITS_YEAR.fullmatch(text, previous.end, figures[at].start)
        )

    position = bisect_left(figures, figure.start, key=lambda other: other.start)
    if is_year_of_previous(position + 1):
        date = figures[position + 1]
    elif position and not is_year_of_previous(position - 1):
        date = figures[position - 1]
        if _BEFORE_A_BASE_YEAR.search(text, max(0, date.start - 10), date.start):
            return 0
    else:
        return 0
    return date.readings[0][0] if isinstance(date, Date) else 0


def _year_of_column(row: Sentence, figure: Figure) -> int:
    names = row.header.split(CELL_EDGE)
    # Empty cells are left out, so the columns are known only if the header lacks at most its corner.
    corner = row.text.count(CELL_EDGE) + 1 - len(names)
    column = row.text.count(CELL_EDGE, 0, figure.start) - corner
    if corner not in (0, 1) or column < 0:
        return 0
    dates = [found for found in figures_in(names[column]) if isinstance(found, Date)]
    return dates[0].readings[0][0] if len(dates) == 1 else 0


def direction_of(sentence: Sentence, figure: Figure) -> int:
    """1 if the words beside a quantity call it a rise, -1 for a fall, and 0 if they do not say."""
    if not isinstance(figure, Quantity):
        return 0
    if after := _DIRECTION_AFTER.match(sentence.text, figure.end):
        return 1 if after["rise"] else -1
    before = _around(sentence, figure, _DIRECTION_WORDS)[0]
    return bool(_RISE.search(before)) - bool(_FALL.search(before))


@functools.lru_cache(1024)
def _without_figures(sentence: Sentence) -> str:
    """Its text with zeros for each figure, so that another figure's "million" is not taken for a word."""
    text = sentence.text
    for figure in sentence.figures:
        text = text[: figure.start] + "0" * (figure.end - figure.start) + text[figure.end :]
    return text


def _around(sentence: Sentence, figure: Figure, words: int) -> tuple[str, str]:
    text = _without_figures(sentence)
    before = _CLAUSE_EDGE.split(text[max(0, figure.start - _REACH) : figure.start])[-1]
    rest = text[figure.end : figure.end + _REACH]
    # A figure that is a clause by itself, as in "2024年，", belongs to the next one.
    after, *later = _CLAUSE_EDGE.split(rest)
    if later and rest[len(after)] == "，" and not content_words(f"{before} {after}"):
        after = later[0]
    starts = [word.start() for word in _WORD.finditer(before)][-words:]
    ends = [word.end() for word in _WORD.finditer(after)][:words]
    return before[min(starts, default=0) :], after[: max(ends, default=0)]
