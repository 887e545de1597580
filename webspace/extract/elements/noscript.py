"""Content that is hidden until a script runs, or offered only to readers without scripts."""

from __future__ import annotations

import re

from turbohtml import Element

from webspace.extract.tree import Tree, ancestors, names_of

_ASKS_FOR_SCRIPTS = re.compile(r"javascript|\bjs\b|browser", re.I)
_INVISIBLE = re.compile(r"visibility\s*:\s*hidden")
_OVERLAY = re.compile(r"modal|dialog|popup|cookie|consent|menu|nav|privacy")
_MOST_TEXT_AROUND_HEADLINE = 200


def real_content(tree: Tree) -> set[Element]:
    """The hidden and <noscript> elements that hold the real text of a page that is otherwise near empty."""
    if not tree.hidden:
        return set()
    shown = sum(block.size - block.linked - block.control for block in tree.blocks)
    has_headline = any(box.tag == "h1" for box in tree.boxes)
    prose = sum(block.size for block in tree.blocks if block.size - block.linked > 60)
    empty_article = _empty_article(tree)
    wanted: set[Element] = set()
    for element in tree.hidden:
        if len(element.text) <= min(shown, prose):
            continue
        size = _text_size(element)
        if element.tag == "noscript":
            notice = size < 600 and _ASKS_FOR_SCRIPTS.search(element.text)
            if size and (not shown or (not notice and size > max(80, 2 * prose))):
                wanted.add(element)
        elif element.attr("role") != "dialog" and not _OVERLAY.search(names_of(element)):
            is_page = (
                element.tag in ("main", "article") or element.select_one("h1, main, article") is not None
            )
            # Such an element keeps its room on the page, so a script means to show it there.
            awaits_script = _INVISIBLE.search(element.attr("style") or "") and size > 3 * prose + 200
            replaces_page = is_page and not has_headline and size > 2 * prose + 100
            in_article = empty_article is not None and empty_article in element.ancestors
            is_body = in_article and size > 400 and len(element.select("p")) > 2
            if awaits_script or replaces_page or is_body or (size > 500 and size > 20 * shown):
                wanted.add(element)
    return wanted


def _empty_article(tree: Tree) -> Element | None:
    """The <article> or <main> around the headline, if it shows no more than that and a byline."""
    headline = next((box for box in tree.boxes if box.tag == "h1"), None)
    article = next((box for box in ancestors(headline) if box.tag in ("article", "main")), None)
    if article is None:
        return None
    shown = sum(block.size for block in tree.blocks[article.start : article.end])
    return article.element if shown < _MOST_TEXT_AROUND_HEADLINE else None


def _text_size(element: Element) -> int:
    unread = sum(len("".join(part.text.split())) for part in element.select("script, style, iframe"))
    return len("".join(element.text.split())) - unread
