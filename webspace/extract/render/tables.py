"""A data table as a GFM pipe table."""

from __future__ import annotations

from collections.abc import Callable

from webspace.extract.elements.tables import grid, rows_of
from webspace.extract.tree import Box, PageBlock

# A longer cell is not repeated in the rows that it spans.
_LONGEST_REPEAT = 300
# Short rows are padded for looks alone, which a very wide table cannot afford.
_WIDEST_PADDED = 64


def pipe_table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def table_rows(table: Box, blocks: list[PageBlock], cell_text: Callable[[Box], str]) -> list[list[str]]:
    """The Markdown of each cell, with spans resolved. The first row is the header."""
    rows = rows_of(table)
    placed = grid(rows)
    heads = _header_rows(rows, placed, blocks)
    texts: dict[Box | None, str] = {None: ""}
    lines: list[list[str]] = []
    for number, cells in enumerate(placed):
        line = []
        for column, cell in enumerate(cells):
            if cell is not None and cell not in texts:
                line.append(texts.setdefault(cell, cell_text(cell).replace("|", "\\|")))
                continue
            # Each column of a stacked header needs the name of its group.
            sideways = column > 0 and cells[column - 1] is cell and not number < heads - 1
            line.append("" if sideways or len(texts[cell]) > _LONGEST_REPEAT else texts[cell])
        lines.append(line)
    used = sorted({column for line in lines for column, text in enumerate(line) if text})
    if not used:
        return []
    header = [
        " ".join(dict.fromkeys(line[column] for line in lines[:heads] if column < len(line) and line[column]))
        for column in used
    ]
    body = [_used_cells(line, used) for line in lines[heads:] if any(line)]
    return [header, *body]


def _used_cells(line: list[str], used: list[int]) -> list[str]:
    columns = used if len(used) <= _WIDEST_PADDED else used[: len(line)]
    return [line[column] if column < len(line) else "" for column in columns]


def _header_rows(rows: list[Box], placed: list[list[Box | None]], blocks: list[PageBlock]) -> int:
    """How many rows name the columns. GFM has room for one, so several are joined."""
    count = 0
    for row, line in zip(rows[:3], placed, strict=False):
        cells = [cell for cell in line if cell is not None and cell.end > cell.start]
        in_head = row.parent is not None and row.parent.tag == "thead"
        if not in_head and not (cells and all(cell.tag == "th" for cell in cells)):
            break
        if count and (len(set(placed[count - 1])) == len(placed[count - 1]) or len(set(line)) == 1):
            break
        count += 1
    if count or len(rows) < 2:
        return count if count < len(rows) else min(count, 1)
    first, second = (blocks[row.start : row.end] for row in rows[:2])
    return int(_is_bold(first) and not _is_bold(second))


def _is_bold(blocks: list[PageBlock]) -> bool:
    runs = [run for block in blocks for run in block.runs if run.text.strip()]
    return bool(runs) and all("strong" in run.style.marks for run in runs)
