"""Read CSV as libraries, databases, bookmark services and spreadsheets write it."""

from __future__ import annotations

import csv
import datetime
import itertools
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TextIO

from webspace.bibliography.formats import web_of_science
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, split_list, whole_pages
from webspace.bibliography.formats.ris import issued_of
from webspace.context.works.fields import TYPES, default_type, letters_of
from webspace.text import names

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 30
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_MAX_ROW_LINES = 2000
# Each field's column names, without case, spaces or punctuation. The first that has a value is used.
_COLUMNS = {
    "URL": "url urls link links href uri sourceurl articleurl webaddress address website",
    "DOI": "doi itemdoi doilink",
    "arxiv": "arxiv",
    "title": "title articletitle documenttitle itemtitle titel titre título name booktitle",
    "title-short": "shorttitle",
    "container-title": "publicationtitle journal journaltitle sourcetitle journalbook publication site",
    "container-title-short": "journalabbreviation abbreviatedsourcetitle",
    "collection-title": "series",
    "issued": "date published publisheddate publicationdate datepublished",
    "accessed": "accessed accessdate timeadded created saveddate timestamp",
    "volume": "volume journalvolume",
    "issue": "issue journalissue",
    "number": "number artno articlenumber",
    "page": "pages page pagination",
    "number-of-pages": "numpages",
    "publisher-place": "place",
    "event-title": "conferencename",
    "abstract": "abstractnote abstract excerpt",
    "language": "language languageoforiginaldocument",
    "note": "extra",
    "PMID": "pmid pubmedid medlinepmid",
    **{name: name.lower() for name in ("edition", "publisher", "ISBN", "ISSN", "PMCID")},
}
# Scopus and Web of Science have a column of initials and one of full names.
_AUTHOR_COLUMNS = (
    "authorfullnames",
    "authors",
    "author",
    "authornames",
    "creator",
    "bookauthor",
    "autor",
    "autoren",
    "auteur",
    "auteurs",
    "autores",
)
# Columns of Zotero, Scopus, Web of Science, JabRef and ours, where "García López, Ana María" is one person.
_HAVE_SEMICOLONS = frozenset(("itemtype", "authorfullnames", "bibliographytype", "citationkey"))
_YEAR_COLUMNS = ("publicationyear", "year", "pubyear", "publishedyear", "jahr", "année", "año")
_TAG_COLUMNS = (
    *("tags", "tag", "manualtags", "automatictags", "documenttags", "keywords", "authorkeywords", "labels"),
)
# The names that Scopus, Web of Science and Springer give to kinds of work.
_VENDORS_TYPES = {
    **dict.fromkeys(("article", "journalarticle", "review", "letter", "editorial"), "article-journal"),
    **dict.fromkeys(("conferencepaper", "proceedingspaper"), "paper-conference"),
    **dict.fromkeys(("bookchapter", "chapter"), "chapter"),
    "book": "book",
}
# JabRef numbers them, as OpenOffice does.
_JABREF_TYPES = {
    "1": "book",
    "5": "chapter",
    "6": "paper-conference",
    "7": "article-journal",
    "9": "thesis",
    "13": "report",
}
# Scopus fills an empty cell with "[No abstract available]", and pandas with "nan".
_NO_VALUE = re.compile(r"\[No [a-z ]+ (?:available|found)\]|nan|NaN|N/A")
_PUBMED_CITATION = re.compile(
    r"""
    \.[ ](?P<issued>\d{4}[^;:.]*)       # "J Ward Res. 2021 Mar;14(2):101-109."
    (?:;(?P<volume>[^(:.]*))?
    (?:\((?P<issue>[^)]*)\))?
    (?::(?P<page>[^.\s]+))?
    """,
    re.VERBOSE,
)
_NOTE_COLUMNS = (
    "note",
    "notes",
    "comment",
    "comments",
    "description",
    "selection",
    "highlights",
    "highlight",
)
# Where Raindrop and Instapaper keep what is in no folder.
_NOT_FOLDERS = ("unsorted", "unread", "archive")
_ZOTERO_TYPES = {
    "journalArticle": "article-journal",
    "magazineArticle": "article-magazine",
    "newspaperArticle": "article-newspaper",
    "conferencePaper": "paper-conference",
    "bookSection": "chapter",
    "blogPost": "post-weblog",
    "forumPost": "post",
    "preprint": "article",
    "encyclopediaArticle": "entry-encyclopedia",
    "dictionaryEntry": "entry-dictionary",
    "computerProgram": "software",
    "videoRecording": "motion_picture",
    "film": "motion_picture",
    "presentation": "speech",
    "case": "legal_case",
    "statute": "legislation",
}
# The apostrophe that `table_writer` puts before a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])|(?<=;)'(?=[\s\"]*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    columns: list[str]


