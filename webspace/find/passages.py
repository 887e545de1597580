"""Cut a Markdown text into passages, which are ranked, and a passage into sentences, which are shown."""

from __future__ import annotations

import bisect
import html
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from webspace.text.blocks import Block, blocks, headings_and_code
from webspace.text.plain import plain_text, readable
from webspace.text.sentences import sentence_spans

PASSAGE_CHARS = 800
#: The part of a link that a reader does not see.
LINK_TARGET = re.compile(r"\]\((?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: \"[^\"\n]{0,1000}+\")?\)")

# Where to cut a block that is too long, from the best place to the worst.
_CUTS = (
    re.compile(r"\n(?<![a-z,]\n)\n*"),
    re.compile(r"[.!?]\s(?![a-z\d])|[。！？]"),
    re.compile(r"\n"),
    re.compile(r"[ ,、，]"),
)
_TAG = re.compile(r"</?(?:sup|br)>|<!-- page \d+ -->")
_ENTITY = re.compile(r"&#?\w{1,32};")
_LINK_OR_CODE = re.compile(rf"\[[^\[\]\n]{{0,300}}+{LINK_TARGET.pattern}|`[^`\n]{{1,200}}+`")
# A line break in hard-wrapped prose: the line is long, and the next starts no list item, row or quote.
_WRAP = re.compile(r"(?<=[^\n]{40})(?<![\\|])(?<!  )\n(?! *(?:[-*+] |\d+[.)] |[|>#\n]|$))")
_TABLE_HEADER = re.compile(r"^ *+\|.*+\n *+\|[|: ]*+-[-|: ]*+$", re.MULTILINE)
_ROW = re.compile(r"[ >]*\|")
_LINE = re.compile(r".*\S")
_LONGEST_SENTENCE = 600
_LONGEST_TABLE_HEADER = 5000
_LONGEST_HEADING = 200
_LONGEST_HEADING_LINE = 1000

Kind = Literal["prose", "heading", "row", "code"]


class Span(NamedTuple):
    start: int
    end: int
    #: The line of the nearest heading at or above it, in Markdown.
    heading: str
    #: Whether it starts inside a code block, where nothing is markup.
    in_code: bool
    #: If it starts inside a long table, the first line of that table.
    table_header: str = ""


class Sentence(NamedTuple):
    """A sentence of prose, a heading, a table row, a short code block or a line of a long one."""

    start: int
    end: int
    kind: Kind


def passages(body: str, size: int = PASSAGE_CHARS) -> Iterator[Span]:
    """Runs of whole blocks of one section, up to `size` characters. A block over twice that is cut."""
    marked = list(headings_and_code(body))
    code = _Code([block for block in marked if block.fence])
    sections = [Block(0, 0), *(block for block in marked if block.level)]
    for opening, stop in zip(sections, [*(block.start for block in sections[1:]), len(body)], strict=True):
        heading = body[opening.start : min(opening.end, opening.start + _LONGEST_HEADING_LINE)].strip()
        start, first_block = opening.start, opening.end
        while start < stop:
            end = stop if stop - start <= size else _blocks_end(body, first_block, start + size, stop, code)
            if end - start <= 2 * size:
                yield Span(start, end, heading, False)
            else:
                table = _TABLE_HEADER.match(body, first_block, end)
                header = table[0].partition("\n")[0][:size] if table else ""
                for cut, cut_end in _pieces(body, start, end, size):
                    yield Span(cut, cut_end, heading, bool(code.around(cut)), header * (cut > first_block))
            start = first_block = end


def heading_text(line: str) -> str:
    """A `Span.heading` as a reader sees it."""
    return readable(plain_text(line)).rstrip("¶ ")[:_LONGEST_HEADING]


def sentences(body: str, span: Span, longest: int = _LONGEST_SENTENCE) -> list[Sentence]:
    """The sentences of a passage. One that is far over `longest` characters comes in pieces."""
    longest = min(longest, _LONGEST_SENTENCE)
    whole: list[Sentence] = []
    for start, end, kind in _sentence_spans(body[span.start : span.end], span.in_code, longest):
        found = Sentence(span.start + start, span.start + end, kind)
        if whole and _goes_on(body, whole[-1], found):
            found = found._replace(start=whole.pop().start)
        whole.append(found)
    return [
        Sentence(*piece, kind) for start, end, kind in whole for piece in _pieces(body, start, end, longest)
    ]


def table_header(body: str, row_start: int) -> tuple[int, int] | None:
    """The header and its rule, of the table that has a row at this place."""
    start = body.rfind("\n\n", 0, row_start) + 1
    header = _TABLE_HEADER.search(body, start, min(row_start, start + _LONGEST_TABLE_HEADER))
    return header.span() if header else None


def visible_words(markdown: str) -> str:
    """The words that a reader sees, for matching only. This is several times as fast as `plain_text`."""
    text = LINK_TARGET.sub("", markdown) if "](" in markdown else markdown
    text = _TAG.sub(" ", text).replace("<sub>", "").replace("</sub>", "") if "<" in text else text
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
            # A table's header is shown with each row, so it is no sentence of its own.
            header = None if block.fence else _TABLE_HEADER.match(source)
            lines = list(_LINE.finditer(source, header.end() if header else 0)) or _LINE.finditer(source)
            spans = [(*line.span(), "code" if block.fence else "row") for line in lines]
        else:
            # Hide the full stops in links and code, and the line breaks that end nothing. Offsets stay.
            masked = _WRAP.sub(" ", _LINK_OR_CODE.sub(lambda match: "X" * len(match[0]), source))
            spans = [(start, end, "prose") for start, end in sentence_spans(masked)]
        yield from ((block.start + start, block.start + end, kind) for start, end, kind in spans)


def _goes_on(body: str, first: Sentence, second: Sentence) -> bool:
    """Whether these are one sentence that a line or page break has split, as in the text of a PDF."""
    is_open = body[first.end - 1].isalnum() or body[first.end - 1] == ","
    return first.kind == second.kind == "prose" and is_open and body[second.start].islower()


class _Code:
    """The code blocks of a text, in order."""

    def __init__(self, found: list[Block]) -> None:
        self._blocks = found
        self._starts = [block.start for block in found]

    def around(self, position: int) -> Block | None:
        """The one that a cut at this position would split."""
        before = bisect.bisect_left(self._starts, position)
        return self._blocks[before - 1] if before and position < self._blocks[before - 1].end else None


def _blocks_end(body: str, first_block: int, limit: int, stop: int, code: _Code) -> int:
    """The end of the last block that fits before `limit`, or of the first block if none does."""
    gap = body.rfind("\n\n", first_block, limit)
    gap = body.find("\n\n", first_block, stop) if gap < 0 else gap
    end = stop if gap < 0 else gap + 2
    if block := code.around(end):
        return block.start if block.start > first_block else block.end
    return end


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
