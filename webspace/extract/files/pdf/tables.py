"""Divide the words of an area into cells, and judge whether the result is a table."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from statistics import median

from webspace.extract.files.pdf import table_areas
from webspace.extract.files.pdf.drawings import THIN, Drawings
from webspace.extract.files.pdf.lines import lines_of, running_text, text_rows
from webspace.extract.files.pdf.model import ITEM_MARK, Box, Line, Table, Word
from webspace.extract.files.pdf.paragraphs import DOTTED_LEADER
from webspace.extract.files.pdf.table_areas import Area

_NUMBER = re.compile(r"[^\w]{0,3}\d[\d.,:/ –-]*(?:[eE][-+−]?\d+)?\W{0,3}\w{0,3}\W?")
# A cell that spans rows or columns is repeated in each, unless it is longer than this.
_MAX_REPEATED = 80

# The marks on the axis of a chart are shorter than this.
_TICK = 9

_Cells = dict[tuple[int, int], list[Word]]


def take_tables(
    lines: list[Line], drawings: Drawings, compounds: Collection[str]
) -> tuple[list[Table], list[Line]]:
    """A page's tables, and the lines that are left."""
    tables: list[Table] = []

    def take(areas: list[Area]) -> None:
        nonlocal lines
        for area in areas:
            box = area.box
            if any(box.shared_width(table) > 0 and box.shared_height(table) > THIN for table in tables):
                continue
            near = [line for line in lines if line.shared_height(box) > 0]
            words = [word for line in near for word in line.words if box.holds(word)]
            if (
                len(words) > 3
                and not _is_chart(box, words, drawings)
                and (rows := _rows(area, words, compounds))
            ):
                tables.append(Table(box.left, box.top, box.right, box.bottom, rows, words[0].order))
                rest = lines_of([word for line in near for word in line.words if not box.holds(word)])
                lines = sorted([*(set(lines) - set(near)), *rest], key=lambda line: line.order)

    take(sorted(table_areas.grids(drawings, lines), key=lambda area: area.box.width * area.box.height))
    take(list(table_areas.stacks(drawings, lines)))
    take(list(table_areas.aligned_lines(lines)))
    return tables, lines


def _is_chart(box: Box, words: list[Word], drawings: Drawings) -> bool:
    em = median(word.size for word in words)
    if any(
        box.holds(c)
        and 5 * em < max(c.width, c.height)
        and c.width < 0.98 * box.width
        and min(c.width, c.height) > em
        and not _frames(c, words)
        for c in drawings.curves
    ):
        return True
    if sum(map(box.holds, drawings.curves)) > max(len(words), 10):  # the points of a plot
        return True
    bars = [shade for shade in drawings.shades if box.holds(shade) and min(shade.width, shade.height) > THIN]
    bars = [
        bar
        for bar in bars[:300]
        if not any(_is_within(bar, other) and other.width < 0.9 * box.width for other in bars[:300])
    ]
    # Shaded cells come in few sizes and stand in rows and columns. Bars end wherever their values do.
    for ends, starts in (("top", "left"), ("right", "top")):
        lengths = [round(getattr(bar, ends)) for bar in bars]
        alone = [bar for bar, end in zip(bars, lengths, strict=True) if lengths.count(end) == 1]
        if len({round(getattr(bar, starts)) for bar in alone if not _frames(bar, words)}) > 2:
            return True
    return False


def _is_within(box: Box, other: Box) -> bool:
    return (
        other is not box
        and other.shared_width(box) > box.width - 1
        and other.shared_height(box) > box.height - 1
    )


def _frames(shape: Box, words: list[Word]) -> bool:
    return any(shape.holds(word) and any(map(str.isalpha, word.text)) for word in words)


