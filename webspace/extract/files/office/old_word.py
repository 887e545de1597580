"""Spell out the raised, hidden, deleted and Symbol text and the comments of a doc file. See [MS-DOC].

No edit may change the text's length. So each such character is swapped for a spare one that the document does
not use, and in the Markdown the spare one is swapped for what it stands for.
"""

from __future__ import annotations

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from webspace.escaping import escape
from webspace.extract.files.office.prepared import Prepared, spelled_out

# Where the file's header says that its tables are, and how long the parts of its text are.
_RUN_PAGES, _FONTS, _PIECES, _PART_LENGTHS = 0xFA, 0x112, 0x1A2, 0x4C
# Character properties.
_DELETED, _HIDDEN, _STRUCK_TWICE, _SCRIPT, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A53, 0x2A48, 0x4A4F, 0x6A09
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
    for start, end, properties in _runs(stream, part(_RUN_PAGES)):
        font, script = (
            fonts.get(properties.get(_FONT, -1), ""),
            {1: "super", 2: "sub"}.get(properties.get(_SCRIPT, 0), ""),
        )
        is_hidden, is_deleted, is_struck = (
            properties.get(key, 0) in (1, 0x81) for key in (_HIDDEN, _DELETED, _STRUCK_TWICE)
        )
        indices = [
            index
            for _, index in in_stream[bisect_left(in_stream, (start, 0)) : bisect_left(in_stream, (end, 0))]
            if text[index] >= " "
        ]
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


def _runs(stream: bytearray, pages: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Where in the stream each run of text with properties starts and ends, and those properties."""
    count = (len(pages) - 4) // 8
    for number in struct.unpack_from(f"<{count}I", pages, 4 * (count + 1)):
        at = (number & 0x3FFFFF) * _PAGE
        page = bytes(stream[at : at + _PAGE])
        ends = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for (start, end), half in zip(pairwise(ends), page[4 * len(ends) :], strict=False):
            if half:
                yield start, end, _properties(page[2 * half + 1 : 2 * half + 1 + page[2 * half]])


def _properties(data: bytes) -> dict[int, int]:
    found = {}
    while len(data) > 2:
        code = int.from_bytes(data[:2], "little")
        size = _OPERAND_BYTES[code >> 13] or 1 + data[2]
        found[code], data = int.from_bytes(data[2 : 2 + size], "little"), data[2 + size :]
    return found
