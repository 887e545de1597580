"""Titles and abstracts come with HTML and JATS tags in them. A reference holds plain text."""

from __future__ import annotations

import html.entities
import re

_PLAIN = "0123456789+-−–=()"
SUPERSCRIPTS, SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"
_RAISE, _LOWER = str.maketrans(_PLAIN, SUPERSCRIPTS), str.maketrans(_PLAIN, SUBSCRIPTS)
# These mean the same on the line as above it: "21st", "Lego®".
_SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|e|er|ème|[^\w\s]*")

_BLOCKS = r"p|div|sec|title|h\d|li|ul|ol|list|list-item|abstract"
_INLINE = (
    r"i|b|u|a|em|emph|strong|span|small|font|tt|sc|scp|italic|bold|underline|roman|monospace|sup|sub|inf"
    r"|inline-formula|formula|tex|tex-math|alternatives|named-content|styled-content|ext-link|xref"
    r"|math|semantics|mi|mn|mo|mtext|mrow|mstyle|msqrt"
)
# MathML whose parts would run together: a half would be 12.
_FORMULAS = {
    "msub": "{}<sub>{}</sub>",
    "msup": "{}<sup>{}</sup>",
    "msubsup": "{}<sub>{}</sub><sup>{}</sup>",
    "mfrac": "{}/{}",
}
_ELEMENT = re.compile(
    rf"""
    <(?P<tag>(?:\w+:)?(?P<name>{_BLOCKS}|{_INLINE}|{"|".join(_FORMULAS)}))
    (?:\s[^<>]{{0,300}})?>                                      # as <i>, <jats:p> or <mml:mi>
    (?P<content>(?:(?!<(?P=tag)[\s>]).)*?)                      # the innermost element of this name
    </(?P=tag)\s*>                                              # unclosed, as in "the <b> tag", it is text
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_EMPTY_ELEMENT = re.compile(r"<br ?/?>|</?(?:jats|mml):[^<>]{1,300}>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z]\w{1,30});", re.IGNORECASE)
_ABSTRACT_HEADING = re.compile(r"<(jats:title|title|h\d)>\s*(?:Abstract|Summary)\W*</\1>", re.IGNORECASE)
_MAX_DEPTH = 12
_MAX_CHARS = 40_000


def plain_text(marked: str) -> str:
    """`10<sup>8</sup> <i>E. coli</i> &amp; more` gives `10⁸ E. coli & more`."""
    if "<" not in marked and "&" not in marked:
        return marked
    # Entities first: Crossref has many titles whose tags are themselves escaped.
    text = _ENTITY.sub(_character, marked[:_MAX_CHARS])
    text = _without_elements(_ABSTRACT_HEADING.sub("", text), _MAX_DEPTH)
    return " ".join(_EMPTY_ELEMENT.sub(" ", text).split())


def superscript(text: str) -> str:
    """Written as it is, `10<sup>8</sup>` would become 108."""
    if _SAME_ON_THE_LINE.fullmatch(text) and text not in _PLAIN:
        return text
    return _scripted(text, _RAISE, "^")


def subscript(text: str) -> str:
    return _scripted(text, _LOWER, "_")


def _scripted(text: str, table: dict[int, int], sign: str) -> str:
    text = text.strip()
    if all(char in _PLAIN for char in text):
        return text.translate(table)
    if re.fullmatch(r"\w+|\d+\.\d+", text):
        return f"{sign}{text}"
    return f"{sign}({text})"


def _character(entity: re.Match[str]) -> str:
    if entity[1].startswith("#"):
        return html.unescape(f"&{entity[1]};")
    return html.entities.html5.get(f"{entity[1]};", f"&{entity[1]};")


def _without_elements(text: str, depth: int) -> str:
    while depth and _ELEMENT.search(text):
        depth -= 1
        text = _ELEMENT.sub(lambda element: _content(element, depth), text)  # noqa: B023 (used at once)
    return text


def _content(element: re.Match[str], depth: int) -> str:
    name, content = element["name"].lower(), element["content"]
    if name in _FORMULAS:
        return _formula(name, content, depth)
    if name == "msqrt":
        return f"√({content})"
    if name == "sup":
        return superscript(_without_elements(content, depth))
    if name in ("sub", "inf"):  # Scopus writes <inf>
        return subscript(_without_elements(content, depth))
    if re.fullmatch(_BLOCKS, name):
        return f" {content} "
    return content


def _formula(name: str, content: str, depth: int) -> str:
    parts = [_without_elements(child[0], depth).strip() for child in _ELEMENT.finditer(content)]
    if len(parts) != _FORMULAS[name].count("{}"):
        return " ".join(parts) or content
    if name == "mfrac":
        parts = [part if part.isalnum() else f"({part})" for part in parts]
    return _FORMULAS[name].format(*parts)
