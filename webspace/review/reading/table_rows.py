"""A passage that is a row of a table: its cells under their heads, and the cell that a claim is about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webspace.find.passages import table_header
from webspace.review.typeset.marks import Pointer, Span, at_words
from webspace.text.plain import ASIDES, BREAK, plain_text, readable
from webspace.text.terms import is_telling, terms


@dataclass(frozen=True)
class TableRow:
    heads: list[str]
    cells: list[str]

    @property
    def is_header(self) -> bool:
        return self.cells == self.heads

    def column_for(self, claim: str, figures: Sequence[str]) -> int | None:
        """The column whose head is most like the claim, of those with one of the figures if any has."""
        words = set(filter(is_telling, terms(claim)))
        shared = [len(words.intersection(terms(head))) for head in self.heads]
        with_figure = [n for n, cell in enumerate(self.cells) if any(at_words(figures)(cell))]
        # The first cell names the row, so a claim's figure is not about that.
        named = [n for n, cell in enumerate(self.cells) if n and shared[n] and cell]
        return max(with_figure or named, key=shared.__getitem__, default=None)

    def place_of(self, column: int, text: str) -> Iterator[Span]:
        """Where a cell stands in the row's text. An earlier cell may have the same words."""
        yield from list(at_words(self.cells[: column + 1])(text))[-1:]

    def with_sought_cell(self, sought: Pointer) -> Pointer:
        """Points also at the cell whose head has most of the searched words, since that is the answer."""
        counts = [len(list(sought(head))) for head in self.heads]
        column = counts.index(max(counts))
        if not (column and self.cells[column]) or any(sought(self.cells[column])):
            return sought
        return lambda text: sorted([*sought(text), *self.place_of(column, text)])


def row_at(body: str, line: int) -> TableRow | None:
    """The row on this line of a Markdown text, counted from 1. None if it is no row of a table."""
    lines = body.split("\n", line + 1)
    if not (0 < line <= len(lines) and lines[line - 1].startswith("|")):
        return None
    # The search ends after the next line, which for the header itself is its rule.
    header = table_header(body, len("\n".join(lines[: line + 1]).rstrip("\n")))
    if header is None:
        return None
    heads, cells = _cells(body[slice(*header)].strip().partition("\n")[0]), _cells(lines[line - 1])
    return TableRow(heads, cells) if len(heads) == len(cells) else None


def _cells(row: str) -> list[str]:
    plain = ASIDES.sub("", plain_text(row.replace("<br>", " "), excerpt=True))
    return [readable(cell) for cell in plain.split(BREAK)[1:-1]]
