"""Read a PDF page by page, and write it as Markdown with a marker at the start of each page."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby, islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.errors import WebspaceError
from webspace.escaping import escape, escape_line
from webspace.extract.document import Document
from webspace.extract.files import markup
from webspace.extract.files.failures import MAX_PAGES, broken, encrypted, too_large
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.pdf.about import with_about
from webspace.extract.files.pdf.drawings import drawings_of
from webspace.extract.files.pdf.forms import with_filled_fields
from webspace.extract.files.pdf.headings import Bookmark, mark_headings
from webspace.extract.files.pdf.labels import label_by_printed_numbers
from webspace.extract.files.pdf.layout import lay_out
from webspace.extract.files.pdf.lines import compounds_in
from webspace.extract.files.pdf.links import Links
from webspace.extract.files.pdf.model import BULLET, Page, Paragraph, Table, turned
from webspace.extract.files.pdf.ocr import OcrError, Tesseract, is_mostly_paper
from webspace.extract.files.pdf.struck import annotated_strokes, mark_struck
from webspace.extract.files.pdf.words import SLANTED, PageText
from webspace.terminal import one_line

# A scan often carries a little real text, such as a library's stamp or a page number.
_MAX_STAMP_CHARS = 200
_MAX_BOOKMARKS = 10_000
# Even a page of two colours takes more than this. A file that claims more scans repeats one picture.
_LEAST_SCAN_BYTES = 1000
_UNREADABLE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_SCAN = ("is a scan or picture, whose text is missing", "are scans or pictures, whose text is missing")
_GARBLED = ("has text that cannot be decoded", "have text that cannot be decoded")
_DRAWN = (
    "gave little or no text, and may hold it as a drawing",
    "gave little or no text, and may hold it as drawings",
)
_DAMAGED = ("is damaged and was left out", "are damaged and were left out")
_PARTLY_STRUCK = (
    "has a line through part of a word, which may be struck out but reads as current",
    "have lines through parts of words, which may be struck out but read as current",
)
_READ_AGAIN = "`webspace refresh --offline`, in a shell, reads a stored document again"
_OCR = ("was read by OCR, which makes mistakes", "were read by OCR, which makes mistakes")

#: For each remark, in the singular and the plural, the pages that it is true of.
_Remarks = dict[tuple[str, str], list[int]]


def read_pdf(file: DocumentFile) -> Document:
    remarks: _Remarks = defaultdict(list)
    links = Links() if file.with_links else None
    with closing(_open(file)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise too_large(f"{file.name} has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
        pdf.init_forms()
        compounds = _compounds(pdf)
        pages = [_page(pdf, index, compounds, remarks, links) for index in range(len(pdf))]
        why_no_ocr = _read_scans(pdf, pages, remarks, file)
        if not any(page.blocks for page in pages):
            raise (
                broken(file.name, "its pages are damaged")
                if remarks[_DAMAGED]
                else _no_text(file, why_no_ocr)
            )
        _label(pdf, pages)
        mark_headings(pages, list(_bookmarks(pdf)))
        info = {key: _metadata(pdf, key) for key in ("Title", "Author", "Subject", "doi")}
    remarks[_OCR] = [number for number, page in enumerate(pages, 1) if page.is_ocr]
    notes = [_note(numbers, *remark) for remark, numbers in remarks.items() if numbers]
    blocks = []
    for number, page in enumerate(pages, 1):
        blocks += [markup.page_marker(number, page.label, page.is_ocr), *map(_markdown, page.blocks)]
    blocks = list(map(links.written, blocks)) if links else blocks
    document = Document(markup.join_blocks(blocks), notes=tuple(filter(None, [*notes, why_no_ocr])))
    return with_about(document, pages, info, file.path)


def _open(file: DocumentFile) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file.path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise encrypted(file.name) from error
        raise broken(file.name, "it is not a complete, valid PDF") from error


def _compounds(pdf: pdfium.PdfDocument) -> set[str]:
    """The hyphenated words of the first pages. Each later page adds its own as it is read."""
    found: set[str] = set()
    for index in range(1, min(len(pdf), 40)):
        with suppress(pdfium.PdfiumError), closing(pdf[index]) as page, closing(page.get_textpage()) as text:
            found |= compounds_in(text.get_text_range())
    return found


def _page(
    pdf: pdfium.PdfDocument, index: int, compounds: set[str], remarks: _Remarks, links: Links | None
) -> Page:
    try:
        with closing(pdf[index]) as sheet, closing(sheet.get_textpage()) as characters:
            source = PageText(characters)
            by_direction = source.words()
            upright = {
                turns: sum(len(word.text) for word in words)
                for turns, words in by_direction.items()
                if turns != SLANTED
            }
            turns = max(upright, key=upright.__getitem__, default=0)
            words = with_filled_fields(by_direction.pop(turns, []), sheet, turns)
            drawings, box = drawings_of(sheet, turns), turned(sheet.get_bbox(), turns)
            if mark_struck(words, [*annotated_strokes(sheet, turns), *drawings.strokes]):
                remarks[_PARTLY_STRUCK].append(index + 1)
            if links:
                links.mark(words, sheet, turns)
    except pdfium.PdfiumError:
        remarks[_DAMAGED].append(index + 1)
        return Page()
    text = " ".join(word.text for word in words)
    compounds |= compounds_in(text)
    page = lay_out(words, turns, by_direction, drawings, box, compounds)
    pictured = sum(picture.width * picture.height for picture in drawings.pictures) / (
        box.width * box.height or 1
    )
    is_bare = len(text) < _MAX_STAMP_CHARS and not any(isinstance(block, Table) for block in page.blocks)
    if source.is_invisible and pictured > 0.5:
        page.is_ocr = True
    elif len(_UNREADABLE.findall(text)) > 0.3 * len(text) > 5:
        remarks[_GARBLED].append(index + 1)
    elif is_bare and pictured > (0.7 if len(text) > 40 else 0.25 if text else 0):
        remarks[_SCAN].append(index + 1)
    elif len(text) < 40 and len(drawings.curves) > (20 if text else 0):
        remarks[_DRAWN].append(index + 1)
    elif not page.blocks:
        remarks["is blank", "are blank"].append(index + 1)
    return page


def _read_scans(pdf: pdfium.PdfDocument, pages: list[Page], remarks: _Remarks, file: DocumentFile) -> str:
    """Fill in the pages that need OCR, and take back what was said of them. Says why not, if it cannot."""
    wanted = sorted((number, remark) for remark in (_SCAN, _GARBLED, _DRAWN) for number in remarks[remark])
    if not wanted:
        return ""
    if not file.tesseract:
        return f"OCR needs tesseract on PATH, and ocr.enabled; then {_READ_AGAIN}"
    if len(wanted) > 20 + file.path.stat().st_size / _LEAST_SCAN_BYTES:
        return "OCR was not tried: the file is too small to hold that many scans"
    try:
        tesseract = Tesseract(file.tesseract, file.languages)
        started = time.monotonic()
        for done, (number, remark) in enumerate(wanted):
            if time.monotonic() - started > file.ocr_seconds:
                return f"time ran out for OCR; {_READ_AGAIN}"
            file.progress(done, len(wanted), f"OCR of {file.name}: {done + 1} of {len(wanted)} pages")
            own = pages[number - 1].paragraphs if remark != _GARBLED else []
            with closing(pdf[number - 1]) as sheet:
                # OCR takes seconds, which a picture behind the page's own text is not worth.
                read = tesseract.read(sheet) if not own or is_mostly_paper(sheet) else []
            # If OCR finds only the caption that the page has as text, that text is better.
            if sum(len(p.text) for p in read) > 1.2 * sum(len(p.text) for p in own) + (10 if own else 3):
                pages[number - 1] = Page([*read], is_ocr=True)
                remarks[remark].remove(number)
        file.progress(len(wanted), len(wanted), f"OCR of {file.name}")
    except OcrError as error:
        return str(error)
    is_left = any(remarks[remark] for _, remark in wanted)
    return (
        f"OCR added no text there, in the languages {tesseract.languages} (ocr.languages)" if is_left else ""
    )


def _no_text(file: DocumentFile, why_no_ocr: str) -> WebspaceError:
    message = f"{file.name} has no text: its pages are scans, drawings or blank."
    return WebspaceError(
        "scanned_document",
        message,
        f"{why_no_ocr[0].upper()}{why_no_ocr[1:]}." if why_no_ocr else "Check the file.",
    )


def _label(pdf: pdfium.PdfDocument, pages: list[Page]) -> None:
    with suppress(UnicodeDecodeError):
        for index, page in enumerate(pages):
            page.label = pdf.get_page_label(index)
    if all(page.label in ("", str(number)) for number, page in enumerate(pages, 1)):
        label_by_printed_numbers(pages)


def _bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for bookmark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        target = bookmark.get_dest()
        index = target.get_index() if target else None
        if index is not None and index < len(pdf):
            mode, place = target.get_view()
            top = (
                place[1]
                if mode == raw.PDFDEST_VIEW_XYZ and place[1:]
                else place[0]
                if mode == raw.PDFDEST_VIEW_FITH and place
                else 0
            )
            with suppress(UnicodeDecodeError):
                yield Bookmark(one_line(bookmark.get_title()), bookmark.level, index, -top if top else None)


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _markdown(block: Paragraph | Table) -> str:
    if isinstance(block, Table):
        return markup.with_tags(markup.table([[markup.cell(text) for text in row] for row in block.rows]))
    if block.level:
        return markup.with_tags(f"{'#' * block.level} {' '.join(escape(block.text).split())}")
    bullet = BULLET.match(block.text) or re.match(r"[-–] (?=[^\W\d])", block.text)
    text = markup.with_tags(escape_line(block.text[bullet.end() if bullet else 0 :]))
    return f"- {text}" if bullet and text else text


def _note(numbers: list[int], singular: str, plural: str) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {listed} {plural}" if numbers[1:] else f"page {listed} {singular}"
