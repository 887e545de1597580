"""What a page says now in the place of a passage that an earlier version had."""

from __future__ import annotations

from webspace.audit.quotes.matching import QuoteFinder
from webspace.escaping import escape_line

#: A new sentence that is less like the passage than this is about something else.
_MIN_SIMILARITY = 0.5


def successor(passage: str, old: QuoteFinder, new: QuoteFinder) -> str | None:
    """The new wording, or None if the passage was removed. A sentence that was always there is neither."""
    before = {text for _, text in old.sentences}
    added = QuoteFinder("".join(f"{escape_line(text)}\n" for _, text in new.sentences if text not in before))
    nearest = added.nearest(passage)
    return nearest.text if nearest and nearest.similarity >= _MIN_SIMILARITY else None
