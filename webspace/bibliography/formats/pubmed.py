"""Read PubMed's own format, also called MEDLINE or .nbib."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TextIO

from webspace.bibliography.formats import tagged
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, whole_pages
from webspace.text import names

START = re.compile(r"^[ \t]*PMID ?[-–] *\d+\s*$", re.MULTILINE)

# A tag is padded to four characters. A line that goes on is indented by six.
_TAG = re.compile(r" {0,3}([A-Z]{2,4}) {0,2}[-–](?: |$)")
_TEXTS = {
    "container-title": ("JT", "TA"),
    "container-title-short": ("TA",),
    "volume": ("VI",),
    "issue": ("IP",),
    "abstract": ("AB",),
    "language": ("LA",),
    "publisher": ("PB",),
    "edition": ("EN",),
    "ISBN": ("ISBN",),
    "PMID": ("PMID",),
    "PMCID": ("PMC",),
}


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    for record in tagged.records(file, _TAG, "PMID"):
        if len(record.every("TI")) > 1:
            yield Unreadable(record.line, "The entry has two titles, so the next one lacks its PMID line.")
        else:
            yield _draft(record).finish()


def _draft(record: tagged.Record) -> Draft:
    fields: dict[str, Any] = {field: record.first(*tags) for field, tags in _TEXTS.items()}
    # PubMed ends every title with a full stop, which the styles add themselves.
    title, book = (re.sub(r"(?<=[^.A-Z])\.$", "", record.first(tag)) for tag in ("TI", "BTI"))
    fields |= {"type": "article-journal", "title": title}
    if book and title:
        fields |= {"type": "chapter", "container-title": book}
    elif book:
        fields |= {"type": "book", "title": book}
    fields["author"], fields["editor"] = _people(record, "FAU", "AU", "CN"), _people(record, "FED", "ED")
    # "2019 Mar-Apr" is dated by its first month.
    fields["issued"] = record.first("DP").partition("-")[0]
    fields["page"] = whole_pages(record.first("PG"))
    fields["ISSN"] = record.first("IS").partition(" ")[0]
    dois = [value.removesuffix("[doi]") for value in record.every("LID", "AID") if value.endswith("[doi]")]
    # A long DOI is wrapped like any other value.
    fields["DOI"] = next(iter(dois), "").replace(" ", "")
    # A heading such as "Asthma/*drug therapy" has qualifiers, and "Diabetes Mellitus, Type 2" a comma.
    headings = [heading.partition("/")[0].lstrip("*").replace(",", "") for heading in record.every("MH")]
    return Draft(record.line, fields, tags=[*(word.lstrip("*") for word in record.every("OT")), *headings])


def _people(record: tagged.Record, full: str, short: str, group: str = "") -> list[names.Name]:
    """Each person has a full name and one with initials. Old records have only the latter."""
    personal = full if record.first(full) else short
    people: list[names.Name] = []
    for tag, lines in record.fields:
        if tag == personal == short:
            people += names.split_pubmed(" ".join(lines))
        elif tag == personal:
            people.append(names.split_name(" ".join(lines)))
        elif tag == group:
            people.append({"literal": " ".join(lines)})
    return people
