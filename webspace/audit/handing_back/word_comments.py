"""Give an author their own Word document back, with a comment on each claim that needs attention."""

from __future__ import annotations

import copy
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.parser import OxmlElement, parse_xml

from webspace.audit.claim_results import Claim
from webspace.audit.handing_back.word_places import Letters, Place, W
from webspace.errors import WebspaceError
from webspace.notes.report import ReadReport
from webspace.terminal import one_line

_AUTHOR = "webspace"
_PASSAGES = 2
_MAX_LINE_CHARS = 1500
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_KEEPS_SPACES = "{http://www.w3.org/XML/1998/namespace}space"
_OPENINGS = {
    "misquoted": "Misquoted.",
    "doubtful": "Doubtful.",
    "outdated": "Outdated.",
    "uncaptured": "Not checked.",
}


def with_comments(path: Path, report: ReadReport, claims: list[Claim]) -> bytes:
    """The document at `path`, which `report` was read from. `claims` must hold nothing private."""
    try:
        document = docx.Document(str(path))
    except (OpcError, ValueError, KeyError, SyntaxError, zipfile.BadZipFile) as error:
        raise WebspaceError(
            "unsupported_document",
            f"{path.name} cannot take comments: {one_line(str(error), 200)}",
            "Save it from Word as an ordinary .docx, or write .html instead.",
        ) from error
    body = document.element.body
    letters = Letters(body)
    ranges, loose = [], []
    for claim, span, near in _spans(letters, report, claims):
        if not claim.needs_attention:
            continue
        comment = document.comments.add_comment("\n".join(_lines(claim, is_placed=bool(span))), _AUTHOR, "ws")
        if span:
            ranges.append((span, letters.before(span[0]), letters.after(span[1]), comment.comment_id))
        else:
            loose.append((_run_for(document, letters, claim, near), comment.comment_id))
    # From the end backwards, so that cutting a run leaves the places before it as they are.
    edges = [((span[0], 1), start, number) for span, start, _, number in ranges]
    edges += [((span[1], 0), end, number) for span, _, end, number in ranges]
    for (_, is_start), place, number in sorted(edges, key=lambda edge: edge[0], reverse=True):
        if is_start:
            _start_before(_cut(place)[1], number)
        else:
            _end_after(_cut(place)[0], number)
    for run, number in loose:
        _start_before(_in_paragraph(run), number)
        _end_after(_in_paragraph(run), number)
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def _spans(
    letters: Letters, report: ReadReport, claims: list[Claim]
) -> Iterator[tuple[Claim, tuple[int, int] | None, int]]:
    """Each claim, its letters in the document, and how far the search had come.

    Sentences that cite nothing are sought too, since a summary may hold a claim's very words.
    """
    sentences = sorted([*claims, *report.uncited], key=lambda sentence: sentence.line)
    line, line_start, reached = 0, 0, 0
    found_on_line: dict[str, int] = {}
    for sentence in sentences:
        if sentence.line != line:
            line, line_start, found_on_line = sentence.line, reached, {}
        span = letters.find(sentence.text, found_on_line.get(sentence.text, line_start))
        if span:
            found_on_line[sentence.text] = span[1]
            reached = max(reached, span[1])
        if isinstance(sentence, Claim):
            # A text box is read out of its place.
            yield sentence, span or letters.find(sentence.text), reached


def _lines(claim: Claim, *, is_placed: bool) -> list[str]:
    opening = _OPENINGS.get(claim.status, "One of its citations was not checked.")
    if "unsupported" in claim.standing:
        opening = "A reviewer found this unsupported."
    lines = [f"{opening} {claim.reason or ''}"]
    if not is_placed:
        lines.append(f"The claim: “{claim.text}”")
    if claim.unsupported and claim.unsupported != [claim.text]:
        lines.append(f"Not backed: {', '.join(f'“{words}”' for words in claim.unsupported)}")
    says = "The source said" if claim.status == "outdated" else "The source says"
    for found in claim.evidence[:_PASSAGES]:
        page = f" (p. {found.page_label})" if found.page_label else ""
        lines.append(f"{says}{page}: “{found.text}”")
    if claim.now:
        lines.append(f"It now says: “{claim.now}”")
    lines += [f"Link: {url}" for url in claim.urls]
    if claim.other_url:
        lines.append(f"Another source has it: {claim.other_url}")
    lines += [text[0].upper() + text[1:] for text in (verdict.describe() for verdict in claim.verdicts)]
    if claim.verdict_remark:
        lines.append(claim.verdict_remark)
    lines.append(f"Claim {claim.id}")
    return [_NOT_IN_XML.sub("", one_line(line, _MAX_LINE_CHARS)) for line in lines]


def _run_for(document: Document, letters: Letters, claim: Claim, near: int) -> Any:
    """For a claim that is not in the body: the mark of the note that has it, or else the last run passed."""
    body = document.element.body
    for kind, relation in (
        ("footnote", RELATIONSHIP_TYPE.FOOTNOTES),
        ("endnote", RELATIONSHIP_TYPE.ENDNOTES),
    ):
        marks = {mark.get(f"{W}id"): mark for mark in body.iter(f"{W}{kind}Reference")}
        parts = [each.target_part for each in document.part.rels.values() if each.reltype == relation]
        for note in (note for part in parts for note in parse_xml(part.blob)):
            if note.get(f"{W}id") in marks and Letters(note).find(claim.text):
                return marks[note.get(f"{W}id")].getparent()
    if letters.text:
        return letters.before(max(0, near - 1)).element.getparent()
    return next(body.iter(f"{W}r"))


def _cut(place: Place) -> tuple[Any, Any]:
    """The children of the paragraph before and after this place. A run is cut in two there if need be.

    A link or a tracked change is left whole: it is given as both.
    """
    text, offset = place.element, place.offset
    run = text.getparent()
    if run.getparent().tag != f"{W}p":
        return _in_paragraph(run), _in_paragraph(run)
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


def _in_paragraph(element: Any) -> Any:
    while element.getparent().tag != f"{W}p":
        element = element.getparent()
    return element


def _start_before(element: Any, number: int) -> None:
    element.addprevious(OxmlElement("w:commentRangeStart", {f"{W}id": str(number)}))


def _end_after(element: Any, number: int) -> None:
    reference = OxmlElement("w:r")
    reference.append(OxmlElement("w:commentReference", {f"{W}id": str(number)}))
    element.addnext(reference)
    element.addnext(OxmlElement("w:commentRangeEnd", {f"{W}id": str(number)}))
