"""Cut a Markdown text into passages: the unit that is searched and shown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from webspace.text.blocks import blocks
from webspace.text.plain import CONTROLS, plain_text, readable
from webspace.text.terms import searchable

PASSAGE_CHARS = 800

_CUTS = (re.compile(r"\n+"), re.compile(r"[.!?] |[。！？]"), re.compile(r"[ ,、，]"))


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    #: The nearest heading at or above it.
    heading: str
    #: Whether that heading is part of it.
    opens_section: bool
    #: Whether it starts inside a code block, where nothing is markup.
    in_code: bool


def passages(body: str, size: int = PASSAGE_CHARS) -> Iterator[Span]:
    """Runs of whole blocks of one section, up to `size` characters. A block over twice that is cut."""
    start = end = 0
    heading, opens, only_heading = "", False, False
    for block in blocks(body):
        if end > start and (block.level or (block.end - start > size and not only_heading)):
            yield Span(start, end, heading, opens, False)
            start, opens = end, False
        if block.level:
            title = body[block.start : min(block.end, block.start + 2000)]
            heading, opens = readable(plain_text(title)).rstrip("¶ ")[:200], True
        end, only_heading = block.end, bool(block.level)
        if end - start > 2 * size:
            while start < end:
                cut = _cut(body, start, start + size) if end - start > size * 3 // 2 else end
                yield Span(start, cut, heading, opens, bool(block.fence) and start > block.start)
                start, opens = cut, False
    if body[start:end].strip():
        yield Span(start, end, heading, opens, False)


def reader_text(markdown: str, in_code: bool) -> str:
    """A passage without its markup and link targets, line for line."""
    return markdown if in_code else plain_text(markdown)


def columns(body: str, span: Span, title: str = "") -> tuple[str, str, str]:
    """What is indexed of a passage: the titles above it, the titles in it, and its text."""
    own = [title if span.start == 0 else "", span.heading if span.opens_section else ""]
    text = CONTROLS.sub("", reader_text(body[span.start : span.end], span.in_code).replace("\x01", " "))
    return searchable(f"{title}\n{span.heading}"), searchable("\n".join(own)), searchable(text)


def _cut(body: str, start: int, limit: int) -> int:
    for pattern in _CUTS:
        if ends := [match.end() for match in pattern.finditer(body, (start + limit) // 2, limit)]:
            return ends[-1]
    return limit
