"""What a page's own markup says about its parts, with no model."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal

from webspace.extract.tree import HEADINGS, SHORTEST_PARAGRAPH, Box, PageBlock, Tree, words

_FURNITURE_ROLES = words("navigation banner contentinfo complementary search dialog menu menubar")
_FURNITURE_TAGS = words("header footer aside")
# Inside one of these, a header or a footer is that of the text, not of the site.
_SECTIONS = words("main article blockquote section figure")
_NAMED_TAGS = words("div ul aside section form p layout layout-cell footer")
_FRAMES = words(
    "nav navbar navigation menu foot footer sidebar masthead breadcrumb breadcrumbs topbar copyright"
)
# The first half of a name such as "site-footer" or "leftnav".
_PLACE = re.compile(r"^(?:site|page|global|main|top|bottom|left|right)[-_]?")
_BANNER = re.compile(r"(?:(?:site|global)[-_]?)?header")
_COMMENTS = re.compile(r"(?:^|[\s_-])comments?(?:$|[\s_-])|commentlist")
_LEADS_AWAY = words("related pagination pager")
_NOTICES = words("cookie cookies consent")
_CONSENT_WORDS = re.compile(r"(?i)cookie|consent|privacy|datenschutz")
_INTRUDES = words(
    "newsletter ad ads adslot advert adverts advertisement advertising share sharing social promo buttons "
    "subscribe sponsor sponsored signature"
)
# Names such as "has-ads" and "tag-social" say something about a post, not what the box is.
_INCIDENTAL = words("has no with tag category")
# A name of more words is a slug.
_MOST_WORDS_IN_NAME = 3
_LONGEST_NAMES = 300
_RUNNING_TEXT = HEADINGS | words("p ul ol dl pre blockquote table figure")
# A box of several blocks with this share of the page's text is a wrapper, whatever it is called.
_WRAPPER_SHARE = 0.6
_FEWEST_BLOCKS_IN_WRAPPER = 4
# Running prose outvotes a name if it is most of the page's and not short, or a fair share and long.
_SHORT_PROSE = 300
_LONG_PROSE = 1000
_FAIR_SHARE = 0.25

_Kind = Literal["frame", "banner", "intrusion", "notice", ""]


def is_main(box: Box) -> bool:
    return box.tag in ("main", "article") or box.role == "main"


def names_comments(box: Box) -> bool:
    names = box.names.lower()
    return "comment" in names and box.tag not in ("article", "main") and _COMMENTS.search(names) is not None


def is_about_consent(box: Box, blocks: list[PageBlock]) -> bool:
    """Whether its name and its text both say that it is a notice about cookies."""
    if _kind_of_names(box.names) != "notice":
        return False
    return any(_CONSENT_WORDS.search(block.text) for block in blocks[box.start : box.end])


def running_prose(blocks: list[PageBlock]) -> list[int]:
    """For each block, its bytes if it is a paragraph beside another one. A teaser has only one."""
    sizes = [0] * len(blocks)
    paragraphs = [at for at, block in enumerate(blocks) if block.size - block.linked > SHORTEST_PARAGRAPH]
    for first, second in pairwise(paragraphs):
        if _follows_on(blocks, first, second):
            sizes[first] = blocks[first].size - blocks[first].linked
            sizes[second] = blocks[second].size - blocks[second].linked
    return sizes


def _follows_on(blocks: list[PageBlock], first: int, second: int) -> bool:
    """Are the two side by side in one box, with no linked title between them?"""
    one, other = blocks[first].parent, blocks[second].parent
    if one.parent is not other.parent and second - first > 1:
        return False
    return not any(2 * block.linked > block.size for block in blocks[first + 1 : second])


def furniture(tree: Tree, running: list[int]) -> tuple[list[bool], set[Box]]:
    """For each box: is it in something marked as navigation, a banner, a sidebar or a footer?

    Also gives the boxes that are named so but hold the page's text.
    """
    blocks = tree.blocks
    text = [0, *accumulate([block.size - block.linked for block in blocks])]
    prose = [0, *accumulate(running)]
    wrappers = _wrappers(tree)
    by_markup: list[Box] = []
    by_name: list[Box] = []
    in_section = [False]
    for box in tree.boxes[1:]:
        assert box.parent is not None
        is_inner = in_section[box.parent.index]
        in_section.append(is_inner or box.role == "main" or box.tag in _SECTIONS)
        if not (box.names or box.role or box.tag == "nav" or box.tag in _FURNITURE_TAGS):
            continue
        sign = _sign_of_furniture(box, is_inner, blocks)
        if not sign or box in wrappers:
            continue
        is_most_of_page = text[box.end] - text[box.start] > _WRAPPER_SHARE * text[-1]
        # A long footer of teasers can be most of the page too, but then the running prose is elsewhere.
        has_the_prose = 2 * (prose[box.end] - prose[box.start]) >= prose[-1] or prose[-1] < _SHORT_PROSE
        if is_most_of_page and has_the_prose and box.end - box.start >= _FEWEST_BLOCKS_IN_WRAPPER:
            continue
        if sign == "name":
            by_name.append(box)
        else:
            by_markup.append(box)
    misnamed = _misnamed(by_name, by_markup, blocks, running)
    marked = {*by_markup, *by_name} - misnamed
    inside = [False]
    for box in tree.boxes[1:]:
        assert box.parent is not None
        inside.append(inside[box.parent.index] or box in marked)
    return inside, misnamed


def _wrappers(tree: Tree) -> set[Box]:
    """The body, and the boxes around the main part."""
    wrappers = {box for box in tree.boxes[:3] if box.tag == "body"}
    for box in reversed(tree.boxes):
        if box.parent and (box.tag == "main" or box.role == "main" or box in wrappers):
            wrappers.add(box.parent)
    return wrappers


def _misnamed(
    by_name: list[Box], by_markup: list[Box], blocks: list[PageBlock], running: list[int]
) -> set[Box]:
    """A theme may put the article in `<div class="right-sidebar">`, a name for the layout around it."""
    if not by_name:
        return set()
    prose = [size if (size := block.size - block.linked) > SHORTEST_PARAGRAPH else 0 for block in blocks]
    running = list(running)
    done = 0
    for box in by_markup:
        if box.end > done:
            running[box.start : box.end] = prose[box.start : box.end] = [0] * (box.end - box.start)
            done = box.end
    before, all_prose = [0, *accumulate(running)], sum(prose)

    def holds_the_text(box: Box) -> bool:
        own = before[box.end] - before[box.start]
        return (own > _SHORT_PROSE and 2 * own > all_prose) or (
            own > _LONG_PROSE and own > _FAIR_SHARE * before[-1]
        )

    return set(filter(holds_the_text, by_name))


def _sign_of_furniture(box: Box, in_section: bool, blocks: list[PageBlock]) -> Literal["markup", "name", ""]:
    if box.tag == "nav" or box.role in _FURNITURE_ROLES:
        return "markup"
    # A section's id is usually made from its heading, which may be about anything.
    names = box.classes if box.tag == "section" else box.names
    kind = _kind_of_names(names) if names and box.tag in _NAMED_TAGS else ""
    # A consent notice is running prose too, so that cannot speak for it.
    if kind == "notice" and is_about_consent(box, blocks):
        return "markup"
    if kind in ("intrusion", "notice"):
        return "name"
    has_tag = not in_section and box.tag in _FURNITURE_TAGS
    if not (has_tag or kind == "frame" or (kind == "banner" and not in_section)) or "footnote" in box.names:
        return ""
    only_a_subheading = box.end - box.start == 1 and blocks[box.start].parent.tag in HEADINGS - {"h1"}
    if only_a_subheading or _is_amid_text(box, blocks):
        return ""
    return "markup" if has_tag else "name"


@lru_cache(maxsize=4096)
def _kind_of_names(names: str) -> _Kind:
    kinds = set(map(_kind_of_name, names[:_LONGEST_NAMES].lower().split()))
    for kind in ("notice", "intrusion", "frame", "banner"):
        if kind in kinds:
            return kind
    return ""


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> _Kind:
    parts = re.split("[-_]+", name)
    is_incidental = parts[0] in _INCIDENTAL or "the" in parts or "and" in parts
    if len(parts) <= _MOST_WORDS_IN_NAME and not is_incidental:
        if not _NOTICES.isdisjoint(parts):
            return "notice"
        if not _INTRUDES.isdisjoint(parts):
            return "intrusion"
        if not _LEADS_AWAY.isdisjoint(parts):
            return "frame"
    if _PLACE.sub("", name) in _FRAMES or name in _FRAMES:
        return "frame"
    return "banner" if _BANNER.fullmatch(name) else ""


def _is_amid_text(box: Box, blocks: list[PageBlock]) -> bool:
    """Is the box between paragraphs of one text, as a callout or a list of sources is?"""
    if box.start == 0 or box.end >= len(blocks):
        return False
    return all(
        block.parent.tag in _RUNNING_TEXT
        and block.parent.parent is box.parent
        and block.size > 2 * block.linked
        for block in (blocks[box.start - 1], blocks[box.end])
    )
