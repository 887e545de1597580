"""Spell out the raised, hidden, deleted and Symbol text and the comments of a doc file. See [MS-DOC].

No edit may change the text's length. So each such character is swapped for a spare one that the document does
not use, and in the Markdown the spare one is swapped for what it stands for.
"""

from __future__ import annotations

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from webspace.escaping import escape
from webspace.extract.files.office.prepared import Prepared, script_of_shift, spelled_out

# Where the file's header says that its tables are, and how long the parts of its text are.
_RUN_PAGES, _FONTS, _PIECES, _PART_LENGTHS = 0xFA, 0x112, 0x1A2, 0x4C
_STYLES, _PARAGRAPH_PAGES = 0xA2, 0x102
# Character properties.
_DELETED, _HIDDEN, _STRUCK_TWICE, _SCRIPT, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A53, 0x2A48, 0x4A4F, 0x6A09
_STYLE, _POSITION = 0x4A30, 0x4845
_SWITCHES = (_HIDDEN, _DELETED, _STRUCK_TWICE)
_AS_INHERITED, _OPPOSITE = 0x80, 0x81
_MAX_INHERITANCE = 10
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_COMMENT_MARK = "\x05"
_PAGE = 512


def spell_out(stream: bytearray, table: bytes, prepared: Prepared) -> None:
    if stream[0x0B] & 1:  # encrypted
        return

    def part(at: int) -> bytes:
        start, size = struct.unpack_from("<II", stream, at)
        return table[start : start + size]

    # The place in the stream and the width in bytes of every character, in the order of the text.
    places = list(_places(part(_PIECES), len(stream)))
    text = "".join(
        bytes(stream[at : at + width]).decode("cp1252" if width == 1 else "utf-16-le", "replace")
        for at, width in places
    )
    body, footnotes, headers, _, comments = struct.unpack_from("<5I", stream, _PART_LENGTHS)
    comments_start = body + footnotes + headers
    own = text[comments_start : comments_start + comments].split(_COMMENT_MARK)[1:]
    marks = iter([prepared.comment("", re.sub("\x13[^\x14\x15]*", "", comment)) for comment in own])
    meanings = {index: _COMMENT_MARK for index in range(min(body, len(text))) if text[index] == _COMMENT_MARK}
    fonts, in_stream = _font_names(part(_FONTS)), sorted((at, index) for index, (at, _) in enumerate(places))
    runs = _styled_runs(stream, part(_RUN_PAGES), part(_PARAGRAPH_PAGES), _styles(part(_STYLES)))
    for start, end, properties in runs:
        font = fonts.get(properties.get(_FONT, -1), "")
        is_hidden, is_deleted, is_struck = (bool(properties.get(key)) for key in _SWITCHES)
        indices = [
            index
            for _, index in in_stream[bisect_left(in_stream, (start, 0)) : bisect_left(in_stream, (end, 0))]
            if text[index] >= " "
        ]
        shift = (properties.get(_POSITION, 0) ^ 0x8000) - 0x8000  # it has a sign
        script = {1: "super", 2: "sub"}.get(properties.get(_SCRIPT, 0)) or script_of_shift(
            shift, len(indices)
        )
        prepared.left_out["hidden passage"] += is_hidden and bool(indices)
        for index in indices:
            character = text[index]
            if symbol := properties.get(_SYMBOL):
                character, font = chr(symbol >> 16), fonts.get(symbol & 0xFFFF, "")
            if (
                meaning := "" if is_hidden or is_deleted else spelled_out(character, font, script, is_struck)
            ) != text[index]:
                meanings[index] = meaning

    used = set(text)
    spare = [character for character in map(chr, range(0xC0, 0x100)) if character not in used]
    stand_ins = dict(
        zip(dict.fromkeys(meanings.values()), [*spare, *map(chr, range(0xE800, 0xF000))], strict=False)
    )
    missed = 0
    for index, meaning in meanings.items():
        (at, width), stand_in = places[index], stand_ins.get(meaning, "")
        if stand_in and ord(stand_in) < 256**width:
            stream[at : at + width] = ord(stand_in).to_bytes(width, "little")
        else:
            missed += 1
    if missed:
        prepared.notes.append(
            f"{missed:,} raised, hidden or Symbol characters are not marked; save it as docx"
        )
    originals = {stand_in: meaning for meaning, stand_in in stand_ins.items()}

    def original(found: re.Match[str]) -> str:
        meaning = originals.get(found[0])
        return (
            found[0] if meaning is None else next(marks, "") if meaning == _COMMENT_MARK else escape(meaning)
        )

    prepared.restore = lambda markdown: re.sub("[\xc0-\xff\ue800-\uefff]", original, markdown)


