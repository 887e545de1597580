"""The block structure of stored Markdown: paragraphs, headings and fenced code."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

# Most pages have none of these. Their headings are the lines that start with "#", and loading the parser to
# learn that would add a tenth to a fetch.
_NEEDS_THE_PARSER = re.compile(
    r"""``` | ~~~ | \$\$ | \r            # code, a formula, or another line end
    | ^[ ]+\#                           # a heading that may be inside a list
    | (?<!\n\n)^[ ]*[-=]+[ \t]*$        # an underline, or front matter""",
    re.MULTILINE | re.VERBOSE,
)
_HEADING_LINE = re.compile(r"^(#{1,6})(?:[ \t].*)?$", re.MULTILINE)
_TITLE_WITHOUT_MARKUP = re.compile(r"""#+ ([\w ,.:;'’"“”!?()/%|–—-]+)""")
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
    found: list[Block] = []
    for block in _parsed(text) if _NEEDS_THE_PARSER.search(text) else _heading_lines(text):
        gap = _GAP.match(text, block.end)
        # Blank lines at the top of a text belong to its first block.
        start = block.start if found or text[: block.start].strip() else 0
        found.append(block._replace(start=start, end=gap.end() if gap else min(block.end + 1, len(text))))
    return tuple(found)


def _heading_lines(text: str) -> Iterator[Block]:
    return (Block(*line.span(), level=len(line[1])) for line in _HEADING_LINE.finditer(text))


def _parsed(text: str) -> Iterator[Block]:
    from webspace.text.markdown import block_tokens

    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for token in block_tokens(text, {}):
        if not token.map:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        if token.type == "heading_open" and token.level == 0:
            yield Block(start, end, level=int(token.tag[1]))
        elif token.type == "fence":
            # The line that closes it stands inside the same list items and quotes.
            indent = re.sub(r"[^>]", " ", text[start : text.index(token.markup, start)])
            yield Block(start, end, fence=indent + token.markup)


def headings(text: str) -> list[Heading]:
    sections = (block for block in headings_and_code(text) if block.level)
    titled = (Heading(each.level, _title(text[each.start : each.end]), each.start) for each in sections)
    return [heading for heading in titled if heading.title]


def _title(heading: str) -> str:
    heading = heading.strip()[:_LONGEST_TITLE]
    if "_" not in heading and (words := _TITLE_WITHOUT_MARKUP.fullmatch(heading)):
        return " ".join(words[1].split())
    from webspace.text.plain import plain_text, readable

    return readable(plain_text(heading)).rstrip("¶ ")
