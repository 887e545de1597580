"""One page's words to its paragraphs and tables, in reading order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import groupby

from webspace.extract.files.pdf.drawings import Drawings
from webspace.extract.files.pdf.lines import (
    join_drop_caps,
    join_neighbours,
    lines_of,
    running_text,
    split_at_gutters,
    without_line_numbers,
)
from webspace.extract.files.pdf.model import RIGHT_TO_LEFT, Box, Line, Page, Paragraph, Style, Table, Word
from webspace.extract.files.pdf.order import Item, in_reading_order, split_margins
from webspace.extract.files.pdf.paragraphs import paragraphs_of, without_interruptions
from webspace.extract.files.pdf.tables import take_tables


def lay_out(
    words: list[Word],
    turned_words: list[list[Word]],
    drawings: Drawings,
    sheet: Box,
    compounds: Collection[str],
) -> Page:
    """`turned_words` run in other directions than the page's text. They come last, as they were drawn."""
    lines = split_at_gutters(lines_of(join_drop_caps(words))) if words else []
    styles: Counter[Style] = Counter()
    for line in lines:
        styles[Style(round(line.size, 1), line.font, line.is_bold)] += len(line.text)
    tables, lines = take_tables(lines, drawings, compounds)
    header, body, footer = split_margins([*join_neighbours(without_line_numbers(lines)), *tables], sheet)
    right_to_left = sum(bool(RIGHT_TO_LEFT.match(word.text)) for word in words) > len(words) / 2
    blocks: list[Paragraph | Table] = [*_marginal(header)]
    for is_table, run in groupby(in_reading_order(body, right_to_left), lambda item: isinstance(item, Table)):
        items = list(run)
        blocks += [item for item in items if isinstance(item, Table)]
        if not is_table:
            blocks += paragraphs_of([item for item in items if isinstance(item, Line)], compounds)
    blocks = without_interruptions(blocks, compounds)
    for other in turned_words:
        blocks += [Paragraph(p.text, is_marginal=True) for p in paragraphs_of(lines_of(other), compounds)]
    figures = [
        shape
        for shape in drawings.curves
        if min(shape.width, shape.height) > 40 and shape.width < 0.6 * sheet.width
    ]
    return Page([*blocks, *_marginal(footer)], figures, styles)


def _marginal(items: list[Item]) -> list[Paragraph]:
    lines = [item for item in items if isinstance(item, Line)]
    return [Paragraph(running_text([line.text for line in lines]), lines, is_marginal=True)] if lines else []
