"""Reading order. The page is cut into bands and columns along its white space, again and again.

Where the white space allows two readings, the order in which the text was drawn decides.
"""

from __future__ import annotations

from itertools import groupby, pairwise
from statistics import median
from typing import TypeAlias

from webspace.extract.files.pdf.model import START_OF_TEXT, Box, Line, Table, edges

Item: TypeAlias = Line | Table
_MAX_DEPTH = 12
# Headers and footers lie within this share of the page's height from its edge.
_MARGIN = 0.14


def split_margins(items: list[Item], page: Box) -> tuple[list[Item], list[Item], list[Item]]:
    """The header, the body and the footer. A header or footer is one row, set apart at the page's edge."""
    bands, em = _bands(items), _em(items)
    header: list[Item] = []
    footer: list[Item] = []

    def is_margin(band: list[Item], neighbour: list[Item], edge: float) -> bool:
        box = Box(*edges(band))
        is_row = box.height < 2.2 * em and all(isinstance(i, Line) and i.size < 1.15 * em for i in band)
        is_apart = -box.shared_height(Box(*edges(neighbour))) > em
        return is_row and is_apart and abs(box.y - edge) < _MARGIN * page.height

    if bands[1:] and is_margin(bands[-1], bands[-2], page.bottom):
        footer = bands.pop()
    if bands[1:] and is_margin(bands[0], bands[1], page.top):
        header = bands.pop(0)
    header, footer = (sorted(band, key=lambda item: item.left) for band in (header, footer))
    return header, [item for band in bands for item in band], footer


def in_reading_order(items: list[Item], right_to_left: bool, depth: int = 0) -> list[Item]:
    if len(items) < 2:
        return items
    if _is_chart(items):
        return [item for row in _rows(items) for item in sorted(row, key=lambda item: item.left)]
    if depth < _MAX_DEPTH:
        parts = _columns(items)[:: -1 if right_to_left else 1]
        if len(parts) == 1:
            parts = _sections(items)
        if len(parts) > 1:
            return [item for part in parts for item in in_reading_order(part, right_to_left, depth + 1)]
    if max(item.top for item in items) < min(item.bottom for item in items) and not right_to_left:
        return sorted(items, key=lambda item: item.left)
    return sorted(items, key=lambda item: item.order)


def _is_chart(items: list[Item]) -> bool:
    """Whether these are scattered labels, most of them numbers, and no running text."""
    lines = [item for item in items if isinstance(item, Line)]
    numbers = sum(not any(map(str.isalpha, line.text)) for line in lines)
    is_terse = all(len(part) < 7 for line in lines for part in line.parts(1) if part[0].text.isalpha())
    return len(lines) == len(items) > 5 and numbers > len(lines) / 2 and is_terse


def _em(items: list[Item]) -> float:
    sizes = [item.size for item in items if isinstance(item, Line) for _ in item.words]
    return median(sizes) if sizes else 10


def _bands(items: list[Item]) -> list[list[Item]]:
    bands: list[list[Item]] = []
    bottom = 0.0
    for item in sorted(items, key=lambda item: item.top):
        if not bands or item.top > bottom - 0.5:
            bands.append([])
            bottom = item.bottom
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)
    return bands


def _rows(items: list[Item]) -> list[list[Item]]:
    """What is level with the first of its row. Bands would chain labels that step down across a chart."""
    rows: list[list[Item]] = []
    for item in sorted(items, key=lambda item: item.top):
        if not rows or item.top > rows[-1][0].y:
            rows.append([])
        rows[-1].append(item)
    return rows


def _spans(spans: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    """Stretches across the page, with those that overlap or nearly touch made one."""
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1] + gap:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _columns(items: list[Item]) -> list[list[Item]]:
    spans = _spans([(item.left, item.right) for item in items], 0.6 * _em(items))
    for _, x in sorted(((a[1] - b[0], b[0]) for a, b in pairwise(spans))):
        left, right = [i for i in items if i.left < x], [i for i in items if i.left >= x]
        if Box(*edges(left)).shared_height(Box(*edges(right))) > 0 and not _are_rows(left, right):
            return [left, right]
    return [items]


