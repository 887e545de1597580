"""Where a search's hits stand in the text of a source, so that it opens on the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webspace.find.hits import Hit
from webspace.review.reading.table_rows import row_at
from webspace.review.typeset.marks import Mark, Pointer, letters
from webspace.store.source_file import SourceText
from webspace.text.plain import ASIDES, plain_text, readable

_FENCE_LINE = re.compile(r"^[ >]*(?:```|~~~).*", re.MULTILINE)
_MOST_MARKS = 200


@dataclass(frozen=True)
class Landing:
    #: In the order of the hits. Their ids come from `mark_id`.
    marks: list[Mark]
    #: Set if the hit that was asked for is only in the file as it was edited by hand. The marks are for this.
    edited: SourceText | None


def mark_id(start: int) -> str:
    """Of the sentence that starts at this place in the text that was searched."""
    return f"hit-{start}"


def landing(
    hits: Sequence[Hit], searched: SourceText, captured: SourceText | None, chosen: int, pointer: Pointer
) -> Landing:
    """`searched` is the file as it is, and `chosen` the start of the sentence to open on."""
    spans = list(_sentences(hits, searched.body, pointer))[:_MOST_MARKS]
    if captured is None:
        places = {}
    else:
        places = {start: _in_other(searched.body, start, end, captured.body) for start, end in spans}
    shown, edited = captured, None
    if shown is None or places.get(chosen, 0) is None:
        shown = edited = searched
        places = {start: start for start, _ in spans}
    marks = [
        _mark(mark_id(start), shown.body, place, place + end - start, pointer)
        for start, end in spans
        if (place := places[start]) is not None
    ]
    return Landing(marks, edited)


def _sentences(hits: Sequence[Hit], body: str, pointer: Pointer) -> Iterator[tuple[int, int]]:
    """Each hit's best sentence, and its others that have a searched word."""
    for hit in hits:
        for number, (start, end) in enumerate(hit._sentences):
            if start < end and (number == 0 or any(pointer(_visible(body[start:end])))):
                yield start, end


def _in_other(body: str, start: int, end: int, other: str) -> int | None:
    """Where another text has the same sentence. If it has several, the one between the same neighbours."""
    if other == body:
        return start
    places = [found.start() for found in re.finditer(re.escape(body[start:end]), other)]
    above, below = body[:start].split("\n")[::-1], body[end:].split("\n")

    def shared_lines(place: int) -> int:
        sides = ((above, other[:place].split("\n")[::-1]), (below, other[place + end - start :].split("\n")))
        return sum(a == b for ours, theirs in sides for a, b in zip(ours[:20], theirs, strict=False))

    return max(places[:_MOST_MARKS], key=shared_lines, default=None)


def _mark(name: str, body: str, start: int, end: int, pointer: Pointer) -> Mark:
    words = _visible(body[start:end])
    earlier = letters(_visible(body[body.rfind("\n", 0, start) + 1 : start]))
    line = body.count("\n", 0, start) + 1
    if row := row_at(body, line):
        pointer = row.with_sought_cell(pointer)
    return Mark(name, words, line, css_class="hit", nth=earlier.count(letters(words)), pointer=pointer)


def _visible(markdown: str) -> str:
    if _FENCE_LINE.match(markdown):
        return _FENCE_LINE.sub("", markdown)
    return readable(ASIDES.sub("", plain_text(markdown, excerpt=True)))
