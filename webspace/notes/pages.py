"""Undo what the pages of a PDF do to a report: running heads, and paragraphs that are cut in two."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace

from webspace.notes.model import LINK_END, NoteBlock
from webspace.text.pages import PAGE_MARKER, running_lines

_OPEN_END = re.compile(rf"[^\W\d]{LINK_END}?$|[,;–-]$|(?<![.\d])\d+%?$")
_GOES_ON = re.compile(r"[a-zà-ÿ\d(\[\u3040-\u9fff]")
#: A shorter paragraph with no stop is a caption or a label.
_FULL_LINE_CHARS = 60


def without_running_lines(text: str) -> str:
    """A browser prints the page's own address at the foot of each sheet, and it cites for nothing."""
    if not PAGE_MARKER.search(text):
        return text
    lines = text.split("\n")
    for index in running_lines(lines):
        lines[index] = ""
    return "\n".join(lines)


def joined_across_pages(blocks: list[NoteBlock], text: str) -> list[NoteBlock]:
    """A sentence that goes on overleaf is one claim, even with footnotes between its halves."""
    page_starts = [number for number, line in enumerate(text.split("\n"), 1) if PAGE_MARKER.match(line)]
    if not page_starts:
        return blocks
    kept: list[NoteBlock] = []
    above: NoteBlock | None = None
    page_above = 0
    for block in blocks:
        page = bisect_left(page_starts, block.line)
        if above and page != page_above and not block.is_reference and _is_cut(above, block):
            _append(above, block)
        else:
            kept.append(block)
            above = above if block.is_reference else block
        page_above = page_above if block.is_reference else page
    return kept


def _is_cut(above: NoteBlock, below: NoteBlock) -> bool:
    if above.kind not in ("paragraph", "item") or below.kind != "paragraph":
        return False
    is_open = _OPEN_END.search(above.text[-_FULL_LINE_CHARS:])
    return bool(is_open and (_GOES_ON.match(below.text) or len(above.text) >= _FULL_LINE_CHARS))


def _append(above: NoteBlock, below: NoteBlock) -> None:
    # With as many line breaks as lie between them, so that line numbers hold.
    above.text += "\n" * max(1, below.line - above.line - above.text.count("\n"))
    shift = len(above.text)
    above.text += below.text
    above.links += [replace(link, start=link.start + shift, end=link.end + shift) for link in below.links]
    above.code += [(start + shift, end + shift) for start, end in below.code]
