"""The lines, boxes and curves that are drawn on a page. They show where its tables and its charts are."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.extract.files.pdf.model import Box, turned

# A map or a scatter plot has far more paths than any table, and looking at them all would be slow.
_MAX_OBJECTS = 20_000
_MAX_SEGMENTS = 400
_MAX_NESTING = 6
#: A box that is thinner than this is a rule, and rules that are closer than this are one.
THIN = 3.0


@dataclass
class Drawings:
    #: Lines, and the edges of boxes, that run across and down.
    across: list[Box] = field(default_factory=list)
    down: list[Box] = field(default_factory=list)
    #: Those that run across, each as it was drawn.
    strokes: list[Box] = field(default_factory=list)
    #: Boxes filled with a colour.
    shades: list[Box] = field(default_factory=list)
    #: Shapes with curved or slanting sides.
    curves: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)


def drawings_of(page: pdfium.PdfPage, turns: int) -> Drawings:
    found = Drawings()
    objects = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for kind, item, matrix in islice(_flattened(objects, pdfium.PdfMatrix(), 0), _MAX_OBJECTS):
        bounds = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(item, *bounds)
        box = turned(matrix.on_rect(*(side.value for side in bounds)), turns)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            found.pictures.append(box)
        elif 2 < max(box.width, box.height) < 1e5:
            _add_path(found, item, box, matrix, turns)
    found.strokes, found.across = found.across, _merged(found.across)
    found.down = [_flipped(rule) for rule in _merged([_flipped(rule) for rule in found.down])]
    return found


def _flattened(
    objects: Iterator[Any], matrix: pdfium.PdfMatrix, depth: int
) -> Iterator[tuple[int, Any, pdfium.PdfMatrix]]:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield kind, item, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_NESTING:
            inner = (raw.FPDFFormObj_GetObject(item, i) for i in range(raw.FPDFFormObj_CountObjects(item)))
            yield from _flattened(inner, _matrix(item).multiply(matrix), depth + 1)


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _add_path(found: Drawings, path: Any, box: Box, outer: pdfium.PdfMatrix, turns: int) -> None:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    if min(box.width, box.height) < THIN:
        _add_rule(found, box)
        return
    if not stroke.value and (not fill.value or _is_white(path)):
        return
    segments = raw.FPDFPath_CountSegments(path)
    is_glyph = max(box.width, box.height) < 20 and segments > 5
    if is_glyph or segments > _MAX_SEGMENTS:
        found.curves.append(box)
        return
    for points, is_curved in _outlines(path, _matrix(path).multiply(outer)):
        xs, ys = zip(*points, strict=True)
        shape = turned((min(xs), min(ys), max(xs), max(ys)), turns)
        sides = [
            turned((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), turns)
            for (x0, y0), (x1, y1) in pairwise(points)
        ]
        slants = [min(side.width, side.height) for side in sides]
        if min(shape.width, shape.height) < THIN:
            _add_rule(found, shape)
        elif max(slants) > (5 if is_curved and min(shape.width, shape.height) > 20 else 1) or (
            is_curved and len(points) > 24
        ):
            found.curves.append(shape)
        elif stroke.value:
            for side in sides:
                _add_rule(found, side)
        else:
            found.shades.append(shape)


def _outlines(path: Any, matrix: pdfium.PdfMatrix) -> Iterator[tuple[list[tuple[float, float]], bool]]:
    """The points of each separate outline in a path, and whether it has curves."""
    points: list[tuple[float, float]] = []
    is_curved, x, y = False, ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO:
            if points[1:]:
                yield points, is_curved
            points, is_curved = [], False
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        is_curved = is_curved or kind == raw.FPDF_SEGMENT_BEZIERTO
    if points[1:]:
        yield points, is_curved


def _is_white(path: Any) -> bool:
    red, green, blue, alpha = colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *colour)
    return min(red.value, green.value, blue.value) > 252 or not alpha.value


def _add_rule(found: Drawings, box: Box) -> None:
    if box.width > box.height:
        found.across.append(Box(box.left, box.y, box.right, box.y))
    else:
        found.down.append(Box(box.x, box.top, box.x, box.bottom))


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _merged(rules: list[Box]) -> list[Box]:
    """Rules that run across, with the pieces of each made one."""
    levels: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        if not levels or rule.top - levels[-1][0].top > THIN:
            levels.append([])
        levels[-1].append(rule)
    merged: list[Box] = []
    for level in levels:
        start = len(merged)
        for rule in sorted(level, key=lambda rule: rule.left):
            if merged[start:] and rule.left < merged[-1].right + THIN:
                merged[-1].right = max(merged[-1].right, rule.right)
            else:
                merged.append(Box(rule.left, level[0].top, rule.right, level[0].top))
    return [rule for rule in merged if rule.width > 2 * THIN]
