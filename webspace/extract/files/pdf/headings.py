"""Choose a PDF's headings: its bookmarks if it has them, else the short paragraphs that stand out."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from webspace.extract.files.pdf.model import (
    BULLET,
    CAPTION,
    START_OF_TEXT,
    UNSPACED,
    Line,
    Page,
    Paragraph,
    Style,
    Table,
)
from webspace.extract.files.pdf.paragraphs import is_row

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|(?:[IVX]{1,4}|[A-H])(?=\.))\.? +[^\W\d]")
_MAX_CHARS = 200
# What programs call the bookmarks that they make by themselves.
_NOT_A_TITLE = re.compile(
    r"(?:page|slide|sheet)?[ _]?\d*|_.*|OLE_LINK\d+|.*\.(?:pdf|docx?|tiff?|jpe?g)", re.I
)


class Bookmark(NamedTuple):
    title: str
    level: int
    #: From 0.
    page: int
    #: How far down the page it points, if it says.
    y: float | None


def mark_headings(pages: list[Page], bookmarks: list[Bookmark]) -> None:
    body = _body(pages)
    guessed = [(page, paragraph) for page in pages for paragraph in _standing_out(page, body)]
    byline = _under_the_title(pages[0])
    guessed = [(page, paragraph) for page, paragraph in guessed if paragraph not in byline]
    sizes = sorted({round(paragraph.lines[0].size) for _, paragraph in guessed}, reverse=True)
    bookmarks = [bookmark for bookmark in bookmarks if not _NOT_A_TITLE.fullmatch(bookmark.title)]
    for page, paragraph in guessed:
        rank, number = sizes.index(round(paragraph.lines[0].size)), _NUMBERED.match(paragraph.text)
        is_title = (
            page is pages[0]
            and not rank
            and not number
            and sum(round(p.lines[0].size) == sizes[0] for _, p in guessed) == 1
        )
        if is_title:
            paragraph.level = 1
        elif number:
            depth = number[1].count(".")
            # Bookmarks often stop above the deepest sections.
            paragraph.level = min(2 + depth, 6) if depth or len(bookmarks) < 2 else 0
        elif len(bookmarks) < 2:
            paragraph.level = min(max(rank + 1, 2), 4)
    previous = None
    for bookmark in bookmarks:
        # A bookmark may point to the end of the page before its heading.
        heading = next(
            filter(None, (_named(bookmark, page) for page in pages[bookmark.page : bookmark.page + 2])), None
        )
        previous = heading or _added(bookmark, pages[bookmark.page], previous)
        previous.level = 1 if previous.level == 1 else min(bookmark.level + 2, 6)


def _under_the_title(page: Page) -> list[Paragraph]:
    """On the first page of a paper, what stands between the title and the abstract."""
    placed = [paragraph for paragraph in page.paragraphs if paragraph.lines and not paragraph.is_marginal]
    start = next((paragraph for paragraph in placed if START_OF_TEXT.match(paragraph.text)), None)
    above = [p for p in placed if start and p.lines[0].bottom < start.lines[0].top]
    largest = max((paragraph.lines[0].size for paragraph in above), default=0)
    is_paper = start and len(above) < 30 and "introduction" not in start.text.lower()
    return [paragraph for paragraph in above if is_paper and paragraph.lines[0].size < largest]


def _body(pages: list[Page]) -> Style:
    styles: Counter[Style] = Counter()
    for page in pages:
        styles.update(page.styles)
    if not styles:
        return Style(10, "", False)
    # Footnotes or references may outweigh the text, which is then the larger of the two.
    most = max(styles.values())
    return max((style for style, count in styles.items() if count > 0.5 * most), key=lambda style: style.size)


def _standing_out(page: Page, body: Style) -> list[Paragraph]:
    found = []
    for before, block, after in zip(
        [None, *page.blocks], page.blocks, [*page.blocks[1:], None], strict=False
    ):
        if (
            isinstance(block, Paragraph)
            and _could_be_heading(block, page)
            and _stands_out(block, before, after, body)
        ):
            found.append(block)
    return found


def _could_be_heading(paragraph: Paragraph, page: Page) -> bool:
    text, lines = paragraph.text, paragraph.lines
    if paragraph.is_marginal or not 0 < len(lines) < 5 or len(text) > _MAX_CHARS:
        return False
    has_word = re.search(r"[^\W\d]{3}", text) or len(UNSPACED.findall(text)) > 1
    is_other = (
        CAPTION.match(text) or BULLET.match(text) or re.search(r"[=@]|://|[,;]$", text) or text[0].islower()
    )
    return (
        bool(has_word)
        and not is_other
        and not any(map(is_row, lines))
        and not any(figure.holds(lines[0]) for figure in page.figures)
    )


def _stands_out(
    paragraph: Paragraph, before: Paragraph | Table | None, after: Paragraph | Table | None, body: Style
) -> bool:
    line, text = paragraph.lines[0], paragraph.text
    scale = line.size / body.size
    is_sentence = text.endswith((".", "。")) and len(text) > 25
    below = after.lines[0] if isinstance(after, Paragraph) and after.lines and not after.is_marginal else None
    if isinstance(before, Paragraph) and CAPTION.match(before.text) and _continues(before, line):
        return False
    if scale > 1.14:
        return not is_sentence or scale > 1.4
    is_numbered = bool(_NUMBERED.match(text))
    if (
        scale < (0.85 if is_numbered and line.is_bold else 0.94)
        or is_sentence
        or len(paragraph.lines) > 2
        or below is None
    ):
        return False
    if _is_alike(line, below) and not (isinstance(after, Paragraph) and _NUMBERED.match(after.text)):
        return False
    is_bold = all(own.is_bold for own in paragraph.lines) and not body.is_bold
    has_own_font = all(word.font != body.font for word in line.words if word.text[0].isalpha())
    if is_bold:
        return (is_numbered or len(text) < 100) and (below.size > 0.85 * body.size)
    leads_text = isinstance(after, Paragraph) and len(after.lines) > 1 and below.font == body.font
    is_set_off = (has_own_font and (is_numbered or scale > 1.04)) or text.isupper()
    return is_set_off and leads_text and len(text) < 80 and not text.endswith(":")


def _is_alike(one: Line, other: Line) -> bool:
    return (
        one.font == other.font
        and abs(one.size - other.size) < 0.3
        and one.text.isupper() == other.text.isupper()
        and one.is_bold == other.is_bold
    )


def _continues(caption: Paragraph, line: Line) -> bool:
    return (
        bool(caption.lines)
        and _is_alike(caption.lines[-1], line)
        and 0 <= line.top - caption.lines[-1].top < 2 * line.size
    )


def _key(text: str) -> str:
    """A title without its number, which a bookmark may have or lack."""
    numberless = re.sub(
        r"^(?:(?:chapter|appendix|section|part) )?(?:[\d.]+|[A-Z][\d.]*|[IVX]+\.?):? ", "", text, flags=re.I
    )
    return re.sub(r"[\W_]+", "", numberless).casefold()


def _named(bookmark: Bookmark, page: Page) -> Paragraph | None:
    """The paragraph that a bookmark names. A title at the start of a longer one is split off."""
    key = _key(bookmark.title)
    placed = [paragraph for paragraph in page.paragraphs if paragraph.lines and not paragraph.is_marginal]
    placed.sort(key=lambda paragraph: abs(paragraph.lines[0].top - bookmark.y) if bookmark.y else 0)
    if whole := next((p for p in placed if len(p.text) < 2 * _MAX_CHARS and _key(p.text) == key), None):
        return whole
    for paragraph in (p for p in placed if key[:6] in _key(p.text[:60])):
        words, first_line = paragraph.text.split(" "), paragraph.lines[0]
        for count in range(1, min(len(words), len(bookmark.title.split()) + 4)):
            title = " ".join(words[:count])
            is_apart = title.endswith((".", ":", first_line.text)) or first_line.words[0].is_bold
            if is_apart and _key(title) == key:
                heading, paragraph.text = Paragraph(title), " ".join(words[count:])
                page.blocks.insert(page.blocks.index(paragraph), heading)
                return heading
    return None


def _added(bookmark: Bookmark, page: Page, previous: Paragraph | None) -> Paragraph:
    """A heading for a title that the page does not print in the same words, put where the bookmark points."""
    start = page.blocks.index(previous) + 1 if previous and previous in page.blocks else 0
    later = [
        block
        for block in page.blocks[start:]
        if isinstance(block, Paragraph) and block.lines and not block.is_marginal
    ]
    if bookmark.y is not None:
        y = bookmark.y
        later = sorted((p for p in later if p.lines[0].bottom > y), key=lambda p: p.lines[0].top - y > 40)
    if (
        later
        and len(later[0].lines) < 3
        and SequenceMatcher(None, _key(later[0].text), _key(bookmark.title)).ratio() > 0.7
    ):
        return later[0]
    heading = Paragraph(bookmark.title)
    page.blocks.insert(page.blocks.index(later[0]) if later else start, heading)
    return heading
