"""Prepare an xlsx file. Hidden sheets are kept and marked; hidden rows and columns are left out.

Only the styles and the shared strings are edited, since a sheet may have millions of cells. A cell's style
reaches the Markdown through its number format, which may hold any text.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from webspace.escaping import escape
from webspace.extract.files.markup import STRUCK, STRUCK_END
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office import date_formats, long_sheets
from webspace.extract.files.office.prepared import DATE, END, Prepared, script_marks, spelled_out
from webspace.extract.files.package import Package, attribute, open_package, text_of

if TYPE_CHECKING:
    from lxml.etree import _Element

# Formats that a workbook names by number alone. 14 and 22 go by the reader's locale, so ISO dates stand in.
_BUILT_IN = {
    "1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00",
    "14": "yyyy-mm-dd", "15": "d-mmm-yy", "16": "d-mmm", "17": "mmm-yy", "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM", "20": "h:mm", "21": "h:mm:ss", "22": "yyyy-mm-dd h:mm", "45": "mm:ss",
    "47": "mm:ss.0",
}  # fmt: skip
_FIRST_OWN_FORMAT = 10_000
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_HIDDEN = rb"<(?:\w+:)?%b [^<>]*?hidden=\"(?:1|true)\"[^<>]*"
_NOT_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def prepare(file: DocumentFile) -> Prepared:
    prepared = Prepared(sheets=[])
    with open_package(file.path, file.name) as package:
        roots = {part: package.xml(f"xl/{part}.xml") for part in ("workbook", "styles", "sharedStrings")}
        edited = {f"xl/{part}.xml": root for part, root in roots.items()}
        if "xl/workbook.bin" in package.names:
            prepared.notes.append("in an xlsb file, hidden cells are left out and struck text is not marked")
        parts = package.related("xl/workbook.xml")
        for sheet in roots["workbook"].iterfind("{*}sheets/{*}sheet"):
            part = parts.get(attribute(sheet, "id"), "")
            if b"<rPr" in _look_at_sheet(package, sheet, part, prepared):
                edited[part] = package.xml(part)  # it has styled strings of its own
        for root in edited.values():
            _spell_out_runs(root)
        copy: dict[str, _Element | bytes] = {**edited}
        for sheet in roots["workbook"].findall("{*}sheets/{*}sheet"):
            long_sheets.divide(package, sheet, parts.get(attribute(sheet, "id"), ""), copy, file.name)
        dates = _mark_formats(roots["styles"])
        from_1904 = any(
            own.get("date1904") in ("1", "true") for own in roots["workbook"].iterfind("{*}workbookPr")
        )

        def shown(mark: re.Match[str]) -> str:
            return escape(date_formats.shown(float(mark[1] + mark[3]), dates[int(mark[2])], from_1904))

        prepared.restore = lambda text: re.sub(
            f"(-?){DATE}(\\d+) (\\d+\\.?\\d*){END}", shown, long_sheets.joined(text)
        )
        prepared.read_properties(package)
        prepared.count_parts(
            package,
            {
                "chart": r"xl/charts/chart(Ex)?\d*\.xml",
                "SmartArt drawing": r"xl/diagrams/data\d*\.xml",
                "embedded object": r"xl/embeddings/.+",
            },
        )
        prepared.data = package.copy_with(copy)
    return prepared


def _look_at_sheet(package: Package, sheet: _Element, part: str, prepared: Prepared) -> bytes:
    name, data = sheet.get("name", ""), package.read(part)
    if sheet.get("state", "visible") != "visible":
        prepared.notes.append(f"the sheet {name!r} is hidden in the workbook")
        sheet.set("state", "visible")
        sheet.set("name", f"{name} (hidden)")
    if prepared.sheets is not None and re.search(rb"[<:](?:v|is)>", data):
        prepared.sheets.append(sheet.get("name", ""))
    prepared.left_out["hidden row"] += len(re.findall(_HIDDEN % b"row", data))
    for columns in re.findall(_HIDDEN % b"col", data):
        ends = [int(number) for number in re.findall(rb"\b(?:min|max)=\"(\d{1,5})\"", columns)] or [0]
        prepared.left_out["hidden column"] += max(ends) - min(ends) + 1
    prepared.left_out["uncalculated formula"] += len(_NOT_CALCULATED.findall(data))
    for related in package.related(part).values():
        if re.search(r"/comments?\d*\.xml$", related):
            comments = package.xml(related)
            authors = {
                str(number): author.text or "" for number, author in enumerate(comments.iter("{*}author"))
            }
            for comment in comments.iter("{*}comment"):
                prepared.comment(
                    authors.get(comment.get("authorId", ""), ""),
                    text_of(comment),
                    f"{name}!{comment.get('ref')}",
                )
        elif re.search(r"/drawing\d*\.xml$", related):
            boxes = map(text_of, package.xml(related).iter("{*}txBody"))
            prepared.extras += [escape(f"Text box on {name}: {text}") for text in boxes if text]
    return data


def _value(font: _Element, *names: str) -> str:
    found = (font.find("{*}" + name) for name in names)
    return next((element.get("val", "true") for element in found if element is not None), "")


def _is_struck(font: _Element) -> bool:
    return _value(font, "strike") in ("1", "true")


def _spell_out_runs(root: _Element) -> None:
    for run in root.iter("{*}r"):
        font, text = run.find("{*}rPr"), run.find("{*}t")
        if font is not None and text is not None:
            text.text = spelled_out(
                text.text or "", _value(font, "rFont"), _value(font, "vertAlign"), _is_struck(font)
            )


def _mark_formats(styles: _Element) -> list[str]:
    """Put marks around struck or raised cells, and have dates come as numbers. Gives the dates' formats."""
    from lxml import etree

    namespace = str(styles.tag).rpartition("}")[0] + "}" if "}" in str(styles.tag) else ""
    if (formats := styles.find("{*}numFmts")) is None:
        styles.insert(0, formats := etree.Element(f"{namespace}numFmts"))
    codes = _BUILT_IN | {own.get("numFmtId", ""): own.get("formatCode", "") for own in formats}
    fonts = {str(number): font for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
    dates: list[str] = []
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"), _FIRST_OWN_FORMAT):
        code = usual = codes.get(style.get("numFmtId", ""), "General")
        if date_code := date_formats.date_code(code):
            dates.append(date_code)
            code = f'"{DATE}{len(dates) - 1} "0.0000000000"{END}"'
        if (font := fonts.get(style.get("fontId", ""))) is not None:
            start, end = script_marks(_value(font, "vertAlign"))
            start, end = (STRUCK + start, end + STRUCK_END) if _is_struck(font) else (start, end)
            code = _enclosed(code, start, end) if start else code
        if code != usual:
            etree.SubElement(formats, f"{namespace}numFmt", numFmtId=str(number), formatCode=code)
            style.set("numFmtId", str(number))
    return dates


def _enclosed(code: str, start: str, end: str) -> str:
    """A format has sections for positive numbers, negative ones, zero and text."""
    sections = _SECTION.findall(code.replace("@", "General") if code == "@" else code) or ["General"]
    sections += [f"-{sections[0]}", sections[0], "@"][len(sections) - 1 :]
    return ";".join(f'"{start}"{section}"{end}"' for section in sections)
