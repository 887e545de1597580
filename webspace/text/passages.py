"""Cut a Markdown text into passages, which are ranked, and a passage into sentences, which are shown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from webspace.text.blocks import blocks
from webspace.text.plain import plain_text, readable
from webspace.text.sentences import sentence_spans

PASSAGE_CHARS = 800
#: The part of a link that a reader does not see.
LINK_TARGET = re.compile(r"\]\((?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: \"[^\"\n]{0,1000}+\")?\)")

# Where to cut a block that is too long, from the best place to the worst.
_CUTS = (
    re.compile(r"(?<![a-z,])\n+"),
    re.compile(r"[.!?]\s(?![a-z\d])|[。！？]"),
    re.compile(r"\n"),
    re.compile(r"[ ,、，]"),
)
_TAG = re.compile(r"</?(?:su[bp]|br)>|<!-- page \d+ -->")
_ENTITY = re.compile(r"&#?\w{1,32};")
_HEADING_MARKUP = re.compile(r"[\\`$\[<&*_~]")
_LINK_OR_CODE = re.compile(rf"\[[^\[\]\n]{{0,300}}+{LINK_TARGET.pattern}|`[^`\n]{{1,200}}+`")
# A line break in hard-wrapped prose: the line is long, and the next starts no list item, row or quote.
_WRAP = re.compile(r"(?<=[^\n]{40})(?<![\\|])(?<!  )\n(?! *(?:[-*+] |\d+[.)] |[|>#\n]|$))")
_TABLE_HEADER = re.compile(r"^ *\|.*\n *\|[-|: ]*-[-|: ]*$", re.MULTILINE)
_ROW = re.compile(r"[ >]*\|")
_LINE = re.compile(r".*\S")
_LONGEST_SENTENCE = 600
_LONGEST_HEADING = 200

Kind = Literal["prose", "heading", "row", "code"]


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    #: The nearest heading at or above it.
    heading: str
    #: Whether it starts inside a code block, where nothing is markup.
    in_code: bool
    #: If it starts inside a long table, the first line of that table.
    table_header: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence of prose, a heading, a table row, a short code block or a line of a long one."""

    start: int
    end: int
    kind: Kind


def passages(body: str, size: int = PASSAGE_CHARS) -> Iterator[Span]:
    """Runs of whole blocks of one section, up to `size` characters. A block over twice that is cut."""
    start = end = 0
    heading, only_heading = "", False
    for block in blocks(body):
        if end > start and (block.level or (block.end - start > size and not only_heading)):
            yield Span(start, end, heading, False)
            start = end
        if block.level:
            heading = _heading_text(body[block.start : min(block.end, block.start + 10 * _LONGEST_HEADING)])
        end, only_heading = block.end, bool(block.level)
        if end - start > 2 * size:
            table = _TABLE_HEADER.match(body, block.start, block.end)
            header = table[0].partition("\n")[0][:size] if table else ""
            for piece_start, piece_end in _pieces(body, start, end, size):
                is_inside = piece_start > block.start
                yield Span(
                    piece_start, piece_end, heading, is_inside and bool(block.fence), header * is_inside
                )
            start = end
    if body[start:end].strip():
        yield Span(start, end, heading, False)


def sentences(body: str, span: Span, longest: int = _LONGEST_SENTENCE) -> list[Sentence]:
    """The sentences of a passage. One that is far over `longest` characters comes in pieces."""
    longest = min(longest, _LONGEST_SENTENCE)
    return [
        Sentence(piece_start, piece_end, kind)
        for start, end, kind in _sentence_spans(body[span.start : span.end], span.in_code, longest)
        for piece_start, piece_end in _pieces(body, span.start + start, span.start + end, longest)
    ]


def table_header(body: str, row_start: int) -> tuple[int, int] | None:
    """The header and its rule, of the table that has a row at this place."""
    header = _TABLE_HEADER.search(body, body.rfind("\n\n", 0, row_start) + 1, row_start)
    return header.span() if header else None


def visible_words(markdown: str) -> str:
    """The words that a reader sees, for matching only. This is several times as fast as `plain_text`."""
    text = LINK_TARGET.sub("", markdown) if "](" in markdown else markdown
    text = _TAG.sub(" ", text) if "<" in text else text
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
    return text.replace("**", "").replace("\\_", "_")


def _sentence_spans(text: str, in_code: bool, longest: int) -> Iterator[tuple[int, int, Kind]]:
    if in_code:
        yield from ((*line.span(), "code") for line in _LINE.finditer(text))
        return
    for block in blocks(text):
        source = text[block.start : block.end].rstrip()
        spans: list[tuple[int, int, Kind]]
        if block.level or (block.fence and len(source) <= longest):
            spans = [
                (len(source) - len(source.lstrip("\n")), len(source), "heading" if block.level else "code")
            ]
        elif block.fence or _ROW.match(source.lstrip("\n")):
            spans = [(*line.span(), "code" if block.fence else "row") for line in _LINE.finditer(source)]
        else:
            # Hide the full stops in links and code, and the line breaks that end nothing. Offsets stay.
            masked = _WRAP.sub(" ", _LINK_OR_CODE.sub(lambda match: "X" * len(match[0]), source))
            spans = [(start, end, "prose") for start, end in sentence_spans(masked)]
        yield from ((block.start + start, block.start + end, kind) for start, end, kind in spans)


def _heading_text(line: str) -> str:
    text = readable(plain_text(line)) if _HEADING_MARKUP.search(line) else readable(line.strip().lstrip("#"))
    return text.rstrip("¶ ")[:_LONGEST_HEADING]


def _pieces(body: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = _cut(body, start, start + size) if end - start > size * 3 // 2 else end
        yield start, cut
        start = cut


def _cut(body: str, start: int, limit: int) -> int:
    for pattern in _CUTS:
        if ends := [match.end() for match in pattern.finditer(body, (3 * start + limit) // 4, limit)]:
            return ends[-1]
    return limit
