"""The page numbers that are printed in headers and footers, for a PDF that does not declare its own."""

from __future__ import annotations

import re
from collections import Counter

from webspace.extract.files.pdf.model import Page

_AT_EITHER_END = re.compile(
    r"^(?:[-–] ?|page |p\. ?)?([0-9]{1,5})(?![\w.,/:])"
    r"|(?<![\w.,/:-])(?<!of )([0-9]{1,5})(?: ?[-–]| of \d+)?$",
    re.I,
)


def label_by_printed_numbers(pages: list[Page]) -> None:
    """A number counts as the page's if it goes up by one from sheet to sheet."""
    offsets = [{number - sheet for number in _numbers(page)} for sheet, page in enumerate(pages)]
    votes = Counter(offset for own in offsets for offset in own)
    for sheet, page in enumerate(pages):
        before = set().union(*offsets[max(sheet - 2, 0) : sheet])
        after = set().union(*offsets[sheet + 1 : sheet + 3])
        # The first page of an article or a chapter often has no number.
        unnumbered = before & after if sheet else {offset for offset in after if votes[offset] > 1}
        if likely := (offsets[sheet] & (before | after)) or unnumbered:
            number = sheet + max(likely, key=votes.__getitem__)
            page.label = str(number) if number > 0 else ""


def _numbers(page: Page) -> set[int]:
    paragraphs = page.paragraphs
    edges = [p for p in paragraphs if p.is_marginal] + [
        p for p in paragraphs[:1] + paragraphs[-1:] if len(p.text) < 12
    ]
    return {
        int(match[1] or match[2]) for paragraph in edges for match in _AT_EITHER_END.finditer(paragraph.text)
    }
