"""Word documents: headings, lists, tables, links and footnotes, with tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from webspace.escaping import as_paragraph, escape
from webspace.extract.document import Document
from webspace.extract.files.docx_styles import Styles, attribute, local_name, value
from webspace.extract.files.failures import broken
from webspace.extract.files.markup import join_blocks, table
from webspace.extract.files.package import Package, open_package
from webspace.extract.files.sample import Sample
from webspace.terminal import one_line

if TYPE_CHECKING:
    from lxml.etree import _Element

# Deleted and moved-away text, the second copy of a drawing, phonetic guides, and properties.
_SKIPPED = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')
_SCRIPT_TAGS = {"superscript": "sup", "subscript": "sub"}
_MAX_SPAN = 64


class _Run(NamedTuple):
    text: str
    url: str = ""
    #: "sup", "sub", or "markdown" for text that must not be escaped.
    form: str = ""


def recognise(sample: Sample) -> bool:
    return sample.has(r"word/document\d*\.xml")


def read(path: Path, name: str, url: str | None) -> Document:
    with open_package(path, name) as package:
        main = min(part for part in package.names if re.fullmatch(r"word/document\d*\.xml", part))
        body = package.xml(main).find("{*}body")
        if body is None:
            raise broken(name, "it has no body")
        writer = _Writer(package, main)
        blocks = list(writer.blocks(body))
        for kind in ("footnote", "endnote"):
            blocks += writer.notes(kind)
        about = package.xml("docProps/core.xml")
    markdown = join_blocks(blocks)
    heading = re.match(r"# (.{1,300})\n", markdown)
    title = one_line(about.findtext("{*}title") or "") or (
        re.sub(r"\\(.)", r"\1", heading[1]) if heading else ""
    )
    return Document(markdown, title=title, author=one_line(about.findtext("{*}creator") or "") or None)


def _within(parent: _Element, *names: str) -> Iterator[_Element]:
    """The nearest descendants with these names, through wrappers such as content controls."""
    for child in parent:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _SKIPPED:
            yield from _within(child, *names)


class _Writer:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._styles = Styles(package.xml("word/styles.xml"), package.xml("word/numbering.xml"))
        self._targets = self._link_targets(main)
        self._note_numbers: dict[tuple[str, str], int] = {}
        self._field_url = ""

    def blocks(self, parent: _Element) -> Iterator[str]:
        items: list[str] = []
        open_items: list[tuple[int, int]] = []  # the level and the marker's width of each enclosing item
        for element in _within(parent, "p", "tbl"):
            if local_name(element) == "tbl":
                block = self._table(element)
            elif not (text := self._inline(element)):
                block = ""
            elif level := self._styles.heading_level(element):
                label = self._styles.next_item(element)
                number = f"{escape(label[1])} " if label and label[1] != "-" else ""
                block = f"{'#' * level} {number}{' '.join(text.split())}"
            elif item := self._styles.next_item(element):
                depth, marker = item
                if not re.fullmatch(r"-|\d{1,9}[.)]", marker):
                    marker, text = "-", f"{escape(marker)} {text}"
                open_items = [outer for outer in open_items if outer[0] < depth]
                indent = " " * sum(width for _, width in open_items)
                open_items.append((depth, len(marker) + 1))
                items.append(f"{indent}{marker} {_lines(text)}")
                block = ""
            else:
                block = _lines(text)
            boxes = [inner for box in _boxes(element) for inner in self.blocks(box)]
            if block or boxes:
                yield from filter(None, ["\n".join(items), block, *boxes])
                items, open_items = [], []
        if items:
            yield "\n".join(items)

    def notes(self, kind: str) -> Iterator[str]:
        part = f"word/{kind}s.xml"
        self._targets = self._link_targets(part)
        for note in self._package.xml(part):
            if number := self._note_numbers.get((kind, attribute(note, "id"))):
                yield f"[^{number}]: " + " ".join(" ".join(self.blocks(note)).split())

    def _link_targets(self, part: str) -> dict[str, str]:
        relations = self._package.xml(part.replace("word/", "word/_rels/") + ".rels")
        return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}

    def _table(self, element: _Element) -> str:
        rows = []
        for row in _within(element, "tr"):
            cells = [""] * _span(value(row, "trPr", "gridBefore"))
            for cell in _within(row, "tc"):
                texts = (self._cell_paragraph(inner) for inner in _within(cell, "p"))
                cells.append("<br>".join(filter(None, texts)))
                cells += [""] * (_span(value(cell, "tcPr", "gridSpan")) - 1)
            if any(cells):
                rows.append(cells)
        return table(rows) if rows else ""

    def _cell_paragraph(self, element: _Element) -> str:
        text, item = self._inline(element), self._styles.next_item(element)
        boxes = [self._cell_paragraph(inner) for box in _boxes(element) for inner in _within(box, "p")]
        text = f"{escape(item[1])} {text}" if item and text else text
        return "<br>".join(filter(None, [*text.split("\n"), *boxes]))

    def _inline(self, element: _Element) -> str:
        pieces: list[str] = []
        for url, linked in groupby(self._runs(element, "", ""), key=lambda run: run.url):
            text = ""
            for form, runs in groupby(linked, key=lambda run: run.form):
                joined = "".join(run.text for run in runs)
                joined = joined if form == "markdown" else escape(joined)
                text += f"<{form}>{joined}</{form}>" if form in ("sup", "sub") and joined.strip() else joined
            if text.strip() and url.lower().startswith(("http://", "https://", "mailto:")):
                if pieces and pieces[-1].endswith("!"):  # or the link would become an image
                    pieces[-1] = pieces[-1][:-1] + "\\!"
                text = f"[{text}]({quote(url, safe='/:?#@!$&*+,;=%~')})"
            pieces.append(text)
        return "".join(pieces).strip()

    def _runs(self, parent: _Element, url: str, form: str) -> Iterator[_Run]:
        for child in parent:
            name = local_name(child)
            if name == "t" or name in _CHARACTERS:
                text = _CHARACTERS.get(name) or re.sub(r"[\r\n]", " ", child.text or "")
                yield _Run(text, url or self._field_url, form)
            elif name in ("footnoteReference", "endnoteReference"):
                key = (name.removesuffix("Reference"), attribute(child, "id"))
                number = self._note_numbers.setdefault(key, len(self._note_numbers) + 1)
                yield _Run(f"[^{number}]", "", "markdown")
            elif name == "instrText" and (field := _FIELD_LINK.search(child.text or "")):
                self._field_url = field[1]
            elif name == "fldChar" and attribute(child, "fldCharType") == "end":
                self._field_url = ""
            elif name == "hyperlink":
                target, anchor = self._targets.get(attribute(child, "id"), ""), attribute(child, "anchor")
                yield from self._runs(child, target + (f"#{anchor}" if anchor else ""), form)
            elif name == "fldSimple" and (field := _FIELD_LINK.search(attribute(child, "instr"))):
                yield from self._runs(child, field[1], form)
            elif name == "den":  # the lower half of a fraction in an equation
                yield _Run("/", url, form)
                yield from self._runs(child, url, form)
            elif name not in _SKIPPED and name != "txbxContent":
                script = _SCRIPT_TAGS.get(value(child, "rPr", "vertAlign"), "") if name == "r" else ""
                yield from self._runs(child, url, name if name in ("sup", "sub") else script or form)


def _boxes(element: _Element) -> Iterator[_Element]:
    return _within(element, "txbxContent") if local_name(element) == "p" else iter(())


def _lines(text: str) -> str:
    return "<br>".join(as_paragraph(line) for line in text.split("\n") if line.strip())


def _span(count: str) -> int:
    return min(int(count[:9]), _MAX_SPAN) if count.isdecimal() else 0
