"""Read Web of Science's plain text and the rows of its tab-delimited text, which have the same tags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TextIO

from webspace.bibliography.formats import tagged
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, split_list
from webspace.bibliography.formats.ris import issued_of
from webspace.text import names

START = re.compile(r"^(?:FN\s.*\n\s*VR\s\d|PT\s[A-Z]\s*\n[A-Z]{2}\s)", re.MULTILINE)

# Exports are limited in size, so people join them end to end, each with its byte order mark.
_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9])(?: |$)")
_TEXTS = {
    "title": ("TI",),
    "container-title": ("SO",),
    "container-title-short": ("JI",),
    "collection-title": ("SE",),
    "event-title": ("CT",),
    "volume": ("VL",),
    "issue": ("IS",),
    "number": ("AR",),
    "abstract": ("AB",),
    "language": ("LA",),
    "publisher": ("PU",),
    "publisher-place": ("PI",),
    "DOI": ("DI",),
    "ISSN": ("SN", "EI"),
    "ISBN": ("BN",),
    "PMID": ("PM",),
}
_TYPES = {"J": "article-journal", "B": "book", "S": "chapter", "C": "paper-conference", "P": "patent"}


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    for record in tagged.records(file, _TAG, "PT"):
        if len(record.every("TI")) > 1:
            yield Unreadable(record.line, "The entry has two titles, so the next one lacks its PT line.")
        elif any(tag not in ("FN", "VR", "EF") for tag, _ in record.fields):
            draft = _draft(record)
            if not any(tag == "ER" for tag, _ in record.fields):
                draft.warnings.append("The entry has no ER line, so it may be cut short.")
            yield draft.finish()


def is_header(columns: list[str]) -> bool:
    """For the columns of a table, in lower case."""
    return "ti" in columns and bool({"au", "af"}.intersection(columns))


def read_row(line: int, row: dict[str, str]) -> Entry | Unreadable:
    fields = [(column.upper(), [cell.removesuffix(".0")]) for column, cell in row.items()]
    return _draft(tagged.Record(line, fields)).finish()


def _draft(record: tagged.Record) -> Draft:
    fields: dict[str, Any] = {field: record.first(*tags) for field, tags in _TEXTS.items()}
    fields["type"] = _TYPES.get(record.first("PT")[:1], "article-journal")
    kind = record.first("DT").lower()
    if "book chapter" in kind:
        fields["type"] = "chapter"
    elif kind.startswith("proceedings paper"):
        fields["type"] = "paper-conference"
    groups = [{"literal": group} for line in record.lines("CA") for group in line.split(";")]
    people = record.lines("AF") or record.lines("AU") or record.lines("BF") or record.lines("BA")
    fields["author"], fields["editor"] = [*_names(people), *groups], _names(record.lines("BE"))
    # An article in early access has no year yet.
    fields["issued"] = issued_of(record.first("PY"), record.first("PD")) or record.first("EA")
    # "+" or "&" stands for a last page that is not known.
    fields["page"] = "-".join(filter(None, (record.first("BP"), record.first("EP").strip("+&"))))
    return Draft(record.line, fields, tags=split_list(record.first("DE")))


def _names(lines: list[str]) -> list[names.Name]:
    return [name for line in lines if line != "[Anonymous]" for name in names.split_field(line)]
