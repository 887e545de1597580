"""Prepare a docx file. Tracked changes are accepted, and hidden text is left out."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from webspace.escaping import escape_line
from webspace.extract.files.failures import broken
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office.prepared import Prepared, script_of_shift, spelled_out
from webspace.extract.files.office.word_citations import citations_as_footnotes
from webspace.extract.files.office.word_lists import continue_restarted_lists
from webspace.extract.files.package import attribute, open_package, text_of
from webspace.extract.files.symbols import as_drawn, is_symbol_font

if TYPE_CHECKING:
    from lxml.etree import _Element

MAIN_PART = r"word/document\d*\.xml"
_MAX_INHERITANCE = 10
_OFF = ("0", "false", "off")


def prepare(file: DocumentFile) -> Prepared:
    prepared = Prepared()
    with open_package(file.path, file.name) as package:
        main = min(part for part in package.names if re.fullmatch(MAIN_PART, part))
        style_sheet = package.xml("word/styles.xml")
        styles = _Styles(style_sheet)
        marks = {
            attribute(comment, "id"): prepared.comment(attribute(comment, "author"), text_of(comment))
            for comment in package.xml("word/comments.xml")
        }
        roots = {part: package.xml(part) for part in (main, "word/footnotes.xml", "word/endnotes.xml")}
        if roots[main].find("{*}body") is None:
            raise broken(file.name, "it has no body")
        continue_restarted_lists(roots[main], package.xml("word/numbering.xml"), style_sheet)
        _join_drop_caps(roots[main])
        if file.with_links:
            citations_as_footnotes(roots.values(), prepared)
        for root in roots.values():
            _spell_out(root, styles, marks, prepared)
        for kind in ("header", "footer"):
            texts = [
                text_of(package.xml(p))
                for p in sorted(package.names)
                if re.fullmatch(rf"word/{kind}\d*\.xml", p)
            ]
            prepared.extras += [
                escape_line(f"Page {kind}: {text}")
                for text in dict.fromkeys(texts)
                if re.search(r"[^\W\d]{2}", re.sub(r"(?i)\b(?:page|of)\b", "", text))
            ]
        prepared.read_properties(package)
        prepared.count_parts(
            package,
            {
                "chart drawing": r"word/charts/chart(Ex)?\d*\.xml",
                "SmartArt drawing": r"word/diagrams/data\d*\.xml",
            },
        )
        prepared.data = package.copy_with(roots)
    return prepared


class _Styles:
    def __init__(self, root: _Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._inherited = cache(self._look_up)

    def of_run(self, run: _Element) -> dict[str, _Element]:
        """A run's properties by name: its own over its style's, and those over its paragraph's style's."""
        own = _properties(run)
        paragraph = next(run.iterancestors("{*}p"), run)
        ids = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), attribute(own.get("rStyle"), "val")
        return self._inherited(ids[0]) | self._inherited(ids[1]) | own

    def _look_up(self, style_id: str) -> dict[str, _Element]:
        found: dict[str, _Element] = {}
        for _ in range(_MAX_INHERITANCE):
            if (style := self._styles.get(style_id)) is None:
                break
            found, style_id = _properties(style) | found, attribute(style.find("{*}basedOn"), "val")
        return found


def _properties(element: _Element) -> dict[str, _Element]:
    return {str(child.tag).rpartition("}")[2]: child for child in element.iterfind("{*}rPr/*")}


def _join_drop_caps(root: _Element) -> None:
    """Word keeps a large initial as a framed, lowered paragraph of its own, before the rest of its word."""
    for frame in root.findall(".//{*}p/{*}pPr/{*}framePr"):
        initial = next(frame.iterancestors("{*}p"))
        rest = next(initial.itersiblings("{*}p"), None)
        first_text = None if rest is None else rest.find(".//{*}t")
        parent = initial.getparent()
        if (
            attribute(frame, "dropCap") in ("drop", "margin")
            and first_text is not None
            and parent is not None
        ):
            letters = "".join(text.text or "" for text in initial.iter("{*}t"))
            first_text.text = letters + (first_text.text or "")
            parent.remove(initial)


def _spell_out(root: _Element, styles: _Styles, marks: dict[str, str], prepared: Prepared) -> None:
    word = str(root.tag).rpartition("}")[0] + "}"
    prepared.left_out["embedded object"] += sum(1 for _ in root.iter(f"{word}object", f"{word}altChunk"))
    deleted_rows = [mark.getparent().getparent() for mark in root.iterfind(f".//{word}trPr/{word}del")]  # type: ignore[union-attr]
    for gone in [*deleted_rows, *root.iter(f"{word}moveFrom", f"{word}rt")]:
        if gone is not None and (parent := gone.getparent()) is not None:
            parent.remove(gone)
    for run in root.iter(f"{word}r"):
        properties = styles.of_run(run)
        is_hidden = "vanish" in properties and attribute(properties["vanish"], "val") not in _OFF
        script = attribute(properties.get("vertAlign"), "val") or _shift(run, properties)
        font = attribute(properties.get("rFonts"), "ascii") or attribute(properties.get("rFonts"), "hAnsi")
        prepared.left_out["hidden passage"] += is_hidden and bool(run.findtext(f"{word}t"))
        for child in run:
            if child.tag == f"{word}t":
                child.text = "" if is_hidden else spelled_out(child.text or "", font, script)
            elif child.tag == f"{word}sym":
                _make_text(child, word, "" if is_hidden else spelled_out(_symbol(child), script=script))
            elif child.tag == f"{word}noBreakHyphen":
                _make_text(child, word, "" if is_hidden else spelled_out("-", script=script))
            elif child.tag == f"{word}ptab":
                _make_text(child, word, " ")
            elif child.tag == f"{word}commentReference":
                _make_text(child, word, marks.get(attribute(child, "id"), ""))


def _shift(run: _Element, properties: dict[str, _Element]) -> str:
    """Whether the run is raised ("super") or lowered ("sub") by its position alone."""
    shift = re.fullmatch(r"-?\d{1,4}", attribute(properties.get("position"), "val"))
    return script_of_shift(int(shift[0]), len(run.findtext("{*}t") or "")) if shift else ""


def _symbol(element: _Element) -> str:
    code, font = attribute(element, "char"), attribute(element, "font")
    character = chr(int(code, 16)) if re.fullmatch(r"[0-9A-Fa-f]{1,4}", code) else "\ufffd"
    return as_drawn(character, font) if is_symbol_font(font) else character


def _make_text(element: _Element, namespace: str, text: str) -> None:
    element.clear()
    element.tag, element.text = f"{namespace}t", text