def find_header(lines: Iterable[str]) -> Header | None:
    """The first row that names a column of URLs or DOIs, or of titles and of authors or journals.

    A file of one column is a list, not a table.
    """
    for number, line in enumerate(itertools.islice(lines, _LINES_BEFORE_HEADER), 1):
        rows = {
            d: next(csv.reader([line[:20_000]], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS
        }
        for delimiter in sorted(rows, key=lambda d: -len(rows[d])):
            columns = [letters_of(cell) for cell in rows[delimiter]]
            lists_works = _has(columns, "title") and {*_AUTHOR_COLUMNS, "journal", "sourcetitle"} & set(
                columns
            )
            has_links = _has(columns, "URL") or _has(columns, "DOI")
            is_header = len(columns) > 1 and (has_links or lists_works or web_of_science.is_header(columns))
            if is_header and "://" not in line and not line.startswith("#"):
                return Header(number, delimiter, columns)
    return None


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    header = find_header(file)
    for line, cells in _rows(file, header) if header else ():
        if isinstance(cells, str):
            yield Unreadable(line, cells)
        elif header and letters_of("".join(cells)) not in ("", "".join(header.columns)):
            filled = zip(header.columns, cells, strict=False)
            row = {
                name: _GUARD.sub("", cell) for name, cell in filled if cell and not _NO_VALUE.fullmatch(cell)
            }
            if web_of_science.is_header(header.columns):
                yield web_of_science.read_row(line, row)
            else:
                yield _draft(line, row, header.columns).finish()


def _rows(file: TextIO, header: Header) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's line, and its cells or what is wrong with it.

    A quotation mark that is never closed would swallow the rows after it, so those are read again.
    """
    number, again = header.line + 1, deque[str]()
    while True:
        used: list[str] = []
        reader = csv.reader(_lines(file, again, used), delimiter=header.delimiter, skipinitialspace=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            cells = []
        if header.delimiter == "\t" and not (cells and _quotes_pair_up("".join(used), "\t")):
            # Tab-separated text is seldom quoted, so this mark is part of a title.
            again.extendleft(reversed(used[1:]))
            del used[1:]
            cells = [cell.strip() for cell in used[0].split("\t")]
        is_too_wide = any(cells[len(header.columns) :])
        if len(used) > 1 and (is_too_wide or not _quotes_pair_up("".join(used), header.delimiter)):
            again.extendleft(reversed(used[1:]))
            del used[1:]
            yield number, "A quotation mark in this row is never closed."
        elif is_too_wide:
            yield (
                number,
                f"The row has more cells than the header. Put a value with {header.delimiter!r} in quotes.",
            )
        elif not cells and used[0].strip():
            yield number, "A cell in this row is too long."
        else:
            yield number, cells
        number += len(used)


def _lines(file: TextIO, again: deque[str], used: list[str]) -> Iterator[str]:
    while len(used) < _MAX_ROW_LINES and (line := again.popleft() if again else file.readline()):
        used.append(line)
        yield line


def _quotes_pair_up(row: str, delimiter: str) -> bool:
    cell = rf' *+"(?:[^"]++|"")*+" *+|(?! *")[^{delimiter}\n]*+'
    return bool(re.fullmatch(rf"(?:{cell})(?:[{delimiter}](?:{cell}))*+\n?", row))


def _has(columns: list[str], field: str) -> bool:
    return any(name in columns for name in _COLUMNS[field].split())


def _draft(line: int, row: dict[str, str], columns: list[str]) -> Draft:
    def first(*wanted: str) -> str:
        cell = next((row[name] for name in wanted if name in row), "")
        return re.sub(r"^(\d+)\.0$", r"\1", cell)  # as a table library writes a whole number

    is_jabref = "bibliographytype" in columns
    if is_jabref:
        row["place"], row["citekey"] = row.pop("address", ""), first("identifier")
    fields: dict[str, Any] = {field: first(*wanted.split()) for field, wanted in _COLUMNS.items()}
    for name in ("issued", "accessed"):
        if serial := re.fullmatch(r"([2-6]\d{4})(?:\.\d+)?", fields[name]):
            fields[name] = str(_SPREADSHEET_DAY_ZERO + datetime.timedelta(int(serial[1])))
    # Web of Science gives only "MAR 15" as the date, beside the year.
    if not re.search(r"\d{4}", fields["issued"]) and first(*_YEAR_COLUMNS):
        fields["issued"] = issued_of(first(*_YEAR_COLUMNS), fields["issued"] or first("month").strip("#"))
    ends = (first("pagestart", "startpage", "firstpage"), first("pageend", "endpage", "lastpage"))
    fields["page"] = fields["page"] or "-".join(filter(None, ends))
    if "pmid" in columns and (citation := _PUBMED_CITATION.search(first("citation"))):
        fields |= {name: whole_pages(value) for name, value in citation.groupdict().items() if value}
    if "title" in row:
        fields["container-title"] = fields["container-title"] or first("booktitle")
    fields["author"] = _people(first(*_AUTHOR_COLUMNS), columns)
    fields |= {role: _people(first(role, f"{role}s"), columns) for role in ("editor", "translator")}
    fields |= _type_fields(row, columns, fields)
    # As in BibTeX, the "number" of a journal's article is its issue, unless that has a column.
    if fields.get("type") == "article-journal" and "number" in row and not _has(columns, "issue"):
        fields["issue"], fields["number"] = fields["number"], ""
    if "citationkey" in row:
        fields["pin"] = first("version")
    folders = [name for name in first("folder", "collection").split("/") if name.lower() not in _NOT_FOLDERS]
    return Draft(
        line,
        fields,
        first("citationkey", "citekey", "bibtexkey"),
        tags=[*folders, *(tag for name in _TAG_COLUMNS for tag in _tags(row.get(name, "")))],
        notes=[row.get(name, "") for name in _NOTE_COLUMNS],
        files=re.split(r";\s+", first("fileattachments")),
    )


def _people(cell: str, columns: list[str]) -> list[names.Name]:
    # Scopus puts its number for the person after each name.
    cell = re.sub(r"\s*\(\d+\)", "", cell)
    cell = re.sub(r"(?<![,;])\n|\|", ";", cell)
    if "pmid" in columns:
        cell = re.sub(r"(?<=[a-z]{2})\.$", "", cell)  # PubMed ends its list with a full stop
    if "journalbook" in columns:
        return names.split_pubmed(cell)
    if _HAVE_SEMICOLONS.intersection(columns):
        return names.split_field(cell)
    return names.split_byline(cell)


def _type_fields(row: dict[str, str], columns: list[str], fields: dict[str, Any]) -> dict[str, str]:
    """Empty for a row that is only a link."""
    kind = _ZOTERO_TYPES.get(row.get("itemtype", ""), row.get("itemtype") or row.get("type"))
    if kind in TYPES:
        return {"type": kind, "genre": row.get("type", "") if "itemtype" in row else ""}
    if kind := _VENDORS_TYPES.get(letters_of(row.get("documenttype") or row.get("contenttype", ""))):
        return {"type": kind}
    if kind := _JABREF_TYPES.get(row.get("bibliographytype", "")):
        return {"type": kind}
    has_year = any(name in row for name in _YEAR_COLUMNS)
    is_described = (fields["author"] and has_year) or not _has(columns, "URL")
    if is_described or fields["DOI"] or {"itemtype", "citationkey", "citekey", "pmid"} & set(row):
        return {"type": default_type({name: value for name, value in fields.items() if value})}
    return {}


def _tags(cell: str) -> list[str]:
    """Instapaper writes a JSON list, and Readwise a Python list."""
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [str(tag) for tag in json.loads(cell)]
        cell = re.sub(r"""^\[['"]?|['"]?\]$|['"](?=,)|(?<=,) ?['"]""", "", cell)
    return split_list(cell)
