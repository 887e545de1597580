"""Numbers and short labels in square brackets: IEEE, Vancouver, Metaso, DeepSeek and most agents."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.dialects.numbers import NUMBERS, numbered, numbers_in
from webspace.notes.model import LINK, Link

_MARK = re.compile(
    rf"""[\[［【]
    (?P<word>(?i:cite|citation|sources?|refs?|references?|doc|来源|引用|文献)[.:：]?\ ?)?
    (?P<numbers>{NUMBERS})
    (?: [,:]\ ?(?:pp?|[Ss]ec|[Cc]h|[Ff]ig|Table|Theorem|§)\.?\ ?[\w.–,\ -]{{1,12}} )?  # a place in the work
    [\]］】]
    (?: \ ?[–-]\ ?\[(?P<last>\d{{1,3}})\] )?  # IEEE writes a range as [1]–[3]
    | [\[［](?P<label>[^\W\d][\w+:\ -]{{0,14}}\d[a-z]?)[\]］]  # as "Roe18" or "S1", if the list has it
    """,
    re.VERBOSE,
)
_ENDS_A_CLAUSE = re.compile(rf"\ ?(?:[.,;:)|\[【。，；：、{LINK}]|</sup>|$|\n)|\ (?![a-z])|[^\x00-\x7f]")
# "an index into x[1]", "in the range [1, 5]"
_BEFORE_MATHS = re.compile(
    r"(?:\b[a-zA-Z]|_\w+|\b(?:range|interval|array|list|vector|shape|of|is)\ |[=∈]\ ?)$"
)
_HIGHEST_UNLISTED = 999


def _without_start_tokens(text: str) -> str:
    """Gemini's API puts one before each sentence that ends with "[cite: 3]"."""
    return re.sub(r"\\?\[cite\\?_start\\?\]", "", text)


def _marks(draft: Draft) -> Marks:
    for block, match in draft.find(_MARK):
        named = match[0][1:-1]
        if not named.isdecimal() and named in draft.references:
            yield block, Link(*match.span(), "", label=named)
        elif match["numbers"]:
            numbers = numbers_in(match["numbers"] + (f"-{match['last']}" if match["last"] else ""))
            if _is_a_mark(draft, match, numbers):
                yield from ((block, mark) for mark in numbered(match.span(), numbers, covers_paragraph=True))


def _is_a_mark(draft: Draft, match: re.Match[str], numbers: list[str]) -> bool:
    if match["word"] or all(number in draft.references for number in numbers):
        return True
    before = match.string[max(0, match.start() - 20) : match.start()]
    if _BEFORE_MATHS.search(before) or max(map(int, numbers)) > _HIGHEST_UNLISTED:
        return False
    return draft.references.has_numbers or bool(before and _ENDS_A_CLAUSE.match(match.string, match.end()))


DIALECT = Dialect(
    "Numbers in brackets",
    repair=_without_start_tokens,
    marks=_marks,
    examples=(
        Example(
            "Tea dries slowly \\[2\\]. Drums save fuel [1]–[3]. Its pH is in the range [5, 6].\n\n"
            "[1\\. Drums](https://a.example/1)\n\n[2\\. Aroma](https://a.example/2)\n\n"
            "[3\\. Fuel](https://a.example/3)",
            {
                "Tea dries slowly.": ["https://a.example/2"],
                "Drums save fuel.": ["https://a.example/1", "https://a.example/2", "https://a.example/3"],
            },
        ),
        Example(
            "Lichens return [Roe18].\n\n## References\n\n[Roe18] T. Roe. Maps. https://a.example/roe",
            {"Lichens return.": ["https://a.example/roe"]},
        ),
        Example(
            "[cite_start]Rents rose [cite: 3, 4]. Wages fell[1][2]. The score lies in [0, 1].",
            {"Rents rose.": [], "Wages fell.": []},
        ),
    ),
)
