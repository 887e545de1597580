"""What a page's own markup says about its parts, with no model."""

from __future__ import annotations

import re

from webspace.extract.tree import Box, Tree

_FURNITURE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu", "menubar"}
)
_FURNITURE_NAMES = re.compile(
    r"(?:^|\s)(?:(?:site|page|global|main|top|bottom|left|right)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|footer|sidebar|masthead|breadcrumbs?|topbar|copyright)(?:$|\s)"
    r"|(?:^|[\s_-])(?:cookies?|consent|newsletter|advert\w*|ads?|share|sharing|social|related|promo|pagination"
    r"|buttons|subscribe|sponsored|signature|pager)(?:$|[\s_-])",
    re.I,
)
_BANNER_NAMES = re.compile(r"(?:^|\s)(?:(?:site|global)[-_]?)?header(?:$|\s)", re.I)


def is_main(box: Box) -> bool:
    return box.tag in ("main", "article") or box.role == "main"


def furniture(tree: Tree) -> list[bool]:
    """For each box: is it in something marked as navigation, a banner, a sidebar or a footer?"""
    prose = [0]
    for block in tree.blocks:
        prose.append(prose[-1] + block.size - block.linked)
    holds_main = [False] * len(tree.boxes)
    for box in reversed(tree.boxes):
        if box.parent and (holds_main[box.index] or box.tag == "main" or box.role == "main"):
            holds_main[box.parent.index] = True
    marked, in_main = [False], [False]
    for box in tree.boxes[1:]:
        assert box.parent is not None
        inside = in_main[box.parent.index]
        in_main.append(inside or is_main(box) or box.tag in ("blockquote", "section"))
        # A wrapper around most of the page is not furniture, whatever it is called.
        most = prose[box.end] - prose[box.start] > 0.6 * prose[-1] and box.end - box.start > 3
        wrapper = most or holds_main[box.index] or box.tag == "body"
        marked.append(marked[box.parent.index] or (not wrapper and _is_furniture(box, inside)))
    return marked


def _is_furniture(box: Box, in_main: bool) -> bool:
    if box.tag == "nav" or box.role in _FURNITURE_ROLES:
        return True
    if not in_main and (box.tag in ("header", "footer", "aside") or _BANNER_NAMES.search(box.names)):
        return "footnote" not in box.names
    if not box.names or box.tag not in (
        "div",
        "ul",
        "aside",
        "section",
        "form",
        "p",
        "layout",
        "layout-cell",
        "footer",
    ):
        return False
    # A section's id is usually made from its heading, which may be about anything.
    return _FURNITURE_NAMES.search(box.attr("class") if box.tag == "section" else box.names) is not None
