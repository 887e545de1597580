"""Prepare an odt, ods or odp file, to the same effect as its Microsoft counterpart."""

from __future__ import annotations

import copy
import re
from functools import cache
from typing import TYPE_CHECKING

from webspace.extract.files.failures import check_cells
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office.prepared import END, SLIDE, Prepared, spelled_out
from webspace.extract.files.package import attribute, open_package

if TYPE_CHECKING:
    from lxml.etree import _Element

_TEXT, _TABLE, _DRAW, _PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("text", "table", "drawing", "presentation")
)
_MAX_INHERITANCE = 10
_MAX_COLUMNS = 16_384


def prepare(file: DocumentFile) -> Prepared:
    prepared = Prepared()
    with open_package(file.path, file.name) as package:
        content = package.xml("content.xml")
        styles = _Styles([package.xml("styles.xml"), content])
        is_workbook = b"spreadsheet" in package.read("mimetype")
        for comment in list(content.iter("{*}annotation")):
            text = " ".join("".join(map(str, p.itertext())) for p in comment.iter(f"{_TEXT}p"))
            _replace_with_text(comment, prepared.comment(comment.findtext("{*}creator") or "", text))
        if is_workbook:
            prepared.sheets = [
                _prepare_sheet(sheet, styles, prepared, file.name) for sheet in content.iter(f"{_TABLE}table")
            ]
        for body in content.iterfind("{*}body"):
            _spell_out(body, {}, styles, prepared, is_workbook)
        for number, slide in enumerate(content.iter(f"{_DRAW}page"), 1):
            _add_marker(slide, number)
            if styles.look_up(attribute(slide, "style-name")).get("visibility") == "hidden":
                prepared.notes.append(f"slide {number} is hidden in the presentation")
        prepared.left_out["chart"] += len(
            re.findall(rb"opendocument\.chart", package.read("META-INF/manifest.xml"))
        )
        prepared.left_out["embedded object"] += len(content.findall(f".//{_DRAW}object-ole"))
        prepared.read_properties(package)
        prepared.data = package.copy_with({"content.xml": content})
    return prepared


class _Styles:
    def __init__(self, roots: list[_Element]) -> None:
        self._styles = {attribute(style, "name"): style for root in roots for style in root.iter("{*}style")}
        self._fonts = {
            attribute(face, "name"): attribute(face, "font-family").strip("'")
            for root in roots
            for face in root.iter("{*}font-face")
        }
        self.look_up = cache(self._look_up)

    def _look_up(self, name: str) -> dict[str, str]:
        """A style's properties by their names, with those that it inherits."""
        found: dict[str, str] = {}
        for _ in range(_MAX_INHERITANCE):
            if (style := self._styles.get(name)) is None:
                break
            own = {str(key).rpartition("}")[2]: str(value) for group in style for key, value in group.items()}
            if "font-name" in own:
                own["font-family"] = self._fonts.get(own["font-name"]) or own["font-name"]
            found, name = own | found, attribute(style, "parent-style-name")
        return found


def _replace_with_text(element: _Element, text: str) -> None:
    parent, tail = element.getparent(), element.tail
    if (
        parent is not None
        and parent.tag == f"{_TABLE}table-cell"
        and (line := parent.find(f"{_TEXT}p")) is not None
    ):
        line.append(element)  # a cell's comment stands before its text
        tail = None
    element.clear()
    element.tag, element.text, element.tail = f"{_TEXT}span", text, tail


def _spell_out(
    element: _Element, inherited: dict[str, str], styles: _Styles, prepared: Prepared, marks_struck: bool
) -> None:
    is_styled = element.tag in (f"{_TEXT}p", f"{_TEXT}h", f"{_TEXT}span", f"{_TABLE}table-cell")
    own = styles.look_up(attribute(element, "style-name")) if is_styled else {}
    properties = {} if element.tag == f"{_TEXT}note" else inherited | own if own else inherited
    if (
        own.get("display") == "none"
        or element.get(f"{_TEXT}display") == "none"
        or element.get(f"{_TEXT}is-hidden") == "true"
    ):
        prepared.left_out["hidden passage"] += 1
        element.clear(keep_tail=True)  # type: ignore[call-arg]
        return
    if element.tag == f"{_TEXT}page-number":
        element.text = ""
    rise = properties.get("text-position", "0").split(" ")[0].lstrip("0%")
    script = "sub" if rise.startswith(("-", "sub")) else "super" if rise else ""
    is_struck = marks_struck and any(
        properties.get(f"text-line-through-{key}", "none") != "none" for key in ("style", "type")
    )
    font = properties.get("font-family", "")
    element.text = element.text and spelled_out(element.text, font, script, is_struck)
    for child in element:
        _spell_out(child, properties, styles, prepared, marks_struck)
        child.tail = child.tail and spelled_out(child.tail, font, script, is_struck)


def _repeats(element: _Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}-repeated", "1")
    return int(count) if count.isdecimal() and len(count) < 12 else 1


def _is_hidden(element: _Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


def _prepare_sheet(sheet: _Element, styles: _Styles, prepared: Prepared, file_name: str) -> str:
    """Empty its hidden cells. Gives its name."""
    name = sheet.get(f"{_TABLE}name", "")
    if styles.look_up(attribute(sheet, "style-name")).get("display") == "false":
        prepared.notes.append(f"the sheet {name!r} is hidden in the workbook")
        sheet.set(f"{_TABLE}name", name := f"{name} (hidden)")
    columns: list[_Element] = []
    for column in sheet.iter(f"{_TABLE}table-column"):
        columns += [column] * min(_repeats(column, "columns"), _MAX_COLUMNS - len(columns))
    hidden = {index for index, column in enumerate(columns) if _is_hidden(column)}
    prepared.left_out["hidden column"] += len(hidden)
    filled = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        prepared.left_out["hidden row"] += _is_hidden(row) * _repeats(row, "rows")
        index = 0
        for cell in list(row):
            count = _repeats(cell, "columns")
            if len(cell) or attribute(cell, "value-type"):
                filled += count * _repeats(row, "rows")
                check_cells(file_name, filled)
                for place, single in enumerate(_singles(cell, count) if hidden else [cell], index):
                    if _is_hidden(row) or place in hidden:
                        single.clear()
                    elif place < len(columns) and not attribute(single, "style-name"):
                        single.set(
                            f"{_TABLE}style-name", attribute(columns[place], "default-cell-style-name")
                        )
            index += count
    return name


def _singles(cell: _Element, count: int) -> list[_Element]:
    """Write out a cell that stands for several equal ones."""
    cell.set(f"{_TABLE}number-columns-repeated", "1")
    cells = [cell]
    for _ in range(min(count, _MAX_COLUMNS) - 1):
        cells[-1].addnext(twin := copy.deepcopy(cell))
        cells.append(twin)
    return cells


def _add_marker(slide: _Element, number: int) -> None:
    from lxml import etree

    # A title, since anydoc writes a slide's titles before its other shapes.
    frame = etree.Element(f"{_DRAW}frame", {f"{_PRESENTATION}class": "title"})
    etree.SubElement(etree.SubElement(frame, f"{_DRAW}text-box"), f"{_TEXT}p").text = f"{SLIDE}{number}{END}"
    slide.insert(0, frame)
