"""Drops scraps that the model kept. They are known by their position, so this works in any language."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress

from webspace.extract.select.outline import Outline
from webspace.extract.select.story import has_dateline, leads_elsewhere
from webspace.extract.select.structure import units
from webspace.extract.tree import PageBlock, ancestors

_FOOTER = re.compile(r"footer(?:$|\s)", re.IGNORECASE)
_LONGEST_FOOTER = 600
_FEWEST_TEASERS = 3
_FEWEST_RECOMMENDED = 10
_LONGEST_BUTTONS = 30


def drop_preamble(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """Start at the headline, when all that comes before it is scraps: an avatar, a date, a category."""
    if headline is None:
        return
    before = [block for block, chosen in zip(outline.blocks[:headline], keep, strict=False) if chosen]
    if sum(block.size for block in before) < 200 and all(_is_scrap(block) for block in before):
        keep[:headline] = [False] * headline


def _is_scrap(block: PageBlock) -> bool:
    is_sentence = block.size - block.linked > 40 and block.text.endswith((".", "。", "!", "?"))
    return block.kind not in ("code", "math") and not is_sentence


def drop_teasers(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """Drop a feed of other stories that follows an article, outside the box that holds the article."""
    start = (headline or 0) + 1
    lead = next((at for at in range(start, len(keep)) if keep[at] and outline.unlinked[at] > 60), None)
    if headline is None or lead is None:
        return
    article = next(box for box in ancestors(outline.blocks[lead].parent) if box.start <= headline)
    regions = outline.summaries
    titles = outline.totals(block.linked > max(20, 0.8 * block.size) for block in outline.blocks)
    teasers = {region for region in regions[article.end :] if titles[region]}
    copies = Counter(outline.shape[region] for region in teasers)
    for index in range(article.end, len(keep)):
        if copies[outline.shape[regions[index]]] >= _FEWEST_TEASERS:
            keep[index] = False


def drop_recommended_links(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """Drop the "related" links that outweigh a short dated story, which would pass for an index page."""
    blocks = outline.blocks
    after = range((headline or 0) + 1, len(blocks))
    lead = next((at for at in after if keep[at] and not _is_scrap(blocks[at])), None)
    if lead is None or not has_dateline(blocks[:lead], headline):
        return
    is_link = [block.linked > 0.6 * block.size for block in blocks]
    outside = range(outline.spans[outline.group[lead]][1], len(blocks) - 1)
    start = next((at for at in outside if leads_elsewhere(blocks[at]) and is_link[at + 1]), len(blocks))
    links = [at for at in range(start, len(blocks)) if keep[at] and is_link[at]]
    prose = sum(compress(outline.unlinked, keep))
    if len(links) >= _FEWEST_RECOMMENDED and sum(blocks[at].linked for at in links) > prose:
        for at in range(start, len(blocks)):
            keep[at] = keep[at] and not is_link[at] and not leads_elsewhere(blocks[at])


def drop_after_main(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """Drop a little text after the <main> that has the headline and a text of its own."""
    around = ancestors(outline.blocks[headline].parent) if headline is not None else ()
    main = next((box for box in around if box.tag == "main" or box.role == "main"), None)
    if main is None or sum(keep[main.start : main.end]) < 4:
        return
    if sum(compress(outline.sizes[main.end :], keep[main.end :])) < _LONGEST_FOOTER:
        keep[main.end :] = [False] * (len(keep) - main.end)


def drop_page_footer(outline: Outline, keep: list[bool]) -> None:
    """A short box that ends the page and is called a footer, if there is a text without it."""
    blocks = outline.blocks
    last = next((block for block in reversed(blocks) if block.text), blocks[-1])
    for box in ancestors(last.parent):
        if box.tag in ("main", "article") or sum(outline.unlinked[box.start : box.end]) > _LONGEST_FOOTER:
            return
        if _FOOTER.search(box.names) and sum(keep[: box.start]) > 2:
            keep[box.start : box.end] = [False] * (box.end - box.start)


def drop_repeated_buttons(outline: Outline, keep: list[bool]) -> None:
    """The same few links under every post: reply, quote, report. Links to different files are content."""
    in_unit = {index for box in units(outline) for index in range(box.start, box.end)}
    rows = {
        index: (block.text, *((run.style.href or "").partition("?")[0] for run in block.runs))
        for index, block in enumerate(outline.blocks)
        if index not in in_unit and not outline.heading[index] and _is_row_of_links(block)
    }
    copies = Counter(rows.values())
    for index, row in rows.items():
        keep[index] = keep[index] and copies[row] < 3


def _is_row_of_links(block: PageBlock) -> bool:
    links = [run for run in block.runs if run.style.href is not None and run.text.strip()]
    return len(links) > 1 and block.size < _LONGEST_BUTTONS and block.size - block.linked < 2 * len(links)
