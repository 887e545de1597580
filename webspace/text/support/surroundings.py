"""The words around a figure, which say what it measures."""

from __future__ import annotations

import functools
import re

from webspace.text.figures import Figure, Quantity
from webspace.text.folding import UNSPACED
from webspace.text.support.sentence_index import Sentence, content_words

_SETTING_WORDS = 5
_DIRECTION_WORDS = 3
_REACH = 120
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
_CLAUSE_EDGE = re.compile(r"[;；，]|\b(?:and|but|while|whereas|versus|vs|compared)\b")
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


@functools.lru_cache(4096)
def setting_of(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The content words near it in its clause. In a table, those of its whole row."""
    if sentence.is_row:
        return frozenset(content_words(sentence.text))
    before, after = _around(sentence, figure, _SETTING_WORDS)
    # The word right after a number says what it counts, so it is there a second time.
    counted = content_words(_around(sentence, figure, 1)[1]) if isinstance(figure, Quantity) else []
    return frozenset([*content_words(f"{before} , {after}"), *(f"# {word}" for word in counted)])


def direction_of(sentence: Sentence, figure: Figure) -> int:
    """1 if the words beside a quantity call it a rise, -1 for a fall, and 0 if they do not say."""
    if not isinstance(figure, Quantity):
        return 0
    if after := _DIRECTION_AFTER.match(sentence.text, figure.end):
        return 1 if after["rise"] else -1
    before = _around(sentence, figure, _DIRECTION_WORDS)[0]
    return bool(_RISE.search(before)) - bool(_FALL.search(before))


def _around(sentence: Sentence, figure: Figure, words: int) -> tuple[str, str]:
    before = _CLAUSE_EDGE.split(sentence.text[max(0, figure.start - _REACH) : figure.start])[-1]
    rest = sentence.text[figure.end : figure.end + _REACH]
    # A figure that is a clause by itself, as in "2024年，", belongs to the next one.
    after = _CLAUSE_EDGE.split(rest if content_words(before) else rest.lstrip("，"))[0]
    starts = [word.start() for word in _WORD.finditer(before)][-words:]
    ends = [word.end() for word in _WORD.finditer(after)][:words]
    return before[min(starts, default=0) :], after[: max(ends, default=0)]
