"""anydoc refuses a sheet of over 600,000 cells or so. A long one goes to it in pieces, which are joined."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from webspace.extract.files.failures import check_cells
from webspace.extract.files.package import Package, attribute

if TYPE_CHECKING:
    from lxml.etree import _Element

_RELATIONS = "xl/_rels/workbook.xml.rels"
_PIECE_BYTES = 3_000_000
# Names the added sheets, and fills a last row of each piece so that all pieces start at the same column.
_MARK = "\ufdda"
_MARKED_CELL = f'<c t="inlineStr"><is><t>{_MARK}</t></is></c>'.encode()
_JOIN = re.compile(f"^\\|[ |]*{_MARK}.*\\n(?:\\n## {_MARK}.*\\n\\n(\\|.*\\n)\\|.*\\n)?", re.MULTILINE)


def divide(
    package: Package, sheet: _Element, part: str, edited: dict[str, _Element | bytes], name: str
) -> None:
    """If the sheet is long, put its pieces in `edited`, and list them in the workbook after it."""
    data = package.as_edited(part, edited)
    start, end = data.find(b"<sheetData>") + len(b"<sheetData>"), data.rfind(b"</sheetData>")
    if end - start < 2 * _PIECE_BYTES:
        return
    check_cells(name, data.count(b"</c>"))
    relations = edited.setdefault(_RELATIONS, package.xml(_RELATIONS))
    assert not isinstance(relations, bytes)
    relation = next(entry for entry in relations if entry.get("Id") == attribute(sheet, "id"))
    id_key = next(key for key in sheet.attrib if str(key).endswith("}id"))
    head = data[:start]
    hidden = re.findall(rb'<col (?=[^<>]*hidden="(?:1|true)")[^<>]*?\bmax="(\d{1,3})"', head)
    last_row = b"<row>" + _MARKED_CELL * (max(map(int, hidden), default=0) + 1) + b"</row>"
    own_part = part
    while start < end:
        stop = data.find(b"</row>", start + _PIECE_BYTES, end)
        stop = end if stop < 0 else stop + len(b"</row>")
        edited[own_part] = head + data[start:stop] + last_row + b"</sheetData></worksheet>"
        start, own_part = stop, f"{part}-{stop}.xml"
        if start < end:
            key = f"piece-{len(relations)}"
            relations.append(
                relation.makeelement(
                    relation.tag, {"Id": key, "Type": relation.get("Type", ""), "Target": f"/{own_part}"}
                )
            )
            piece = sheet.makeelement(sheet.tag, {"name": _MARK + key, str(id_key): key})
            sheet.addnext(piece)
            sheet = piece


def joined(markdown: str) -> str:
    return _JOIN.sub(r"\1", markdown)
