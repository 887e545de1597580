"""Which blocks are kept so far, and for each of the others the rule that dropped it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Concatenate, ParamSpec

from webspace.extract.select.outline import Outline

P = ParamSpec("P")


class Choice:
    """Starts with every block kept. A rule is a function that changes `keep`.

    `convert --explain` prints a rule's name and the first line of its docstring.
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.keep = [True] * len(outline.blocks)

    def apply(
        self, rule: Callable[Concatenate[Outline, list[bool], P], None], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        before = self.keep.copy()
        rule(self.outline, self.keep, *args, **kwargs)
        if self.keep == before:
            return
        for block, was_kept, is_kept in zip(self.outline.blocks, before, self.keep, strict=True):
            if was_kept and not is_kept:
                block.dropped_by = rule
