"""A post that no other resembles: one with no replies yet, or a question above its answers."""

from __future__ import annotations

from webspace.extract.select.outline import Outline
from webspace.extract.threads.speakers import marked_speakers
from webspace.extract.threads.stamps import PRINTED_DATE, date_among
from webspace.extract.tree import Post, ancestors

_LEAST_LINE_OF_TEXT = 40
_MOST_LINES_AROUND = 30
_LONGEST_DATELINE = 60


def lone_post(outline: Outline, keep: list[bool], headline: int | None, replies: list[Post]) -> list[Post]:
    """The kept text before the replies, as a post, if its author is named above it."""
    blocks = outline.blocks
    end = replies[0].box.start if replies else len(blocks)
    text = [
        index
        for index in range(0 if headline is None else headline + 1, end)
        if keep[index] and outline.unlinked[index] > _LEAST_LINE_OF_TEXT and not outline.heading[index]
    ]
    if not text:
        return []
    body = next(box for box in ancestors(blocks[text[0]].parent) if box.end > text[-1])
    if body.tag == "p" and body.parent:
        body = body.parent
    # Several dates among the paragraphs mean several posts, which must not pass for one person's.
    lines = (block.text for block in blocks[body.start : body.end] if block.size < _LONGEST_DATELINE)
    if sum(PRINTED_DATE.search(line) is not None for line in lines) > 1:
        return []
    for box in ancestors(body.parent):
        if box.end > end or max(body.start - box.start, box.end - body.end) > _MOST_LINES_AROUND:
            break
        above = blocks[box.start : body.start]
        speakers = marked_speakers(above)
        if speakers:
            people = {speaker.name for speaker in speakers if speaker.has_profile}
            date = date_among(above, blocks[body.end : box.end])
            is_clear = speakers[0].name in people if people else bool(date)
            return [Post(box, body, speakers[0].name, date)] if is_clear else []
    return []
