"""Raised numbers, from Word, HTML or a PDF, and as pandoc writes them."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks
from webspace.notes.dialects.numbers import NUMBERS, numbered, numbers_in
from webspace.text.pages import PAGE_MARKER

_DIGITS = "⁰¹²³⁴-⁹"
_RAISED = re.compile(
    rf"""(?:<sup>[\d\s,;–()\[\]-]{{1,60}}+</sup>,?(?=<sup>))*+  # Word may raise each number by itself
         <sup>\s*[(\[]?\d[\d\s,;–)\]-]{{0,60}}+</sup>
    | \^(?:{NUMBERS}|\({NUMBERS}\))\^                           # pandoc's Markdown
    | \^\({NUMBERS}\)                                           # pandoc's plain text
    | [{_DIGITS}]{{1,3}}+(?:[,˒⁻–][{_DIGITS}]{{1,3}}+)*+""",
    re.VERBOSE,
)
_BASE_OF_A_POWER = re.compile(
    r"""(?: (?<![\w.,-])(?!(?:1[5-9]|20)\d\d$)[\d.,]*\d  # a figure, though not a year
          | (?<![\w'’.])[^\W\d_\u3040-\u9fff]            # a variable
          | [(+×*/=-]\ ?\w{1,2}\) )$                     # a formula, as in (a + b)²""",
    re.VERBOSE,
)
# Such a base more often ends a name or a count: "vitamin D", "Phase 3", "was 250". Not so 10, 2 and R.
_SELDOM_A_BASE = re.compile(r"[^\W\d]{2} (?:[A-QS-WYZ]|(?!(?:10|2)$)\d[\d.,]*)$")
_UNIT = re.compile(r"(?<![^\W\d])(?:[kcdmµμn]?m|ft|yd|mi|sec|min|chi|sin|cos|mc)$|(?:\d ?|/|per )in$")
_SQUARE_OR_CUBE = (["2"], ["3"])
_END_OF_A_PHRASE = re.compile(r"(?:[^\W\d_]{3}|[.,;:!?%)”\"’。，\u3040-\u9fff])$")
_CONTEXT = 20


def _marks(draft: Draft) -> Marks:
    highest, is_pdf = 0, PAGE_MARKER.search(draft.text)
    for block, match in draft.find(_RAISED):
        numbers = numbers_in(re.sub("</?sup>", " ", match[0]))
        before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
        after = match.string[match.end() : match.end() + 1]
        is_expected = numbers not in _SQUARE_OR_CUBE or numbers == [str(highest + 1)]
        closes_a_phrase = after in ".,;:" and _SELDOM_A_BASE.search(before)
        is_listed = all(number in draft.references for number in numbers)
        if _is_notation(before, numbers, after) and not (closes_a_phrase and is_expected and is_listed):
            continue
        if draft.references.has_numbers or _END_OF_A_PHRASE.search(before):
            if len(numbers) == 1 and is_pdf:
                numbers = _taken_apart(numbers[0], highest)
            highest = max([highest, *map(int, numbers)])
            yield from ((block, mark) for mark in numbered(match.span(), numbers))


def _taken_apart(digits: str, highest: int) -> list[str]:
    """A PDF prints notes 1 and 2, side by side, as it prints note 12. Notes are numbered in their order."""
    parts: list[str] = []
    while len("".join(parts)) < len(digits):
        parts.append(str(highest + len(parts) + 1))
    return parts if "".join(parts) == digits else [digits]


def _is_notation(before: str, numbers: list[str], after: str) -> bool:
    """As in 10³, km², s⁻¹, Ca²⁺ and ¹⁴C, or an author's affiliation at the start of a line."""
    is_prefix = after.isascii() and after.isalpha() and not before.endswith(tuple(".!?"))
    if not before.strip() or is_prefix or after in ("⁺", "⁻", "+", "⁄") or before.endswith(("⁻", "⁄")):
        return True
    return bool(_BASE_OF_A_POWER.search(before) or (numbers in _SQUARE_OR_CUBE and _UNIT.search(before)))


_LIST = "\n\n## References\n\n1. Holt R. Gauges. https://a.example/1\n2. Amos T. Wards. https://a.example/2"
DIALECT = Dialect(
    "Raised numbers",
    marks=_marks,
    examples=(
        Example(
            "The NHS<sup>1</sup> owns them. They date from 2019<sup>1,2</sup>. Each has 40 m<sup>2</sup>."
            + _LIST,
            {
                "The NHS owns them.": ["https://a.example/1"],
                "They date from 2019.": ["https://a.example/1", "https://a.example/2"],
            },
        ),
        Example(
            "Gauges leak.^1^ Wards are cold.² There are 10² of them." + _LIST,
            {"Gauges leak.": ["https://a.example/1"], "Wards are cold.": ["https://a.example/2"]},
        ),
        Example(
            "The count was 250¹. They lack vitamin D². Both moved in². It has a high R². It grows as 2¹."
            + _LIST,
            {
                "The count was 250.": ["https://a.example/1"],
                "They lack vitamin D.": ["https://a.example/2"],
                "Both moved in.": ["https://a.example/2"],
            },
        ),
        Example("Gauges leak.<sup>4</sup>", {"Gauges leak.": []}),
    ),
)
