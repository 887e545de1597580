"""Find the words to highlight in parsed Markdown."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from markdown_it.token import Token

_WITH_TEXT = ("text", "code_inline", "math_inline", "math_block", "fence", "code_block")
_BEFORE_WORDS = '"“‘«「『$€£¥'
_AFTER_WORDS = re.compile(r"[%°.!?。！？\"”’»」』]*")
# How far a passage may run past its first line. A quote's ellipsis can skip this much.
_REACH = 10_000
_MAX_STARTS = 20


@dataclass(frozen=True)
class Mark:
    """A passage to highlight. Only the letters and digits of `text` count; with none, the whole line does."""

    #: Becomes the `id` of the place where the passage starts.
    id: str
    text: str
    #: Lines of the Markdown, counted from 1. Without `end_line`, the passage may run on past `line`.
    line: int
    end_line: int | None = None
    css_class: str = ""
    #: HTML to put after the passage. It is not escaped.
    after: str = ""


@dataclass(frozen=True)
class Stretch:
    """The part of one token's text that a mark covers."""

    mark: Mark
    start: int
    end: int
    is_first: bool
    is_last: bool


@dataclass(frozen=True)
class _Run:
    token: Token
    line: int
    end_line: int


def letters(text: str) -> str:
    """The letters and digits of a text, in one case and one form."""
    return "".join(char for char in unicodedata.normalize("NFKD", text).casefold() if char.isalnum())


def place_marks(tokens: Sequence[Token], marks: Sequence[Mark]) -> None:
    """List, as `meta["stretches"]` of each token, the parts of its text that are marked."""
    runs = list(_runs(tokens)) if marks else []
    for mark in marks:
        first = bisect_left(runs, mark.line, key=lambda run: run.end_line)
        covered = _words(_within_reach(runs, first, mark), mark) or _whole_lines(runs, first, mark)
        for number, (token, start, end) in enumerate(covered, 1):
            stretch = Stretch(mark, start, end, number == 1, number == len(covered))
            token.meta.setdefault("stretches", []).append(stretch)


def _runs(tokens: Sequence[Token]) -> Iterator[_Run]:
    start = end = 0
    for token in tokens:
        start, end = token.map or (start, end)
        for part in token.children or [token]:
            if part.type in _WITH_TEXT and part.content:
                yield _Run(part, start + 1, end)


def _within_reach(runs: list[_Run], first: int, mark: Mark) -> list[Token]:
    tokens = []
    room = len(mark.text) + (_REACH if re.search(r"…|\.\.\.", mark.text) else len(mark.text) + 200)
    for run in islice(runs, first, None):
        if run.line > (mark.end_line or mark.line):
            if mark.end_line or room < 0:
                break
            room -= len(run.token.content)
        tokens.append(run.token)
    return tokens


def _whole_lines(runs: list[_Run], first: int, mark: Mark) -> list[tuple[Token, int, int]]:
    """For a mark whose words are not found, so that it still leads somewhere near."""
    last_line = max(mark.end_line or mark.line, runs[first].line) if first < len(runs) else 0
    end = bisect_left(runs, last_line + 1, key=lambda run: run.line)
    return [(run.token, 0, len(run.token.content)) for run in runs[first:end]]


def _words(tokens: list[Token], mark: Mark) -> list[tuple[Token, int, int]]:
    if not (wanted := letters(mark.text)):
        return []
    places = [
        (letter, number, offset)
        for number, token in enumerate(tokens)
        for offset, char in enumerate(token.content)
        for letter in letters(char)
    ]
    span = _shortest_span("".join(letter for letter, _, _ in places), wanted)
    if span is None:
        return []
    (_, first, start), (_, last, end) = places[span[0]], places[span[1]]
    start = len(tokens[first].content[:start].rstrip(_BEFORE_WORDS))
    closing = _AFTER_WORDS.match(tokens[last].content, end + 1)
    end = closing.end() if closing else end + 1
    return [
        (token, start if number == first else 0, end if number == last else len(token.content))
        for number, token in enumerate(tokens[first : last + 1], first)
    ]


def _shortest_span(text: str, wanted: str) -> tuple[int, int] | None:
    """The first and last position of `wanted`. The text may have more in between, such as a note's number."""
    if (start := text.find(wanted)) >= 0:
        return start, start + len(wanted) - 1
    spans: list[tuple[int, int]] = []
    start = -1
    while len(spans) < _MAX_STARTS:
        end = start
        for letter in wanted:
            if (end := text.find(letter, end + 1)) < 0:
                return min(spans, key=lambda span: span[1] - span[0], default=None)
        start = end + 1
        for letter in reversed(wanted):
            start = text.rfind(letter, 0, start)
        spans.append((start, end))
    return min(spans, key=lambda span: span[1] - span[0])
