"""CSV and TSV files, as people and spreadsheets save them. Values stay exactly as written."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter

from webspace.extract.document import Document
from webspace.extract.files.failures import MAX_TEXT_BYTES, broken, check_cells
from webspace.extract.files.markup import cell, grid, join_blocks
from webspace.extract.files.model import DocumentFile
from webspace.text.decoding import read_text

# On a tie the earlier wins: commas turn up inside values (1,5) far more often than tabs or semicolons do.
_DELIMITERS = "\t;,|"
_SAMPLE_CHARS = 64_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


def read(file: DocumentFile) -> Document:
    text = read_text(file.path).rstrip("\x1a").replace("\0", "")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    hint = _EXCEL_HINT.match(text)
    if hint:
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:_SAMPLE_CHARS], candidate))
    # A mark after the last row shows whether a quotation mark that was never closed has swallowed the rest.
    reader = csv.reader(
        io.StringIO(text + "\n\0"),
        delimiter=delimiter,
        skipinitialspace=True,
        quotechar=quote_mark(text, delimiter),
    )
    rows: list[list[str]] = []
    cells, line, next_line = 0, 1, 2 if hint else 1
    for row in reader:
        rows.append(row)
        line, next_line = next_line, reader.line_num + (2 if hint else 1)
        cells += len(row)
        check_cells(file.name, cells)
    if rows.pop() != ["\0"]:
        raise broken(file.name, f"a quotation mark in the row at line {line} is never closed")
    return Document(
        markdown=join_blocks(list(grid([[cell(text) for text in row] for row in rows], file.name)))
    )


def quote_mark(text: str, delimiter: str) -> str | None:
    """The mark that encloses cells. None for a TSV file whose quotation marks belong to its values.

    Spreadsheets quote the cells of a TSV file. Most other programs do not, and write `"Best" film` or `5"`.
    """
    if delimiter != "\t" or '"' not in text:
        return '"'
    try:
        rows = [row for row in csv.reader(io.StringIO(text), delimiter="\t", strict=True) if row]
    except csv.Error:
        return None
    joined = [value for row in rows for value in row if "\n" in value]
    is_row_a_line = len({line.count("\t") for line in text.split("\n") if line}) == 1
    if joined and (is_row_a_line or any("\t" in value for value in joined)):
        return None
    return '"'


def _regularity(sample: str, delimiter: str) -> float:
    """How well a delimiter explains the sample. `csv.Sniffer` gives up on title rows and ragged rows."""
    mark = quote_mark(sample, delimiter)
    reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True, quotechar=mark)
    rows = [row for row in reader if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.25
    count = widths.most_common(1)[0][1]
    # Splitting at the wrong character leaves quotation marks in the middle of values.
    stray = sum(any(value.count('"') % 2 for value in row) for row in rows) if mark else 0
    return (count + widths.total() - stray) / 2
