"""markdownify lays out the Markdown of the readability engine: paragraphs, lists, quotes and tables.

It is given clean HTML made from the kept blocks. Lines, code and headings in that HTML are Markdown
already, since markdownify's own would leave text unescaped and fences too short.
"""

from __future__ import annotations

from html import escape

from bs4 import Tag
from markdownify import MarkdownConverter

from webspace.extract.render.markdown import Writer, content_of, integer
from webspace.extract.render.tables import table_rows
from webspace.extract.tree import HEADINGS, Box, PageBlock, Tree

# markdownify counts the items before each numbered item, so a long list is given to it in parts.
_ITEMS_AT_ONCE = 200


def render_with_markdownify(tree: Tree) -> str:
    converter = _Converter(bullets="-", escape_asterisks=False, escape_underscores=False)
    markdown = converter.convert(_CleanHtml(tree).inside(tree.boxes[0]))
    return markdown + "\n" if markdown else ""


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text}\n\n"


class _CleanHtml:
    def __init__(self, tree: Tree) -> None:
        self._blocks = tree.blocks
        self._writer = Writer(tree)

    def inside(self, box: Box) -> str:
        return "".join(map(self._node, content_of(box)))

    def _node(self, node: Box | PageBlock) -> str:
        if isinstance(node, PageBlock):
            return _written([self._writer.block(node)])
        if node.tag in HEADINGS:
            return _written(self._writer.heading(node))
        if node.tag == "footnote":
            return _written(self._writer.footnote(node))
        if node.tag == "table":
            return self._table(node)
        if node.tag == "blockquote":
            return f"<blockquote>{self.inside(node)}</blockquote>"
        return self._list(node, [node] if node.tag == "li" else content_of(node))

    def _list(self, box: Box, content: list[Box | PageBlock]) -> str:
        """One list for each run of items that are numbered in sequence."""
        tag = "ol" if box.tag == "ol" else "ul"
        parts: list[str] = []
        number, expected, count = integer(box.attr("start"), 1), None, 0
        for node in content:
            if isinstance(node, PageBlock) or node.tag != "li":
                parts.append(f"</{tag}>" * (expected is not None) + self._node(node))
                expected = None
                number += isinstance(node, Box) and node.tag == "footnote"
                continue
            number, inner = integer(node.attr("value"), number), content_of(node)
            if inner and all(isinstance(one, Box) and one.tag == "footnote" for one in inner):
                parts.append(f"</{tag}>" * (expected is not None) + self.inside(node))
                expected = None
            elif inner:
                if number != expected or count == _ITEMS_AT_ONCE:
                    parts.append(f"</{tag}>" * (expected is not None) + f'<{tag} start="{number}">')
                    count = 0
                parts.append(f"<li>{self.inside(node)}</li>")
                expected, count = number + 1, count + 1
            number += 1
        return "".join(parts) + f"</{tag}>" * (expected is not None)

    def _table(self, table: Box) -> str:
        if not any(block.keep for block in self._blocks[table.start : table.end]):
            return ""
        captions = (part for part in table.children if isinstance(part, Box) and part.tag == "caption")
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for number, row in enumerate(table_rows(table, self._blocks, self._writer.cell))
            for tag in ["td" if number else "th"]
        )
        return "".join(map(self.inside, captions)) + f"<table>{rows}</table>"


def _written(chunks: list[str]) -> str:
    """Finished Markdown goes in <pre>, where markdownify leaves white space alone."""
    return "".join(f"<pre>{escape(chunk)}</pre>" for chunk in chunks if chunk)
