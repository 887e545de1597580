"""The words that changed between two versions, cut to a size that can be shown."""

from __future__ import annotations

import dataclasses

from webspace.store.ledger import Row
from webspace.store.source_file import SourceText
from webspace.text.diffs import Hunk, Segment, diff_words


def hunks_between(old: Row, old_text: SourceText, new: Row, new_text: SourceText) -> list[Hunk]:
    """The edits between two versions, with the line numbers of the file. A new title is an edit on line 2."""
    titles = [f"title: {version.get('title') or ''}" for version in (old, new)]
    in_title = [dataclasses.replace(hunk, old_line=2, new_line=2) for hunk in diff_words(*titles)]
    in_body = diff_words(old_text.body, new_text.body)
    return in_title + [_placed(hunk, old_text.first_line, new_text.first_line) for hunk in in_body]


def _placed(hunk: Hunk, old_start: int, new_start: int) -> Hunk:
    """Number a hunk's lines as in the file, and drop the blank lines around an added or removed paragraph."""
    segments, old_line, new_line = list(hunk.segments), hunk.old_line, hunk.new_line
    if (first := segments[0]).kind != "same" and first.text.strip():
        segments[0] = Segment(first.kind, first.text.lstrip("\n"))
        new_line += (len(first.text) - len(segments[0].text)) * (first.kind == "added")
    if (last := segments[-1]).kind != "same" and last.text.strip():
        segments[-1] = Segment(last.kind, last.text.rstrip("\n"))
    return dataclasses.replace(
        hunk, segments=tuple(segments), old_line=old_line + old_start - 1, new_line=new_line + new_start - 1
    )


def size(hunk: Hunk) -> int:
    return sum(len(segment.text) for segment in hunk.segments)


def clipped(hunk: Hunk, max_chars: int) -> Hunk:
    """Cut a hunk to about `max_chars`, with a mark at each cut that says how much is left out."""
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
