"""Find where paragraphs start, among lines that are in reading order."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from statistics import median

from webspace.extract.files.markup import SUP
from webspace.extract.files.pdf.lines import running_text
from webspace.extract.files.pdf.model import (
    BULLET,
    CAPTION,
    ITEM_MARK,
    LINE_END_HYPHEN,
    RIGHT_TO_LEFT,
    UNSPACED,
    Line,
    Paragraph,
    Table,
)

_NUMBERED = re.compile(rf"(?:\d{{1,3}}[.)]|\[\d{{1,3}}\]|\(?[a-z]\)|[-–*]) |{SUP}")
_STOP = re.compile(rf"[.!?:。！？：][\"”’)」]?(?:{SUP}.{{1,8}})?$")
#: The end of an entry on a contents page.
DOTTED_LEADER = re.compile(r"(?:[.·…_] ?){4}\s*[\divxlc]{1,5}$", re.IGNORECASE)
_FIGURES = re.compile(r"[-−\d.,% ]+")
_NEIGHBOURS = 6


def paragraphs_of(lines: list[Line], compounds: Collection[str]) -> Iterator[Paragraph]:
    steps = sorted(step for a, b in pairwise(lines) if (step := (b.baseline - a.baseline) / a.size) > 0.7)
    leading = min(steps[len(steps) // 4], 2.6) if steps else 1.2
    usual = median([line.size for line in lines for _ in line.words] or [0])
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or (
            _starts_paragraph(lines, start, end, leading) and not _is_title(lines[end - 1], lines[end], usual)
        ):
            own = lines[start:end]
            yield Paragraph(running_text([line.text for line in own], compounds), own)
            start = end


def without_interruptions(
    blocks: list[Paragraph | Table], compounds: Collection[str]
) -> list[Paragraph | Table]:
    """Put footnotes last, and rejoin a paragraph that a caption, a chart or a table has cut in two."""
    prose = [b for b in blocks if isinstance(b, Paragraph) and len(b.lines) > 1 and not CAPTION.match(b.text)]
    size = max((b.lines[0].size for b in prose if len(b.lines) > 3), default=0)
    text: list[Paragraph | Table] = []
    footnotes: list[Paragraph | Table] = []
    unfinished: Paragraph | None = None
    last_note: Paragraph | None = None
    for block in blocks:
        if isinstance(block, Table):
            text.append(block)
        elif _is_footnote(block, blocks, size) or (last_note and _is_under(block, last_note)):
            footnotes.append(last_note := block)
        elif unfinished and _goes_on(unfinished, block, is_next=text[-1] is unfinished and not footnotes):
            unfinished.text = running_text([line.text for line in unfinished.lines + block.lines], compounds)
            unfinished.lines += block.lines
        else:
            text.append(block)
            if block in prose and abs(block.lines[0].size - size) < 0.3:
                unfinished = block
    return text + footnotes


def _is_footnote(paragraph: Paragraph, blocks: list[Paragraph | Table], text_size: float) -> bool:
    """Small, numbered, and with no larger text under it."""
    last = paragraph.lines[-1]
    if not (last.size < 0.93 * text_size and re.match(rf"{SUP}?\d{{1,3}}\W? ?\W?[^\W\d]", paragraph.text)):
        return False
    lines = (line for block in blocks if isinstance(block, Paragraph) for line in block.lines)
    return not any(
        line.size > 1.05 * last.size and line.top > last.top and line.shared_width(last) > 0 for line in lines
    )


def _is_under(paragraph: Paragraph, footnote: Paragraph) -> bool:
    line, above = paragraph.lines[0], footnote.lines[-1]
    return line.size < 1.05 * above.size and line.top > above.top and line.shared_width(footnote.lines[0]) > 0


def _goes_on(paragraph: Paragraph, later: Paragraph, is_next: bool) -> bool:
    last, first = paragraph.lines[-1], later.lines[0]
    is_full = last.width > 0.85 * max(line.width for line in paragraph.lines[-4:])
    if is_next or not is_full or _STOP.search(last.text[-12:]) or abs(last.size - first.size) > 0.2:
        return False
    is_alike = len(later.lines) > 1 and first.font == last.font and abs(first.width - last.width) < last.size
    return not (CAPTION.match(first.text) or _NUMBERED.match(first.text) or BULLET.match(first.text)) and (
        is_alike or (first.text[0].islower() and first.font == last.font and len(later.text) > 30)
    )


def is_row(line: Line) -> bool:
    """Whether a line is an entry of a contents page, or has a gap like that between a table's columns."""
    parts = line.parts(1.8)
    if len(parts[0]) == 1 and ITEM_MARK.fullmatch(parts[0][0].text):
        parts = parts[1:]
    gaps = [after[0].left - before[-1].right for before, after in pairwise(parts)]
    # Justifying a narrow column widens all the spaces of a line alike.
    is_stretched = bool(gaps) and len(parts) == len(line.words) > 2 and max(gaps) < 1.1 * min(gaps)
    return bool(gaps and not is_stretched) or bool(DOTTED_LEADER.search(line.text[-30:]))


