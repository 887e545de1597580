"""readability-lxml's choice of blocks. It reads a copy of the normalised tree, so it sees what we see."""

from __future__ import annotations

import re

from lxml import etree, html
from readability import Document
from readability.readability import Unparseable

from webspace.extract.select.outline import Outline
from webspace.extract.tree import Box, PageBlock

_HTML_TAGS = {"layout": "table", "layout-row": "tr", "layout-cell": "td"}
# Readability deletes forms, but some sites wrap the whole page in one.
_AS_DIV = frozenset({"root", "body", "html", "form", "noscript", "footnote"})
_DEEPEST = 100
_NOT_XML = re.compile("[^\x20-\ud7ff\ue000-\ufffd]")


def choose_by_readability(outline: Outline, keep: list[bool]) -> None:
    """readability-lxml did not choose it."""
    tree = outline.tree
    page = html.Element("html")
    numbers = {block: str(number) for number, block in enumerate(tree.blocks)}
    pending: list[tuple[Box | PageBlock, etree._Element, int]] = [
        (tree.boxes[0], etree.SubElement(page, "body"), 0)
    ]
    while pending:
        node, parent, depth = pending.pop()
        if isinstance(node, PageBlock):
            _add_block(parent, node, numbers[node])
            continue
        if node.start == node.end:
            continue
        if depth < _DEEPEST:
            tag = _HTML_TAGS.get(node.tag, node.tag)
            names = {
                name: _NOT_XML.sub(" ", value)
                for name in ("class", "id", "itemprop")
                if (value := node.attr(name))
            }
            plain = tag in _AS_DIV or not (tag.isascii() and tag.isalnum())
            parent = etree.SubElement(parent, "div" if plain else tag, {} if tag == "body" else names)
        pending += [(child, parent, depth + 1) for child in reversed(node.children)]
    try:
        summary = Document(page).summary(html_partial=True)
    except Unparseable:
        summary = ""
    kept = set(re.findall(r'<span data-block="(\d+)"', summary))
    keep[:] = [numbers[block] in kept for block in tree.blocks]


def _add_block(parent: etree._Element, block: PageBlock, number: str) -> None:
    if parent.tag == "div" and len(block.parent.children) > 1:
        parent = etree.SubElement(parent, "p")
    span = etree.SubElement(parent, "span", {"data-block": number})
    text = _NOT_XML.sub(" ", block.text)
    linked = len(text) * block.linked // (block.size or 1)
    span.text = text[linked:]
    if linked:
        etree.SubElement(span, "a").text = text[:linked]
    if block.kind == "image":
        etree.SubElement(span, "img")
