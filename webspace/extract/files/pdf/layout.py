"""One page's words to its paragraphs and tables, in reading order."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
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
from webspace.extract.files.pdf.model import (
    RIGHT_TO_LEFT,
    Box,
    Line,
    Page,
    Paragraph,
    Style,
    Table,
    Word,
    edges,
    turned,
)
from webspace.extract.files.pdf.order import Item, in_reading_order, split_margins
from webspace.extract.files.pdf.paragraphs import paragraphs_of, without_interruptions
from webspace.extract.files.pdf.tables import take_tables
from webspace.extract.files.pdf.words import SLANTED

_STOPS = (".", "!", "?", "。")


def lay_out(
    words: list[Word],
    turns: int,
    turned_words: Mapping[int, list[Word]],
    drawings: Drawings,
    sheet: Box,
    compounds: Collection[str],
) -> Page:
    """`turns` is the direction of `words`, and `turned_words` has the words of each other direction."""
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
    blocks = _with_turned_text(blocks, turns, turned_words, compounds)
    figures = [
        shape
        for shape in drawings.curves
        if min(shape.width, shape.height) > 40 and shape.width < 0.6 * sheet.width
    ]
    return Page([*blocks, *_marginal(footer)], figures, styles)


def _with_turned_text(
    blocks: list[Paragraph | Table],
    turns: int,
    turned_words: Mapping[int, list[Word]],
    compounds: Collection[str],
) -> list[Paragraph | Table]:
    """Sideways labels follow the block above them. Stamps and watermarks follow the last full stop."""
    boxes = {block: block if isinstance(block, Table) else Box(*edges(block.lines)) for block in blocks}
    body = Box(*edges(boxes.values())) if boxes else None
    following: dict[Paragraph | Table | None, list[Paragraph]] = defaultdict(list)
    for own_turns, words in turned_words.items():
        for paragraph in (p for run in _close_runs(lines_of(words)) for p in paragraphs_of(run, compounds)):
            left, top, right, bottom = edges(paragraph.lines)
            place = turned((left, -bottom, right, -top), (turns - own_turns) % 4)
            is_label = own_turns != SLANTED and body and body.holds(place)
            above = [block for block in blocks if is_label and boxes[block].top < place.y]
            nearest = min(above, key=lambda block: _distance(boxes[block], place), default=None)
            following[nearest].append(Paragraph(paragraph.text, is_marginal=True))
    last_stop = _last_stop(blocks)
    if last_stop is not None:
        following[last_stop] += following.pop(None, [])
    return [part for block in blocks for part in (block, *following[block])] + [*following[None]]


def _last_stop(blocks: list[Paragraph | Table]) -> Paragraph | Table | None:
    """The last block that is complete. A stamp after it leaves whole the sentence that crosses the page."""
    complete = (
        block for block in reversed(blocks) if isinstance(block, Table) or block.text.endswith(_STOPS)
    )
    return next(complete, None)


def _close_runs(lines: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or _distance(runs[-1][-1], line) > 8 * line.size:
            runs.append([])
        runs[-1].append(line)
    return runs


def _distance(one: Box, other: Box) -> float:
    """Height counts for more, so that all the labels along an axis follow the same block."""
    return max(0, -one.shared_width(other)) + 4 * max(0, -one.shared_height(other))


def _marginal(items: list[Item]) -> list[Paragraph]:
    lines = [item for item in items if isinstance(item, Line)]
    return [Paragraph(running_text([line.text for line in lines]), lines, is_marginal=True)] if lines else []
