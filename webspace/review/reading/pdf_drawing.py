"""The child process that draws a page of a PDF, or finds where words stand on it.

PDFium may not be used by two threads, and a damaged file can crash it or keep it busy for ever.
The PDF comes on stdin. `picture PAGE` writes a PNG; `boxes PAGE NTH WORDS` writes JSON.
"""

from __future__ import annotations

import json
import struct
import sys
import unicodedata
import zlib
from difflib import SequenceMatcher

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_LONGER_SIDE_PIXELS = 2000
# Fewer letters in a row than this match by chance.
_LEAST_RUN = 5
_GRID = 10_000

#: Left, top, right and bottom, in hundredths of the page's width or height.
Box = tuple[float, float, float, float]


def picture(page: pdfium.PdfPage) -> bytes:
    scale = _LONGER_SIDE_PIXELS / max(*page.get_size(), 1)
    bitmap = page.render(scale=scale, rev_byteorder=True, force_bitmap_format=raw.FPDFBitmap_BGR)
    pixels, row_bytes = bytes(bitmap.buffer), 3 * bitmap.width
    # Each row of a PNG starts with the number of its filter, and 0 is none.
    rows = (b"\0" + pixels[start : start + row_bytes] for start in range(0, len(pixels), bitmap.stride))
    eight_bit_rgb = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + eight_bit_rgb, b"IDAT" + zlib.compress(b"".join(rows), 1), b"IEND")
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def boxes(page: pdfium.PdfPage, words: str, nth: int) -> list[Box]:
    """One box for each line of the words. `words` has only letters and digits, as `marks.letters` gives."""
    text = page.get_textpage()
    places = [
        (letter, index)
        for index in range(text.count_chars())
        for letter in unicodedata.normalize("NFKD", chr(raw.FPDFText_GetUnicode(text, index))).casefold()
        if letter.isalnum()
    ]
    found: list[Box] = []
    for start, size in _runs("".join(letter for letter, _ in places), words, nth):
        first, last = places[start][1], places[start + size - 1][1]
        rectangles = [text.get_rect(n) for n in range(text.count_rects(first, last - first + 1))]
        found += [_on_picture(page, *rectangle) for rectangle in rectangles]
    return _joined(found)


def _runs(text: str, words: str, nth: int) -> list[tuple[int, int]]:
    """Where the words are, as starts and lengths. They may hold a note's mark, or end on the next page."""
    if not words:
        return []
    if words in text:
        pieces = text.split(words)
        before = pieces[: min(nth + 1, len(pieces) - 1)]
        return [(len(words.join(before)), len(words))]
    longest = SequenceMatcher(None, text, words, autojunk=False).find_longest_match()
    if longest.size < min(3 * _LEAST_RUN, len(words) // 3 + 1):
        return []
    start = max(0, longest.a - 2 * longest.b)
    near = text[start : longest.a + 2 * (len(words) - longest.b)]
    blocks = SequenceMatcher(None, near, words, autojunk=False).get_matching_blocks()
    return [(start + block.a, block.size) for block in blocks if block.size >= _LEAST_RUN]


def _on_picture(page: pdfium.PdfPage, left: float, bottom: float, right: float, top: float) -> Box:
    """The page may be turned or cropped, which PDFium's own conversion allows for."""
    convert = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
    xs, ys = zip(convert.to_bitmap(left, top), convert.to_bitmap(right, bottom), strict=True)
    return min(xs) * 100 / _GRID, min(ys) * 100 / _GRID, max(xs) * 100 / _GRID, max(ys) * 100 / _GRID


def _joined(found: list[Box]) -> list[Box]:
    """PDFium gives a box for each word or change of font. Those that follow on one line become one."""
    lines: list[Box] = []
    for left, top, right, bottom in found:
        if lines and left >= lines[-1][0] and top < lines[-1][3] and bottom > lines[-1][1]:
            last = lines.pop()
            left, top, right, bottom = last[0], min(top, last[1]), max(right, last[2]), max(bottom, last[3])
        lines.append((left, top, right, bottom))
    return lines


def _main(job: str, number: str, nth: str = "0", words: str = "") -> None:
    pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
    pdf.init_forms()
    page = pdf[int(number) - 1]
    if job == "picture":
        sys.stdout.buffer.write(picture(page))
    else:
        json.dump(
            {"size": page.get_size(), "pages": len(pdf), "boxes": boxes(page, words, int(nth))}, sys.stdout
        )


if __name__ == "__main__":
    _main(*sys.argv[1:])
