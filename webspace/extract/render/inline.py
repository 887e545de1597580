"""The runs of one block as a line of Markdown."""

from __future__ import annotations

import re
from collections.abc import Mapping

from webspace.escaping import STAND_INS, disguise, escape_address, guard_brackets, is_punctuation, reveal
from webspace.extract.tree import Run

_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_LINK = "link"
_AUTOLINK = re.compile(r"https?://[^\s<>]+")
_MARKUP = frozenset("*~`[]()<>$!\\" + STAND_INS)

#: A run with the marks that have not been written yet.
_Pending = tuple[Run, tuple[str, ...]]


class InlineWriter:
    """Writes lines that `escaping.finish` completes. `notes` has the label of each footnote in the output."""

    def __init__(self, notes: Mapping[str, str]) -> None:
        self._notes = notes

    def write(self, runs: list[Run], line_break: str, ignore: tuple[str, ...] = ()) -> str:
        if len(runs) == 1 and runs[0].kind == "text" and not runs[0].style.marks and not runs[0].style.href:
            return disguise(runs[0].text)
        text = self._write([(run, _marks(run, ignore)) for run in runs])
        return line_break.join(filter(None, map(str.strip, text.split("\n"))))

    def _write(self, items: list[_Pending]) -> str:
        pieces: list[tuple[str, str]] = []
        start = 0
        while start < len(items):
            run, marks = items[start]
            if not marks:
                pieces.append(("", self._atom(run)))
                start += 1
                continue
            # The mark that lasts longest goes outside. Code holds nothing but text, so it comes last.
            candidates = [mark for mark in marks if mark != "code"] or ["code"]
            end, mark = max(
                ((_extent(items, start, mark), mark) for mark in candidates), key=lambda pair: pair[0]
            )
            pieces += self._group(mark, items[start:end])
            start = end
        return _join([piece for piece in pieces if piece[1]])

    def _group(self, mark: str, items: list[_Pending]) -> list[tuple[str, str]]:
        if mark == "code":
            inner = "".join(run.text for run, _ in items)
        else:
            inner = self._write([(run, tuple(one for one in marks if one != mark)) for run, marks in items])
        core = inner.strip()
        if not core:
            return [("", inner)]
        lead, trail = inner[: len(inner) - len(inner.lstrip())], inner[len(inner.rstrip()) :]
        if mark == "code":
            piece = ("code", code_span(core))
        elif mark == _LINK:
            piece = ("", _link(core, items[0][0].style.href or ""))
        elif mark in _DELIMITERS:
            piece = (mark, core)
        else:
            only_notes = all(run.kind == "note" or not run.text.strip("[](), ") for run, _ in items)
            notes = "".join(self._atom(run) for run, _ in items if run.kind == "note") if only_notes else ""
            piece = ("", notes or (core if core in ("®", "™", "©") else f"<{mark}>{core}</{mark}>"))
        return [("", lead), piece, ("", trail)]

    def _atom(self, run: Run) -> str:
        if run.kind == "break":
            return "\n"
        if run.kind == "formula" or (run.kind == "image" and run.target):
            return f"![{guard_brackets(disguise(run.text))}]({escape_address(run.target)})"
        if run.kind == "math":
            fence = "$$" if run.target else "$"
            return fence + inert_tex(run.text) + fence
        if run.kind == "note":
            return f"[^{self._notes[run.text]}]" if run.text in self._notes else disguise(f"[{run.text}]")
        return run.text if run.kind == "task" else disguise(run.text)


def code_span(text: str) -> str:
    text = text.strip()
    ticks = "`" * max(map(len, re.findall("`+", text)), default=0)
    return f"`{ticks} {text} {ticks}`" if ticks else f"`{text}`"


def inert_tex(tex: str) -> str:
    """Spaces mean nothing to TeX, and keep a reader without math from seeing a tag or a link."""
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\g<0> ", tex)


def _marks(run: Run, ignore: tuple[str, ...]) -> tuple[str, ...]:
    marks = run.style.marks
    if run.kind != "text":
        marks = tuple(
            mark for mark in marks if mark in ("sup", "sub") or (run.kind == "math" and mark == "del")
        )
    if ignore:
        marks = tuple(mark for mark in marks if mark not in ignore)
    return (_LINK, *marks) if run.style.href and run.kind != "note" else marks


def _extent(items: list[_Pending], start: int, mark: str) -> int:
    href = items[start][0].style.href
    end = start + 1
    while end < len(items):
        run, marks = items[end]
        if (
            mark not in marks
            or (mark == _LINK and run.style.href != href)
            or (mark == "code" and len(marks) > 1)
        ):
            break
        end += 1
    return end


def _link(text: str, href: str) -> str:
    if reveal(text) in (href, href.removesuffix("/")) and _AUTOLINK.fullmatch(href):
        return f"<{reveal(text)}>"
    text = guard_brackets(text)
    return f"[{' ' * text.startswith('^')}{text}]({escape_address(href)})"


def _join(pieces: list[tuple[str, str]]) -> str:
    written: list[str] = []
    for number, (mark, text) in enumerate(pieces):
        before = written[-1][-1] if written else " "
        if mark in _DELIMITERS:
            next_mark, next_text = pieces[number + 1] if number + 1 < len(pieces) else ("", " ")
            text = _emphasise(mark, text, before, "*" if next_mark in _DELIMITERS else next_text[0])
        if before == "!" and text[0] == "[":
            written[-1] = written[-1][:-1] + "\\!"
        elif (before == "`" and text[0] == "`") or (before == "]" and text[0] == "("):
            written.append(" ")
        written.append(text)
    return "".join(written)


def _emphasise(mark: str, text: str, before: str, after: str) -> str:
    """Delimiters fail between a letter and punctuation, as in `**注意：**本`, so move the punctuation out."""
    if not any(character.isalnum() for character in text) and mark != "del":
        return text
    start, end = 0, len(text)
    if _is_word(before):
        while start < end and _is_movable(text[start]):
            start += 1
    if _is_word(after):
        while end > start and _is_movable(text[end - 1]):
            end -= 1
    core, delimiter = text[start:end], _DELIMITERS[mark]
    blocked = (
        not core
        or (_is_word(text[start - 1] if start else before) and is_punctuation(core[0]))
        or (_is_word(text[end] if end < len(text) else after) and is_punctuation(core[-1]))
        or (not start and before == delimiter[0])
        or (mark == "del" and "~" in reveal(core[0] + core[-1]))
        or "\n" in core
        or ("*" in core and (_is_word(before) or not _nests_safely(core)))
    )
    if blocked:
        return f"<{mark}>{text}</{mark}>"
    return f"{text[:start]}{delimiter}{core}{delimiter}{text[end:]}"


def _nests_safely(core: str) -> bool:
    """An inner delimiter that could both open and close might close the outer one instead."""
    return all(
        match.start() == 0
        or match.end() == len(core)
        or _is_word(core[match.start() - 1]) != _is_word(core[match.end()])
        or " " in (core[match.start() - 1], core[match.end()])
        for match in re.finditer(r"\*+", core)
    )


def _is_word(character: str) -> bool:
    return not character.isspace() and not is_punctuation(character)


def _is_movable(character: str) -> bool:
    return character not in _MARKUP and not _is_word(character)
