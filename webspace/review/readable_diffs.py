"""The differences between two Markdown texts as a reader sees them: no markup, and rows under their heads."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator

from webspace.find.snippets import with_bracketed_references
from webspace.review.typeset.excerpts import formulas_of
from webspace.review.word_diffs import Hunk, Segment, diff_words
from webspace.text.plain import BREAK, CONTROLS, MATH, MATH_END, plain_text, readable

_CONTEXT = 160
_FORMULA = re.compile(f"{MATH}([^{MATH}{MATH_END}\n]*+){MATH_END}")
# Each formula becomes one character of a private-use plane, so that neither a change nor a cut can split it.
_FIRST_STAND_IN = 0xF0000
_MOST_FORMULAS = 60_000
# `plain_text` would drop the tildes, and a price that is crossed out has changed.
_TILDES = "\ufdd0"
_LINK = re.compile(
    r"""\[([^\[\]\n]*+)\]               # its words
        \(((?:[^\s()]|\([^\s()]*+\))*+)\)  # its address, which may hold a pair of brackets""",
    re.VERBOSE,
)


def readable_hunks(old: str, new: str) -> list[Hunk]:
    stand_ins: dict[str, str] = {}
    before, after = _readable_lines(old, stand_ins), _readable_lines(new, stand_ins)
    formulas = {ord(stand_in): tex for tex, stand_in in stand_ins.items()}
    old_heads, new_heads = _heads(before), _heads(after)
    hunks, every_formula = [], formulas_of(old) | formulas_of(new)
    for hunk in diff_words("\n".join(before), "\n".join(after), context=_CONTEXT, whole_rows=True):
        heads = ""
        if all(_is_row(line) for line in f"{hunk.old}\n{hunk.new}".split("\n") if line):
            heads = new_heads.get(hunk.new_line) or old_heads.get(hunk.old_line, "")
        segments = tuple(Segment(each.kind, each.text.translate(formulas)) for each in hunk.segments)
        heads = heads.translate(formulas)
        hunks.append(dataclasses.replace(hunk, segments=segments, heads=heads, formulas=every_formula))
    hunks = sorted([*hunks, *_moved_links(old, new)], key=lambda hunk: hunk.new_line)
    # If nothing but the markup differs, the markup is what there is to show.
    return hunks or diff_words(old, new, context=_CONTEXT)


def rows_of(hunk: Hunk) -> list[list[list[Segment]]]:
    """The rows of a hunk that has `heads`, the old and then the new. A cell is a list of segments."""
    rows: list[list[list[Segment]]] = []
    for other_side in ("added", "removed"):
        rows.append([[]])
        for segment in (each for each in hunk.segments if each.kind != other_side):
            for piece in re.split(r"((?<!\S)\|(?!\S)|\n)", segment.text):
                if piece == "\n":
                    rows.append([[]])
                elif piece == "|":
                    rows[-1].append([])
                elif piece:
                    rows[-1][-1].append(Segment(segment.kind if piece.strip() else "same", piece))
    # There is nothing before a row's first bar, or after its last.
    return [row[1:-1] for row in rows if row[1:-1]]


def _readable_lines(markdown: str, stand_ins: dict[str, str]) -> list[str]:
    def stand_in(formula: re.Match[str]) -> str:
        if len(stand_ins) >= _MOST_FORMULAS:
            return formula[1]
        return stand_ins.setdefault(formula[1], chr(_FIRST_STAND_IN + len(stand_ins)))

    plain = plain_text(re.sub(r"(?<!~)~~(?!~)", _TILDES, markdown)).replace(_TILDES, "~~")
    lines = []
    for line in _FORMULA.sub(stand_in, with_bracketed_references(plain)).split("\n"):
        if line.startswith(BREAK) and line.rstrip(" ").endswith(BREAK):
            cells = (readable(cell).replace("|", "¦") for cell in line.strip(" ").split(BREAK)[1:-1])
            line = f"| {' | '.join(cells)} |"
        elif CONTROLS.search(line) or BREAK in line:  # code has neither, and keeps its spaces
            line = readable(line)
        lines.append(line)
    return lines


def _is_row(line: str) -> bool:
    return line.startswith("| ") and line.endswith(" |")


def _heads(lines: list[str]) -> dict[int, str]:
    """For each row of a table, by its line from 1, the table's first row. The rule under it is blank."""
    heads: dict[int, str] = {}
    for index, line in enumerate(lines):
        if not _is_row(line):
            continue
        if index in heads:
            heads[index + 1] = heads[index]
        elif index > 1 and not lines[index - 1] and _is_row(lines[index - 2]) and index - 1 not in heads:
            heads[index + 1] = lines[index - 2]
    return heads


def _moved_links(old: str, new: str) -> Iterator[Hunk]:
    """Links that read the same and lead elsewhere."""
    before, after = (
        {
            link[1]: (number, link[2])
            for number, line in enumerate(text.split("\n"), 1)
            for link in _LINK.finditer(line)
        }
        for text in (old, new)
    )
    for words, (new_line, address) in after.items():
        old_line, was = before.get(words, (new_line, address))
        if was != address and f"[{words}]({was})" not in new:
            lead = Segment("same", f"The address of “{readable(plain_text(words))}”: ")
            yield Hunk(old_line, new_line, (lead, Segment("removed", was), Segment("added", address)))
