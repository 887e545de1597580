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
from webspace.extract.select.columns import Columns, pick, ratios
from webspace.extract.select.outline import Outline
from webspace.extract.select.story import story_features
from webspace.extract.tree import SHORTEST_PARAGRAPH, PageBlock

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


def block_features(
    outline: Outline, headline: int | None, page: Document, declared: Declared, url: str | None
) -> Columns:
    prose = [size if size > SHORTEST_PARAGRAPH else 0 for size in outline.unlinked]
    columns = _text_features(outline)
    columns |= _position_features(prose, headline)
    columns |= _inside_features(outline, page.main_content())
    columns |= _region_features(outline)
    columns |= _template_features(outline)
    columns |= story_features(outline, headline, declared)
    total = sum(outline.sizes) or 1
    kind = f"{url or ''} {declared.first('og:type') or ''}".lower()
    whole: dict[str, float] = {
        "headline": outline.sizes[headline] if headline is not None else 0,
        "blocks": len(outline.blocks),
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
    return {
        "size": outline.sizes,
        "link_share": ratios(outline.linked, outline.sizes),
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
        "prose_position": [amount / total for amount in before],
        "from_headline": [_NO_HEADLINE] if headline is None else range(-headline, count - headline),
    }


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


def _region_features(outline: Outline) -> Columns:
    """Facts of the regions around each block: its group, its part and its half of the page."""
    kinds = list(zip(outline.parent, outline.shape, strict=True))
    copies = Counter(kinds)
    siblings = [copies[kind] for kind in kinds]
    links = ratios(outline.totals(outline.linked), outline.sizes_in)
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
        "part_link_share": pick(links, outline.part),
        "part_teasers": pick(teasers, outline.part),
        "half_link_share": pick(links, half),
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
