"""Prepare a doc, xls or ppt file. Their streams are edited in place, so no edit may change a length."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator

from webspace.extract.files.failures import broken
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office import old_word
from webspace.extract.files.office.prepared import Prepared

# Record types, from [MS-XLS] section 2.3.
_FONT, _PASSWORD, _SHEET, _COMMENT, _ROW, _COLUMNS, _CHART = 0x31, 0x2F, 0x85, 0x1C, 0x208, 0x7D, 0x1002


def prepare(file: DocumentFile) -> Prepared:
    import olefile

    prepared, copy = Prepared(), io.BytesIO(file.path.read_bytes())
    try:
        with olefile.OleFileIO(copy, write_mode=True) as container:
            about = (
                container.getproperties("\5SummaryInformation")
                if container.exists("\5SummaryInformation")
                else {}
            )
            prepared.title, prepared.author = (_text(about.get(key), about.get(1, 1252)) for key in (2, 4))
            prepared.left_out["embedded object"] += len(
                {path[1] for path in container.listdir() if path[0] == "ObjectPool"}
            )
            if container.exists("WordDocument"):
                stream = bytearray(container.openstream("WordDocument").read())
                table = f"{stream[0x0B] >> 1 & 1}Table"
                if container.exists(table):
                    old_word.spell_out(stream, container.openstream(table).read(), prepared)
                    container.write_stream("WordDocument", bytes(stream))
            elif container.exists("Workbook"):
                stream = bytearray(container.openstream("Workbook").read())
                _look_at_workbook(stream, prepared)
                container.write_stream("Workbook", bytes(stream))
            elif container.exists("PowerPoint Document"):
                prepared.notes.append(
                    "in a ppt file, raised or struck text is not marked; charts and comments are left out"
                )
            prepared.data = copy.getvalue()
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise broken(file.name, f"its container is damaged ({error})") from error
    return prepared


def _text(value: object, code_page: object) -> str:
    try:
        return (
            value.decode(f"cp{int(str(code_page)) % 0x10000}", "replace")
            if isinstance(value, bytes)
            else str(value or "")
        )
    except LookupError:
        return ""


def _records(stream: bytearray) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        if kind == _PASSWORD:
            return
        yield kind, memoryview(stream)[position + 4 : position + 4 + size]
        position += 4 + size


def _look_at_workbook(stream: bytearray, prepared: Prepared) -> None:
    """Show its hidden sheets, and note what anydoc will miss."""
    prepared.sheets, has_marked_text = [], False
    for kind, record in _records(stream):
        if kind == _SHEET:
            name = bytes(record[8:]).decode("utf-16-le" if record[7] & 1 else "latin-1", "replace")
            prepared.sheets.append(name)
            if record[4] & 3:
                prepared.notes.append(f"the sheet {name!r} is hidden in the workbook")
                record[4] = 0
        elif kind == _FONT:
            has_marked_text |= bool(record[2] & 8 or record[8]) or b"Symbol" in bytes(record).replace(
                b"\0", b""
            )
        elif kind == _ROW:
            prepared.left_out["hidden row"] += bool(record[12] & 0x20)
        elif kind == _COLUMNS and record[8] & 1:
            first, last = struct.unpack_from("<HH", record)
            prepared.left_out["hidden column"] += last - first + 1
        elif kind in (_COMMENT, _CHART):
            prepared.left_out["comment" if kind == _COMMENT else "chart"] += 1
    if has_marked_text:
        prepared.notes.append(
            "it has struck, raised or Symbol text, which is not marked in an xls file; save it as xlsx"
        )
