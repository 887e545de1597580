"""What is indexed of each passage of a text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from webspace.text.passages import Span, passages, visible_words
from webspace.text.ranking import traits
from webspace.text.terms import CLAUSE_END, spaced_terms


class Indexed(NamedTuple):
    span: Span
    #: See `ranking.traits`.
    traits: int
    words: int
    #: The terms of the title and heading above the passage, and of its text, with spaces between them.
    above: str
    text: str


def indexed_passages(body: str, title: str = "") -> Iterator[Indexed]:
    title_terms = _terms(title)
    for span in passages(body):
        markdown = body[span.start : span.end]
        words, others = spaced_terms(visible_words(markdown))
        heading = _terms(span.heading)
        # A passage is about the heading or title that it opens with, so those count twice more.
        own = [title_terms] if span.start == 0 and span.heading != title else []
        own += [heading] if markdown.lstrip("\n").startswith("#") and not span.in_code else []
        length = words.count(" ") + 1
        yield Indexed(
            span,
            traits(markdown, span.heading, length),
            length,
            _apart(title_terms, heading, _terms(span.table_header)),
            _apart(words, others, *own, *own),
        )


def _terms(text: str) -> str:
    return _apart(*spaced_terms(text)) if text else ""


def _apart(*parts: str) -> str:
    """Join runs of terms so that no phrase matches from one into the next."""
    return f" {CLAUSE_END} ".join(filter(None, parts))
