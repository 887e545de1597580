"""Find a claim's words in the XML of a Word document."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from webspace.text.folding import UNSPACED

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
#: The start and the end of some of `Letters.text`.
Span = tuple[int, int]

#: Text that is in the file twice: the old place of a tracked move, and the stand-in for a text box.
_DOUBLES = (f"{W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
#: A claim's text lacks its citation marks, of which "(Marlow et al., 2021; Okafor, 2019)" is a long one.
_MAX_GAP = 200
#: The document may lack some words of a claim, such as those of a formula.
_SHARE_MISSED = 0.2


@dataclass(frozen=True)
class Place:
    """Between two characters of a `w:t` element."""

    element: Any
    offset: int


class Letters:
    """The letters and digits under an element, with nothing between them, and where each came from."""

    def __init__(self, root: Any) -> None:
        self._elements = [t for t in root.iter(f"{W}t") if t.text and not list(t.iterancestors(*_DOUBLES))]
        self._starts: list[int] = []
        pieces, length = [], 0
        for element in self._elements:
            self._starts.append(length)
            pieces.append("".join(map(_folded, element.text)))
            length += len(pieces[-1])
        self.text = "".join(pieces)

    def find(self, sentence: str, start: int = 0) -> Span | None:
        """The first span from `start` on with the sentence's words in order, or else nearly all."""
        words = [folded for word in _WORD.findall(sentence) if (folded := "".join(map(_folded, word)))]
        for may_miss in dict.fromkeys((0, int(_SHARE_MISSED * len(words)))):
            for skipped, first in enumerate(words[: min(may_miss, 1) + 1]):
                position = self.text.find(first, start)
                while position >= 0:
                    if span := self._span(words[skipped:], position, may_miss):
                        return span
                    position = self.text.find(first, position + 1)
        return None

    def before(self, position: int) -> Place:
        index = bisect_right(self._starts, position) - 1
        element, left = self._elements[index], position - self._starts[index]
        offset = 0
        while (left := left - len(_folded(element.text[offset]))) >= 0:
            offset += 1
        return Place(element, offset)

    def after(self, end: int) -> Place:
        """With the stop or the bracket that follows the last letter."""
        last = self.before(end - 1)
        closing = re.split(r"[\w\s(\[（【]", last.element.text[last.offset + 1 :], maxsplit=1)[0]
        return Place(last.element, last.offset + 1 + len(closing))

    def _span(self, words: list[str], start: int, may_miss: int) -> Span | None:
        matched, end = [], start
        for word in words:
            position = self.text.find(word, end, end + _MAX_GAP + len(word))
            if position >= 0:
                matched.append(word)
                end = position + len(word)
            elif (may_miss := may_miss - 1) < 0:
                return None
        # The first word may have matched in the sentence before, so go back from the end.
        position = end
        for word in reversed(matched):
            position = self.text.rfind(word, start, position)
        # Short words can be found, far apart, in any text.
        letters = sum(map(len, matched))
        return (position, end) if end - position <= letters + max(letters, _MAX_GAP // 2) else None


def _folded(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()))
