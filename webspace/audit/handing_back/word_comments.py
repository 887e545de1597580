"""Give an author their own Word document back, with a comment on each claim that needs attention."""

from __future__ import annotations

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.opc.part import XmlPart
from docx.oxml.parser import parse_xml

from webspace.audit.audited import UncitedSentence
from webspace.audit.claim_results import Claim
from webspace.audit.handing_back import comment_texts
from webspace.audit.handing_back.word_places import Letters, Span, W
from webspace.audit.handing_back.word_ranges import mark_run, mark_spans
from webspace.errors import WebspaceError
from webspace.notes.report import ReadReport
from webspace.terminal import one_line
from webspace.urls import without_credentials

_AUTHOR, _INITIALS = "webspace", "ws"
#: LibreOffice 7.4 loses the text of footnotes when comments between them are numbered from 0.
_LOWEST_ID = 100_000
_MAX_LINE_CHARS = 1500
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_NOTE_PARTS = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}


class _Sentence(NamedTuple):
    line: int
    text: str
    #: The lines of its comment, if it is to have one.
    comment: list[str]


def with_comments(
    path: Path, report: ReadReport, claims: list[Claim], uncited: Sequence[UncitedSentence]
) -> bytes:
    """The document at `path`, which `report` was read from. The rest must hold nothing private."""
    document = _opened(path)
    letters, comments = Letters(document.element.body), _Comments(document)
    on_spans, on_runs = [], []
    if report.skipped and (comment_id := comments.add(comment_texts.of_skipped(report.skipped))) is not None:
        on_runs.append((_run_near(document, letters, 0), comment_id))
    for sentence, span, reached in _placed(letters, _sentences(report, claims, uncited)):
        lines = sentence.comment
        if span is None:
            lines = [*lines, f"The sentence: “{sentence.text}”"]
        if (comment_id := comments.add(lines)) is None:
            continue
        if span:
            on_spans.append((span, comment_id))
        elif (mark := _mark_of_note(document, sentence.text)) is not None:
            on_runs.append((mark, comment_id))
        else:
            on_runs.append((_run_near(document, letters, reached), comment_id))
    mark_spans(letters, on_spans)
    for run, comment_id in on_runs:
        mark_run(run, comment_id)
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


class _Comments:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._earlier = Counter(each.text for each in document.comments if each.author == _AUTHOR)

    def add(self, lines: list[str]) -> int | None:
        """The new comment's id. None if the document has it already, as one that the author sent back may."""
        safe = (one_line(without_credentials(line), _MAX_LINE_CHARS) for line in lines)
        text = _NOT_IN_XML.sub("", "\n".join(safe))
        if self._earlier[text]:
            self._earlier[text] -= 1
            return None
        comment_id = max(self._document.comments.add_comment(text, _AUTHOR, _INITIALS).comment_id, _LOWEST_ID)
        part = cast(XmlPart, self._document.part.part_related_by(RELATIONSHIP_TYPE.COMMENTS))
        part.element[-1].set(f"{W}id", str(comment_id))
        return comment_id


def _opened(path: Path) -> Document:
    try:
        return docx.Document(str(path))
    except (OpcError, ValueError, KeyError, SyntaxError, zipfile.BadZipFile) as error:
        raise WebspaceError(
            "unsupported_document",
            f"{path.name} cannot take comments: {one_line(str(error), 200)}",
            "Save it from Word as an ordinary .docx, or write .html instead.",
        ) from error


def _sentences(
    report: ReadReport, claims: list[Claim], uncited: Sequence[UncitedSentence]
) -> list[_Sentence]:
    """Those with no comment too: a summary may hold a claim's very words, and must not get its comment."""
    sentences = []
    for claim in claims:
        comment = comment_texts.of_claim(claim) if claim.needs_attention else []
        sentences.append(_Sentence(claim.line, claim.text, comment))
    listed = {(each.line, each.text): comment_texts.of_uncited(each) for each in uncited}
    for each in report.uncited:
        comment = listed.get((each.line, without_credentials(each.text)), [])
        sentences.append(_Sentence(each.line, each.text, comment))
    return sorted(sentences, key=lambda sentence: sentence.line)


def _placed(letters: Letters, sentences: list[_Sentence]) -> Iterator[tuple[_Sentence, Span | None, int]]:
    """Each sentence that has a comment, its letters in the document, and how far the search had come."""
    line, line_start, reached = 0, 0, 0
    found_on_line: dict[str, int] = {}
    for sentence in sentences:
        if sentence.line != line:
            line, line_start, found_on_line = sentence.line, reached, {}
        span = letters.find(sentence.text, found_on_line.get(sentence.text, line_start))
        if span:
            found_on_line[sentence.text] = span[1]
            reached = max(reached, span[1])
        if sentence.comment:
            # A text box is read out of its place.
            yield sentence, span or letters.find(sentence.text), reached


def _mark_of_note(document: Document, sentence: str) -> Any:
    """The run with the number of the footnote or endnote that has this sentence; None if none has."""
    for kind, relation in _NOTE_PARTS.items():
        marks = {mark.get(f"{W}id"): mark for mark in document.element.body.iter(f"{W}{kind}Reference")}
        parts = [each.target_part for each in document.part.rels.values() if each.reltype == relation]
        for note in (note for part in parts for note in parse_xml(part.blob)):
            if note.get(f"{W}id") in marks and Letters(note).find(sentence):
                return marks[note.get(f"{W}id")].getparent()
    return None


def _run_near(document: Document, letters: Letters, position: int) -> Any:
    if letters.text:
        return letters.before(max(0, position - 1)).element.getparent()
    return next(document.element.body.iter(f"{W}r"))
