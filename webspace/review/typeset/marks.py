"""Find the words to highlight in parsed Markdown."""

from __future__ import annotations

import functools
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from markdown_it.token import Token

from webspace.text.folding import UNSPACED

Span = tuple[int, int]
#: Gives the parts of a passage's text to point at.
Pointer = Callable[[str], Iterable[Span]]

_WITH_TEXT = ("text", "code_inline", "math_inline", "math_block", "fence", "code_block")
_BEFORE_WORDS = '"“‘«「『$€£¥'
_AFTER_WORDS = re.compile(r"[%°.!?。！？\"”’»」』]*")
# How far a passage may run past its first line. A quote's ellipsis can skip this much.
_REACH = 10_000
_MAX_STARTS = 20
# Anywhere but between two letters or digits of a script that has spaces.
_WORD_EDGE = rf"(?:(?<![^\W_{UNSPACED}])|(?![^\W_{UNSPACED}]))"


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
    #: How often the same words stand earlier on `line`.
    nth: int = 0
    #: Finds the words within the passage that matter most, such as those that were searched for.
    pointer: Pointer | None = None
    pointed_class: str = "sought"


@dataclass(frozen=True)
class Stretch:
    """The part of one token's text that a mark covers."""

    mark: Mark
    start: int
    end: int
    is_first: bool
    is_last: bool
    #: What the mark's pointer found, as places in the token's text.
    pointed: tuple[Span, ...] = ()


@dataclass(frozen=True)
class _Run:
    token: Token
    #: The lines of its block, and its own first line.
    line: int
    end_line: int
    own_line: int


def letters(text: str) -> str:
    """The letters and digits of a text, in one case and one form."""
    return "".join(char for char in unicodedata.normalize("NFKD", text).casefold() if char.isalnum())


_letters_of = functools.lru_cache(4096)(letters)


def at_words(phrases: Iterable[str]) -> Pointer:
    """A pointer at these phrases, each as whole words. They are expected in order, but need not be."""

    def pointer(text: str) -> Iterator[Span]:
        position = 0
        for phrase in phrases:
            if not (parts := re.findall(rf"[^\W_{UNSPACED}]+|\w", phrase)):
                continue
            # Markup and citation marks were taken out of the phrase, so any punctuation may lie between.
            words = r"[\W_]*(?:\[\d+\]\W*)?".join(map(re.escape, parts))
            pattern = re.compile(rf"(?<!\d[.,]){_WORD_EDGE}{words}{_WORD_EDGE}(?![.,]\d)%?", re.IGNORECASE)
            if found := pattern.search(text, position) or pattern.search(text):
                position = found.end()
                yield found.span()

    return pointer


def place_marks(tokens: Sequence[Token], marks: Sequence[Mark]) -> None:
    """List, as `meta["stretches"]` of each token, the parts of its text that are marked."""
    runs = list(_runs(tokens)) if marks else []
    for mark in marks:
        first = bisect_left(runs, mark.line, key=lambda run: run.end_line)
        covered = _words(_within_reach(runs, first, mark), mark) or _whole_lines(runs, first, mark)
        pointed = _pointed(covered, mark.pointer)
        for number, ((token, start, end), spans) in enumerate(zip(covered, pointed, strict=True), 1):
            stretch = Stretch(mark, start, end, number == 1, number == len(covered), spans)
            token.meta.setdefault("stretches", []).append(stretch)


def _pointed(covered: list[tuple[Token, int, int]], pointer: Pointer | None) -> Iterator[tuple[Span, ...]]:
    """For each piece of a passage, the places in its token that the pointer finds in the whole passage."""
    # Two pieces may be two cells of a table, so a space keeps their words apart.
    whole = " ".join(token.content[start:end] for token, start, end in covered)
    spans = list(pointer(whole)) if pointer else []
    position = 0
    for _, start, end in covered:
        shifted = ((max(start, a + start - position), min(end, b + start - position)) for a, b in spans)
        yield tuple((a, b) for a, b in shifted if a < b)
        position += end - start + 1


def _runs(tokens: Sequence[Token]) -> Iterator[_Run]:
    start = end = 0
    for token in tokens:
        start, end = token.map or (start, end)
        own_line = start + 1 + (token.type == "fence")
        for part in token.children or [token]:
            if part.type in _WITH_TEXT and part.content:
                yield _Run(part, start + 1, end, own_line)
            own_line += part.type in ("softbreak", "hardbreak")


def _within_reach(runs: list[_Run], first: int, mark: Mark) -> list[_Run]:
    reached = []
    room = len(mark.text) + (_REACH if re.search(r"…|\.\.\.", mark.text) else len(mark.text) + 200)
    for run in islice(runs, first, None):
        if run.line > (mark.end_line or mark.line):
            if mark.end_line or room < 0:
                break
            room -= len(run.token.content)
        reached.append(run)
    return reached


def _whole_lines(runs: list[_Run], first: int, mark: Mark) -> list[tuple[Token, int, int]]:
    """For a mark whose words are not found, so that it still leads somewhere near."""
    last_line = max(mark.end_line or mark.line, runs[first].line) if first < len(runs) else 0
    end = bisect_left(runs, last_line + 1, key=lambda run: run.line)
    return [(run.token, 0, len(run.token.content)) for run in runs[first:end]]


def _words(runs: list[_Run], mark: Mark) -> list[tuple[Token, int, int]]:
    if not (wanted := letters(mark.text)):
        return []
    tokens = [run.token for run in runs]
    places = []
    # A paragraph or a code block may have the same words on an earlier line.
    above = 0
    for number, run in enumerate(runs):
        line = run.own_line
        for offset, char in enumerate(run.token.content):
            places += [(letter, number, offset) for letter in _letters_of(char)]
            if line < mark.line:
                above = len(places)
            line += char == "\n"
    text = "".join(letter for letter, _, _ in places)
    span = _exact_span(text, wanted, above, mark.nth) or _exact_span(text, wanted, 0, 0)
    span = span or _shortest_span(text, wanted)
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


def _exact_span(text: str, wanted: str, start: int, nth: int) -> Span | None:
    """The first and last position of `wanted`, after `nth` others."""
    places = re.compile(re.escape(wanted)).finditer(text, start)
    found = next(islice(places, nth, None), None)
    return (found.start(), found.end() - 1) if found else None


def _shortest_span(text: str, wanted: str) -> Span | None:
    """The same when the text has more in between, such as a note's number."""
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
