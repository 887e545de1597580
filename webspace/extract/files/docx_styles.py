"""What a Word paragraph's style and numbering make of it: a heading, a list item, or neither."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.etree import _Element

_MAX_INHERITANCE = 10
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


# Names are matched without their namespace, which differs between the transitional and strict formats.
def local_name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: _Element, name: str) -> str:
    return next((str(text) for key, text in element.items() if str(key).endswith("}" + name)), "")


def value(element: _Element | None, *path: str) -> str:
    for name in path:
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return "" if element is None else attribute(element, "val")


class Styles:
    def __init__(self, styles: _Element, numbering: _Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        self._lists = {attribute(num, "numId"): num for num in numbering.iterfind("{*}num")}
        self._levels = {
            (attribute(abstract, "abstractNumId"), _integer(attribute(level, "ilvl"), 0)): level
            for abstract in numbering.iterfind("{*}abstractNum")
            for level in abstract.iterfind("{*}lvl")
        }
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def heading_level(self, paragraph: _Element) -> int:
        """1 to 6, or 0 for body text. A built-in style has an English name in every language."""
        for source in self._lineage(paragraph):
            name = value(source, "name") or value(source, "pPr", "pStyle")
            if named := re.fullmatch(r"title|heading ?([1-9])", name.lower()):
                return min(int(named[1] or 1), 6)
            if outline := value(source, "pPr", "outlineLvl"):
                return min(level + 1, 6) if (level := _integer(outline, 9)) < 9 else 0
        return 0

    def next_item(self, paragraph: _Element) -> tuple[int, str] | None:
        """The depth and label ("-", "3.", "(b)") of a list item, counting it."""
        list_id, level = (
            next(
                filter(None, (value(source, "pPr", "numPr", key) for source in self._lineage(paragraph))), "0"
            )
            for key in ("numId", "ilvl")
        )
        if list_id == "0":
            return None
        depth, abstract = min(_integer(level, 0), 8), value(self._lists.get(list_id), "abstractNumId")
        definition = self._levels.get((abstract, depth))
        form = value(definition, "numFmt")
        if definition is None or form == "bullet":
            return depth, "-"
        # Lists that share a definition count on from each other, unless one says where it starts.
        counts = self._counts.setdefault(abstract, {})
        counts[depth] = counts[depth] + 1 if depth in counts else _integer(value(definition, "start"), 1)
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            for override in self._lists[list_id].iterfind("{*}lvlOverride"):
                if attribute(override, "ilvl") == str(depth):
                    counts[depth] = _integer(value(override, "startOverride"), counts[depth])
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)

        def number(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            return _numeral(counts.get(index, 1), value(self._levels.get((abstract, index)), "numFmt"))

        label = re.sub(r"%([1-9])", number, value(definition, "lvlText")[:80]).strip()
        return (depth, label) if label else None

    def _lineage(self, paragraph: _Element) -> Iterator[_Element]:
        yield paragraph
        style = self._styles.get(value(paragraph, "pPr", "pStyle"))
        for _ in range(_MAX_INHERITANCE):
            if style is None:
                return
            yield style
            style = self._styles.get(value(style, "basedOn"))


def _integer(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else default


def _numeral(count: int, form: str) -> str:
    if not form.endswith(("Letter", "Roman")) or not 0 < count < 400:
        return str(count)
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        text = ""
        for worth, letters in _ROMAN:
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
