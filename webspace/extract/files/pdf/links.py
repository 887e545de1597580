"""Links behind words. A PDF keeps them apart from its text, as rectangles that each have an address."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterator
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.escaping import escape_address
from webspace.extract.files.pdf.model import Box, Word, turned

# A link's number follows its last letter through the layout, written with noncharacters for digits.
_HIDDEN_DIGITS = "".join(map(chr, range(0xFDE0, 0xFDEA)))
_HIDE, _SHOW = str.maketrans("0123456789", _HIDDEN_DIGITS), str.maketrans(_HIDDEN_DIGITS, "0123456789")
_NUMBERED = re.compile(f"(?P<before>[^{_HIDDEN_DIGITS}]*+)(?P<number>[{_HIDDEN_DIGITS}]{{0,9}})")
_LETTER = re.compile(r"[^\W_]")
_LETTER_OR_TAG = re.compile(r"</?(?:su[pb]|br)>|(?P<letter>[^\W_])")
_MAX_LINKS_ON_A_PAGE = 500


class Links:
    """The links of one document. Mark them among each page's words, then write them into the Markdown."""

    def __init__(self) -> None:
        #: The address of each link, and how many letters and digits its text has.
        self._found: list[tuple[str, int]] = []

    def mark(self, words: list[Word], page: pdfium.PdfPage, turns: int) -> None:
        areas = list(_areas(page, turns))

        def address_of(word: Word) -> str:
            return next((address for area, address in areas if _covers(area, word)), "")

        # A link that wraps has a rectangle on each line, so it is known by its address.
        for address, linked in groupby(words if areas else [], address_of):
            letters = [(word, found.end()) for word in linked for found in _LETTER.finditer(word.text)]
            if address and letters:
                word, end = letters[-1]
                word.text = word.text[:end] + str(len(self._found)).translate(_HIDE) + word.text[end:]
                self._found.append((address, len(letters)))

    def written(self, markdown: str) -> str:
        """One block of Markdown, with each mark made into a link."""
        return _NUMBERED.sub(self._link, markdown)

    def _link(self, match: re.Match[str]) -> str:
        before, number = match["before"], match["number"].translate(_SHOW)
        if not number or int(number) >= len(self._found):
            return before
        address, length = self._found[int(number)]
        cell_start = before.rfind("| ") + 1
        letters = [found.start() for found in _LETTER_OR_TAG.finditer(before, cell_start) if found["letter"]]
        start = letters[-length:][0] if letters else len(before)
        return f"{before[:start]}[{before[start:]}]({escape_address(address)})"


def _covers(area: Box, word: Word) -> bool:
    """Punctuation or a raised number may be one word with its neighbour, so a small area counts too."""
    return area.holds(word) or word.holds(area)


def _areas(page: pdfium.PdfPage, turns: int) -> Iterator[tuple[Box, str]]:
    """The rectangles that lead to a web address."""
    position, link, rectangle = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    for _ in range(_MAX_LINKS_ON_A_PAGE):
        if not raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
            return
        action = raw.FPDFLink_GetAction(link)
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) + 1)
        raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
        address = buffer.value.decode(errors="replace")
        if re.match("(?i)https?://", address) and raw.FPDFLink_GetAnnotRect(link, rectangle):
            yield turned((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), turns), address
