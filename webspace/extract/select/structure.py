"""Turns each block's chance into a choice that keeps lists, tables, code and their headings whole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, compress

from webspace.extract.select.columns import ratios
from webspace.extract.select.outline import Outline
from webspace.extract.select.rescue import lowered_bar
from webspace.extract.tree import HEADINGS, Box, PageBlock, words

# A block is kept when its chance exceeds a share of the page's expected F1. With exact chances the best
# share would be one half. The model is a little too sure of what surrounds an article.
_BAR = 0.48
_BAR_IN_ARTICLE = 0.6
# What is more likely content than not is always kept.
_HIGHEST_BAR = 0.5
# A block between two kept paragraphs of the same text needs only this chance.
_BETWEEN_ABOVE = 0.12
_WIDEST_GAP = 12
_STANDFIRST_ABOVE = 0.25
_SHORTEST_STANDFIRST = 80
_FARTHEST_STANDFIRST = 12
#: How far a block's chance moves towards its group's.
_LEANING = 0.1
_LONGEST_FIELD = 60
_RUNNING_TEXT = HEADINGS | words("p li ul ol dl dt dd pre blockquote table thead tbody tr td th")


def choose_by_model(
    outline: Outline, keep: list[bool], chances: Sequence[float], *, is_article: bool, has_story: bool = True
) -> None:
    """The model gave it, with its list or table, too low a chance. A heading or picture follows its text."""
    chances = _pooled(outline, chances)
    share = _BAR_IN_ARTICLE if is_article else _BAR
    bar = min(share * expected_f1(outline.sizes, chances), _HIGHEST_BAR)
    low = bar if has_story else lowered_bar(outline, chances, bar)
    for index, (chance, block) in enumerate(zip(chances, outline.blocks, strict=True)):
        # Doubt about a page is no reason to keep its menus and footer.
        is_furniture = outline.furniture[index] or block.kind == "menu"
        keep[index] = chance > (bar if is_furniture else low) and bool(block.text)
    _fill_gaps(outline, keep, chances)
    _settle_headings(outline, keep, chances)
    _add_pictures(outline, keep)


def expected_f1(sizes: Sequence[int], chances: Sequence[float]) -> float:
    """The F1 to expect from the best threshold. It is low when the model is unsure, so more is kept."""
    content = sum(size * chance for size, chance in zip(sizes, chances, strict=True))
    best = found = kept = 0.0
    for chance, size in sorted(zip(chances, sizes, strict=True), reverse=True):
        found += chance * size
        kept += size
        best = max(best, 2 * found / (kept + content or 1))
    return best


def units(outline: Outline) -> list[Box]:
    """The outermost tables and plain lists. A list of posts or of cards is a layout, not a unit."""
    found: list[Box] = []
    for box in outline.tree.boxes:
        if box.start == box.end or (found and box.start < found[-1].end):
            continue
        if box.tag == "table" or (box.tag in ("ul", "ol") and _is_plain_list(box, outline.blocks)):
            found.append(box)
    return found


def _is_plain_list(box: Box, blocks: list[PageBlock]) -> bool:
    inside = blocks[box.start : box.end]
    direct = sum(
        block.parent.tag in ("li", "pre")
        or (block.parent.parent is not None and block.parent.parent.tag == "li" and block.parent.tag == "p")
        for block in inside
    )
    return direct > 0.8 * len(inside) or len(inside) <= len(box.children)


def _pooled(outline: Outline, chances: Sequence[float]) -> list[float]:
    """Move each block's chance towards its group's, and give all of a list or table one chance."""
    amounts = [size * chance for size, chance in zip(outline.sizes, chances, strict=True)]
    groups = ratios(outline.totals(amounts), outline.sizes_in)
    pooled = [
        own + _LEANING * (groups[group] - own) for own, group in zip(chances, outline.group, strict=True)
    ]
    _pool_template_fields(outline, pooled)
    for box in units(outline):
        sizes = outline.sizes[box.start : box.end]
        mean = sum(size * chance for size, chance in zip(sizes, pooled[box.start : box.end], strict=True))
        pooled[box.start : box.end] = [mean / (sum(sizes) or 1)] * len(sizes)
    return pooled


def _pool_template_fields(outline: Outline, chances: list[float]) -> None:
    """Keep or drop a short field of a repeated template, such as a post's author, in every copy alike."""
    fields = defaultdict(list)
    for index, region in enumerate(outline.home):
        if outline.blocks[index].text:
            fields[outline.shape[region]].append(index)
    for indexes in fields.values():
        is_once_each = len({outline.group[index] for index in indexes}) == len(indexes)
        if (
            len(indexes) > 2
            and is_once_each
            and all(outline.sizes[index] < _LONGEST_FIELD for index in indexes)
        ):
            own = [chances[index] for index in indexes]
            # Above the mean: where the model wavers, the field stays.
            shared = (sum(own) / len(own) + max(own)) / 2
            for index in indexes:
                chances[index] = shared


