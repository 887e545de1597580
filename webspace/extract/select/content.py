"""Marks the blocks that are a page's content."""

from __future__ import annotations

from turbohtml import Document

from webspace.extract.document import Engine
from webspace.extract.select.features import block_features
from webspace.extract.select.model import shipped_model
from webspace.extract.select.outline import Outline
from webspace.extract.select.plain import is_plain, plain_choice
from webspace.extract.select.structure import choose, expected_f1, keep_whole
from webspace.extract.select.trimming import drop_page_footer, drop_preamble, drop_repeated_buttons
from webspace.extract.sites.manuals import keep_manual_body

# A page with more blocks is a book or a data dump, unlike anything that the model learnt from.
_MOST_BLOCKS_FOR_MODEL = 12_000
# Readability takes longer than all the rest, so it is asked only about the pages that the model is
# least sure of, and only about blocks that have some chance. Its vote can save a block, never drop one.
_UNSURE_BELOW = 0.7
_HOPELESS_BELOW = 0.03
_MOST_BLOCKS_FOR_VOTE = 600
_ODDS_OF_A_VOTE = 2.7
# The view warns when more than this share of the running text is dropped, and at least this many bytes.
_UNUSUAL_SHARE = 0.6
_UNUSUAL_AMOUNT = 2000


def select_content(
    outline: Outline, headline: int | None, page: Document, url: str | None, engine: Engine
) -> None:
    blocks = outline.blocks
    if engine == "readability":
        keep = _ask_readability(outline, [True] * len(blocks))
    else:
        if len(blocks) > _MOST_BLOCKS_FOR_MODEL or is_plain(outline, page):
            keep = plain_choice(outline, headline)
        else:
            chances = shipped_model().predict(outline, block_features(outline, headline, page, url))
            keep = choose(outline, with_second_opinion(outline, chances))
            drop_preamble(outline, keep, headline)
            drop_page_footer(outline, keep)
            drop_repeated_buttons(outline, keep)
        keep_manual_body(outline, keep, page)
    if not any(keep[index] and block.text and index != headline for index, block in enumerate(blocks)):
        keep = _last_resort(outline, headline)
    if headline is not None:
        keep[headline] = True
    keep_whole(outline, keep)
    for block, chosen in zip(blocks, keep, strict=True):
        block.keep = chosen


def with_second_opinion(outline: Outline, chances: list[float]) -> list[float]:
    if len(chances) > _MOST_BLOCKS_FOR_VOTE or expected_f1(outline.sizes, chances) >= _UNSURE_BELOW:
        return chances
    votes = _ask_readability(outline, [chance > _HOPELESS_BELOW for chance in chances])
    return [
        _ODDS_OF_A_VOTE * chance / (1 + (_ODDS_OF_A_VOTE - 1) * chance) if vote else chance
        for chance, vote in zip(chances, votes, strict=True)
    ]


def _ask_readability(outline: Outline, candidates: list[bool]) -> list[bool]:
    from webspace.extract.select.readability import readability_choice

    return readability_choice(outline.tree, candidates)


def _last_resort(outline: Outline, headline: int | None) -> list[bool]:
    """Nothing was chosen: keep all that is not furniture, or else all."""
    keep = [not marked for marked in outline.furniture]
    found = any(
        keep[index] and block.text and index != headline for index, block in enumerate(outline.blocks)
    )
    return keep if found else [True] * len(keep)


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
