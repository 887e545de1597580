"""The words that changed between two versions, cut to a size that can be shown."""

from __future__ import annotations

import dataclasses

from webspace.store.ledger import Row
from webspace.store.source_file import SourceText
from webspace.text.diffs import Hunk, Segment, diff_words


def hunks_between(old: Row, old_text: SourceText, new: Row, new_text: SourceText) -> list[Hunk]:
    """With lines counted in the file. A new title is a change too, on the line of the front matter."""
    titles = [f"title: {version.get('title') or ''}" for version in (old, new)]
    return [
        *(dataclasses.replace(hunk, old_line=2, new_line=2) for hunk in diff_words(*titles)),
        *(
            dataclasses.replace(
                hunk,
                old_line=hunk.old_line + old_text.first_line - 1,
                new_line=hunk.new_line + new_text.first_line - 1,
            )
            for hunk in diff_words(old_text.body, new_text.body)
        ),
    ]


def size(hunk: Hunk) -> int:
    return sum(len(segment.text) for segment in hunk.segments)


def clipped(hunk: Hunk, max_chars: int) -> Hunk:
    """The hunk within about `max_chars`. It says how much it leaves out."""
    if size(hunk) <= max_chars:
        return hunk
    segments: list[Segment] = []
    room, most = max_chars, max(20, max_chars // 3)
    for position, segment in enumerate(hunk.segments):
        if room <= 0:
            rest = sum(len(later.text) for later in hunk.segments[position:])
            segments.append(Segment("same", _left_out(rest)))
            break
        extra = len(segment.text) - most
        segments.append(
            Segment(segment.kind, segment.text[:most] + _left_out(extra)) if extra > 40 else segment
        )
        room -= len(segments[-1].text)
    return dataclasses.replace(hunk, segments=tuple(segments))


def _left_out(chars: int) -> str:
    return f" … ({chars:,} more characters)"
