"""Places on a page that may hold a table: grids, stacks of rules, and lines that are set in columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from webspace.extract.files.pdf.drawings import THIN, Drawings
from webspace.extract.files.pdf.lines import GUTTER, text_rows
from webspace.extract.files.pdf.model import CAPTION, ITEM_MARK, Box, Line, Word, edges

# A page with more rules or boxes than this is a drawing.
_MAX_RULES = 600
# In a column of prose: how much of its width a full line takes, and how many of its lines are full.
_FULL_LINE = 0.7
_FULL_LINES_IN_PROSE = 0.6
_LINES_IN_PROSE = 4
_WORDS_IN_PROSE_LINE = 4
_UNEVEN_SPACES = 1.3


@dataclass
class Area:
    box: Box
    across: list[Box] = field(default_factory=list)
    down: list[Box] = field(default_factory=list)


def grids(drawings: Drawings, lines: list[Line]) -> Iterator[Area]:
    """Sets of rules that touch one another."""
    across, down = drawings.across[:_MAX_RULES], drawings.down[:_MAX_RULES]
    groups = {rule: [rule] for rule in across + down}
    for one in across:
        for other in down:
            touches = (
                one.left - THIN < other.left < one.right + THIN
                and other.top - THIN < one.top < other.bottom + THIN
            )
            if touches and groups[one] is not groups[other]:
                small, large = sorted((groups[one], groups[other]), key=len)
                large += small
                groups.update(dict.fromkeys(small, large))
    for group in {id(group): group for group in groups.values()}.values():
        area = Area(Box(*edges(group)), [r for r in group if not r.height], [r for r in group if r.height])
        if len(area.across) > 1 and area.down and len(group) > 3:
            # A frame with a rule down its middle may hold two columns of text.
            is_one_row = len({round(rule.top / THIN) for rule in area.across}) <= 2
            if not (is_one_row and _is_columns_of_prose(area.box, list(filter(area.box.holds, lines)))):
                yield area


def stacks(drawings: Drawings, lines: list[Line]) -> Iterator[Area]:
    """Rules of one width, one under another, with no caption or running text between them."""
    rules = [rule for rule in drawings.across[:_MAX_RULES] + _shaded_edges(drawings) if rule.width > 60]
    by_width: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        alike = (s for s in by_width if abs(s[0].left - rule.left) < 6 and abs(s[0].right - rule.right) < 6)
        if (stack := next(alike, None)) is None:
            by_width.append([rule])
        elif rule.top - stack[-1].top > THIN:
            stack.append(rule)
    for stack in sorted(by_width, key=lambda stack: -stack[0].width):
        runs = [[stack[0]]]
        for above, rule in pairwise(stack):
            if _interrupts(Box(rule.left, above.top, rule.right, rule.top), lines):
                runs.append([])
            runs[-1].append(rule)
        for run in (run for run in runs if run[1:]):
            box = Box(*edges(run))
            box.top, box.bottom = _reach(box, lines, upwards=True), _reach(box, lines, upwards=False)
            inner = [r for r in rules if box.top < r.top < box.bottom and r.shared_width(box) > 0]
            yield Area(box, [*run, *inner])


def _shaded_edges(drawings: Drawings) -> list[Box]:
    """The top and bottom of each row of shaded cells."""
    rows: list[Box] = []
    for shade in sorted(drawings.shades[:_MAX_RULES], key=lambda box: (round(box.top), box.left)):
        if rows and abs(rows[-1].top - shade.top) < 1.5 and rows[-1].shared_width(shade) > -THIN:
            rows[-1].right = max(rows[-1].right, shade.right)
        elif not any(
            row.holds(shade) and row.height > shade.height and row.height < 100 for row in rows[-8:]
        ):
            rows.append(Box(shade.left, shade.top, shade.right, shade.bottom))
    return [Box(row.left, y, row.right, y) for row in rows if row.height < 100 for y in (row.top, row.bottom)]


def _interrupts(band: Box, lines: list[Line]) -> bool:
    inside = [line for line in lines if band.holds(line)]
    if not inside:
        return band.height > 40
    wide = [line for line in inside if line.width > 0.75 * band.width and len(line.parts(1)) == 1]
    is_plain = all(len(line.parts(1)) == 1 for line in inside) and max(i.left for i in inside) < min(
        i.right for i in inside
    )
    has_caption = any(CAPTION.match(line.text) and len(line.parts(1)) < 3 for line in inside)
    is_paragraph = is_plain and band.height > 4 * inside[0].size and len(inside) > 2
    return has_caption or len(wide) > 1 or is_paragraph or _is_columns_of_prose(band, inside)


def _is_columns_of_prose(band: Box, lines: list[Line]) -> bool:
    """Journals set columns of text between the rule under an abstract and that over a footnote."""
    for count in (2, 3):
        width = band.width / count
        columns: list[list[str]] = [[] for _ in range(count)]
        parts = 0
        for line in lines:
            for column, words in groupby(line.words, lambda word: int((word.x - band.left) / width)):  # noqa: B023 (used at once)
                part = list(words)
                parts += 1
                if _is_a_full_line(part, width):
                    columns[min(max(column, 0), count - 1)].append(part[0].text)
        is_filled = sum(map(len, columns)) > _FULL_LINES_IN_PROSE * parts
        if is_filled and all(map(_runs_on, columns)):
            return True
    return False


def _is_a_full_line(words: list[Word], width: float) -> bool:
    """The spaces of a justified line may be as wide as a gutter, but they are all alike."""
    if len(words) < _WORDS_IN_PROSE_LINE or not _FULL_LINE * width < words[-1].right - words[0].left < width:
        return False
    gaps = [after.left - before.right for before, after in pairwise(words)]
    return max(gaps) < max(GUTTER * words[0].size, _UNEVEN_SPACES * median(gaps))


def _runs_on(first_words: list[str]) -> bool:
    """Most lines of a paragraph begin in the middle of a sentence. Most cells do not."""
    return len(first_words) >= _LINES_IN_PROSE and 2 * sum(word[0].islower() for word in first_words) >= len(
        first_words
    )


def _reach(box: Box, lines: list[Line], upwards: bool) -> float:
    """How far a table goes past its outermost rule: its header, or its last row, may have none."""
    edge, sign = (box.top, -1) if upwards else (box.bottom, 1)
    beyond = [line for line in lines if sign * (line.y - edge) > 0 and line.shared_width(box) > 0]
    nearest = sorted(beyond, key=lambda line: sign * line.y)[:24]
    if not nearest or sign * (nearest[0].y - edge) > 2 * nearest[0].size:
        return edge
    words = [word for line in nearest for word in line.words]
    for line in text_rows(words)[::sign]:
        fits = box.left - THIN < line.left and line.right < box.right + THIN
        is_near = sign * (line.y - edge) < 2 * line.size
        if not (fits and is_near and _is_in_columns(line)) or CAPTION.match(line.text):
            break
        edge = line.top if upwards else line.bottom
    return edge


def _is_in_columns(line: Line) -> bool:
    parts = line.parts(1.2)
    gaps = [after[0].left - before[-1].right for before, after in pairwise(parts)]
    if (
        len(parts) == len(line.words) > 3
        and max(gaps) < 1.02 * min(gaps)
        and re.search("[a-z]{3}", line.text)
    ):
        return False  # a justified line with few words
    return len(parts) > (2 if len(parts[0]) == 1 and ITEM_MARK.fullmatch(parts[0][0].text) else 1)


def aligned_lines(lines: list[Line]) -> Iterator[Area]:
    """Three or more lines in a row that have wide gaps in them."""
    run: list[Line] = []
    for line in [*lines, None]:
        follows = bool(line and run and -1 < line.baseline - run[-1].baseline < 3 * line.size)
        if line and follows and _is_in_columns(line):
            run.append(line)
        elif line and follows and _is_in_columns(run[-1]) and line.width < 0.5 * run[0].width:
            run.append(line)  # a cell's second line
        else:
            rows = [row for row in run if _is_in_columns(row)]
            if len(rows) > 2:
                yield Area(Box(*edges(rows)))
            run = [line] if line and _is_in_columns(line) else []
