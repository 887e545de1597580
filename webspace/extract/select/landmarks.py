"""What a page's own markup says about its parts, with no model."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate

from webspace.extract.tree import HEADINGS, Box, PageBlock, Tree, words

_FURNITURE_ROLES = words("navigation banner contentinfo complementary search dialog menu menubar")
_NAMED_TAGS = words("div ul aside section form p layout layout-cell footer")
_FRAME_NAMES = re.compile(
    r"(?:^|\s)(?:(?:site|page|global|main|top|bottom|left|right)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|foot|footer|sidebar|masthead|breadcrumbs?|topbar|copyright)(?:$|\s)"
)
_BANNER_NAMES = re.compile(r"(?:^|\s)(?:(?:site|global)[-_]?)?header(?:$|\s)")
_LEADS_AWAY = words("related pagination pager")
_INTRUDES = words(
    "cookie cookies consent newsletter ad ads adslot advert adverts advertisement advertising share sharing "
    "social promo buttons subscribe sponsor sponsored signature"
)
_RUNNING_TEXT = HEADINGS | words("p ul ol dl pre blockquote table figure")


def is_main(box: Box) -> bool:
    return box.tag in ("main", "article") or box.role == "main"


def furniture(tree: Tree) -> list[bool]:
    """For each box: is it in something marked as navigation, a banner, a sidebar or a footer?"""
    prose = [0, *accumulate(block.size - block.linked for block in tree.blocks)]
    wrappers = {box for box in tree.boxes[:3] if box.tag == "body"}
    for box in reversed(tree.boxes):
        if box.parent and (box.tag == "main" or box.role == "main" or box in wrappers):
            wrappers.add(box.parent)
    marked, in_main = [False], [False]
    for box in tree.boxes[1:]:
        assert box.parent is not None
        outer = box.parent.index
        in_main.append(in_main[outer] or box.role == "main" or box.tag in _SECTIONS)
        marked.append(
            marked[outer]
            or (
                _is_furniture(box, in_main[outer], tree.blocks)
                and box not in wrappers
                # A wrapper around most of the page is not furniture, whatever it is called.
                and not (prose[box.end] - prose[box.start] > 0.6 * prose[-1] and box.end - box.start > 3)
            )
        )
    return marked


_SECTIONS = words("main article blockquote section figure")


def _is_furniture(box: Box, in_main: bool, blocks: list[PageBlock]) -> bool:
    if box.tag == "nav" or box.role in _FURNITURE_ROLES:
        return True
    # A section's id is usually made from its heading, which may be about anything.
    names = box.attr("class") if box.tag == "section" else box.names
    kind = _kind_of_names(names) if names and box.tag in _NAMED_TAGS else ""
    if kind == "intrusion":
        return True
    framing = not in_main and (box.tag in ("header", "footer", "aside") or kind == "banner")
    if not (framing or kind == "frame") or "footnote" in box.names:
        return False
    only_a_subheading = box.end - box.start == 1 and blocks[box.start].parent.tag in HEADINGS - {"h1"}
    return not only_a_subheading and not _is_amid_text(box, blocks)


@lru_cache(maxsize=4096)
def _kind_of_names(names: str) -> str:
    names = names[:300].lower()
    # A name of many words is a slug, or a list of a post's categories.
    parts = [re.split("[-_]+", name) for name in names.split()]
    found = {word for one in parts if len(one) < 4 and not _is_incidental(one) for word in one}
    if found & _INTRUDES:
        return "intrusion"
    if found & _LEADS_AWAY or _FRAME_NAMES.search(names):
        return "frame"
    return "banner" if _BANNER_NAMES.search(names) else ""


def _is_incidental(name: list[str]) -> bool:
    return name[0] in ("has", "no", "with", "tag", "category") or "the" in name or "and" in name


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
