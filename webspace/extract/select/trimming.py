"""Drops scraps that the model kept. They are known by their position, so this works in any language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, groupby

from webspace.extract.select.landmarks import is_about_consent, names_comments
from webspace.extract.select.outline import Outline
from webspace.extract.select.story import has_dateline, leads_elsewhere
from webspace.extract.select.structure import units
from webspace.extract.tree import LONGEST_LABEL, SHORTEST_PARAGRAPH, Box, PageBlock, ancestors

_FOOTER = re.compile(r"footer(?:$|\s)", re.IGNORECASE)
_LONGEST_FOOTER = 600
_SHORTEST_ARTICLE = 500
_SURE = 0.8
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "；")
_LONGEST_NOTICE = 1500
# An index page also has a sentence or two under its headline, but no date.
_FEWEST_SENTENCES = 3
_FEWEST_DATED_SENTENCES = 2
_FEWEST_HEADLINES = 5
_SHORTEST_TITLE = 20
_LONGEST_TITLE = 160
_SHORTEST_COPY = 60
_FEWEST_TEASERS = 3
_FEWEST_RECOMMENDED = 10
_LONGEST_BUTTONS = 30
_LONGEST_MENU_ITEM = 25
_LONGEST_PREAMBLE = 200
_SHORTEST_SENTENCE = 40
_SHORTEST_SUMMARY = 60


def drop_preamble(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is a scrap above the headline, such as an avatar, a date or a category, or is in a menu there."""
    if headline is None:
        return
    before = [block for block, chosen in zip(outline.blocks[:headline], keep, strict=False) if chosen]
    size = sum(block.size for block in before if not (block.is_link and block.size < _LONGEST_MENU_ITEM))
    if size < _LONGEST_PREAMBLE and all(map(_is_scrap, before)):
        keep[:headline] = [False] * headline


def _is_scrap(block: PageBlock) -> bool:
    is_sentence = block.size - block.linked > _SHORTEST_SENTENCE and block.text.endswith(
        (".", "。", "!", "?")
    )
    return block.kind not in ("code", "math") and not is_sentence


