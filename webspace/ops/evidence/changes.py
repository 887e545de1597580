"""The words that changed between two versions, cut to a size that can be shown."""

from __future__ import annotations

import dataclasses

from webspace.store.ledger import Row
from webspace.store.source_file import SourceText
from webspace.text.diffs import Hunk, Segment, diff_words


def hunks_between(old: Row, old_text: SourceText, new: Row, new_text: SourceText) -> list[Hunk]:
    """With lines counted in the file. A new title is a change too, on the line of the front matter."""
    titles = [f"title: {version.get('title') or ''}" for version in (old, new)]
    in_title = [dataclasses.replace(hunk, old_line=2, new_line=2) for hunk in diff_words(*titles)]
    in_body = diff_words(old_text.body, new_text.body)
    return in_title + [_placed(hunk, old_text.first_line, new_text.first_line) for hunk in in_body]


def _placed(hunk: Hunk, old_start: int, new_start: int) -> Hunk:
    """In its file, and without the blank lines that come and go with a whole paragraph."""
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
