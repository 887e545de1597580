"""Drops scraps that the model kept. They are known by their position, so this works in any language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, groupby

from webspace.extract.select.outline import Outline
from webspace.extract.select.story import has_dateline, leads_elsewhere
from webspace.extract.select.structure import units
from webspace.extract.tree import Box, PageBlock, ancestors

_FOOTER = re.compile(r"footer(?:$|\s)", re.IGNORECASE)
_LONGEST_FOOTER = 600
_COMMENTS = re.compile(r"(?:^|[\s_-])comments?(?:$|[\s_-])|commentlist", re.IGNORECASE)
_SHORTEST_ARTICLE = 500
_SURE = 0.8
_LONGEST_LABEL = 60
_SHORTEST_COPY = 60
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
    regions = outline.summaries
    titles = outline.totals(block.linked > max(20, 0.8 * block.size) for block in outline.blocks)
    paragraphs = [
        at
        for at in range((headline or 0) + 1, len(keep))
        if keep[at] and outline.unlinked[at] > 60 and not titles[regions[at]]
    ]
    if headline is None or not paragraphs:
        return
    # The first paragraph may be a summary in the headline's own box, so go by where most of the text is.
    prose: Counter[int] = Counter()
    for at in paragraphs:
        prose[outline.group[at]] += outline.unlinked[at]
    lead = max(paragraphs, key=lambda at: prose[outline.group[at]])
    article = next(box for box in ancestors(outline.blocks[lead].parent) if box.start <= headline)
    teasers = {region for region in regions[article.end :] if titles[region]}
    copies = Counter(outline.shape[region] for region in teasers)
    for index in range(article.end, len(keep)):
        if copies[outline.shape[regions[index]]] >= _FEWEST_TEASERS:
            keep[index] = False


def drop_comments(outline: Outline, keep: list[bool], chances: Sequence[float], headline: int | None) -> None:
    """Drop the comments under an article, unless the model is sure that they are what the page is for."""
    if headline is None:
        return
    kept = [0, *accumulate(size * chosen for size, chosen in zip(outline.unlinked, keep, strict=True))]
    done = headline + 1
    for box in outline.tree.boxes:
        if box.start < done or kept[box.start] < _SHORTEST_ARTICLE or not _names_comments(box):
            continue
        done = box.end
        span = range(box.start, box.end)
        likely = sum(outline.unlinked[index] * chances[index] for index in span)
        if likely < _SURE * sum(outline.unlinked[box.start : box.end]):
            keep[box.start : box.end] = [False] * len(span)


def _names_comments(box: Box) -> bool:
    return box.tag not in ("article", "main") and _COMMENTS.search(box.names) is not None


def drop_empty_labels(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """Drop a short line such as "More topics:" when what it introduces was dropped."""
    is_next_kept = False
    for index in reversed(range(len(keep))):
        block = outline.blocks[index]
        if keep[index] and not is_next_kept and index != headline and _is_label(block):
            keep[index] = False
        if block.text or keep[index]:
            is_next_kept = keep[index]


def _is_label(block: PageBlock) -> bool:
    if block.size >= _LONGEST_LABEL or block.parent.tag in ("td", "th", "li", "dt"):
        return False
    return block.text.endswith((":", "：")) or leads_elsewhere(block)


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


def drop_second_copies(outline: Outline, keep: list[bool]) -> None:
    """Carousels and layouts for two screen sizes print a passage twice in a row. Keep the first copy.

    A paragraph that comes back after other text, as a refrain or a parameter's description does, stays.
    """
    blocks = outline.blocks
    kept = [index for index, block in enumerate(blocks) if keep[index] and block.text]
    copies = Counter(blocks[index].text for index in kept)
    for is_repeated, stretch in groupby(kept, key=lambda index: copies[blocks[index].text] > 1):
        again = _later_copies(blocks, stretch) if is_repeated else []
        if any(outline.sizes[index] > _SHORTEST_COPY for index in again):
            for index in again:
                keep[index] = False


def _later_copies(blocks: list[PageBlock], stretch: Iterable[int]) -> list[int]:
    seen: set[str] = set()
    later = []
    for index in stretch:
        block = blocks[index]
        if block.text in seen and block.kind == "text":
            later.append(index)
        seen.add(block.text)
    return later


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
