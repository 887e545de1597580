"""Numbers in parentheses, as Science, PNAS and Zotero's Vancouver style write them."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.dialects.numbers import NUMBERS, numbered, numbers_in

# Before punctuation or a new sentence, because "(1) the first and (2) the second" counts points.
_MARK = re.compile(rf"(?<=\S)\s?(?P<mark>\((?P<numbers>{NUMBERS})\))(?=[.,;]|\s*$|\s+[A-Z|])")
_NUMBERED_THING = re.compile(r"(?:\b(?:eqs?|equations?|formula|step|item|point|and|or)\.?|[:;,])$", re.I)


def _marks(draft: Draft) -> Marks:
    # In a report that has other marks, these are counts or the numbers of equations.
    if not draft.references.has_numbers or draft.count_numbered_marks():
        return
    for block, match in draft.find(_MARK):
        numbers = numbers_in(match["numbers"])
        before = match.string[max(0, match.start() - 12) : match.start()]
        if all(number in draft.references for number in numbers) and not _NUMBERED_THING.search(before):
            yield from ((block, mark) for mark in numbered(match.span("mark"), numbers))


DIALECT = Dialect(
    "Numbers in parentheses",
    marks=_marks,
    examples=(
        Example(
            "Eels swim far (1, 2). They need (1) salt and (2) depth.\n\n## References\n\n"
            "1. Holt R. Eels. https://a.example/1\n2. Amos T. Seas. https://a.example/2",
            {"Eels swim far.": ["https://a.example/1", "https://a.example/2"]},
        ),
    ),
)
