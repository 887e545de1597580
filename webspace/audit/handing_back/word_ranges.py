"""Mark in a Word document's XML which words a comment is on. No word or its formatting changes."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

from docx.oxml.parser import OxmlElement

from webspace.audit.handing_back.word_places import Letters, Place, Span, W

_KEEPS_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


class _Edge(NamedTuple):
    position: int
    is_start: bool
    comment_id: int
    place: Place


def mark_spans(letters: Letters, spans: Iterable[tuple[Span, int]]) -> None:
    """Each span comes with the id of its comment. `letters` is of no use afterwards, since runs are cut."""
    edges = []
    for (start, end), comment_id in spans:
        edges.append(_Edge(start, True, comment_id, letters.before(start)))
        edges.append(_Edge(end, False, comment_id, letters.after(end)))
    # From the end backwards, so that cutting a run leaves the places before it as they are.
    for edge in sorted(edges, reverse=True):
        before, after = _cut(edge.place)
        if edge.is_start:
            _start_before(after, edge.comment_id)
        else:
            _end_after(before, edge.comment_id)


def mark_run(run: Any, comment_id: int) -> None:
    _start_before(_in_paragraph(run), comment_id)
    _end_after(_in_paragraph(run), comment_id)


def _cut(place: Place) -> tuple[Any, Any]:
    """The children of the paragraph before and after this place. A run is cut in two there if need be.

    A link, a tracked change or a text box is left whole: it is given as both.
    """
    text, offset = place.element, place.offset
    run = text.getparent()
    if (around := _in_paragraph(run)) is not run:
        return around, around
    if 0 < offset < len(text.text):
        rest = copy.deepcopy(text)
        text.text, rest.text = text.text[:offset], text.text[offset:]
        text.addnext(rest)
        for element in (text, rest):
            element.set(_KEEPS_SPACES, "preserve")
    content = [child for child in run if child.tag != f"{W}rPr"]
    kept = content.index(text) + bool(offset)
    if kept in (0, len(content)):
        return run, run
    second = OxmlElement("w:r", dict(run.attrib))
    second.extend([*map(copy.deepcopy, run.findall(f"{W}rPr")), *content[kept:]])
    run.addnext(second)
    return run, second


def _in_paragraph(run: Any) -> Any:
    """What holds the run in its paragraph. The outermost one, since a text box cannot take a comment."""
    holders = [each for each in (run, *run.iterancestors()) if each.getparent() is not None]
    return [each for each in holders if each.getparent().tag == f"{W}p"][-1]


def _start_before(element: Any, comment_id: int) -> None:
    element.addprevious(OxmlElement("w:commentRangeStart", {f"{W}id": str(comment_id)}))


def _end_after(element: Any, comment_id: int) -> None:
    reference = OxmlElement("w:r")
    reference.append(OxmlElement("w:commentReference", {f"{W}id": str(comment_id)}))
    element.addnext(reference)
    element.addnext(OxmlElement("w:commentRangeEnd", {f"{W}id": str(comment_id)}))
