"""A PDF has no struck style: a line is drawn through the text, by the page or by a reviewer's annotation."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.extract.files.pdf.model import Box, Word, turned

# In font sizes above the baseline. An underline is lower, and an overline or a fraction's bar is higher.
_LOWEST, _HIGHEST = 0.15, 0.45
# In font sizes. A stroke may take in a space; the rule of a table or a chart goes further.
_OVERHANG = 0.7
_MAX_STROKES = 2000


def mark_struck(words: list[Word], strokes: list[Box]) -> bool:
    """Set `is_struck`. Says whether a stroke goes through only part of a word, which is left unmarked."""
    by_height = sorted(words, key=lambda word: word.baseline) if strokes else []
    heights = [word.baseline for word in by_height]
    reach = _HIGHEST * max((word.size for word in by_height), default=0)
    covered: dict[Word, float] = {}
    for stroke in strokes[:_MAX_STROKES]:
        crossed = [
            word
            for word in by_height[bisect_left(heights, stroke.y) : bisect_left(heights, stroke.y + reach)]
            if _LOWEST * word.size < word.baseline - stroke.y < _HIGHEST * word.size
            and word.shared_width(stroke) > 0
        ]
        if crossed and _ends_with(stroke, crossed):
            for word in crossed:
                covered[word] = covered.get(word, 0) + word.shared_width(stroke)
    for word, width in covered.items():
        word.is_struck = word.width - width < min(0.2 * word.size, 0.5 * word.width)
    return any(not word.is_struck and width > 0.4 * word.size for word, width in covered.items())


def _ends_with(stroke: Box, words: list[Word]) -> bool:
    left, right = min(word.left for word in words), max(word.right for word in words)
    return max(left - stroke.left, stroke.right - right) < _OVERHANG * words[0].size


def annotated_strokes(page: pdfium.PdfPage, turns: int) -> Iterator[Box]:
    """The areas of strike-out annotations. The stroke goes through the middle of each."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, corners = raw.FPDFPage_GetAnnot(page, index), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for area in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, area, corners)
                xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
                yield turned((min(xs), min(ys), max(xs), max(ys)), turns)
        raw.FPDFPage_CloseAnnot(annotation)