def _fill_gaps(outline: Outline, keep: list[bool], chances: Sequence[float]) -> None:
    """Keep what belongs to the same flow of text as the kept blocks on both sides of it."""
    flow = [_flow(block) for block in outline.blocks]
    kept = [index for index, chosen in enumerate(keep) if chosen]
    flows = {flow[index] for index in kept if outline.unlinked[index] > 60}
    for number, before in enumerate(kept):
        after = kept[number + 1] if number + 1 < len(kept) else len(keep)
        enclosed = after < len(keep) and flow[before] is flow[after] and flow[before] in flows
        introduced = outline.blocks[before].text.endswith((":", "："))
        for index in range(before + 1, after):
            block = outline.blocks[index]
            if outline.furniture[index] or not block.text:
                continue
            listed = block.parent.tag in ("li", "td", "th") and flow[index] is flow[before]
            introduced = introduced and listed
            if block.kind in ("code", "math"):
                keep[index] = chances[index] > _BETWEEN_ABOVE or index == before + 1
            elif introduced or (enclosed and flow[index] is flow[before]):
                pointer = not listed and block.linked > max(30, 0.7 * block.size)
                near = after - before <= _WIDEST_GAP or listed
                keep[index] = introduced or (near and not pointer and chances[index] > _BETWEEN_ABOVE)


def _flow(block: PageBlock) -> Box:
    """The nearest box around a block that is not itself a part of running text."""
    box = block.parent
    while box.parent and box.tag in _RUNNING_TEXT:
        box = box.parent
    return box


def _settle_headings(outline: Outline, keep: list[bool], chances: Sequence[float]) -> None:
    """A heading stays with the text under it, and goes when all of that has gone."""
    blocks, levels = outline.blocks, outline.heading
    following: list[int] = []
    for index in reversed(range(len(blocks))):
        if levels[index] and blocks[index].text:
            under = [one for one in following[-3:] if not 0 < levels[one] <= levels[index]]
            if under and under[-1] == following[-1] and keep[under[-1]]:
                near = outline.spans[outline.parent[outline.group[index]]][1] > under[-1]
                sibling = outline.spans[outline.group[index]][1] > under[-1]
                wanted = chances[index] > _BETWEEN_ABOVE or sibling or (near and not blocks[index].linked)
                keep[index] = keep[index] or (wanted and not outline.furniture[index])
            elif chances[index] < 0.6 and not any(keep[one] for one in following[-4:]):
                keep[index] = False
        if blocks[index].text:
            following.append(index)


def _add_pictures(outline: Outline, keep: list[bool]) -> None:
    """Pictures and rules have no text to judge, so they go the way of the text around them."""
    kept = outline.totals(size * chosen for size, chosen in zip(outline.sizes, keep, strict=True))
    sizes = outline.sizes_in
    before = [0, *accumulate(keep)]
    texts = [0, *accumulate(bool(block.text) for block in outline.blocks)]
    text_kept = [
        False,
        *(chosen for chosen, block in zip(keep, outline.blocks, strict=True) if block.text),
        False,
    ]
    for index, block in enumerate(outline.blocks):
        if block.text or outline.furniture[index]:
            continue
        region = outline.home[index]
        while region and not sizes[region]:
            region = outline.parent[region]
        previous, following = text_kept[texts[index]], text_kept[texts[index] + 1]
        surrounded = previous and following
        inside = region != 0 and before[index] > 0 and (previous or following)
        keep[index] = surrounded or (inside and kept[region] > 0.7 * sizes[region])


def keep_standfirst(
    outline: Outline, keep: list[bool], chances: Sequence[float], headline: int | None
) -> None:
    """The summary under a headline looks like a teaser to the model. It stays unless the text repeats it."""
    if headline is None:
        return
    blocks = outline.blocks
    for index in range(headline + 1, min(len(blocks), headline + _FARTHEST_STANDFIRST)):
        block = blocks[index]
        if outline.unlinked[index] <= _SHORTEST_STANDFIRST or block.kind != "text":
            continue
        if keep[index]:
            return
        is_aside = outline.furniture[index] or block.parent.tag == "figcaption"
        if chances[index] > _STANDFIRST_ABOVE and not is_aside:
            keep[index] = all(other.text != block.text for other in compress(blocks, keep))
            return


def keep_whole(outline: Outline, keep: list[bool]) -> None:
    """For every engine: keep all of a table or none of it, and keep the notes that kept text cites."""
    for box in units(outline):
        if box.tag == "table":
            keep[box.start : box.end] = [any(keep[box.start : box.end])] * (box.end - box.start)
    notes = [box for box in outline.tree.boxes if box.tag == "footnote"]
    if notes:
        chosen = (block for block, kept in zip(outline.blocks, keep, strict=True) if kept)
        cited = {run.text for block in chosen for run in block.runs if run.kind == "note"}
        for box in notes:
            if box.label in cited:
                keep[box.start : box.end] = [True] * (box.end - box.start)
