"""Put a PDF page's words back into lines and paragraphs, going by where they are drawn."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from webspace.escaping import as_paragraph, escape

_HYPHEN = "\x02"
# Noncharacters stand in for the tags until the text has been escaped.
_TAGS = {0xFDD0: "<sup>", 0xFDD1: "</sup>", 0xFDD2: "<sub>", 0xFDD3: "</sub>"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
# Many fonts draw a Han character with the glyph of the radical that looks the same.
_RADICALS = re.compile("[\u2f00-\u2fd5]")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\u2f00-\u2fd5\uff00-\uffef]")
_BULLET = re.compile(r"[•◦▪●■‣\uf0b7\uf0a7] ?")
_NUMBERED = re.compile(r"(?:\d{1,3}[.)]|\[\d{1,3}\]|[-–*]) ")
_STOP = re.compile(r"[.!?:。！？：][\"”’)]?$")
_NEIGHBOURS = 6
_MAX_HEADING_CHARS = 200


class Word(NamedTuple):
    text: str
    #: The white space before it; PDFium puts a line break there when the baseline moves.
    space: str
    left: float
    right: float
    bottom: float
    size: float


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    size: float
    first_word_width: float
    #: Whether it has gaps as wide as those between the columns of a table.
    is_row: bool


def lines_of(words: list[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    base: Word | None = None
    for word in words:
        if base is None:
            groups.append([word])
        elif tag := _script(base, groups[-1][-1], word):
            last = groups[-1][-1]
            space = " " if word.left - last.right > 0.2 * base.size else ""
            groups[-1].append(word._replace(text=f"{chr(tag)}{word.text}{chr(tag + 1)}", space=space))
            continue
        elif not ("\n" in word.space or base.text.endswith(_HYPHEN)):
            groups[-1].append(word)
        elif abs(word.bottom - base.bottom) < 0.5 * base.size and word.left > base.left:
            gap = word.left - groups[-1][-1].right
            groups[-1].append(word._replace(space=" " if gap > 0.1 * base.size else ""))
        else:
            groups.append([word])
        base = word
    return [line for line in map(_line, groups) if escape(line.text).strip()]


def _script(base: Word, last: Word, word: Word) -> int | None:
    """The tag for a small word above or below the line. Without one, 10⁸ would be stored as 108."""
    if word.size > 0.9 * base.size or not -0.3 * base.size < word.left - last.right < 0.4 * base.size:
        return None
    rise = (word.bottom - base.bottom) / (base.size or 1)
    return 0xFDD0 if 0.2 < rise < 0.8 else 0xFDD2 if -0.5 < rise < -0.05 else None


def _line(words: list[Word]) -> Line:
    text = "".join((" " if word.space else "") + word.text for word in words).strip()
    body = [word for word in words if ord(word.text[0]) not in _TAGS] or words
    size = median(word.size for word in body)
    first = next((a for a, b in pairwise(words) if b.space), words[-1])
    return Line(
        text=text.replace("\ufdd1\ufdd0", "").replace("\ufdd3\ufdd2", ""),
        left=words[0].left,
        right=words[-1].right,
        bottom=median(word.bottom for word in body),
        size=size,
        first_word_width=2 * size if _UNSPACED.search(text[:12]) else first.right - words[0].left,
        is_row=any(b.left - a.right > 1.8 * size for a, b in pairwise(words) if not _BULLET.match(a.text)),
    )


def compounds_in(lines: list[Line]) -> set[str]:
    return {pair.lower() for line in lines for pair in re.findall(r"\b(?=(\w++-\w++))", line.text)}


def paragraphs(lines: list[Line], body_size: float, compounds: set[str]) -> Iterator[str]:
    steps = sorted(step for a, b in pairwise(lines) if (step := (a.bottom - b.bottom) / (a.size or 1)) > 0.7)
    leading = min(steps[len(steps) // 4], 2.2) if steps else 1.2
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or _starts_paragraph(lines, end, leading):
            yield _block(lines[start:end], body_size, compounds)
            start = end


def _starts_paragraph(lines: list[Line], index: int, leading: float) -> bool:
    above, line = lines[index - 1], lines[index]
    if above.text.endswith(_HYPHEN):
        return False
    if (
        _BULLET.match(line.text)
        or above.is_row
        or line.is_row
        or abs(above.size - line.size) > 0.12 * line.size
    ):
        return True
    stopped = bool(_STOP.search(above.text[-3:]))
    runs_on = not stopped and (line.text[0].islower() or bool(_UNSPACED.match(line.text)))
    nearby = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
    margin = max(other.right for other in nearby if abs(other.left - above.left) <= 4 * abs(above.size))
    margin = max(margin, above.left + 12 * above.size)
    # The writer ended the line if the next word would have fitted on it.
    room = margin - above.right - line.first_word_width - above.size
    step = above.bottom - line.bottom
    if step < 0:  # the top of the next column
        return stopped or (room > 0 and not runs_on)
    if step > (1.5 if runs_on and room <= 0 else 1.25) * leading * above.size:
        return True
    if stopped and (_NUMBERED.match(line.text) or line.left - above.left > 0.7 * line.size):
        return True
    return room > ((margin - above.left) / 2 if runs_on else 0)


def _keeps_hyphen(above: Line, line: Line, compounds: set[str]) -> bool:
    """A hyphen at the end of a line is the word's own if the document has it elsewhere too."""
    start, end = re.split(r"\W", above.text[-40:-1])[-1], re.split(r"\W", line.text[:40])[0]
    return not line.text[0].islower() or f"{start}-{end}".lower() in compounds


def _block(lines: list[Line], body_size: float, compounds: set[str]) -> str:
    pieces = [lines[0].text]
    for above, line in pairwise(lines):
        if above.text.endswith(_HYPHEN) and _keeps_hyphen(above, line, compounds):
            pieces.append("-")
        elif not (
            re.search(r"[\x02\xad]$|\S[-‐–—]$", above.text[-2:])
            or (_UNSPACED.match(above.text[-1]) and _UNSPACED.match(line.text))
        ):
            pieces.append(" ")
        pieces.append(line.text)
    text = "".join(pieces).translate(_LIGATURES).replace("\xad", "")
    text = _RADICALS.sub(lambda radical: unicodedata.normalize("NFKC", radical[0]), text)
    bullet = _BULLET.match(text)
    markdown = as_paragraph(escape(text[bullet.end() if bullet else 0 :])).translate(_TAGS)
    if bullet:
        return f"- {markdown}" if markdown else ""
    is_heading = lines[0].size > 1.15 * body_size and len(text) <= _MAX_HEADING_CHARS
    return f"## {markdown}" if is_heading and not text.endswith((".", "。")) else markdown
