"""Searches a page by class, and passes over the classes that it does not use.

A search tries each selector on each element. Most selectors are for one site or tool, which few pages use.
"""

from __future__ import annotations

import re
from functools import cache
from typing import cast

from turbohtml import Document, Element


class Classes:
    """The classes of one page."""

    def __init__(self, page: Document) -> None:
        self._page = page
        self._used = set(" ".join(cast("list[str]", page.xpath("//@class"))).split())

    def select(self, selectors: str) -> list[Element]:
        """What `page.select` gives for this list of selectors."""
        possible = [selector for selector, needed in _with_needed_classes(selectors) if needed <= self._used]
        return self._page.select(", ".join(possible)) if possible else []


@cache
def _with_needed_classes(selectors: str) -> list[tuple[str, set[str]]]:
    """Each selector of a list, with the classes that it names outside brackets."""
    return [
        (selector, set(re.findall(r"\.([\w-]+)", re.sub(r"\(.*\)|\[.*\]", "", selector))))
        for selector in re.split(r", (?![^()]*\))", selectors)
    ]