def _starts_paragraph(lines: list[Line], start: int, index: int, leading: float) -> bool:
    above, line = lines[index - 1], lines[index]
    step = line.baseline - above.baseline
    if (
        _FIGURES.fullmatch(above.text)
        and _FIGURES.fullmatch(line.text)
        and not (is_row(above) and is_row(line))
    ):
        return False  # the labels of a chart
    if BULLET.match(line.text) or abs(above.size - line.size) > 0.08 * line.size:
        return True
    if above.text.endswith(LINE_END_HYPHEN) and (line.text[0].islower() or 0 < step < 2 * line.size):
        return False
    stopped = bool(_STOP.search(above.text[-12:]))
    is_caseless = UNSPACED.match(line.text) or RIGHT_TO_LEFT.match(line.text)
    runs_on = not stopped and (line.text[0].islower() or bool(is_caseless))
    if (is_row(above) or is_row(line)) and not (runs_on and not above.text[-1].isdigit()):
        return True
    if not runs_on and _changes_font(lines[start:index], line, stopped):
        return True
    nearby = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
    if RIGHT_TO_LEFT.match(above.text):
        margin = min(other.left for other in nearby if abs(other.right - above.right) <= 4 * above.size)
        free = above.left - margin
    else:
        margin = max(other.right for other in nearby if abs(other.left - above.left) <= 4 * above.size)
        free = max(margin, above.left + 12 * above.size) - above.right
    # The writer ended the line if the next word would have fitted on it.
    room = free - _first_word_width(line) - above.size
    if step < 0.3 * line.size:  # the top of the next column
        return stopped or bool(CAPTION.match(line.text)) or (room > 0 and not runs_on)
    if step > (1.5 if runs_on and room <= 0 else 1.25) * max(leading, 1.1) * above.size:
        return True
    is_centred = abs(above.x - line.x) < 0.3 * line.size < abs(above.left - line.left)
    if (
        is_centred
        and not stopped
        and above.font == line.font
        and step < 1.5 * line.size
        and index - start < 3
    ):
        return False
    is_hanging = index - start == 1 and bool(ITEM_MARK.fullmatch(above.words[0].text))
    if stopped and (
        _NUMBERED.match(line.text) or (line.left - above.left > 0.7 * line.size and not is_hanging)
    ):
        return True
    return room > ((above.width + free) / 2 if runs_on and above.width < 4 * line.size else 0) and not (
        runs_on and free < 2 * above.width
    )


def _changes_font(paragraph: list[Line], line: Line, stopped: bool) -> bool:
    """Whether a heading in bold ends or starts here."""
    if line.is_bold:
        return not paragraph[-1].is_bold and (stopped or bool(re.match(r"[\d.]+ ", line.text)))
    return all(above.is_bold for above in paragraph) and not line.words[0].is_bold


def _is_title(above: Line, line: Line, usual_size: float) -> bool:
    """Whether two lines are one title, which its writer may have broken anywhere."""
    is_next = 0.5 < (line.baseline - above.baseline) / line.size < 1.5 and above.shared_width(line) > 0
    if not is_next or abs(above.size - line.size) > 0.3 or above.is_bold != line.is_bold:
        return False
    is_item = (
        re.match(r"[\dA-Z][\d.]+ ", line.text) or BULLET.match(line.text) or is_row(above) or is_row(line)
    )
    stands_out = line.size > 1.15 * usual_size or (line.is_bold and above.text.endswith(":"))
    return stands_out and not is_item and not above.text.endswith(".")


def _first_word_width(line: Line) -> float:
    if UNSPACED.search(line.text[:12]):
        return 2 * line.size
    return line.width * len(line.text.partition(" ")[0]) / len(line.text) * 1.1
