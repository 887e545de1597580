"""Workbooks (xlsx, xls, ods): a heading and a table for each sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path

from webspace.escaping import escape
from webspace.extract.document import Document
from webspace.extract.files.failures import broken, check_cells, encrypted
from webspace.extract.files.markup import grid, join_blocks
from webspace.extract.files.package import open_package
from webspace.extract.files.sample import Sample
from webspace.extract.sniff import OLD_OFFICE, binary_format
from webspace.terminal import one_line

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Za-z]{1,7})(\d{1,10})[^<>]*+(?<!/)>")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*+)")
_ODS_REPEAT = re.compile(rb"-repeated=[\"'](\d{1,18})")


def recognise(sample: Sample) -> bool:
    if sample.suffix == ".xls" and binary_format(sample.head) == OLD_OFFICE:
        return True
    is_workbook = sample.has(r"xl/workbook\.(xml|bin)|.*opendocument\.spreadsheet.*|Workbook|Book")
    return is_workbook and not sample.has("WordDocument|PowerPoint Document")


def read(path: Path, name: str, url: str | None) -> Document:
    import python_calamine as calamine

    _check_extent(path, name)
    blocks: list[str] = []
    notes: list[str] = []
    cells = 0
    try:
        # From a file object calamine goes by the content; from a path it would go by the extension.
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                sheet = workbook.get_sheet_by_name(about.name)
                cells += sheet.height * sheet.width
                check_cells(name, cells)
                rows = [[_text(value) for value in row] for row in sheet.to_python()]
                blocks += [f"## {escape(one_line(about.name))}", *grid(rows, name)]
                if about.visible != calamine.SheetVisibleEnum.Visible:
                    notes.append(f"the sheet {one_line(about.name)!r} is hidden in the workbook")
    except calamine.PasswordError as error:
        raise encrypted(name) from error
    except (calamine.CalamineError, OSError, ValueError, OverflowError) as error:
        raise broken(name, str(error)) from error
    except BaseException as error:
        # A Rust panic on damaged input arrives as a class that cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise broken(name, "its content is damaged") from error
    return Document(markdown=join_blocks(blocks), notes=tuple(notes))


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            # Spreadsheets show 15 digits, which hides binary noise such as 0.30000000000000004.
            return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _check_extent(path: Path, name: str) -> None:
    """Calamine allocates a sheet's whole rectangle and aborts the process if it cannot, so measure first."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return
    with open_package(path, name) as package:
        for part in sorted(package.names):
            if part.endswith((".xml", ".bin", ".rels")) and "pivotCache" not in part:
                data = package.read(part)
                for cells in _ods_extents(data) if part == "content.xml" else [_xlsx_extent(data)]:
                    check_cells(name, cells)


def _xlsx_extent(data: bytes) -> int:
    letters: set[bytes] = set()
    rows: set[bytes] = set()
    for cell in _FILLED_CELL.finditer(data):
        letters.add(cell[1])
        rows.add(cell[2])
    if not rows:
        return 0
    columns = [sum((byte - 64) * 26**i for i, byte in enumerate(name.upper()[::-1])) for name in letters]
    return (max(columns) - min(columns) + 1) * (max(map(int, rows)) - min(map(int, rows)) + 1)


def _ods_extents(data: bytes) -> Iterator[int]:
    row = column = width = 0
    for tag in _ODS_TAG.finditer(data):
        repeat = int(found[1]) if (found := _ODS_REPEAT.search(tag[2])) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column = row + repeat, 0
        else:
            column += repeat
            if b"value" in tag[2]:
                width = max(width, column)
                yield row * width