def drop_teasers(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is in a feed of other stories, after the box that holds the article."""
    regions = outline.summaries
    titles = outline.totals(block.linked > max(_SHORTEST_TITLE, 0.8 * block.size) for block in outline.blocks)
    paragraphs = [
        at
        for at in range((headline or 0) + 1, len(keep))
        if keep[at] and outline.unlinked[at] > _SHORTEST_SUMMARY and not titles[regions[at]]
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
    """It is in the comments under an article, and the model is not sure that the page is there for them."""
    if headline is None:
        return
    kept = [0, *accumulate(size * chosen for size, chosen in zip(outline.unlinked, keep, strict=True))]
    done = headline + 1
    for box in outline.tree.boxes:
        if box.start < done or kept[box.start] < _SHORTEST_ARTICLE or not names_comments(box):
            continue
        done = box.end
        span = range(box.start, box.end)
        likely = sum(outline.unlinked[index] * chances[index] for index in span)
        if likely < _SURE * sum(outline.unlinked[box.start : box.end]):
            keep[box.start : box.end] = [False] * len(span)


def drop_empty_labels(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is a short line such as "More topics:", and what it introduces was dropped."""
    is_next_kept = False
    for index in reversed(range(len(keep))):
        block = outline.blocks[index]
        if keep[index] and not is_next_kept and index != headline and _is_label(block):
            keep[index] = False
        if block.text or keep[index]:
            is_next_kept = keep[index]


def _is_label(block: PageBlock) -> bool:
    if block.size >= LONGEST_LABEL or block.parent.tag in ("td", "th", "li", "dt"):
        return False
    return block.text.endswith((":", "：")) or leads_elsewhere(block)


def drop_recommended_links(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is among "related" links that outweigh a short dated story."""
    blocks = outline.blocks
    after = range((headline or 0) + 1, len(blocks))
    lead = next((at for at in after if keep[at] and not _is_scrap(blocks[at])), None)
    if lead is None or not has_dateline(blocks[:lead], headline):
        return
    # A longer link is a card with a summary, of which an index page is made.
    is_link = [block.is_link and block.size < _LONGEST_TITLE for block in blocks]
    outside = range(outline.spans[outline.group[lead]][1], len(blocks) - 1)
    start = next((at for at in outside if leads_elsewhere(blocks[at]) and is_link[at + 1]), len(blocks))
    links = [at for at in range(start, len(blocks)) if keep[at] and is_link[at]]
    prose = sum(compress(outline.unlinked, keep))
    if len(links) >= _FEWEST_RECOMMENDED and sum(blocks[at].linked for at in links) > prose:
        for at in range(start, len(blocks)):
            keep[at] = keep[at] and not is_link[at] and not leads_elsewhere(blocks[at])


def drop_other_headlines(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is in a list of other pages' headlines, beside the box that holds a short notice."""
    notice = _short_notice(outline, headline)
    if notice is None:
        return
    blocks = outline.blocks
    outside = [*range(notice.start), *range(notice.end, len(blocks))]
    titles = [at for at in outside if blocks[at].is_link and blocks[at].linked > _SHORTEST_TITLE]
    kept = [at for at in outside if keep[at]]
    # An index has a summary or a price with each link, and its introduction is no notice.
    is_bare = 2 * sum(outline.unlinked[at] for at in kept) < sum(outline.linked[at] for at in kept)
    if sum(keep[at] for at in titles) < _FEWEST_HEADLINES or not is_bare:
        return
    for at in kept:
        keep[at] = outline.unlinked[at] > SHORTEST_PARAGRAPH
    # With the list taken for the content, the model may have dropped the notice.
    for at in range(notice.start, notice.end):
        keep[at] = keep[at] or _is_sentence(blocks[at])


def _short_notice(outline: Outline, headline: int | None) -> Box | None:
    """The box around the headline, if it holds a few sentences, each on its own line, and hardly a link."""
    if headline is None:
        return None
    blocks = outline.blocks
    fewest = _FEWEST_DATED_SENTENCES if has_dateline(blocks, headline) else _FEWEST_SENTENCES
    for box in ancestors(blocks[headline].parent):
        inside = blocks[box.start : box.end]
        size = sum(block.size for block in inside)
        if size > _LONGEST_NOTICE or 4 * sum(block.linked for block in inside) > size:
            return None
        if sum(map(_is_sentence, blocks[headline + 1 : box.end])) >= fewest:
            return box
    return None


def _is_sentence(block: PageBlock) -> bool:
    return block.text.endswith(_SENTENCE_ENDS) and not block.is_link


def drop_after_main(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is a little text after the <main> that has the headline and a text of its own."""
    around = ancestors(outline.blocks[headline].parent) if headline is not None else ()
    main = next((box for box in around if box.tag == "main" or box.role == "main"), None)
    if main is None or sum(keep[main.start : main.end]) < 4:
        return
    if sum(compress(outline.sizes[main.end :], keep[main.end :])) < _LONGEST_FOOTER:
        keep[main.end :] = [False] * (len(keep) - main.end)


def drop_page_footer(outline: Outline, keep: list[bool]) -> None:
    """It is in a box that ends the page and is called a footer. A long one must follow an article."""
    blocks = outline.blocks
    last = next((block for block in reversed(blocks) if block.text), blocks[-1])
    for box in ancestors(last.parent):
        if box.tag in ("main", "article"):
            return
        if sum(outline.unlinked[box.start : box.end]) <= _LONGEST_FOOTER:
            is_footer = bool(_FOOTER.search(box.names))
        else:
            has_no_prose = not any(outline.running[box.start : box.end])
            is_footer = box.tag == "footer" and has_no_prose and any(outline.running)
        if is_footer and sum(keep[: box.start]) > 1:
            keep[box.start : box.end] = [False] * (box.end - box.start)


def drop_consent_notices(outline: Outline, keep: list[bool]) -> None:
    """It is in a notice about cookies, which the model can take for a text."""
    for box in outline.tree.boxes:
        is_kept_furniture = box.start < box.end and keep[box.start] and outline.furniture[box.start]
        if is_kept_furniture and is_about_consent(box, outline.blocks):
            keep[box.start : box.end] = [False] * (box.end - box.start)


def drop_second_copies(outline: Outline, keep: list[bool]) -> None:
    """It is the second copy of a passage, which carousels and layouts for two screen sizes print twice.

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
    """It is a row of links that every post has, such as "Reply Quote Report"."""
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
