"""Paragraphs and tables of a document, written as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from webspace.escaping import as_paragraph, escape
from webspace.extract.files.failures import check_cells

# Noncharacters stand in for markup until the text around it has been escaped.
SUP, SUP_END, SUB, SUB_END, STRUCK, STRUCK_END = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
_TAGS = str.maketrans(
    {SUP: "<sup>", SUP_END: "</sup>", SUB: "<sub>", SUB_END: "</sub>", STRUCK: "~~", STRUCK_END: "~~"}
)
_MARKS = re.compile("[\ufdd0-\ufdef]")


def with_tags(markdown: str) -> str:
    if markdown.isascii():
        return markdown
    for end, start in ((STRUCK_END, STRUCK), (SUP_END, SUP), (SUB_END, SUB)):
        markdown = markdown.replace(end + start, "")
    # Strikethrough may neither start nor end with a space.
    markdown = re.sub(f"(?<! )( ++)({STRUCK_END})", r"\2\1", re.sub(f"({STRUCK})( +)", r"\2\1", markdown))
    return markdown.translate(_TAGS)


def without_marks(text: str) -> str:
    return _MARKS.sub("", text)


def page_marker(number: int, label: str = "", is_ocr: bool = False) -> str:
    """The line that starts a page. `text/pages.py` reads it."""
    label = re.sub(r"[\s–-]+", "-", label.strip())
    is_useful = re.fullmatch(r"[\w.-]{1,20}", label) and label != str(number)
    return (
        f"<!-- page {number}"
        + (f' label="{label}"' if is_useful else "")
        + (" ocr -->" if is_ocr else " -->")
    )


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
    """Cells of Markdown as blocks: any titles above the header, then a table with no empty row or column."""
    rows = [row for row in rows if any(row)]
    filled = [sum(map(bool, row)) for row in rows]
    titles = next((index for index, count in enumerate(filled) if count > 1), 0)
    # In a table of two columns, a row with only its second cell filled is the header, not a title.
    if titles and max(filled) == 2 and not rows[titles - 1][0]:
        titles -= 1
    yield from (as_paragraph("".join(row)) for row in rows[:titles])
    if rows := rows[titles:]:
        used = sorted({column for row in rows for column, text in enumerate(row) if text})
        check_cells(name, len(rows) * len(used))
        yield table([[row[column] if column < len(row) else "" for column in used] for row in rows])


def join_blocks(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n" if any(blocks) else ""
