"""Read CSV as Zotero, Pocket, Raindrop, Readwise and spreadsheets write it, and write our own."""

from __future__ import annotations

import csv
import datetime
import io
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from webspace.bibliography.formats.entries import Draft, Entry, Reference, Unreadable, split_list
from webspace.context.works.fields import TYPES, default_type, letters_of
from webspace.text import names

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 30
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_MAX_ROW_LINES = 2000
# Each field's column names, without case, spaces or punctuation. The first that has a value is used.
_COLUMNS = {
    "URL": ("url", "urls", "link", "links", "href", "uri", "sourceurl", "webaddress", "address", "website"),
    "DOI": ("doi",),
    "arxiv": ("arxiv",),
    "title": ("title", "name", "booktitle"),
    "title-short": ("shorttitle",),
    "container-title": ("publicationtitle", "journal", "sourcetitle", "site"),
    "container-title-short": ("journalabbreviation",),
    "collection-title": ("series",),
    "issued": ("date", "published", "publisheddate", "publicationdate", "publicationyear", "year"),
    "accessed": ("accessed", "accessdate", "timeadded", "created", "saveddate", "timestamp"),
    "page": ("pages",),
    "number-of-pages": ("numpages",),
    "publisher-place": ("place",),
    "event-title": ("conferencename",),
    "abstract": ("abstractnote", "abstract", "excerpt"),
    "note": ("extra",),
    **{name: (name.lower(),) for name in ("volume", "issue", "number", "edition", "publisher", "language")},
    **{name: (name.lower(),) for name in ("ISBN", "ISSN")},
}
_TAG_COLUMNS = ("tags", "tag", "manualtags", "automatictags", "documenttags", "keywords", "labels")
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
_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠])")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=[\s\"]*[=+\-@＝＋－＠])")
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])|(?<=;)'(?=[\s\"]*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    columns: list[str]


def find_header(lines: Iterable[str]) -> Header | None:
    """The first row that names a column of URLs or DOIs. A file of one column is a list, not a table."""
    for number, line in enumerate(itertools.islice(lines, _LINES_BEFORE_HEADER), 1):
        rows = {
            d: next(csv.reader([line[:20_000]], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS
        }
        for delimiter in sorted(rows, key=lambda d: -len(rows[d])):
            columns = [letters_of(cell) for cell in rows[delimiter]]
            is_header = len(columns) > 1 and {*_COLUMNS["URL"], "doi"} & set(columns)
            if is_header and "://" not in line and not line.startswith("#"):
                return Header(number, delimiter, columns)
    return None


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    header = find_header(file)
    for line, cells in _rows(file, header) if header else ():
        if isinstance(cells, str):
            yield Unreadable(line, cells)
        elif header and letters_of("".join(cells)) not in ("", "".join(header.columns)):
            row = {
                name: _GUARD.sub("", cell) for name, cell in zip(header.columns, cells, strict=False) if cell
            }
            yield _draft(line, row).finish()


def write(references: Sequence[Reference]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_cells(Reference("", {})))
    for reference in references:
        cells = _cells(reference).values()
        writer.writerow(_FORMULA.sub("'", _FORMULA_AFTER_SEMICOLON.sub(";'", cell)) for cell in cells)
    return table.getvalue()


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


def _draft(line: int, row: dict[str, str]) -> Draft:
    def first(*columns: str) -> str:
        return next((row[name] for name in columns if name in row), "")

    fields: dict[str, Any] = {field: first(*columns) for field, columns in _COLUMNS.items()}
    for name in ("volume", "issue", "number", "edition", "issued"):
        fields[name] = re.sub(r"^(\d+)\.0$", r"\1", fields[name])  # as a table library writes a whole number
    for name in ("issued", "accessed"):
        if serial := re.fullmatch(r"([2-6]\d{4})(?:\.\d+)?", fields[name]):
            fields[name] = str(_SPREADSHEET_DAY_ZERO + datetime.timedelta(int(serial[1])))
    fields["author"] = names.split_byline(first("authors", "author", "creator", "bookauthor"))
    fields |= {role: names.split_byline(first(role, f"{role}s")) for role in ("editor", "translator")}
    kind = _ZOTERO_TYPES.get(first("itemtype"), first("itemtype", "type"))
    if kind in TYPES:
        fields["type"], fields["genre"] = kind, first("type") if "itemtype" in row else ""
    elif {"itemtype", "doi", "citationkey"} & set(row):
        fields["type"] = default_type({name: value for name, value in fields.items() if value})
    if "citationkey" in row:
        fields["pin"] = first("version")
    # Readwise writes its tags as a Python list.
    lists = (
        re.sub(r"^\[['\"]?|['\"]?\]$|['\"](?=,)|(?<=, )['\"]", "", row.get(name, "")) for name in _TAG_COLUMNS
    )
    folders = [name for name in first("folder", "collection").split("/") if name.lower() not in _NOT_FOLDERS]
    return Draft(
        line,
        fields,
        first("citationkey", "citekey", "bibtexkey"),
        tags=[*folders, *(tag for text in lists for tag in split_list(text))],
        notes=[row.get(name, "") for name in _NOTE_COLUMNS],
        files=re.split(r";\s+", first("fileattachments")),
    )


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
    }
