"""The kept blocks as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections import Counter

from webspace.escaping import finish
from webspace.extract.render.inline import InlineWriter, code_span, inert_tex
from webspace.extract.render.tables import pipe_table, table_rows
from webspace.extract.tree import HEADINGS, Box, PageBlock, Tree

_STRUCTURES = HEADINGS | {"ul", "ol", "li", "blockquote", "table", "footnote"}
_LIST_START = re.compile(r"(?:-|1\.) ")
_SPACES = re.compile("  +")
_LONGEST_HEADING = 300
_RULE = "---"


def render(tree: Tree) -> str:
    chunks = Writer(tree).chunks(tree.boxes[0])
    return "\n\n".join(chunks) + "\n" if chunks else ""


def content_of(box: Box) -> list[Box | PageBlock]:
    """What is in a box, with the boxes that Markdown has no form for replaced by their contents."""
    found: list[Box | PageBlock] = []
    stack = box.children[::-1]
    while stack:
        node = stack.pop()
        if isinstance(node, PageBlock):
            if node.keep:
                found.append(node)
        elif node.tag in _STRUCTURES:
            found.append(node)
        else:
            stack += node.children[::-1]
    return found


class Writer:
    """Writes the boxes and blocks of one page."""

    def __init__(self, tree: Tree) -> None:
        self._blocks = tree.blocks
        cited = {run.text for block in tree.blocks if block.keep for run in block.runs if run.kind == "note"}
        kept = [
            box.label
            for box in tree.boxes
            if box.label and any(b.keep for b in tree.blocks[box.start : box.end])
        ]
        #: The label that each footnote in the output has. "3-12" was a second note 3; the first may be gone.
        numbers = {label: re.sub(r"^(\d+)-\d+$", r"\1", label) for label in kept}
        copies = Counter(numbers.values())
        self._labels = {label: number if copies[number] == 1 else label for label, number in numbers.items()}
        self._notes = {label: shown for label, shown in self._labels.items() if label in cited}
        self._inline = InlineWriter(self._notes)
        self._in_heading = False

    def chunks(self, box: Box) -> list[str]:
        return self._chunks(content_of(box))

    def _chunks(self, nodes: list[Box | PageBlock]) -> list[str]:
        """Top-level pieces of Markdown, to be set apart by blank lines."""
        chunks: list[str] = []
        for node in nodes:
            for chunk in [self.block(node)] if isinstance(node, PageBlock) else self._structure(node):
                if chunk and (chunk != _RULE or (chunks and chunks[-1] != _RULE)):
                    chunks.append(chunk)
        return chunks[:-1] if chunks and chunks[-1] == _RULE else chunks

    def block(self, block: PageBlock) -> str:
        if block.kind == "rule":
            return _RULE
        if block.kind == "math":
            return f"$$\n{inert_tex(block.text)}\n$$"
        if block.kind == "code":
            fence = "`" * max(3, max(map(len, re.findall("`+", block.text)), default=0) + 1)
            return f"{fence}{block.language}\n{block.text}\n{fence}"
        return finish(self._inline.write(block.runs, "  \n"))

    def _structure(self, box: Box) -> list[str]:
        if box.tag in HEADINGS:
            return self.heading(box)
        if box.tag == "table":
            return self._table(box)
        if box.tag in ("ul", "ol"):
            return self._list(box, content_of(box))
        if box.tag == "li":
            return self._list(box, [box])
        if box.tag == "footnote":
            return self.footnote(box)
        quoted = "\n\n".join(self.chunks(box)).strip(" \t\r\n")
        return ["\n".join(f"> {line}" if line else ">" for line in quoted.split("\n"))] if quoted else []

    def heading(self, box: Box) -> list[str]:
        """An unclosed heading swallows what follows it, so only its opening text is the heading."""
        blocks = [block for block in self._blocks[box.start : box.end] if block.keep]
        if self._in_heading:
            return [self.block(block) for block in blocks]
        content = content_of(box)
        whole = all(isinstance(node, PageBlock) and node.kind in ("text", "image") for node in content)
        count = len(content) if whole and sum(block.size for block in blocks) < _LONGEST_HEADING else 1
        opening = [node for node in content[:count] if isinstance(node, PageBlock) and node.kind == "text"]
        if not opening:
            count = 0
        lines = (
            self._inline.write([r for r in b.runs if r.kind != "image"], " ", ("strong",)) for b in opening
        )
        text = re.sub(r"(^| )(#+)$", r"\1\\\2", finish(" ".join(lines), starts_block=False))
        self._in_heading = True
        rest = self._chunks(content[count:])
        self._in_heading = False
        return [f"{'#' * int(box.tag[1])} {_SPACES.sub(' ', text.strip())}".strip() if text else "", *rest]

    def _list(self, box: Box, content: list[Box | PageBlock]) -> list[str]:
        chunks: list[str] = []
        items: list[list[str]] = []
        numbers: list[int] = []
        number = integer(box.attr("start"), 1)

        def end_list() -> None:
            markers = (f"{one}. " if box.tag == "ol" else "- " for one in numbers)
            chunks.append("\n".join(map(_list_item, markers, items)))
            items.clear()
            numbers.clear()

        for node in content:
            if isinstance(node, Box) and node.tag == "li":
                number = integer(node.attr("value"), number)
                inner = content_of(node)
                if inner and all(isinstance(one, Box) and one.tag == "footnote" for one in inner):
                    end_list()
                    chunks += self._chunks(inner)
                elif item := self._chunks(inner):
                    items.append(item)
                    numbers.append(number)
                number += 1
            elif items and isinstance(node, Box) and node.tag in ("ul", "ol"):
                # A list placed directly in a list belongs to the item before it.
                items[-1] += self._chunks([node])
            elif stray := self._chunks([node]):
                end_list()
                chunks += stray
                # An item that became a footnote still has its number.
                number += isinstance(node, Box) and node.tag == "footnote"
        end_list()
        return chunks

    def footnote(self, box: Box) -> list[str]:
        content = content_of(box)
        if len(content) == 1 and isinstance(content[0], Box) and content[0].tag == "li":
            content = content_of(content[0])
        chunks = self._chunks(content)
        if not chunks:
            return []
        shown = self._labels.get(box.label, box.label)
        label = re.escape(shown)
        chunks[0] = re.sub(rf"^(?:\\?\[{label}\]:? ?|{label}\\?[.):] |[.:^] )", "", chunks[0])
        if box.label not in self._notes:
            return [f"[{shown}] {chunks[0]}", *chunks[1:]]
        return [f"[^{shown}]: " + _indent("\n\n".join(chunks), 4)]

    def _table(self, table: Box) -> list[str]:
        if not any(block.keep for block in self._blocks[table.start : table.end]):
            return []
        captions = [part for part in table.children if isinstance(part, Box) and part.tag == "caption"]
        return [
            *(chunk for caption in captions for chunk in self.chunks(caption)),
            pipe_table(table_rows(table, self._blocks, self.cell)),
        ]

    def cell(self, cell: Box) -> str:
        """Everything in a cell on one line, with `<br>` between its blocks."""
        lines = []
        numbers: dict[Box, int] = {}
        for block in self._blocks[cell.start : cell.end]:
            if block.kind == "code":
                lines += [code_span(line) for line in block.text.split("\n") if line.strip()]
            elif block.kind == "math":
                lines.append(f"${inert_tex(block.text)}$")
            elif line := self._inline.write(block.runs, "<br>"):
                item, holder = block.parent, block.parent.parent
                if item.tag == "li" and holder and holder.tag == "ol" and item.children[0] is block:
                    numbers[holder] = numbers.get(holder, 0) + 1
                    line = f"{numbers[holder]}. {line}"
                lines.append(line)
        return finish("<br>".join(lines), starts_block=False)


def _list_item(marker: str, chunks: list[str]) -> str:
    # A nested list follows its line directly, unless it starts at a number that cannot interrupt a paragraph.
    text = chunks[0] + "".join(("\n" if _LIST_START.match(chunk) else "\n\n") + chunk for chunk in chunks[1:])
    return marker + _indent(text, len(marker))


def _indent(text: str, width: int) -> str:
    return re.sub(r"\n(?=[^\n])", "\n" + " " * width, text) if "\n" in text else text


def integer(value: str, default: int) -> int:
    return int(value) if value.isdecimal() and len(value) < 9 else default
