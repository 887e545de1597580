"""What stands on a PDF page. Distances are in points; x runs along the text, and y down the page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

#: How PDFium gives a hyphen at the end of a line.
LINE_END_HYPHEN = "\x02"
#: Scripts that are written without spaces.
UNSPACED = re.compile("[\u2e80-\u2fd5\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uffef]")
# Without the noncharacters from U+FDD0 to U+FDEF, which are our own marks.
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
BULLET = re.compile(r"[•◦▪●■‣○□❖➢⮚►·\uf0b7\uf0a7\uf0d8\uf076] ?")
#: A bullet or a number that stands before an item, a heading or a footnote.
ITEM_MARK = re.compile(r"[^\w\s]|o|[(\[]?(?:\d{1,3}(?:\.\d{1,2})*[.)\]]?|(?:[A-Za-z]|[ivxIVX]{2,4})[.)\]])")
CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|leau|la)?|diagram|chart|graph|exhibit|abb(?:ildung)?|[图圖図表])"
    r"\.? ?[A-Z]?[\dIVX]|(?:sources?|notes?) ?:",
    re.IGNORECASE,
)
#: The heading that ends the title and the authors of a paper.
START_OF_TEXT = re.compile(
    r"\W*(?:a ?b ?s ?t ?r ?a ?c ?t|summary|(?:[1I]\.? )?introduction|key ?words"
    r"|摘 ?要|概要|zusammenfassung|résumé|resumen)"
    r"(?-i:(?! (?:to|of)\b))",  # "Introduction to …" is a title
    re.I,
)


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: Box) -> bool:
        """Whether the centre of the other is inside."""
        is_level = 2 * self.top <= other.top + other.bottom <= 2 * self.bottom
        return is_level and 2 * self.left <= other.left + other.right <= 2 * self.right

    def shared_width(self, other: Box) -> float:
        """Negative if there is a gap between the two."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)


def edges(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*((b.left, b.top, b.right, b.bottom) for b in boxes), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def turned(rectangle: Iterable[float], turns: int) -> Box:
    """A PDF rectangle as seen by a reader of text that is turned anticlockwise by quarter turns."""
    left, bottom, right, top = rectangle
    for _ in range(turns):
        left, bottom, right, top = bottom, -right, top, -left
    return Box(left, -top, right, -bottom)


@dataclass(slots=True, eq=False)
class Word(Box):
    """A word, or the part of one that has one font. Its box goes by the font size, not by the glyphs."""

    text: str
    size: float
    baseline: float
    font: str
    is_bold: bool
    follows_space: bool
    #: Its place in the order of drawing.
    order: int
    is_struck: bool = False


@dataclass(slots=True, eq=False)
class Line(Box):
    words: list[Word]
    text: str
    size: float
    baseline: float
    font: str
    is_bold: bool
    #: The white space between each word and the next.
    gaps: list[float]
    #: Whether it was drawn in one go with a line of another column.
    was_split: bool = False

    @property
    def order(self) -> int:
        return self.words[0].order

    def parts(self, gap: float) -> list[list[Word]]:
        """Its words, divided at gaps wider than `gap` times the font size."""
        widest = gap * self.size
        cuts = [index for index, width in enumerate(self.gaps, 1) if width > widest]
        return [self.words[start:end] for start, end in pairwise([0, *cuts, len(self.words)])]


@dataclass(slots=True, eq=False)
class Table(Box):
    rows: list[list[str]]
    order: int


@dataclass(slots=True, eq=False)
class Paragraph:
    text: str
    #: Empty if the text does not come from the page's own words.
    lines: list[Line] = field(default_factory=list)
    #: 1 to 6 for a heading.
    level: int = 0
    #: Whether it is a running header or footer, or is set in another direction than the page.
    is_marginal: bool = False


class Style(NamedTuple):
    size: float
    font: str
    is_bold: bool


@dataclass
class Page:
    blocks: list[Paragraph | Table] = field(default_factory=list)
    #: The areas of charts and diagrams.
    figures: list[Box] = field(default_factory=list)
    #: How many characters are set in each style.
    styles: Counter[Style] = field(default_factory=Counter)
    label: str = ""
    is_ocr: bool = False

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [block for block in self.blocks if isinstance(block, Paragraph)]
