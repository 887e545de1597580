"""Tables: which ones only lay a page out, and the grid of those that hold data."""

from __future__ import annotations

from webspace.extract.tree import HEADINGS, Box, PageBlock

_GROUPS = ("thead", "tbody", "tfoot")
_CELLS = ("td", "th")
# The limit that HTML sets on colspan.
_WIDEST_SPAN = 1000


def rows_of(table: Box) -> list[Box]:
    """Rows in reading order, the footer last."""
    parts = [part for part in table.children if isinstance(part, Box)]
    parts.sort(key=lambda part: (part.tag == "tfoot") - (part.tag == "thead"))
    rows = [row for part in parts for row in (part.children if part.tag in _GROUPS else [part])]
    return [row for row in rows if isinstance(row, Box) and row.tag == "tr"]


def cells_of(row: Box) -> list[Box]:
    return [cell for cell in row.children if isinstance(cell, Box) and cell.tag in _CELLS]


def is_layout(table: Box, inner: list[Box], blocks: list[PageBlock]) -> bool:
    """Would this table's content be crushed if each cell had to fit on one line?"""
    rows = [cells for cells in map(cells_of, rows_of(table)) if cells]
    cells = [cell for row in rows for cell in row]
    filled = [[cell for cell in row if cell.end > cell.start] for row in rows]
    headed = any(cell.tag == "th" for cell in cells) or any(box.tag == "thead" for box in inner[:3])
    if table.role in ("presentation", "none") or max(map(len, filled), default=0) < (
        1 if headed and len(rows) > 1 else 2
    ):
        return True
    if any(box.tag in ("h1", "main", "article", "nav") for box in inner):
        return True
    sizes = [sum(block.size for block in blocks[cell.start : cell.end]) for cell in cells]
    if any(block.kind == "code" and "\n" in block.text for block in blocks[table.start : table.end]):
        return not headed or any(block.text.count("\n") > 3 for block in blocks[table.start : table.end])
    if headed:
        return any(size > 2500 and cell.end - cell.start > 5 for size, cell in zip(sizes, cells, strict=True))
    if any(box.tag in ("table", "layout") for box in inner):
        return True
    if len(rows) == 1:
        return (
            max(sizes) > 100
            or table.end - table.start > len(cells)
            or any(b.linked for b in blocks[table.start :])
        )
    if any(box.tag in HEADINGS for box in inner) and max(sizes) > 300:
        return True
    ragged = len({len(row) for row in rows}) > 1
    return any(
        size > (400 if cell.end - cell.start > 2 or ragged else 1500)
        for size, cell in zip(sizes, cells, strict=True)
    )


def dissolve(table: Box) -> None:
    """Turn a layout table into plain boxes."""
    for row in rows_of(table):
        for cell in cells_of(row):
            cell.tag = "layout-cell"
        row.tag = "layout-row"
    table.tag = "layout"


def grid(rows: list[Box]) -> list[list[Box | None]]:
    """Place each cell in its column. A cell that spans appears in each place that it covers."""
    cells = [cells_of(row) for row in rows]
    if not any(_has_span(cell) for row in cells for cell in row):
        return [[*row] for row in cells]
    # Spans may widen a table only so far, and fill only so many places: output stays in line with input.
    widest = min(_WIDEST_SPAN, 2 * max(map(len, cells), default=0) + 8)
    budget = 10 * sum(map(len, cells)) + 1000
    placed: list[list[Box | None]] = []
    hanging: dict[int, tuple[Box, int]] = {}
    for number, row in enumerate(cells):
        if number and rows[number].parent is not rows[number - 1].parent:
            hanging = {}
        hanging = {column: span for column, span in hanging.items() if span[1] > number and budget > 0}
        line: list[Box | None] = []
        for cell in row:
            while len(line) in hanging:
                line.append(hanging[len(line)][0])
            across = max(1, min(_span(cell, "colspan"), widest - len(line))) if budget > 0 else 1
            down = _span(cell, "rowspan") or len(rows)
            if down > 1:
                hanging.update((len(line) + offset, (cell, number + down)) for offset in range(across))
            line += [cell] * across
        for column in range(len(line), max(hanging, default=-1) + 1):
            line.append(hanging[column][0] if column in hanging else None)
        budget -= len(line) - len(row)
        placed.append(line)
    return placed


def _has_span(cell: Box) -> bool:
    element = cell.element
    return element is not None and bool(element.attr("colspan") or element.attr("rowspan"))


def _span(cell: Box, name: str) -> int:
    value = cell.attr(name).strip()
    return int(value[:12]) if value.isdecimal() else 1
