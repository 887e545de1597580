"""What has been filled in on a page: the values of form fields, and text typed onto it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from webspace.extract.files.pdf.model import Box, Word, turned

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITHOUT_VALUE = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)
_PASSWORD_FLAG = 1 << 13


def with_filled_fields(words: list[Word], page: pdfium.PdfPage, turns: int) -> list[Word]:
    """Each value becomes a word, on the line of the label beside it."""
    words = list(words)
    for box, value in _values(page, turns):
        beside = [word for word in words if word.shared_height(box) > 0.3 * word.size and word.order >= 0]
        label = max((w for w in beside if w.left < box.left), key=lambda w: w.right, default=None)
        after = min((w for w in beside if w.left >= box.left), key=lambda w: w.left, default=None)
        # A tick belongs to the words after it, unless those before it are nearer.
        if value in "☒☐" and after and (not label or after.left - box.right < box.left - label.right):
            after.text = f"{value} {after.text}"
        elif label:
            label.text = f"{label.text.rstrip('_')} {value}"
        else:
            order = max((word.order for word in words if word.y < box.y), default=0)
            size = min(box.height, 10) or 10
            word = Word(
                box.left,
                box.top,
                box.right,
                box.top + size,
                value,
                size,
                box.top + size,
                "",
                False,
                True,
                order,
            )
            words.insert(sum(other.order <= order for other in words), word)
    return words


def _values(page: pdfium.PdfPage, turns: int) -> Iterator[tuple[Box, str]]:
    form = page.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, value, rectangle = raw.FPDFPage_GetAnnot(page, index), "", raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_FREETEXT:
            value = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET:
            value = (
                _field_value(form, annotation)
                if form
                else _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
            )
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        raw.FPDFPage_CloseAnnot(annotation)
        if value and not is_hidden:
            yield turned((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), turns), value


def _field_value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _BOXES:
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind in _WITHOUT_VALUE or raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FLAG:
        return ""
    # A list stores a code for its choice, and shows a label.
    options = range(raw.FPDFAnnot_GetOptionCount(form, field))
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, field, i)
        for i in options
        if raw.FPDFAnnot_IsOptionSelected(form, field, i)
    ]
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2 + 1))()
    getter(*arguments, buffer, 2 * len(buffer))
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())