def _places(pieces: bytes, limit: int) -> Iterator[tuple[int, int]]:
    while pieces[0] == 1:  # properties come before the table of pieces
        pieces = pieces[3 + struct.unpack_from("<H", pieces, 1)[0] :]
    count = (len(pieces) - 9) // 12
    for number, (start, end) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", pieces, 5))):
        (at,) = struct.unpack_from("<I", pieces, 5 + 4 * (count + 1) + 8 * number + 2)
        at, width = ((at & 0x3FFFFFFF) // 2, 1) if at & 0x40000000 else (at, 2)
        yield from (
            (place, width) for place in range(at, min(at + (end - start) * width, limit - width + 1), width)
        )


def _font_names(fonts: bytes) -> dict[int, str]:
    names: dict[int, str] = {}
    position = 4
    while position < len(fonts):
        entry = fonts[position + 1 : position + 1 + fonts[position]]
        names[len(names)] = entry[39:].decode("utf-16-le", "replace").partition("\0")[0]
        position += 1 + fonts[position]
    return names


def _styles(sheet: bytes) -> dict[int, dict[int, int]]:
    """The character properties of each paragraph style and character style, with those that it inherits."""
    header, count, name_at = struct.unpack_from("<3H", sheet)
    at, own = 2 + header, {}
    for number in range(count):
        style, at = _counted(sheet, at)
        base, kind = divmod(int.from_bytes(style[2:4], "little"), 16)
        if kind in (1, 2):
            data, after = _counted(style, name_at + 4 + 2 * struct.unpack_from("<H", style, name_at)[0])
            # A paragraph style has the paragraph's properties first.
            own[number] = base, _properties(_counted(style, after)[0] if kind == 1 else data)

    def inherited(number: int, depth: int) -> dict[int, int]:
        if number not in own or depth > _MAX_INHERITANCE:
            return {}
        base, properties = own[number]
        return _overlaid(inherited(base, depth + 1), properties)

    return {number: inherited(number, 0) for number in own}


def _counted(data: bytes, at: int) -> tuple[bytes, int]:
    """The bytes that follow their own count, and the even place at which the next ones start."""
    size = int.from_bytes(data[at : at + 2], "little")
    return data[at + 2 : at + 2 + size], at + 2 + size + size % 2


def _overlaid(base: dict[int, int], own: dict[int, int]) -> dict[int, int]:
    relative = [key for key in _SWITCHES if own.get(key) in (_AS_INHERITED, _OPPOSITE)]
    return base | own | {key: base.get(key, 0) ^ (own[key] == _OPPOSITE) for key in relative}


def _styled_runs(
    stream: bytearray, run_pages: bytes, paragraph_pages: bytes, styles: dict[int, dict[int, int]]
) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Where in the stream each run of text starts and ends, and its properties with those of its styles."""
    paragraph_styles = {0: 0}
    for start, _, data in _entries(stream, paragraph_pages, 13):
        # The style's number follows a length, which takes two bytes if the first is 0.
        paragraph_styles[start] = int.from_bytes(data[1:3] if data and data[0] else data[2:4], "little")
    starts = sorted(paragraph_styles)
    for start, end, data in _entries(stream, run_pages, 1):
        own = _properties(data[1 : 1 + data[0]]) if data else {}
        first = bisect_right(starts, start)
        edges = [start, *starts[first : bisect_left(starts, end)], end]
        for index, (left, right) in enumerate(pairwise(edges), first - 1):
            style = styles.get(paragraph_styles[starts[index]], {}) | styles.get(own.get(_STYLE, -1), {})
            if properties := _overlaid(style, own):
                yield left, right, properties


def _entries(stream: bytearray, pages: bytes, entry_bytes: int) -> Iterator[tuple[int, int, bytes]]:
    """Where each run or paragraph starts and ends, and the bytes that begin with its properties."""
    count = (len(pages) - 4) // 8
    for number in struct.unpack_from(f"<{count}I", pages, 4 * (count + 1)):
        at = (number & 0x3FFFFF) * _PAGE
        page = bytes(stream[at : at + _PAGE])
        ends = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for (start, end), half in zip(pairwise(ends), page[4 * len(ends) :: entry_bytes], strict=False):
            yield start, end, page[2 * half :] if half else b""


def _properties(data: bytes) -> dict[int, int]:
    found = {}
    while len(data) > 2:
        code = int.from_bytes(data[:2], "little")
        size = _OPERAND_BYTES[code >> 13] or 1 + data[2]
        found[code], data = int.from_bytes(data[2 : 2 + size], "little"), data[2 + size :]
    return found
