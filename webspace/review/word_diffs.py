"""Word-level differences between two texts, as data that a terminal or an HTML page can show."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from webspace.text.folding import UNSPACED

Kind = Literal["same", "removed", "added"]
_Change = tuple[int, int, int, int]

# A figure is one token, so that 2.5 becoming 2.7 shows whole.
_TOKEN = re.compile(
    rf"\d++(?:[.,]\d++)++|(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])++|[^\S\n]++|.", re.S
)
# difflib takes quadratic time or worse, so it is used only on small gaps, and its total work is limited.
_MAX_EXACT_CELLS = 90_000
_EXACT_BUDGET = 6_000_000
_MAX_DEPTH = 6


@dataclass(frozen=True)
class Segment:
    kind: Kind
    text: str


@dataclass(frozen=True)
class Hunk:
    """Changes that lie close together. The first and last segments are context, where there is any."""

    #: The line of the first change in each text, counted from 1.
    old_line: int
    new_line: int
    segments: tuple[Segment, ...]
    #: Whether the context stops short of the start or the end of its line.
    cut_before: bool = False
    cut_after: bool = False
    #: If it is rows of a table and was made for reading, the row of column heads.
    heads: str = ""
    #: If it was made for reading, the formulas of both texts.
    formulas: frozenset[str] = frozenset()

    @property
    def old(self) -> str:
        return "".join(segment.text for segment in self.segments if segment.kind != "added")

    @property
    def new(self) -> str:
        return "".join(segment.text for segment in self.segments if segment.kind != "removed")

    def marked(self) -> str:
        """The hunk in the notation of `git diff --word-diff`."""
        forms = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
        text = "".join(forms[segment.kind].format(segment.text) for segment in self.segments)
        text = "…" * self.cut_before + text + "…" * self.cut_after
        return f"{self.heads}\n{text}" if self.heads else text


def diff_words(old: str, new: str, *, context: int = 80, whole_rows: bool = False) -> list[Hunk]:
    """The changes from `old` to `new`, with up to `context` characters of the same line on each side.

    With `whole_rows`, the row of a table is not cut.
    """
    segments = diff_segments(old, new)
    rows = {n for n, line in enumerate(old.split("\n"), 1) if whole_rows and line.startswith("| ")}
    hunks: list[Hunk] = []
    current: list[Segment] = []
    old_line = new_line = 1
    start, cut_before = (1, 1), False
    for index, segment in enumerate(segments):
        reach = len(old) if old_line in rows else context
        if segment.kind != "same":
            if not current:
                before = segments[index - 1].text.rpartition("\n")[2] if index else ""
                lead = _clip(before[::-1], reach)[::-1]
                start, cut_before = (old_line, new_line), lead != before
                current = [Segment("same", lead)] if lead else []
            current.append(segment)
        elif current and index + 1 < len(segments) and _joins(segment.text, reach):
            current.append(segment)
        elif current:
            after = "" if current[-1].text.endswith("\n") and current[0].kind != "same" else segment.text
            after = after.partition("\n")[0]
            tail = _clip(after, reach)
            current += [Segment("same", tail)] if tail else []
            hunks.append(Hunk(*start, tuple(current), cut_before, tail != after))
            current = []
        old_line += segment.text.count("\n") * (segment.kind != "added")
        new_line += segment.text.count("\n") * (segment.kind != "removed")
    return [*hunks, Hunk(*start, tuple(current), cut_before)] if current else hunks


def diff_segments(old: str, new: str) -> list[Segment]:
    """Both texts in full. Without the added segments they spell `old`; without the removed ones, `new`."""
    matcher = _Matcher()
    old_lines, new_lines = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    segments: list[Segment] = []
    same: list[str] = []
    done = 0
    for a0, a1, b0, b1 in _merged(list(matcher.changes(old_lines, new_lines)), old_lines):
        same += old_lines[done:a0]
        a, b = _TOKEN.findall("".join(old_lines[a0:a1])), _TOKEN.findall("".join(new_lines[b0:b1]))
        position = 0
        for i0, i1, j0, j1 in _merged(list(matcher.changes(a, b)), a):
            segments.append(Segment("same", "".join(same + a[position:i0])))
            segments += [Segment("removed", "".join(a[i0:i1])), Segment("added", "".join(b[j0:j1]))]
            same, position = [], i1
        same += a[position:]
        done = a1
    segments.append(Segment("same", "".join(same + old_lines[done:])))
    return [segment for segment in segments if segment.text]


def _joins(between: str, context: int) -> bool:
    return len(between) <= 2 * context and "\n" not in between


def _clip(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    return text[: space if (space := text.rfind(" ", size // 2, size + 1)) > 0 else size]


def _merged(changes: list[_Change], old: list[str]) -> list[_Change]:
    """Changes with nothing but white space between them read better as one."""
    merged: list[_Change] = []
    for a0, a1, b0, b1 in changes:
        if merged and not "".join(old[merged[-1][1] : a0]).strip():
            a0, _, b0, _ = merged.pop()
        merged.append((a0, a1, b0, b1))
    return merged


class _Matcher:
    """Patience diff: items that occur once on each side anchor the match, and the gaps are done in turn."""

    def __init__(self) -> None:
        self.budget = _EXACT_BUDGET

    def changes(
        self, a: list[str], b: list[str], x: int = 0, y: int = 0, depth: int = 0
    ) -> Iterator[_Change]:
        head = _common_length(a, b)
        a, b, x, y = a[head:], b[head:], x + head, y + head
        tail = _common_length(a[::-1], b[::-1])
        a, b = a[: len(a) - tail], b[: len(b) - tail]
        if not a and not b:
            return
        anchors = _anchors(a, b) if a and b and depth < _MAX_DEPTH else []
        if anchors:
            i = j = 0
            for next_i, next_j in [*anchors, (len(a), len(b))]:
                if a[i:next_i] != b[j:next_j]:
                    yield from self.changes(a[i:next_i], b[j:next_j], x + i, y + j, depth + 1)
                i, j = next_i + 1, next_j + 1
        elif 1 < len(a) * len(b) <= min(_MAX_EXACT_CELLS, self.budget):
            self.budget -= len(a) * len(b) * (1 + min(len(a), len(b)) // 16)
            for tag, i0, i1, j0, j1 in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
                if tag != "equal":
                    yield x + i0, x + i1, y + j0, y + j1
        elif len(a) == len(b):
            yield from ((x + i, x + i + 1, y + i, y + i + 1) for i in range(len(a)) if a[i] != b[i])
        else:
            yield x, x + len(a), y, y + len(b)


def _common_length(a: list[str], b: list[str]) -> int:
    return next((i for i, (p, q) in enumerate(zip(a, b, strict=False)) if p != q), min(len(a), len(b)))


def _anchors(a: list[str], b: list[str]) -> list[tuple[int, int]]:
    """Matching positions, in order, of items that occur once on each side. If none does, try runs of six."""
    for size in (1, 6):
        left, right = (list(zip(*(side[i:] for i in range(size)), strict=False)) for side in (a, b))
        in_left, in_right = Counter(left), Counter(right)
        places = {item: j for j, item in enumerate(right) if in_right[item] == 1 and in_left.get(item) == 1}
        if pairs := [(i, places[item]) for i, item in enumerate(left) if item in places]:
            return _longest_chain(pairs)
    return []


def _longest_chain(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ends: list[int] = []
    last: list[int] = []
    previous: list[int] = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        previous.append(last[length - 1] if length else -1)
        ends[length : length + 1] = [j]
        last[length : length + 1] = [index]
    chain, index = [], last[-1]
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]
