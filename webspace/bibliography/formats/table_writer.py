"""Write a bibliography as CSV in which no cell can run as a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

from webspace.bibliography.formats.entries import Reference
from webspace.text import names

_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠])")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=[\s\"]*[=+\-@＝＋－＠])")


def write(references: Sequence[Reference]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_cells(Reference("", {})))
    for reference in references:
        cells = _cells(reference).values()
        writer.writerow(_FORMULA.sub("'", _FORMULA_AFTER_SEMICOLON.sub(";'", cell)) for cell in cells)
    return table.getvalue()


def _cells(reference: Reference) -> dict[str, str]:
    fields, authors = reference.fields, reference.fields.get("author", ())
    return {
        "id": reference.id,
        "title": fields.get("title", ""),
        "author": ", ".join(map(names.in_reading_order, authors)),
        "published": fields.get("issued", ""),
        "site": fields.get("container-title", ""),
        "url": fields.get("URL") or reference.local_address,
        "accessed": fields.get("accessed", ""),
        "version": fields.get("pin", ""),
        "file": reference.file,
        "tags": ", ".join(reference.tags),
        "note": " ".join(reference.note.split()),
        "citation_key": reference.key,
        "type": fields.get("type", ""),
        "authors": "; ".join(map(names.in_sorting_order, authors)),
        "editors": "; ".join(map(names.in_sorting_order, fields.get("editor", ()))),
        "doi": fields.get("DOI", ""),
        "pages": fields.get("page", ""),
        **{name: fields.get(name, "") for name in ("arxiv", "volume", "issue", "publisher")},
        "remark": reference.remark,
    }
