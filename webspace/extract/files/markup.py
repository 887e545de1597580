"""Write a document's text as Markdown, so that what only looks like markup stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.extract.files.failures import check_cells

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_INLINE = re.compile(r"[\\`*\[\]~]|<(?=[A-Za-z/!?]|$)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?![\d ])")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[>|]|#{1,6}(?: |$)|[-+](?: |$)|[-=][-= ]*$))")


def escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", _CONTROL.sub("", text))


def paragraph(markdown: str) -> str:
    """Escaped text as one line that cannot be taken for a heading, a list, a rule or a table."""
    return _BLOCK_START.sub(r"\g<0>\\", " ".join(markdown.split()))


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def cell(text: str) -> str:
    if text.isalnum() or not text:
        return text
    return "<br>".join(" ".join(line.split()) for line in escape(text).strip().splitlines())


def table(rows: list[list[str]]) -> str:
    """A table of cells that are already Markdown, with the first row as its header."""
    width = max(map(len, rows))
    # A short row is left short, which GFM allows; padding would let one wide row multiply the output.
    rows = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width, *rows[1:]]
    return "\n".join("| " + " | ".join(text.replace("|", "\\|") for text in row) + " |" for row in rows)


def grid(rows: list[list[str]], name: str) -> Iterator[str]:
    """The blocks of a sheet: titles above the header as paragraphs, then a table without its empty parts."""
    rows = [row for row in ([cell(text) for text in row] for row in rows) if any(row)]
    filled = [sum(map(bool, row)) for row in rows]
    titles = next((index for index, count in enumerate(filled) if count > 1), 0)
    # A header may lack only its first name, as that of a table with an index column does.
    if titles and max(filled) == 2 and not rows[titles - 1][0]:
        titles -= 1
    yield from (paragraph("".join(row)) for row in rows[:titles])
    if rows := rows[titles:]:
        used = sorted({column for row in rows for column, text in enumerate(row) if text})
        check_cells(name, len(rows) * len(used))
        yield table([[row[column] if column < len(row) else "" for column in used] for row in rows])


def join_blocks(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n" if any(blocks) else ""
