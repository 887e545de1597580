"""Gathers the runs of a paragraph into a block, with whitespace as a browser would show it."""

from __future__ import annotations

import re

from webspace.extract.elements.math import split_tex
from webspace.extract.tree import Box, PageBlock, Run, visible_characters, weight

_SPACES = re.compile(r"  +")
# A line break in the source between two such characters is not a space (CSS Text 3, segment breaks).
_UNSPACED = r"[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff60]"
_WRAPPED_CJK = rf"(?<={_UNSPACED})[ \t]*\n\s*(?={_UNSPACED})"
_CJK_PUNCTUATION = ("。", "，", "、")


def make_block(parent: Box, pieces: list[Run]) -> PageBlock | None:
    if len(pieces) == 1 and (block := _simple_block(parent, pieces[0])):
        return block
    runs = _tidy(pieces)
    if not runs:
        return None
    size = linked = control = 0
    words: list[str] = []
    for run in runs:
        if run.kind == "break":
            words.append(" ")
        elif run.kind in ("text", "math"):
            words.append(run.text)
            amount = weight(run.text)
            size += amount
            if run.style.href is not None:
                linked += amount
            elif run.style.control:
                control += amount
    text = "".join(words).strip()
    if not text:
        kinds = {run.kind for run in runs}
        if (
            "note" in kinds
            or "formula" in kinds
            or (parent.tag in ("td", "th") and kinds - {"text", "break"})
        ):
            return PageBlock(parent, "text", "", runs)
        return PageBlock(parent, "image", "", runs) if any(run.target for run in runs) else None
    if len(runs) == 1 and runs[0].target == "display":
        return PageBlock(parent, "math", text, size=size)
    return PageBlock(parent, "text", text, runs, "", size, linked, control)


def _simple_block(parent: Box, run: Run) -> PageBlock | None:
    """A shortcut for the commonest block: ASCII text of one style, with nothing to mend."""
    if run.kind != "text" or not run.text.isascii() or "\\" in run.text or "$" in run.text:
        return None
    text, style = " ".join(run.text.split()), run.style
    if not text or not text.isprintable():
        return None
    linked = 0 if style.href is None else len(text)
    control = len(text) if style.control and not linked else 0
    runs = [run if text == run.text else Run(text, style)]
    return PageBlock(parent, "text", text, runs, "", len(text), linked, control)


def _tidy(pieces: list[Run]) -> list[Run]:
    runs: list[Run] = []
    after_space = True
    for run in _merge(pieces):
        if run.kind != "text":
            if run.kind == "break":
                _trim(runs)
                if not runs:
                    continue
            elif run.kind == "image" and run.target and runs and runs[-1].target == run.target:
                continue
            after_space = run.kind in ("break", "task")
            runs.append(run)
            continue
        text = run.text
        if "\n" in text and not text.isascii() and any(mark in text for mark in _CJK_PUNCTUATION):
            text = re.sub(_WRAPPED_CJK, "", text)
        text = visible_characters(text.replace("\n", " "))
        if "  " in text:
            text = _SPACES.sub(" ", text)
        if after_space:
            text = text.lstrip()
        if text:
            after_space = text[-1] == " "
            if text != run.text:
                run = Run(text, run.style)
            if ("\\" in text or "$" in text) and "code" not in run.style.marks:
                runs += split_tex(run)
            else:
                runs.append(run)
    _trim(runs)
    return runs


def _merge(pieces: list[Run]) -> list[Run]:
    """Join neighbours of one style, so that spans which change nothing leave no trace."""
    merged: list[Run] = []
    texts: list[str] = []
    for run, following in zip(pieces, [*pieces[1:], None], strict=True):
        if following and run.style == following.style and run.kind == following.kind == "text":
            texts.append(run.text)
        elif texts:
            merged.append(Run("".join(texts) + run.text, run.style))
            texts = []
        else:
            merged.append(run)
    return merged


def _trim(runs: list[Run]) -> None:
    while runs and runs[-1].kind in ("text", "break"):
        last = runs.pop()
        if text := last.text.rstrip():
            runs.append(last if text == last.text else Run(text, last.style))
            return
