"""PDF files: reflowed paragraphs, with a marker at the start of each page."""

from __future__ import annotations

import re
import threading
from collections import Counter
from contextlib import closing
from itertools import groupby, pairwise
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.errors import WebspaceError
from webspace.extract.document import Document
from webspace.extract.files.failures import MAX_PAGES, broken, encrypted, too_large
from webspace.extract.files.markup import join_blocks
from webspace.extract.files.pdf.layout import Line, Word, compounds_in, lines_of, paragraphs
from webspace.terminal import one_line

# PDFium has global state: no two calls may overlap, even on different documents. Every object is closed
# under the lock too, since the garbage collector would do it from any thread.
_PDFIUM = threading.Lock()
# \x02 is how PDFium gives a hyphen at the end of a line.
_WORD = re.compile(r"(\s*+)([-−–+\[]?\d++|(?:[^\s\d\x02\[−–+-]|[-−–+\[](?!\d))++\x02?|\x02)")
# A scan often carries a little real text, such as a stamp or a page number.
_MAX_STAMP_CHARS = 40
_PLACEHOLDER = re.compile(r"untitled|unknown|anonymous|unspecified|about:blank|\(anonymous\)", re.IGNORECASE)


def read_pdf(path: Path, name: str) -> Document:
    pages: list[list[Line]] = []
    scans: list[int] = []
    damaged: list[int] = []
    with _PDFIUM, closing(_open(path, name)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise too_large(f"{name} has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
        title, author = (_metadata(pdf, key) for key in ("Title", "Author"))
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
                    lines = lines_of(_words(text))
                    if _is_scan(page, sum(len(line.text) for line in lines)):
                        scans.append(number)
            except pdfium.PdfiumError:
                lines = []
                damaged.append(number)
            pages.append(lines)
    if damaged and not any(pages):
        raise broken(name, "its pages are damaged")
    if not any(pages):
        message = f"{name} has no text: its pages are scans, drawings or blank."
        raise WebspaceError("scanned_document", message, "Run OCR on it first, with ocrmypdf for example.")

    sizes: Counter[float] = Counter()
    all_lines = [line for lines in pages for line in lines]
    compounds = compounds_in(all_lines)
    for line in all_lines:
        sizes[round(line.size, 1)] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    blocks: list[str] = []
    for number, lines in enumerate(pages, 1):
        blocks += [f"<!-- page {number} -->", *paragraphs(lines, body_size, compounds)]
    notes = [
        _note(
            scans,
            "is a scan or picture, whose text is missing",
            "are scans or pictures, whose text is missing",
        ),
        _note(damaged, "is damaged and was left out", "are damaged and were left out"),
    ]
    return Document(join_blocks(blocks), title=title, author=author or None, notes=tuple(filter(None, notes)))


def _open(path: Path, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise encrypted(name) from error
        raise broken(name, "it is not a complete, valid PDF") from error


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        value = one_line(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""
    return "" if _PLACEHOLDER.fullmatch(value) else value


def _words(text: pdfium.PdfTextPage) -> list[Word]:
    # Read one by one, characters keep the indices that their boxes have; `get_text_range` may drop some.
    handle, box = text.raw, raw.FS_RECTF()
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes).rstrip()

    def word(start: int, end: int, space: str) -> Word:
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        right = box.right
        raw.FPDFText_GetLooseCharBox(handle, start, box)
        letters = characters[start:end].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return Word(letters, space, box.left, right, box.bottom, box.top - box.bottom)

    words = []
    for match in _WORD.finditer(characters):
        start, end = match.span(2)
        # Each digit is measured by itself, so that a raised one can be seen.
        cuts = range(start, end + 1) if match[2][-1].isdecimal() else (start, end)
        words += [word(a, b, match[1] if a == start else "") for a, b in pairwise(cuts)]
    return words


def _is_scan(page: pdfium.PdfPage, characters: int) -> bool:
    if characters > _MAX_STAMP_CHARS:
        return False
    area = 0.0
    for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        area += (right - left) * (top - bottom)
    return bool(area > (page.get_width() * page.get_height() / 2 if characters else 0))


def _note(numbers: list[int], singular: str, plural: str) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {listed} {plural}" if numbers[1:] else f"page {listed} {singular}" if numbers else ""
