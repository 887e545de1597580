"""What the forest knows about each block. Changing anything here calls for training again."""

from __future__ import annotations

import re
from collections import Counter
from itertools import accumulate, compress

from turbohtml import Document, Element

from webspace.extract.metadata.declared import Declared
from webspace.extract.select.columns import Columns, nearness, pick, ratios, window
from webspace.extract.select.outline import Outline
from webspace.extract.select.story import story_features
from webspace.extract.tree import PageBlock

_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "”", '"', "」", "।", "؟")
_INSIDE = {
    "main": ("main", "=main"),
    "article": ("article",),
    "footer": ("footer", "=contentinfo"),
    "item": ("li",),
    "table": ("table",),
    "caption": ("figcaption",),
    "body": ("articleBody",),
    "comments": ("comments",),
    "post": ("post",),
    "vote": ("vote",),
}
_BIT_OF_KIND = {kind: 1 << number for number, kind in enumerate(_INSIDE)}
_BITS = {name: _BIT_OF_KIND[kind] for kind, names in _INSIDE.items() for name in names}
_BODY_NAMES = re.compile(r"(?:article|entry|post|story|blog)[-_]{0,2}(?:body|content|text)")
_POST_NAMES = re.compile(r"message|reply|answer|topic|thread|forum|postbit")
_CURRENCY = re.compile("[$€£¥￥円元]")
_TAG_KINDS = {"p": 1, "li": 2, "td": 3, "th": 3, "pre": 4, "dd": 5, "dt": 5, "div": 6}
#: What is asked of each of four regions around a block, from the innermost outwards.
_FACTS_OF_LEVEL = {
    "group": ("share", "link_share", "block_size"),
    "parent": ("share", "link_share"),
    "part": ("link_share", "block_size", "siblings", "teasers", "images"),
    "half": ("share", "link_share", "block_size", "siblings", "teasers", "images"),
}
_PAGE_WORDS = {
    "forum": re.compile(r"forum|thread|topic|discuss|question|communit|/t/"),
    "product": re.compile(r"product|/item|/dp/|/p/"),
    "collection": re.compile(r"collection|categor|/shop|/c/"),
    "article": re.compile(r"blog|article|news|/20\d\d/|post"),
}


def block_features(
    outline: Outline, headline: int | None, page: Document, declared: Declared, url: str | None
) -> Columns:
    blocks = outline.blocks
    prose = [size if size > 80 else 0 for size in outline.unlinked]
    columns = _text_features(outline)
    columns |= _position_features(outline, prose, headline)
    columns |= _inside_features(outline, page.main_content())
    columns |= _region_features(outline, prose, headline)
    columns |= story_features(outline, headline, declared)
    columns["prose_after"] = window(prose, 0, 5)
    total = sum(outline.sizes) or 1
    kind = f"{url or ''} {declared.first('og:type') or ''}".lower()
    whole = {
        "dated": page.select_one("meta[property^='article:'], [itemprop=datePublished]") is not None,
        "headline": outline.sizes[headline] if headline is not None else 0,
        "blocks": len(blocks),
        "prose": sum(prose),
        "prose_share": sum(prose) / total,
        "prices": sum(block.size < 60 and bool(_CURRENCY.search(block.text)) for block in blocks)
        / len(blocks),
        **{name: bool(pattern.search(kind)) for name, pattern in _PAGE_WORDS.items()},
        **{
            f"in_{name}": sum(compress(outline.sizes, columns[f"in_{name}"])) / total
            for name in ("main", "article", "body", "vote", "post", "comments")
        },
    }
    return columns | {f"page_{name}": [value] for name, value in whole.items()}


def _text_features(outline: Outline) -> Columns:
    blocks, sizes = outline.blocks, outline.sizes
    texts = [block.text for block in blocks]
    copies = Counter(texts)
    first = {text: index for index, text in reversed(list(enumerate(texts)))}
    return {
        "size": sizes,
        "link_share": ratios([block.linked for block in blocks], sizes),
        "opens_with_link": [bool(block.linked and block.runs[0].style.href) for block in blocks],
        "ends_with_link": [bool(block.linked and block.runs[-1].style.href) for block in blocks],
        "heading": outline.heading,
        "tag": [_TAG_KINDS.get(block.parent.tag, 7) for block in blocks],
        "sentence": [text.endswith(_SENTENCE_ENDS) for text in texts],
        "copies": [copies[text] if text else 0 for text in texts],
        "since_copy": [index - first[text] if text else 0 for index, text in enumerate(texts)],
    }


def _commas(text: str) -> int:
    return text.count(",") if text.isascii() else text.count(",") + text.count("，") + text.count("、")


def _is_teaser(block: PageBlock, heading: int) -> bool:
    """A linked headline, or text that trails off: signs of a summary of some other page."""
    ending = block.text[-16:]
    return "..." in ending or "…" in ending or block.linked > (5 if heading else max(35, 0.8 * block.size))


