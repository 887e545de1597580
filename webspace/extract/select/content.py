"""Marks the blocks that are a page's content."""

from __future__ import annotations

from turbohtml import Document

from webspace.extract.document import Engine
from webspace.extract.select.outline import Outline
from webspace.extract.select.plain import is_small, plain_choice
from webspace.extract.select.structure import choose, keep_whole

# Such a page is a book or a data dump, unlike anything that the model learnt from.
_MOST_BLOCKS_FOR_MODEL = 12_000
# Losing more than this share of the text outside menus, and this much of it, is worth a word.
_UNUSUAL_SHARE = 0.6
_UNUSUAL_AMOUNT = 2000


def select_content(
    outline: Outline, headline: int | None, page: Document, url: str | None, engine: Engine
) -> None:
    if engine == "readability":
        from webspace.extract.select.readability import readability_choice

        keep = readability_choice(outline.tree)
    elif len(outline.blocks) > _MOST_BLOCKS_FOR_MODEL or is_small(outline, page):
        keep = plain_choice(outline, headline)
    else:
        from webspace.extract.select.features import block_features
        from webspace.extract.select.model import shipped_model

        keep = choose(outline, shipped_model().predict(outline, block_features(outline, headline, page, url)))
    if not any(chosen and block.text for chosen, block in zip(keep, outline.blocks, strict=True)):
        keep = [True] * len(keep)
    if headline is not None:
        keep[headline] = True
    keep_whole(outline, keep)
    for block, chosen in zip(outline.blocks, keep, strict=True):
        block.keep = chosen


def unusual_loss(outline: Outline) -> float | None:
    """The share of the page's text that was dropped, if much of its running text went with it."""
    blocks = outline.blocks
    kept = sum(block.size for block in blocks if block.keep)
    lost = sum(
        size
        for block, size, marked in zip(blocks, outline.unlinked, outline.furniture, strict=True)
        if not block.keep and not marked and size > 60
    )
    if lost < _UNUSUAL_AMOUNT or lost < _UNUSUAL_SHARE * (lost + kept):
        return None
    return 1 - kept / sum(outline.sizes)
