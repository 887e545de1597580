"""Finds the page's own headline among its headings."""

from __future__ import annotations

import re

from webspace.extract.metadata.title import TITLE_SEPARATOR
from webspace.extract.select.outline import Outline


def find_headline(outline: Outline, titles: list[str]) -> int | None:
    """The number of the block: the heading most like the title, an <h1> for preference."""
    folded = [title.casefold() for title in titles]
    title_words = set(re.findall(r"\w+", " ".join(folded)))
    parts = TITLE_SEPARATOR.split(folded[-1]) if folded else []
    site = parts[-1] if len(parts) > 1 else None
    best, best_score = None, 0.0
    for index, (block, level) in enumerate(zip(outline.blocks, outline.heading, strict=True)):
        if not 0 < level < 4 or not block.text:
            continue
        text, in_furniture = block.text.casefold(), outline.furniture[index]
        own = set(re.findall(r"\w+", text))
        covered = max((len(text) / len(title) for title in folded if text in title), default=0)
        likeness = 0 if text == site else max(covered, len(own & title_words) / (len(own | title_words) or 1))
        is_logo = text == site or (block.linked > 0 and likeness < 0.45)
        if (level > 1 and likeness <= 0.45) or (is_logo and in_furniture):
            continue
        score = 2 + 1.5 * likeness + 0.8 * (level == 1) - 0.6 * in_furniture - 0.5 * is_logo
        score -= 0.3 * index / len(outline.blocks)
        if score > best_score:
            best, best_score = index, score
    stated = _stated_title(outline, folded, site)
    # An <h1> that has little to do with the title is the name of the site or of a section.
    is_unlike = best is not None and not any(
        outline.blocks[best].text.casefold() in title for title in folded
    )
    is_short = best is not None and stated is not None and 2 * outline.sizes[best] < outline.sizes[stated]
    return stated if best is None or (is_short and (is_unlike or best_score < 3.2)) else best


def _stated_title(outline: Outline, titles: list[str], site: str | None) -> int | None:
    """A line of any kind that most of the title consists of. Many older sites use no heading for it."""
    for index, block in enumerate(outline.blocks):
        if (
            12 <= block.size < 300
            and not block.linked
            and not outline.furniture[index]
            and block.parent.tag != "li"
        ):
            text = block.text.casefold()
            if text != site and any(
                title.startswith(text) and 3 * len(text) > len(title) for title in titles
            ):
                return index
    return None
