"""Selection from the markup alone, for pages unlike those that the model learnt from."""

from __future__ import annotations

from turbohtml import Document

from webspace.extract.select.landmarks import is_main
from webspace.extract.select.outline import Outline
from webspace.extract.select.structure import units
from webspace.extract.tree import Box, ancestors

_FEW_BLOCKS = 60
_FEW_BOXES = 110
_FEW_LINKS = 45
_LIST_PARTS = frozenset({"li", "td", "th", "tr", "dt", "dd"})


def is_small(outline: Outline, page: Document) -> bool:
    """So little markup that it can be taken at its word."""
    return (
        sum(block.parent.tag not in ("td", "th") for block in outline.blocks) <= _FEW_BLOCKS
        and sum(box.tag not in _LIST_PARTS for box in outline.tree.boxes) <= _FEW_BOXES
        and len(page.select("a, script, link, meta, svg")) <= _FEW_LINKS
    )


def plain_choice(outline: Outline, headline: int | None) -> list[bool]:
    """Everything in the page's main part that is not marked as furniture."""
    usable = [not marked for marked in outline.furniture]
    main = _main_part(outline, usable, headline)
    keep = [chosen and main.start <= index < main.end for index, chosen in enumerate(usable)]
    _drop_bare_links(outline, keep, headline, main)
    return keep


def _main_part(outline: Outline, usable: list[bool], headline: int | None) -> Box:
    text = outline.totals(size * chosen for size, chosen in zip(outline.unlinked, usable, strict=True))
    declared = [box for box in outline.tree.boxes if is_main(box) and box.end > box.start]
    amount = {box: text[outline.of_box[box.index]] for box in declared}
    mains = [box for box in declared if box.tag != "article" and amount[box] > 0.1 * text[0]]
    if mains:
        return mains[0] if len(mains) == 1 else outline.tree.boxes[0]
    if len(declared) == 1 and amount[declared[0]] > 0.25 * text[0]:
        return declared[0]
    return outline.tree.boxes[0]


def _drop_bare_links(outline: Outline, keep: list[bool], headline: int | None, main: Box) -> None:
    """Drop buttons, and rows of links that stand before or after the text in a box of their own."""
    blocks = outline.blocks
    prose = [
        index
        for index, block in enumerate(blocks)
        if keep[index] and block.text and (index == headline or not _is_links(outline, index))
    ]
    for index, block in enumerate(blocks):
        if block.control and block.control >= block.size - 2 and not outline.heading[index]:
            answered = block.text.endswith(("?", "？")) or (
                index + 1 < len(blocks) and outline.unlinked[index + 1] > 20 and block.size > 15
            )
            keep[index] = keep[index] and answered
    if len(prose) < 2:
        return
    first = headline if headline is not None and keep[headline] else prose[0]
    holder = next(box for box in ancestors(blocks[first].parent) if box.end > prose[-1])
    in_unit = {index: box for box in units(outline) for index in range(box.start, box.end)}
    for index, block in enumerate(blocks):
        if (
            not keep[index]
            or first <= index <= prose[-1]
            or not (_is_links(outline, index) or not block.text)
        ):
            continue
        inside = holder.start <= index < holder.end
        flows_on = (
            index > first
            and inside
            and (is_main(main) or index in in_unit or block.parent.tag == "p" or not block.text)
        )
        keep[index] = flows_on or (index < first and inside and is_main(main) and not block.text)


def _is_links(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    return block.linked > 0 and block.linked >= 0.6 * block.size and not outline.heading[index]
