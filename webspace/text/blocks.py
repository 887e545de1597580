"""The block structure of stored Markdown: paragraphs, headings and fenced code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

# A fence may sit inside list items and block quotes (CommonMark §4.5).
_OPENING_FENCE = re.compile(r"((?:[ >]|[-*+] |\d{1,9}[.)] )*)(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_MARK = re.compile(r"#|```|~~~")
# A line break and the blank lines after it.
_GAP = re.compile(r"\n(?:\s*+\Z|\s*\n)")
_NOT_BLANK = re.compile(r"\S")
_LINK = re.compile(r"!?\[((?:\\.|[^\[\]\\])*)\]\((?:<[^<>]*>|(?:[^()]|\([^()]*\))*)\)")


class Block(NamedTuple):
    """A paragraph, heading or fenced code, with the blank lines after it. Blocks leave no gaps."""

    start: int
    end: int
    #: 1 to 6 for a heading, else 0.
    level: int = 0
    #: For fenced code, the line that closes it.
    fence: str = ""


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str
    offset: int


def blocks(text: str) -> Iterator[Block]:
    position = 0
    for block in [*headings_and_code(text), Block(len(text), len(text))]:
        while position < block.start:
            content = _NOT_BLANK.search(text, position, block.start)
            gap = content and _GAP.search(text, content.end(), block.start)
            end = gap.end() if gap else block.start
            yield Block(position, end)
            position = end
        if block.end > block.start:
            yield block
        position = block.end


def headings_and_code(text: str) -> Iterator[Block]:
    """The blocks that are not paragraphs. This reads only the lines that could start one, so it is fast."""
    position = 0
    while mark := _MARK.search(text, position):
        start, end = _line_around(text, mark.start())
        opening, heading = _OPENING_FENCE.match(text[start:end]), _HEADING.match(text, start, end)
        if opening or heading:
            fence = re.sub(r"[^>]", " ", opening[1]) + opening[2] if opening else ""
            end = _fence_end(text, end, opening[2]) if opening else end
            end = gap.end() if (gap := _GAP.match(text, end)) else min(end + 1, len(text))
            # Blank lines at the top of a text belong to its first block.
            start = 0 if not position and not text[:start].strip() else start
            yield Block(start, end, len(heading[1]) if heading else 0, fence)
        position = end


def _line_around(text: str, position: int) -> tuple[int, int]:
    end = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if end < 0 else end


def _fence_end(text: str, position: int, marker: str) -> int:
    """The end of the line that closes a fence, or of the text if none does."""
    while (found := text.find(marker, position)) >= 0:
        start, position = _line_around(text, found)
        if not text[start:position].strip(" >\t").strip(marker[0]):
            return position
    return len(text)


def headings(text: str) -> list[Heading]:
    return [
        Heading(block.level, _plain_title(text[block.start : block.end]), block.start)
        for block in headings_and_code(text)
        if block.level
    ]


def _plain_title(line: str) -> str:
    title = _LINK.sub(r"\1", line.strip()[:2000].lstrip("#"))
    return re.sub(r"\\(\W|_)|[*`]", r"\1", title).strip().rstrip("¶").strip()
