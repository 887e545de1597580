"""What is indexed of each passage of a text."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from webspace.find.passages import Span, passages, visible_words
from webspace.find.ranking import traits
from webspace.text.terms import CLAUSE_END, spaced_terms


class Indexed(NamedTuple):
    span: Span
    #: The same for two passages that read the same.
    digest: int
    #: See `ranking.traits`.
    traits: int
    words: int
    #: The terms of the title and heading above the passage, and of its text, with spaces between them.
    above: str
    text: str


def indexed_passages(body: str, title: str = "") -> Iterator[Indexed]:
    title_terms = _terms(title)
    for line, spans in itertools.groupby(passages(body), key=lambda span: span.heading):
        heading = visible_words(line).strip("#*¶ ")
        heading_terms = _terms(heading)
        above = _apart(title_terms, heading_terms)
        for span in spans:
            markdown = body[span.start : span.end]
            visible = visible_words(markdown).strip()
            words, others = spaced_terms(visible)
            # A passage is about the heading or title that it opens with, so those count twice more.
            own = [heading_terms] if line and markdown.startswith(line) else []
            own += [title_terms] if span.start == 0 and own != [title_terms] else []
            length = words.count(" ") + 1
            yield Indexed(
                span,
                zlib.crc32(visible.encode(errors="replace")),
                traits(markdown, heading, length),
                length,
                _apart(above, _terms(span.table_header)) if span.table_header else above,
                _apart(words, others, *own, *own),
            )


def _terms(text: str) -> str:
    return _apart(*spaced_terms(text)) if text else ""


def _apart(*parts: str) -> str:
    """Join runs of terms so that no phrase matches from one into the next."""
    return f" {CLAUSE_END} ".join(filter(None, parts))
