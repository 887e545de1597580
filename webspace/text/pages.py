"""The pages of a document's text. Each starts with a line such as `<!-- page 7 label="iii" ocr -->`."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from webspace.errors import WebspaceError
from webspace.hints import Hint, Option

PAGE_MARKER = re.compile(r"^<!-- page (\d{1,9})(?: label=\"([\w.-]{1,20})\")?( ocr)? -->\r?$", re.MULTILINE)
_RANGE = re.compile(r"(\d{1,9})(?: ?([-–]) ?(\d{1,9})?)?")
# A header or footer, whose numbers change: short, and no sentence. Other lines must repeat to the letter.
_HEADER = re.compile(r"[^\[<#|]{0,99}[^\[<#|.。]")
# At one edge of a page: a footer, a stamp in the margin and a watermark.
_MOST_RUNNING_LINES = 3


@dataclass(frozen=True)
class Page:
    #: The sheet, counted from 1. Links and `pages` go by this.
    number: int
    #: What is printed on the page, such as "iii". Citations show this.
    label: str
    is_ocr: bool


def parse_marker(line: str) -> Page | None:
    marker = PAGE_MARKER.match(line)
    return Page(int(marker[1]), marker[2] or marker[1], bool(marker[3])) if marker else None


def pages_in(markdown: str) -> dict[int, Page]:
    """A text's pages by number; empty if it has none."""
    pages = (parse_marker(marker[0]) for marker in PAGE_MARKER.finditer(markdown))
    return {page.number: page for page in pages if page}


def page_at(markdown: str, line: int) -> int | None:
    """The page that holds a line (counted from 1); None in a text without pages."""
    page, current_line, position = None, 1, 0
    for marker in PAGE_MARKER.finditer(markdown):
        current_line += markdown.count("\n", position, marker.start())
        if current_line > line:
            break
        page, position = int(marker[1]), marker.start()
    return page


def running_lines(lines: list[str]) -> set[int]:
    """The indices of page numbers, and of headers, footers and stamps that repeat from page to page."""
    starts = [index for index, line in enumerate(lines) if PAGE_MARKER.match(line)]
    pages = [
        [index for index in range(start + 1, end) if lines[index].strip()]
        for start, end in pairwise([*starts, len(lines)])
    ]
    least_repeats = 2 if len(pages) == 2 else 3
    running: set[int] = set()
    for layer in range(_MOST_RUNNING_LINES):
        edges: dict[str, set[int]] = defaultdict(set)
        for page in pages:
            left = [index for index in page if index not in running]
            for index in left[:1] + left[-1:]:
                if _HEADER.fullmatch(lines[index]):
                    edges[re.sub(r"\d+", "", lines[index]).strip()].add(index)
                elif not lines[index].startswith(("#", "|")):
                    edges[lines[index]].add(index)
        for text, found in edges.items():
            is_page_number = not text and layer == 0
            if is_page_number or (text and len(found) >= least_repeats):
                running |= found
    return running


def select_pages(markdown: str, spec: str) -> str:
    """The pages named by a spec such as "1-3,7,10-", in document order and with their markers."""
    markers = list(PAGE_MARKER.finditer(markdown))
    if not markers:
        raise WebspaceError(
            "invalid_argument",
            "This document has no pages.",
            Hint("Only PDFs and presentations have pages; omit ", Option("pages"), "."),
        )
    last = max(int(marker[1]) for marker in markers)
    ranges = [_parse_range(part.strip(), last) for part in spec.split(",")]
    ends = [marker.start() for marker in markers[1:]] + [len(markdown)]
    chosen = (
        markdown[marker.start() : end]
        for marker, end in zip(markers, ends, strict=True)
        if any(int(marker[1]) in pages for pages in ranges)
    )
    return "".join(chosen).rstrip("\n") + "\n"


def _parse_range(part: str, last: int) -> range:
    hint = f"Name pages from 1 to {last}, in the form 1-3,7."
    match = _RANGE.fullmatch(part)
    if not match:
        raise WebspaceError("invalid_argument", f"{part!r} is not a page or a range of pages.", hint)
    first = int(match[1])
    final = int(match[3] or last) if match[2] else first
    for page in (first, final):
        if not 1 <= page <= last:
            raise WebspaceError("invalid_argument", f"There is no page {page}: the last is {last}.", hint)
    if final < first:
        raise WebspaceError("invalid_argument", f"The range {part} runs backwards.", hint)
    return range(first, final + 1)
