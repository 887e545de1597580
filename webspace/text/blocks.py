"""The block structure of stored Markdown: paragraphs, headings and fenced code."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from webspace.text.plain import plain_text, readable

# A text without any of these has no heading and no fence, and need not be parsed.
_MAY_HAVE_STRUCTURE = re.compile(r"#(?: |\t)|```|~~~|\n {0,3}[-=]+ *(?:\n|$)")
# A line break and the blank lines after it.
_GAP = re.compile(r"\n(?:\s*+\Z|\s*\n)")
_NOT_BLANK = re.compile(r"\S")
_LONGEST_TITLE = 2000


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


@functools.lru_cache(maxsize=1)  # One view asks several times.
def headings_and_code(text: str) -> tuple[Block, ...]:
    """The blocks that are not paragraphs. A heading inside a list or a quote starts no section."""
    if not _MAY_HAVE_STRUCTURE.search(text):
        return ()
    from webspace.text.markdown import block_tokens

    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    found: list[Block] = []
    for token in block_tokens(text, {}):
        is_section = token.type == "heading_open" and token.level == 0
        if not token.map or not (is_section or token.type == "fence"):
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        fence = ""
        if not is_section:
            # The line that closes it stands inside the same list items and quotes.
            fence = re.sub(r"[^>]", " ", text[start : text.index(token.markup, start)]) + token.markup
        gap = _GAP.match(text, end)
        # Blank lines at the top of a text belong to its first block.
        if not found and not text[:start].strip():
            start = 0
        level = int(token.tag[1]) if is_section else 0
        found.append(Block(start, gap.end() if gap else min(end + 1, len(text)), level, fence))
    return tuple(found)


def headings(text: str) -> list[Heading]:
    sections = (block for block in headings_and_code(text) if block.level)
    titled = (Heading(each.level, _title(text[each.start : each.end]), each.start) for each in sections)
    return [heading for heading in titled if heading.title]


def _title(heading: str) -> str:
    return readable(plain_text(heading.strip()[:_LONGEST_TITLE])).rstrip("¶ ")