def _position_features(outline: Outline, prose: list[int], headline: int | None) -> Columns:
    count = len(prose)
    before = [0, *accumulate(prose)]
    total = before[-1] or 1
    origin = headline or 0
    latest, since_heading, level = 0, [], []
    for index, heading in enumerate(outline.heading):
        latest = index if heading else latest
        since_heading.append(index - latest)
        level.append(outline.heading[latest])
    return {
        "position": [index / count for index in range(count)],
        "from_end": range(count, 0, -1),
        "prose_position": [amount / total for amount in before[:-1]],
        "from_headline": [index - origin if headline is not None else -9999 for index in range(count)],
        "prose_from_headline": [amount - before[origin] for amount in before[:-1]],
        "since_heading": since_heading,
        "section_level": level,
    }


def _inside_features(outline: Outline, vote: Element | None) -> Columns:
    flags = [0]
    known = {"": 0}
    for box in outline.tree.boxes[1:]:
        assert box.parent is not None
        own = _BITS.get(box.tag, 0) | (_BITS.get(f"={box.role}", 0) if box.role else 0)
        if box.names not in known:
            known[box.names] = (
                _BITS["articleBody"] * bool(_BODY_NAMES.search(box.names.lower()))
                | _BITS["post"] * bool(_POST_NAMES.search(box.names.lower()))
                | _BITS["comments"] * ("omment" in box.names)
            )
        if box.tag != "body":
            own |= known[box.names]
        if vote is not None and box.element == vote:
            own |= _BITS["vote"]
        flags.append(flags[box.parent.index] | own)
    of_block = [flags[block.parent.index] for block in outline.blocks]
    columns: Columns = {
        f"in_{name}": [flag & bit > 0 for flag in of_block] for name, bit in _BIT_OF_KIND.items()
    }
    columns["in_furniture"] = outline.furniture
    return columns


def _region_features(outline: Outline, prose: list[int], headline: int | None) -> Columns:
    sizes = outline.totals(outline.sizes)
    counts = [end - start for start, end in outline.spans]
    siblings = Counter(zip(outline.parent, outline.shape, strict=True))
    links = ratios(outline.totals(block.linked for block in outline.blocks), sizes)
    facts: Columns = {
        "share": outline.share,
        "link_share": links,
        "block_size": ratios(sizes, counts),
        "siblings": [siblings[key] for key in zip(outline.parent, outline.shape, strict=True)],
        "teasers": ratios(outline.totals(map(_is_teaser, outline.blocks, outline.heading)), counts),
        "images": ratios(outline.totals(block.kind == "image" for block in outline.blocks), counts),
    }
    parents = outline.above(outline.group)
    levels = {"group": outline.group, "parent": parents}
    levels |= {"part": outline.widest_under(0.1), "half": outline.widest_under(0.5)}
    columns: Columns = {
        f"{level}_{name}": pick(facts[name], regions)
        for level, regions in levels.items()
        for name in _FACTS_OF_LEVEL[level]
    }
    columns["siblings"] = pick(facts["siblings"], outline.home)
    # The innermost region of several blocks that is one of a row of its kind, such as a teaser or a post.
    card = [0]
    for region, parent in enumerate(outline.parent[1:], 1):
        card.append(region if counts[region] > 1 and facts["siblings"][region] > 2 else card[parent])
    cards = [card[region] for region in outline.home]
    for name in ("siblings", "link_share"):
        columns[f"card_{name}"] = pick([0, *facts[name][1:]], cards)

    shapes = [outline.shape[region] for region in outline.home]
    shape_count, shape_size = Counter(shapes), dict.fromkeys(shapes, 0)
    for shape, size in zip(shapes, outline.unlinked, strict=True):
        shape_size[shape] += size
    total = sum(outline.unlinked) or 1
    columns["shape_count"] = [shape_count[shape] for shape in shapes]
    columns["shape_share"] = [shape_size[shape] / total for shape in shapes]
    shape_links = dict.fromkeys(shapes, 0)
    for shape, block in zip(shapes, outline.blocks, strict=True):
        shape_links[shape] += block.linked
    columns["shape_links"] = [
        shape_links[shape] / (shape_links[shape] + shape_size[shape] or 1) for shape in shapes
    ]
    columns["shape_size"] = [shape_size[shape] / shape_count[shape] for shape in shapes]

    density = _paragraph_scores(outline, links)
    densest = density.index(max(density))
    columns["group_density"], columns["parent_density"] = pick(density, outline.group), pick(density, parents)
    columns["densest_prose"] = [sum(prose[slice(*outline.spans[densest])])]
    columns |= nearness(outline, "densest", outline.spans[densest])
    return columns | nearness(
        outline, "headline", (headline, headline + 1) if headline is not None else (0, len(prose))
    )


def _paragraph_scores(outline: Outline, link_shares: list[float]) -> list[float]:
    """Readability's measure of how much a region looks like the article, as a share of the best."""
    scores = [0.0] * len(outline.parent)
    for block, group in zip(outline.blocks, outline.group, strict=True):
        if block.size >= 25:
            points = 2 + _commas(block.text) + min(block.size / 100, 3)
            scores[group] += points
            scores[outline.parent[group]] += points / 2
    scores = [score * (1 - links) for score, links in zip(scores, link_shares, strict=True)]
    best = max(scores) or 1
    return [score / best for score in scores]
