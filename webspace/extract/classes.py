"""Searches a page by class, and passes over the classes that it does not use.

A search tries each selector on each element. Most selectors are for one site or tool, which few pages use.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple, cast

from turbohtml import Document, Element


class _Selector(NamedTuple):
    text: str
    #: What a page must have for it to match: the "a" of `.a`, and the "b" of `[class*=b]`.
    classes: set[str]
    fragments: list[str]


class Classes:
    """The classes of one page."""

    def __init__(self, page: Document) -> None:
        self._page = page
        self._used = set(" ".join(set(cast("list[str]", page.xpath("//@class")))).split())
        self._in_one_line = " ".join(self._used).lower()

    def select(self, selectors: str) -> list[Element]:
        """What `page.select` gives for this list of selectors."""
        possible = [
            selector.text
            for selector in _split(selectors)
            if selector.classes <= self._used and all(one in self._in_one_line for one in selector.fragments)
        ]
        return self._page.select(", ".join(possible)) if possible else []


@cache
def _split(selectors: str) -> list[_Selector]:
    found = []
    for text in re.split(r", (?![^()]*\))", selectors):
        # What is inside :is() or :not() need not be on the page.
        required = re.sub(r"\(.*\)", "", text)
        classes = re.findall(r"\.([\w-]+)", re.sub(r"\[.*?\]", "", required))
        found.append(_Selector(text, set(classes), re.findall(r"\[class\*=([a-z-]+)[ \]]", required)))
    return found
