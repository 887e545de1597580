"""Cut a long text into bounded pages that add up to the whole."""

from __future__ import annotations

import re
from dataclasses import dataclass

from webspace.errors import WebspaceError
from webspace.terminal import one_line
from webspace.text.blocks import Block, Heading, blocks, headings

_OUTLINE_ENTRIES = 12
# If whole blocks would fill less than this share of a page, it takes part of the next block too.
_LEAST_FILL = 0.25
_SPLITS = (re.compile(r"\n"), re.compile(r"[.!?] |[。！？]"), re.compile(r"[ ,、，]"))


@dataclass(frozen=True)
class Window:
    start: int
    end: int
    #: The fence lines to add when the window starts or ends inside a code block.
    reopen: str = ""
    close: str = ""

    def standalone(self, text: str) -> str:
        piece = self.reopen + text[self.start : self.end]
        return f"{piece.removesuffix(chr(10))}\n{self.close}\n" if self.close else piece


def window(text: str, start: int, max_chars: int, stop: int | None = None) -> Window:
    """The page that begins at `start`, ending at a block boundary unless one block alone is too long."""
    stop = len(text) if stop is None else stop
    return piece(text, start, stop if start + max_chars >= stop else _page_end(text, start, max_chars))


def piece(text: str, start: int, end: int) -> Window:
    """Exactly this span, with the fences that it needs if it starts or ends inside code."""
    if start == 0 and end >= len(text):
        return Window(start, end)
    reopen = close = ""
    for block in blocks(text):
        if block.start >= end:
            break
        if block.fence and block.start < start and _has_code(text, block, start):
            reopen = block.fence + "\n"
        if block.fence and _has_code(text, block, end):
            close = block.fence
    return Window(start, end, reopen, close)


def outline(entries: list[Heading], max_chars: int) -> tuple[str, int | None]:
    """As many headings as fit, one a line, and the offset of the first that did not."""
    lines: list[str] = []
    size = 0
    for heading in entries:
        line = f"{'#' * heading.level} {one_line(heading.title, 100)} (offset {heading.offset})"
        size += len(line) + 1
        if lines and size > max_chars:
            return "\n".join(lines), heading.offset
        lines.append(line)
    return "\n".join(lines), None


def remaining_headings(text: str, start: int, stop: int, max_chars: int) -> str:
    """A compact outline of what comes next. If it is too long, the deepest levels are left out."""
    ahead = [heading for heading in headings(text) if start <= heading.offset < stop]
    most = max(3, min(_OUTLINE_ENTRIES, max_chars // 400))
    shown = ahead
    for depth in sorted({heading.level for heading in ahead}, reverse=True):
        shallower = [heading for heading in shown if heading.level < depth]
        if len(shown) > most and len(shallower) >= 3:
            shown = shallower
    parts = [f"{one_line(heading.title, 50)} @{heading.offset}" for heading in shown[:most]]
    if len(ahead) > len(parts):
        parts.append(f"and {len(ahead) - len(parts)} more")
    return "; ".join(parts)


def section(text: str, name: str) -> tuple[int, int]:
    """The span of the best-matching heading, with everything under it."""
    entries = headings(text)
    wanted = " ".join(name.lstrip("# ").replace("`", "").casefold().split())
    titled = [(" ".join(heading.title.casefold().split()), heading) for heading in entries]
    matches = [h for title, h in titled if title == wanted] or [h for title, h in titled if wanted in title]
    if not matches or not wanted:
        known = "; ".join(one_line(heading.title, 50) for heading in entries[:_OUTLINE_ENTRIES])
        raise WebspaceError(
            "unknown_section",
            f"No heading matches {name!r}. " + (f"They include: {known}." if known else "There are none."),
            "--outline lists the headings.",
        )
    found = matches[0]
    following = (h.offset for h in entries if h.offset > found.offset and h.level <= found.level)
    return found.offset, next(following, len(text))


def _page_end(text: str, start: int, max_chars: int) -> int:
    limit = start + max_chars
    end = before_headings = start
    for block in blocks(text):
        if block.end > limit:
            break
        if block.end > start:
            end = block.end
            before_headings = before_headings if block.level else end
    fits_next_page = block.end - block.start <= max_chars
    if before_headings - start >= (1 if fits_next_page or block.fence else max_chars * _LEAST_FILL):
        return before_headings
    cut = _split_point(text, end, limit)
    splits_opening_fence = block.fence and "\n" not in text[end : cut - 1]
    return end if end > start and (fits_next_page or splits_opening_fence) else cut


def _has_code(text: str, block: Block, position: int) -> bool:
    """Whether the block's closing fence is still to come at `position`."""
    return bool(text[position : block.end].strip())


def _split_point(text: str, start: int, limit: int) -> int:
    for pattern in _SPLITS:
        earliest = start if pattern is _SPLITS[0] else (start + limit) // 2
        ends = [match.end() for match in pattern.finditer(text, earliest, limit)]
        if ends and ends[-1] - start >= (limit - start) * _LEAST_FILL:
            return ends[-1]
    return limit