def _rows(area: Area, words: list[Word], compounds: Collection[str]) -> list[list[str]] | None:
    box, lines = area.box, text_rows(words)
    ruled_xs = _inner([rule.left for rule in area.down if rule.height > _TICK], box.left, box.right)
    ruled_ys = _inner([rule.top for rule in area.across], box.top, box.bottom)
    is_grid = bool(ruled_xs)
    xs = ruled_xs if is_grid else _gaps(lines)
    if not xs or len(lines) < 2:
        return None
    ys = sorted(ruled_ys + _unruled_rows(lines, xs, ruled_ys, is_grid))
    owners = _owners(area, xs, ys, ruled_ys, is_grid)
    cells: _Cells = defaultdict(list)
    for line in lines:
        for part in [[word] for word in line.words] if is_grid else line.parts(0.45):
            for piece in _pieces(part, xs):
                place = bisect(ys, piece[0].y), bisect(xs, (piece[0].left + piece[-1].right) / 2)
                cells[owners[place]] += piece
    texts = {
        place: running_text([row.text for row in text_rows(own)], compounds) for place, own in cells.items()
    }
    used_rows, used_columns = (sorted({place[axis] for place in texts}) for axis in (0, 1))

    def text(row: int, column: int) -> str:
        owner = owners[row, column]
        own = texts.get(owner, "")
        is_full_width = all(owners[row, other] == owner for other in used_columns)
        is_repeated = len(own) <= _MAX_REPEATED and not is_full_width
        return own if owner == (row, column) or is_repeated else ""

    rows = [[text(row, column) for column in used_columns] for row in used_rows]
    return rows if _is_table(rows, area, is_grid, len(ys) + 1) else None


def _pieces(part: list[Word], xs: list[float]) -> list[list[Word]]:
    """Numbers in neighbouring columns may stand as close together as the words of a phrase."""
    return [[word] for word in part] if all(_NUMBER.fullmatch(word.text) for word in part) else [part]


def _inner(places: list[float], start: float, end: float) -> list[float]:
    inner: list[float] = []
    for place in sorted(places):
        if (inner[-1] if inner else start) + THIN < place < end - THIN:
            inner.append(place)
    return inner


def _gaps(lines: list[Line]) -> list[float]:
    """Where white space runs down between columns. A heading over several columns may cross it."""
    parts = [
        (part[-1].right - part[0].left, part[0].left, part[-1].right, number)
        for number, line in enumerate(lines)
        for part in line.parts(0.6)
    ]
    columns: list[tuple[float, float, set[int]]] = []
    for _, left, right, number in sorted(parts):
        met = [column for column in columns if column[0] < right and left < column[1]]
        # Stretches are different columns if some line has text in both.
        if sum(len(a[2] & b[2]) for a, b in pairwise(met)) > (0 if len(lines) < 4 else 1):
            continue
        merged = (
            min([left, *(c[0] for c in met)]),
            max([right, *(c[1] for c in met)]),
            {number}.union(*(c[2] for c in met)),
        )
        columns = sorted([*(c for c in columns if c not in met), merged], key=lambda column: column[0])
    # A heading may be centred over a column whose short entries are not.
    return [
        (before[1] + after[0]) / 2
        for before, after in pairwise(columns)
        if before[2] & after[2] or {0} not in (before[2], after[2])
    ]


def _unruled_rows(lines: list[Line], xs: list[float], ruled: list[float], is_grid: bool) -> list[float]:
    """The tops of the rows that no rule divides from the row above."""
    bands: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        bands[bisect(ruled, line.y)].append(line)
    rules_every_row = (len(bands) > 2 and max(map(len, bands.values())) < 0.6 * len(lines)) or (
        is_grid and len(bands) > 2
    )
    steps = [b.baseline - a.baseline for a, b in pairwise(lines) if b.baseline - a.baseline > 0.9 * b.size]
    tops = []
    for number, band in enumerate(bands.values()):
        rows = [_texts_by_column(line, xs) for line in band]
        is_header = number == 0 and len(bands) > 1 and len(band) < 5
        row, has_figures = dict(rows[0]), _has_figures(rows)
        for (above, line), cells in zip(pairwise(band), rows[1:], strict=True):
            step = line.baseline - above.baseline
            if above.is_bold and not line.is_bold and len(cells) > 1 and not (is_header or rules_every_row):
                starts = True
            elif is_header or (rules_every_row and not has_figures):
                starts = False
            elif step > 1.35 * min(steps, default=step) and step > 1.5 * line.size:
                starts = True
            else:
                starts = _starts_row(row, cells)
            if starts:
                tops.append((above.y + line.y) / 2)
                row = {}
            row |= cells
    return tops


def _texts_by_column(line: Line, xs: list[float]) -> dict[int, str]:
    columns: dict[int, list[str]] = defaultdict(list)
    for word in line.words:
        columns[bisect(xs, word.x)].append(word.text)
    return {column: " ".join(texts) for column, texts in columns.items()}


