"""An article that the page carries only as data: in JSON-LD, or in the JSON of a framework."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document, escape, unescape

from webspace.extract.elements.links import Addresses
from webspace.extract.metadata.declared import Declared
from webspace.extract.normalise import normalise
from webspace.extract.parse import parse
from webspace.extract.select.outline import Outline
from webspace.extract.tree import Tree, collapse_spaces

_STATE = re.compile(r"\s*window\.__\w+__\s*=\s*(?=\{)")
_TITLE_KEYS = ("title", "headline")
_BODY_KEYS = re.compile(r"(?:article|post|story)?_?(?:body|content|text|html|blocks)_?(?:html|text)?", re.I)
_MARKUP = re.compile(r"</(?:p|div|li|h\d)>|<br\b", re.I)
_PARAGRAPH = re.compile(r"paragraph|block|heading|h\d|p|list-?item", re.I)
_LONGEST_EXCERPT = 10_000
_SHORTEST_EXCERPT = 40
_SHORTEST_ARTICLE = 400
# With this much text of its own, a page is not a shell, and its scripts are not read.
_MOST_TEXT_OF_A_SHELL = 1500


def embedded_text(
    page: Document,
    declared: Declared,
    addresses: Addresses,
    title: str,
    outline: Outline,
    headline: int | None,
) -> Tree | None:
    """The text to add to what the page keeps, if any. Its menus go, and so does what this text repeats."""
    prose = sum(len(block.text) for block in outline.blocks if block.keep and block.size - block.linked > 60)
    article = _article(page, declared, title, prose)
    if article is None:
        return None
    embedded = normalise(parse(article), addresses)
    drop_shell(outline, headline, embedded)
    return embedded


def drop_shell(outline: Outline, headline: int | None, article: Tree) -> None:
    """The article came from the page's data, and this is a menu or repeats that article."""
    paragraphs = {block.text for block in article.blocks}
    opening = " ".join(block.text for block in article.blocks)[:_LONGEST_EXCERPT]
    for index, block in enumerate(outline.blocks):
        if not block.keep or index == headline:
            continue
        # With no text to choose, selection falls back on whatever the page has.
        is_frame = outline.furniture[index] or 2 * outline.unlinked[index] < block.size
        is_repeat = block.text in paragraphs or block.text.rstrip(".… ") in opening
        if is_frame or (is_repeat and block.size > _SHORTEST_EXCERPT):
            block.keep, block.dropped_by = False, drop_shell


def _article(page: Document, declared: Declared, title: str, shown: int) -> str | None:
    """The article as HTML, if it is over twice the `shown` characters of text that the page gave.

    An article that is declared not to be free stays where it is.
    """
    if any(str(work.get("isAccessibleForFree")).lower() == "false" for work in declared.works):
        return None
    bodies = [work.get("articleBody") for work in declared.works[:1]]
    if shown < _MOST_TEXT_OF_A_SHELL and title:
        bodies += [body for data in _framework_data(page) for body in _bodies_titled(data, title.casefold())]
    article = max(map(_as_html, bodies), key=len, default="")
    return article if len(re.sub(r"<[^<>]*>", "", article)) > max(_SHORTEST_ARTICLE, 2 * shown) else None


def _framework_data(page: Document) -> Iterator[Any]:
    for script in page.select("script:not([src])"):
        text = script.text
        state = _STATE.match(text)
        if state or script.attr("type") == "application/json":
            try:
                yield json.JSONDecoder().raw_decode(text[state.end() :] if state else text.lstrip())[0]
            except (ValueError, RecursionError):
                continue


def _bodies_titled(data: Any, title: str) -> Iterator[Any]:
    """The data also holds other articles and legal texts, so a body must stand beside the page's title."""
    pending = [data]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            titles = (node.get(key) for key in _TITLE_KEYS)
            if any(isinstance(one, str) and collapse_spaces(one).casefold() == title for one in titles):
                yield from (value for key, value in node.items() if _BODY_KEYS.fullmatch(key))


def _as_html(body: Any) -> str:
    """HTML, plain text with a line for each paragraph, or the tree of a rich-text editor."""
    parts, pending = [], [body]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node if _MARKUP.search(node) else escape(unescape(node)).replace("\n", "<p>"))
        elif isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            kind = node.get("nodeType") or node.get("_type") or node.get("type")
            parts.append("<p>" * bool(_PARAGRAPH.match(str(kind))))
            keys = ("html", "rendered", "text", "value", "content", "children", "blocks", "json")
            pending.append(next((node[key] for key in keys if node.get(key)), None))
    return "".join(parts)
