"""Set a piece of text whose markup is gone already, but for its formulas and ~~what was struck out~~."""

from __future__ import annotations

import re
from collections.abc import Container
from html import escape

from markupsafe import Markup

from webspace.review.typeset.formulas import formula_html
from webspace.review.typeset.marks import Pointer
from webspace.text.formulas import formulas_in
from webspace.text.plain import MATH, MATH_END, plain_text, readable

_FORMULA = re.compile(f"{MATH}([^{MATH}{MATH_END}]*+){MATH_END}")
_STRUCK = re.compile(r"~~(?=\S)(.+?)(?<=\S)~~")


def formulas_of(markdown: str) -> frozenset[str]:
    """As an excerpt has them. Once code and escapes are gone, `^a$|^b$` would look like one too."""
    return frozenset(map(readable, _FORMULA.findall(plain_text(markdown))))


def excerpt(
    text: str,
    pointer: Pointer | None = None,
    pointed_class: str = "sought",
    among: Container[str] | None = None,
) -> Markup:
    """HTML, with a mark around each part that `pointer` finds outside a formula.

    `among` has the formulas of the Markdown that the text came from, if that is known.
    """
    formulas = {
        match.span(): formula_html((match["display"] or match["inline"]).strip(), "$")
        for match in formulas_in(text)
        if among is None or readable(match[0]) in among
    }
    struck = [match.span() for match in _STRUCK.finditer(text)]
    pointed = {
        (start, end): f'<mark class="pointed {pointed_class}">{escape(text[start:end])}</mark>'
        for start, end in (pointer(text) if pointer else ())
        if not any(first < end and start < last for first, last in formulas)
    }
    replaced = formulas | pointed
    for start, end in struck:
        if not any(first < start + 2 <= last or first < end <= last for first, last in replaced):
            replaced |= {(start, start + 2): "<s>", (end - 2, end): "</s>"}
    html, position = "", 0
    for (start, end), replacement in sorted(replaced.items()):
        if start >= position:
            html += escape(text[position:start]) + replacement
            position = end
    return Markup(html + escape(text[position:]))


def shortened(text: str, limit: int) -> str:
    """On one line, and cut at about `limit` characters, but never inside a formula."""
    text = " ".join(text.split())
    cut = next((match.end() for match in formulas_in(text) if match.start() < limit < match.end()), limit)
    return text if len(text) <= cut else f"{text[:cut].rstrip()}…"