def _are_rows(left: list[Item], right: list[Item]) -> bool:
    """Whether the sides are labels and their values, which belong together row by row."""
    if min(len(left), len(right)) < 2 or any(isinstance(i, Line) and i.was_split for i in left):
        return False
    em, on_left = _em(left + right), set(left)
    for narrow, wide in ((left, right), (right, left)):
        heights = {round(item.y / 3) + step for item in wide for step in (-1, 0, 1)}
        if Box(*edges(narrow)).width < 3 * em and all(round(item.y / 3) in heights for item in narrow):
            return True
    drawn = sorted(left + right, key=lambda item: item.order)
    turns = [(side, next(run)) for side, run in groupby(drawn, on_left.__contains__)]
    rows = sum(side and abs(a.top - b.top) < 0.5 * em for (side, a), (_, b) in pairwise(turns))
    tops = [item.top for side, item in turns if side]
    return tops == sorted(tops) and rows > 1 and rows >= 0.4 * len(turns)


def _sections(items: list[Item]) -> list[list[Item]]:
    """Bands from top to bottom, with those that share a gutter kept together as one set of columns."""
    em, bands = _em(items), _bands(items)
    sections = [bands[0]]
    gaps = [min(i.top for i in band) - max(i.bottom for i in above) for above, band in pairwise(bands)]
    close = min(max(1.6 * em, 1.2 * median(gaps or [0])), 2.5 * em)
    spans = _spans([(item.left, item.right) for item in bands[0]], 0.6 * em)
    drawn_after = dict(pairwise(sorted(items, key=lambda item: item.order)))
    has_columns = False
    for (above, band), gap in zip(pairwise(bands), gaps, strict=True):
        own = [(item.left, item.right) for item in band]
        shared = _spans(spans + own, 0.6 * em)
        # A line that sticks out of its column hides the gutter, but the column still goes on under it.
        if (above[1:] or band[1:]) and any(_goes_on(item, drawn_after.get(item), band) for item in above):
            belongs = has_columns = True
        elif _starts_text(band, sections[-1]):
            belongs = False
        elif len(shared) > 1:
            belongs = gap < close or _drawn_as_columns(sections[-1], band, shared[1][0])
        else:
            belongs = gap < close and len(spans) == 1 and _is_within(own[0], spans[0], 3 * em)
        if belongs:
            sections[-1] = sections[-1] + band
            spans = shared
        else:
            sections.append(band)
            spans = _spans(own, 0.6 * em)
    return _join_columns(sections, em) if sections[1:] else sections if has_columns else bands


def _goes_on(line: Item, following: Item | None, band: list[Item]) -> bool:
    """Whether what was drawn next is the next line of the same column of text."""
    if not (isinstance(line, Line) and isinstance(following, Line) and following in band):
        return False
    is_under = abs(following.left - line.left) < 2 * line.size and following.top - line.top < 2.6 * line.size
    return is_under and line.width > 10 * line.size and abs(following.size - line.size) < 0.3


def _starts_text(band: list[Item], above: list[Item]) -> bool:
    """Whether a band opens with a heading such as "Abstract", which is no part of the authors' columns."""
    first = min(band, key=lambda item: item.order)
    is_heading = isinstance(first, Line) and not first.was_split and START_OF_TEXT.fullmatch(first.text)
    return bool(is_heading) and all(item.order < first.order for item in above)


def _is_within(span: tuple[float, float], other: tuple[float, float], slack: float) -> bool:
    return other[0] - slack < span[0] and span[1] < other[1] + slack


def _drawn_as_columns(above: list[Item], below: list[Item], gutter: float) -> bool:
    """Whether the left of the lower part was drawn before the right of the upper part, or it has no left."""
    upper_right = [item.order for item in above if item.left >= gutter]
    lower_left = [item.order for item in below if item.left < gutter]
    if any(isinstance(item, Line) and item.was_split for item in below):
        return True
    if not upper_right:
        return False
    return not lower_left or min(item.order for item in above) < min(lower_left) < min(upper_right)


def _join_columns(sections: list[list[Item]], em: float) -> list[list[Item]]:
    """Take in what stands above a set of columns and within one of them, if it was drawn with it."""
    joined = [sections[-1]]
    for section in sections[-2::-1]:
        own, shared = (
            _spans([(i.left, i.right) for i in part], 0.6 * em) for part in (joined[-1], section + joined[-1])
        )
        if len(own) > 1 and len(shared) > 1 and _drawn_as_columns(section, joined[-1], shared[1][0]):
            joined[-1] = section + joined[-1]
        else:
            joined.append(section)
    return joined[::-1] if joined[1:] else sections