def _has_figures(rows: list[dict[int, str]]) -> bool:
    """Whether lines are rows of figures, one under another."""
    full = [row for row in rows if len(row) > 1 and any(c and _NUMBER.fullmatch(t) for c, t in row.items())]
    return len(full) > 1 and len(full) > 0.7 * len(rows)


def _starts_row(row: dict[int, str], cells: dict[int, str]) -> bool:
    shared = row.keys() & cells.keys()
    if any(_NUMBER.fullmatch(row[column]) and _NUMBER.fullmatch(cells[column]) for column in shared):
        return True
    if len(shared) > 1 and any(
        column and _NUMBER.fullmatch(cells[column]) and cells[column][0] != "(" for column in shared
    ):
        return True
    runs_on = any(cells[c][0].islower() and not row[c][0].islower() for c in shared)
    return 0 in shared and not runs_on and (len(cells) > 1 or len(row) == 1 or not cells[0].startswith("("))


def _owners(
    area: Area, xs: list[float], ys: list[float], ruled_ys: list[float], is_grid: bool
) -> dict[tuple[int, int], tuple[int, int]]:
    """For each place in the grid, the place at which its cell starts. A missing rule joins two places."""
    box = area.box
    middles_x = [(a + b) / 2 for a, b in pairwise([box.left, *xs, box.right])]
    middles_y = [(a + b) / 2 for a, b in pairwise([box.top, *ys, box.bottom])]
    down = [[rule for rule in area.down if abs(rule.left - x) <= THIN] for x in xs]
    across = [[rule for rule in area.across if abs(rule.top - y) <= THIN] for y in ys]
    owners: dict[tuple[int, int], tuple[int, int]] = {}
    for row, y in enumerate(middles_y):
        for column, x in enumerate(middles_x):
            owner = (row, column)
            if is_grid and column and not any(rule.top < y < rule.bottom for rule in down[column - 1]):
                owner = owners[row, column - 1]
            elif row and ys[row - 1] in ruled_ys and not any(r.left < x < r.right for r in across[row - 1]):
                owner = owners[row - 1, column]
            owners[row, column] = owner
    return owners


def _is_table(rows: list[list[str]], area: Area, is_grid: bool, row_count: int) -> bool:
    width = len(rows[0])
    filled = [text for row in rows for text in row if text]
    full_rows = [row for row in rows if len(set(filter(None, row))) > 1]
    if (
        width < 2
        or len(rows) < 2
        or not full_rows
        or (not any(re.search(r"[^\W\d]", text) for text in filled) and not area.across)
    ):
        return False
    if is_grid:
        return len(filled) > 0.25 * width * len(rows)
    if _is_contents(full_rows) or (all(ITEM_MARK.fullmatch(row[0]) for row in full_rows) and width == 2):
        return False
    is_short = median(map(len, filled)) < 30
    if area.across:
        has_rows = len(area.across) > 2
        return (
            len(filled) > 0.45 * width * len(rows)
            and (is_short or (has_rows and len(rows) > 2))
            and (len(full_rows) > 1 or has_rows)
        )
    figures = sum(bool(_NUMBER.fullmatch(text)) for text in filled)
    is_algebra = sum(bool(re.search(r"=|\w\(\w", " ".join(row))) for row in rows) > len(rows) / 3
    is_dense = len(filled) > 0.7 * width * len(rows) and len(full_rows) > 2
    return is_dense and is_short and not is_algebra and (width > 2 or figures > 0.3 * len(filled))


def _is_contents(rows: list[list[str]]) -> bool:
    """Whether the rows are titles with page numbers, which never go down."""
    if sum(bool(DOTTED_LEADER.search(" ".join(row)[-40:])) for row in rows) > len(rows) / 2:
        return True
    pages = [int(row[-1]) for row in rows if re.fullmatch(r"[0-9]{1,4}", row[-1])]
    front = sum(bool(re.fullmatch(r"[ivxl]+", row[-1])) for row in rows)
    is_titles = all(not _NUMBER.fullmatch(row[-2]) for row in rows)
    return len(rows[0]) < 4 and is_titles and len(pages) + front == len(rows) and pages == sorted(pages)
