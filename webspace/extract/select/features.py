"""What the forest knows about each block. Changing anything here calls for training again.

Each column costs time on every page, so one that does not improve the cross-validated score has no place.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, compress

from turbohtml import Document, Element

from webspace.extract.metadata.declared import Declared
from webspace.extract.select.columns import Columns, pick, ratios, window
from webspace.extract.select.density import density_features
from webspace.extract.select.outline import Outline
from webspace.extract.select.story import story_features
from webspace.extract.tree import LONGEST_LABEL, SHORTEST_PARAGRAPH, PageBlock

_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "”", '"', "」", "।", "؟")
_BODY_NAMES = re.compile(r"(?:article|entry|post|story|blog)[-_]{0,2}(?:body|content|text)")
_TAG_KINDS = {"p": 1, "li": 2, "td": 3, "th": 3, "pre": 4, "dd": 5, "dt": 5, "div": 6}
_OTHER_TAG = 7
_PLACE_OF_TAG = {"main": "main", "article": "article", "li": "item"}
#: Words in the address or in `og:type` that hint at the kind of page.
_PAGE_WORDS = {
    "forum": ("forum", "thread", "topic", "discuss", "question", "communit", "/t/"),
    "product": ("product", "/item", "/dp/", "/p/"),
    "article": ("blog", "article", "news", "/20", "post"),
}
_NO_HEADLINE = -9999
# A teaser's title is a link of more bytes than this, which is fewer if it is also a heading.
_SHORTEST_TITLE = 35
_SHORTEST_HEADING = 5
_FEWEST_CARDS = 3
_NEAR_BLOCKS, _FOLLOWING_BLOCKS = 3, 5
_CURRENCY = re.compile("[$€£¥￥円元]")


def block_features(
    outline: Outline, headline: int | None, page: Document, declared: Declared, url: str | None
) -> Columns:
    prose = [size if size > SHORTEST_PARAGRAPH else 0 for size in outline.unlinked]
    columns = _text_features(outline)
    columns |= _position_features(prose, headline)
    columns |= _section_features(outline)
    columns |= _inside_features(outline, page.main_content())
    links = ratios(outline.totals(outline.linked), outline.sizes_in)
    columns |= _region_features(outline, links)
    columns |= density_features(outline, links)
    columns |= _template_features(outline)
    columns |= story_features(outline, headline, declared)
    total = sum(outline.sizes) or 1
    kind = f"{url or ''} {declared.first('og:type') or ''}".lower()
    whole: dict[str, float] = {
        "headline": outline.sizes[headline] if headline is not None else 0,
        "blocks": len(outline.blocks),
        "prices": sum(map(_is_price, outline.blocks)) / len(outline.blocks),
        "prose": sum(prose),
        "prose_share": sum(prose) / total,
        "running": sum(outline.running) / total,
        "free": sum(outline.unlinked) - sum(compress(outline.unlinked, outline.furniture)),
        "linked": sum(block.linked for block in outline.blocks if block.kind != "menu") / total,
    }
    for name, hints in _PAGE_WORDS.items():
        whole[name] = any(hint in kind for hint in hints)
    for name in ("in_main", "in_article", "in_body", "in_vote", "in_comments"):
        whole[name] = sum(compress(outline.sizes, columns[name])) / total
    return columns | {f"page_{name}": [value] for name, value in whole.items()}


def _text_features(outline: Outline) -> Columns:
    blocks, texts = outline.blocks, outline.texts
    first: dict[str, int] = {}
    copies = Counter(texts)
    return {
        "size": outline.sizes,
        "link_share": ratios(outline.linked, outline.sizes),
        "opens_with_link": [bool(block.linked and block.runs[0].style.href) for block in blocks],
        "ends_with_link": [bool(block.linked and block.runs[-1].style.href) for block in blocks],
        "links_near": window([block.is_link for block in blocks], _NEAR_BLOCKS, _NEAR_BLOCKS),
        "copies": [copies[text] if text else 0 for text in texts],
        "heading": outline.heading,
        "tag": [_TAG_KINDS.get(block.parent.tag, _OTHER_TAG) for block in blocks],
        "sentence": [text.endswith(_SENTENCE_ENDS) for text in texts],
        "since_copy": [at - first.setdefault(text, at) if text else 0 for at, text in enumerate(texts)],
    }


def _position_features(prose: list[int], headline: int | None) -> Columns:
    count = len(prose)
    before = [0, *accumulate(prose)]
    total = before.pop() or 1
    return {
        "position": [index / count for index in range(count)],
        "from_end": range(count, 0, -1),
        "prose_before": window(prose, _FOLLOWING_BLOCKS, 0),
        "prose_after": window(prose, 0, _FOLLOWING_BLOCKS),
        "prose_position": [amount / total for amount in before],
        "from_headline": [_NO_HEADLINE] if headline is None else range(-headline, count - headline),
    }


def _section_features(outline: Outline) -> Columns:
    latest, since_heading, level = 0, [], []
    for index, heading in enumerate(outline.heading):
        if heading:
            latest = index
        since_heading.append(index - latest)
        level.append(outline.heading[latest])
    return {"since_heading": since_heading, "section_level": level}


def _is_price(block: PageBlock) -> bool:
    return block.size < LONGEST_LABEL and _CURRENCY.search(block.text) is not None


def _inside_features(outline: Outline, vote: Element | None) -> Columns:
    """What each block is inside. `vote` is the element that the parser takes for the main content."""
    count = len(outline.blocks)
    places = {name: [False] * count for name in ("main", "article", "item", "body", "comments", "vote")}
    for box in outline.tree.boxes:
        found = _places_of(box.tag, box.role, box.names)
        if vote is not None and box.element == vote:
            found += ("vote",)
        for name in found:
            if box.start < box.end and not places[name][box.start]:
                places[name][box.start : box.end] = [True] * (box.end - box.start)
    return {"in_furniture": outline.furniture, **{f"in_{name}": inside for name, inside in places.items()}}


@lru_cache(maxsize=2048)
def _places_of(tag: str, role: str, names: str) -> tuple[str, ...]:
    found = []
    if tag in _PLACE_OF_TAG:
        found.append(_PLACE_OF_TAG[tag])
    if role == "main":
        found.append("main")
    if tag != "body" and _BODY_NAMES.search(names.lower()):
        found.append("body")
    if tag != "body" and "comment" in names.lower():
        found.append("comments")
    return tuple(found)


def _is_teaser(block: PageBlock, heading: int) -> bool:
    """A linked headline, or text that trails off: signs of a summary of some other page."""
    ending = block.text[-16:]
    if "..." in ending or "…" in ending:
        return True
    if heading:
        return block.linked > _SHORTEST_HEADING
    return block.linked > _SHORTEST_TITLE and block.is_link


def _region_features(outline: Outline, links: list[float]) -> Columns:
    """Facts of the regions around each block: its group, its part and its half of the page.

    `links` is the share of each region's text that is linked.
    """
    kinds = list(zip(outline.parent, outline.shape, strict=True))
    copies = Counter(kinds)
    siblings = [copies[kind] for kind in kinds]
    block_size = ratios(outline.sizes_in, outline.counts)
    images = ratios(outline.totals(block.kind == "image" for block in outline.blocks), outline.counts)
    parents = [outline.parent[group] for group in outline.group]
    teasers = ratios(outline.totals(map(_is_teaser, outline.blocks, outline.heading)), outline.counts)
    running = outline.totals(outline.running)
    half = outline.widest_under(0.5)
    # A card is a region of several blocks in a row of its kind, such as a teaser or a post.
    cards = [0]
    for region, parent in enumerate(outline.parent[1:], 1):
        is_card = outline.counts[region] > 1 and siblings[region] >= _FEWEST_CARDS
        cards.append(siblings[region] if is_card else cards[parent])
    return {
        "siblings": pick(siblings, outline.home),
        "card_siblings": pick(cards, outline.home),
        "group_running": [running[group] / (running[0] or 1) for group in outline.group],
        "group_share": pick(outline.share, outline.group),
        "group_link_share": pick(links, outline.group),
        "group_block_size": pick(block_size, outline.group),
        "parent_share": pick(outline.share, parents),
        "parent_link_share": pick(links, parents),
        "part_link_share": pick(links, outline.part),
        "part_block_size": pick(block_size, outline.part),
        "part_siblings": pick(siblings, outline.part),
        "part_images": pick(images, outline.part),
        "part_teasers": pick(teasers, outline.part),
        "half_link_share": pick(links, half),
        "half_share": pick(outline.share, half),
        "half_block_size": pick(block_size, half),
        "half_images": pick(images, half),
        "half_siblings": pick(siblings, half),
    }


def _template_features(outline: Outline) -> Columns:
    """Facts of all the blocks that have the same shape as each one, as the paragraphs of a text do."""
    shapes = [outline.shape[region] for region in outline.home]
    counts, sizes, links = ([0] * (max(shapes) + 1) for _ in range(3))
    for shape, size, linked in zip(shapes, outline.unlinked, outline.linked, strict=True):
        counts[shape] += 1
        sizes[shape] += size
        links[shape] += linked
    total = sum(sizes) or 1
    return {
        "shape_count": pick(counts, shapes),
        "shape_share": pick([size / total for size in sizes], shapes),
        "shape_size": pick(ratios(sizes, counts), shapes),
        "shape_links": pick(
            [link / (link + size or 1) for link, size in zip(links, sizes, strict=True)], shapes
        ),
    }
