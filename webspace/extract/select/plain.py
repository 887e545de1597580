"""Selection from the markup alone, for pages unlike those that the model learnt from."""

from __future__ import annotations

import re

from turbohtml import Document

from webspace.extract.select.choice import Choice
from webspace.extract.select.landmarks import is_main
from webspace.extract.select.outline import Outline
from webspace.extract.select.structure import units
from webspace.extract.tree import Box, PageBlock, ancestors

_FEW_STYLES = 24
_FEW_RESOURCES = 12
_POSTS = re.compile(r"comment|answer|repl(?:y|ies)|message|post|footnote|notes|reference", re.I)
_ABOUT_THE_SITE = re.compile(
    r"about|intro|blurb|info|profile|desc|side|widget|banner|site|notice|aside", re.I
)
_LEGAL = re.compile(r"©|copyright|rights reserved|版权所有|版權所有|無断転載", re.I)


def is_plain(outline: Outline, page: Document) -> bool:
    """Does the page use so few classes and resources that its landmarks can be trusted?"""
    if sum(len(page.select(kind)) for kind in ("script[src]", "link", "meta")) > _FEW_RESOURCES:
        return False
    styles = {re.sub(r"\d+", "", name) for name in {box.classes for box in outline.tree.boxes}}
    return len(styles) <= _FEW_STYLES


def choose_by_landmarks(choice: Choice, headline: int | None) -> None:
    """Everything in the page's main part that is not marked as furniture."""
    choice.apply(drop_furniture)
    main = _main_part(choice.outline, choice.keep)
    if main is not None:
        choice.apply(drop_outside_main, main)
    else:
        choice.apply(drop_site_matter, headline)
    choice.apply(drop_buttons)
    choice.apply(drop_bare_links, headline, declared=main is not None)


def drop_furniture(outline: Outline, keep: list[bool]) -> None:
    """A tag, role or class around it calls it navigation, a banner, a sidebar, an advert or a footer."""
    for index, block in enumerate(outline.blocks):
        if outline.furniture[index] or block.kind == "menu":
            keep[index] = False


def _main_part(outline: Outline, usable: list[bool]) -> Box | None:
    text = outline.totals(size * chosen for size, chosen in zip(outline.unlinked, usable, strict=True))
    declared = [box for box in outline.tree.boxes if is_main(box) and box.end > box.start]
    mains = [box for box in declared if box.tag != "article"] or declared
    if not mains or any(box.end > mains[0].end for box in mains):
        return None
    return mains[0] if text[outline.of_box[mains[0].index]] >= 0.1 * text[0] else None


def drop_outside_main(outline: Outline, keep: list[bool], main: Box) -> None:
    """It is outside the page's <main> or <article>, and is not a reply, a note or more of the same text."""
    is_post = [False]
    for box in outline.tree.boxes[1:]:
        assert box.parent is not None
        is_post.append(
            box.start >= main.end and (is_post[box.parent.index] or bool(_POSTS.search(box.names)))
        )
    for index, block in enumerate(outline.blocks):
        if not main.start <= index < main.end:
            loose = block.parent.tag == "p" and block.parent.parent is main.parent and block.size > 80
            follows = is_post[block.parent.index] or (loose and index >= main.end and not _is_legal(block))
            keep[index] = keep[index] and follows


def drop_site_matter(outline: Outline, keep: list[bool], headline: int | None) -> None:
    """It is the closing legal line, or a small box about the site beside the story."""
    blocks = outline.blocks
    texts = [index for index, block in enumerate(blocks) if keep[index] and block.text]
    if len(texts) > 2 and _is_legal(blocks[texts[-1]]):
        keep[texts[-1]] = False
    if headline is None:
        return
    story = next((box for box in ancestors(blocks[headline].parent) if box.end - box.start > 2), None)
    if story is None or story.parent is None:
        return
    for box in story.parent.children:
        beside = isinstance(box, Box) and box.tag == "div" and box is not story and box.names != story.names
        if isinstance(box, Box) and beside and box.end - box.start < 4 and _ABOUT_THE_SITE.search(box.names):
            keep[box.start : box.end] = [False] * (box.end - box.start)


def _is_legal(block: PageBlock) -> bool:
    return block.kind == "text" and block.size < 200 and _LEGAL.search(block.text) is not None


def drop_buttons(outline: Outline, keep: list[bool]) -> None:
    """It is a button, and not a question that the next block answers."""
    blocks = outline.blocks
    for index, block in enumerate(blocks):
        if block.control and block.control >= block.size - 2 and not outline.heading[index]:
            answered = index + 1 < len(blocks) and outline.unlinked[index + 1] > 20 and block.size > 15
            keep[index] = keep[index] and (answered or block.text.endswith(("?", "？")))


def drop_bare_links(outline: Outline, keep: list[bool], headline: int | None, *, declared: bool) -> None:
    """It is a row of links or pictures before the text, or after it in a box of its own."""
    blocks = outline.blocks
    prose = [
        index
        for index, block in enumerate(blocks)
        if keep[index] and block.text and (index == headline or not _is_links(outline, index))
    ]
    # On an index page the links are the content.
    if len(prose) < 2 or sum(outline.unlinked) < sum(outline.sizes) / 10:
        return
    first = headline if headline is not None and keep[headline] else prose[0]
    holder = next(box for box in ancestors(blocks[first].parent) if box.end > prose[-1])
    in_unit = {index for box in units(outline) for index in range(box.start, box.end)}
    for index, block in enumerate(blocks):
        if not keep[index] or first <= index <= prose[-1] or (block.text and not _is_links(outline, index)):
            continue
        inside = holder.start <= index < holder.end
        if index < first:
            keep[index] = inside and declared and not block.text
        else:
            flows_on = index in in_unit or block.parent.tag == "p" or not block.text
            keep[index] = declared or (inside and flows_on)


def _is_links(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    return block.linked > 0 and block.linked >= 0.6 * block.size and not outline.heading[index]
