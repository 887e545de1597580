"""A caption that was not kept as a paragraph becomes its picture's description, so its words are not lost."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from webspace.extract.tree import PageBlock, ancestors

_MOST_LINES = 3
_DEEPEST_LINE = 4


def describe_pictures(blocks: list[PageBlock]) -> None:
    """A caption: its words are now the description of its picture."""
    for index, picture in enumerate(blocks):
        if picture.kind != "image" or not picture.keep:
            continue
        lines = [line for line in _caption_lines(blocks, index) if not line.keep and line.size > line.control]
        if lines:
            _add_description(picture, " ".join(line.text for line in lines))
        for line in lines:
            line.dropped_by = describe_pictures


def _caption_lines(blocks: list[PageBlock], picture: int) -> Iterator[PageBlock]:
    """The lines under a picture that are in its figure, or in a box that is called a caption."""
    for line in blocks[picture + 1 : picture + 1 + _MOST_LINES]:
        is_caption = any(
            "caption" in box.names.lower() or (box.tag == "figure" and box.start <= picture)
            for box in islice(ancestors(line.parent), _DEEPEST_LINE)
        )
        if line.kind != "text" or not is_caption:
            return
        yield line


def _add_description(picture: PageBlock, caption: str) -> None:
    at = max(number for number, run in enumerate(picture.runs) if run.target)
    image = picture.runs[at]
    if caption not in image.text:
        if image.text not in caption:
            caption = f"{image.text} — {caption}"
        picture.runs[at] = image._replace(text=caption)
