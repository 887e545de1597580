"""Styles that change what text means: struck out, raised or lowered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from turbohtml import Document, Element

from webspace.extract.classes import Classes

_STYLED = (
    "[style*=line-through i], span[style*=vertical-align i], a[style*=vertical-align i], "
    ".line-through, .text-decoration-line-through, .strikethrough, .strike, span.superscript, span.subscript"
)
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;}]{0,60}line-through", re.I)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(su[pb])", re.I)
_SHIFTED_IN_SHEET = {mark: re.compile(rf"vertical-align\s*:\s*{mark}") for mark in ("sup", "sub")}
_LONGEST_SHIFTED = 20
_MARK_OF_CLASS = {
    **dict.fromkeys(("line-through", "text-decoration-line-through", "strikethrough", "strike"), "del"),
    "superscript": "sup",
    "subscript": "sub",
}
_MAYBE_MARKERS = "button, span:is([class*=sup i], [class*=fn], [class*=ref i], [class*=cit i])"
_MARKER_NAMES = re.compile(r"(?i)(?<![a-z])(?:sup|super|fn|(?:fn|x)?ref|reference|cite|citation)(?![a-z])")
_MARKER = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
# A pseudo-class is usually a passing state, and a long chain can cost a search for each element.
_SIMPLE_SELECTOR = re.compile(r"[\w.#-]+(?:[\s>]+[\w.#-]+){0,2}")
_MOST_RULES = 20
_LONGEST_RULE = 1000


def marks_from_styles(page: Document, classes: Classes) -> dict[Element, str]:
    """The elements that a style makes a <del>, <sup> or <sub>, each with that tag."""
    sheets = [style.text for style in page.select("style:not([media=print])")]
    marks = {
        element: mark
        for mark, declaration in _SHIFTED_IN_SHEET.items()
        for element in _matched_by_sheets(page, sheets, declaration)
        if element.tag in ("span", "a") and len(element.text) < _LONGEST_SHIFTED
    }
    striking = [sheet for sheet in sheets if "line-through" in sheet]
    marks |= dict.fromkeys(_matched_by_sheets(page, striking, _STRUCK), "del")
    for element in classes.select(_STYLED):
        style = element.attr("style") or ""
        if _STRUCK.search(style):
            marks[element] = "del"
        elif shifted := _SHIFTED.search(style):
            if len(element.text) < _LONGEST_SHIFTED:
                marks[element] = shifted[1].lower()
        else:
            names = (element.attr("class") or "").split()
            marks.update((element, _MARK_OF_CLASS[name]) for name in names if name in _MARK_OF_CLASS)
    return dict.fromkeys(filter(_is_marker_after_figure, page.select(_MAYBE_MARKERS)), "sup") | marks


def _is_marker_after_figure(element: Element) -> bool:
    """Is it a note's number, which would be read as more digits of the figure before it?"""
    before = element.previous_sibling
    # Buttons in a row are a pager.
    if before is None or (isinstance(before, Element) and before.tag in ("button", "a")):
        return False
    is_named = element.tag == "button" or _MARKER_NAMES.search(element.attr("class") or "")
    return bool(is_named and _MARKER.fullmatch(element.text) and before.text[-1:].isdecimal())


def _matched_by_sheets(page: Document, sheets: list[str], declaration: re.Pattern[str]) -> Iterator[Element]:
    selectors: dict[str, None] = {}
    for sheet in sheets:
        for match in declaration.finditer(sheet):
            rule = sheet[max(0, match.start() - _LONGEST_RULE) : match.start()].rpartition("}")[2]
            selector, brace, body = rule.partition("{")
            # A rule inside another, such as @media, holds only sometimes.
            if brace and "{" not in body:
                # A comment may come before it, or a statement such as @charset.
                selectors[selector.rpartition("*/")[2].rpartition(";")[2].strip()] = None
    for selector in list(selectors)[:_MOST_RULES]:
        simple = ", ".join(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selector.split(","))))
        try:
            yield from page.select(simple) if simple else ()
        except ValueError:
            continue
