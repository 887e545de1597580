"""The block structure of stored Markdown: paragraphs, headings and fenced code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

# A fence may sit inside list items and block quotes (CommonMark §4.5).
_OPENING_FENCE = re.compile(r"((?:[ >]|[-*+] |\d{1,9}[.)] )*)(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_LINK = re.compile(r"!?\[((?:\\.|[^\[\]\\])*)\]\((?:<[^<>]*>|(?:[^()]|\([^()]*\))*)\)")


@dataclass(frozen=True, slots=True)
class Block:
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
    start = position = level = 0
    fence = open_marker = ""
    finished = has_content = False
    for line in text.split("\n"):
        if open_marker:
            bare = line.strip(" >\t")
            if bare.startswith(open_marker) and not bare.strip(open_marker[0]):
                open_marker, finished = "", True
        elif not line.strip():
            finished = has_content
        else:
            opening = _OPENING_FENCE.match(line) if "```" in line or "~~~" in line else None
            heading = _HEADING.match(line)
            if has_content and (finished or opening or heading):
                yield Block(start, position, level, fence)
                start, fence = position, ""
            level = len(heading[1]) if heading else 0
            finished, has_content = bool(heading), True
            if opening:
                open_marker = opening[2]
                fence = re.sub(r"[^>]", " ", opening[1]) + open_marker
        position += len(line) + 1
    if start < len(text):
        yield Block(start, len(text), level, fence)


def headings(text: str) -> list[Heading]:
    return [
        Heading(block.level, _plain_title(text[block.start : block.end]), block.start)
        for block in blocks(text)
        if block.level
    ]


def _plain_title(line: str) -> str:
    title = _LINK.sub(r"\1", line.strip()[:2000].lstrip("#"))
    return re.sub(r"\\(\W|_)|[*`]", r"\1", title).strip().rstrip("¶").strip()
