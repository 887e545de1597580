"""Read EndNote's tagged format, which Google Scholar also writes, and EndNote's XML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TextIO, cast

from lxml import etree

from webspace.bibliography.formats import tagged
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, split_list, standard_number
from webspace.bibliography.formats.ris import issued_of
from webspace.context.works.fields import default_type
from webspace.text import names

START = re.compile(r"^[ \t]*%0 +\w.*\n\s*%\S ", re.MULTILINE)
XML_START = re.compile(r"\A(?:<\?[^>]*>|<!--[^>]*>|\s)*(?:<xml>\s*)?<records>")

_TAG = re.compile(r"[\ufeff \t]*%(\S)(?: |$)")
_TYPES = {
    **dict.fromkeys(("journal article", "electronic article"), "article-journal"),
    **dict.fromkeys(("book", "edited book", "electronic book"), "book"),
    **dict.fromkeys(("book section", "electronic book section"), "chapter"),
    **dict.fromkeys(("conference paper", "conference proceedings"), "paper-conference"),
    **dict.fromkeys(("report", "government document"), "report"),
    **dict.fromkeys(("web page", "electronic source"), "webpage"),
    **dict.fromkeys(("manuscript", "unpublished work"), "manuscript"),
    **{name: name for name in ("thesis", "dataset", "patent", "standard", "map")},
    "magazine article": "article-magazine",
    "newspaper article": "article-newspaper",
    "blog": "post-weblog",
    "computer program": "software",
    "encyclopedia": "entry-encyclopedia",
    "case": "legal_case",
    "statute": "legislation",
}
_TEXTS = {
    "title": "T",
    "title-short": "!",
    "container-title": "JB",
    "container-title-short": "O",
    "collection-title": "S",
    "volume": "V",
    "page": "P",
    "edition": "7",
    "genre": "9",
    "publisher": "I",
    "publisher-place": "C",
    "abstract": "X",
    "language": "G",
    "DOI": "R",
    "accessed": "[",
}
#: The tag that each element of the XML stands for.
_XML_PATHS = {
    "contributors/authors/author": "A",
    "contributors/secondary-authors/author": "E",
    "contributors/subsidiary-authors/author": "?",
    "titles/title": "T",
    "titles/secondary-title": "B",
    "periodical/full-title": "B",
    "titles/tertiary-title": "S",
    "titles/short-title": "!",
    "periodical/abbr-1": "O",
    "volume": "V",
    "number": "N",
    "issue": "N",
    "pages": "P",
    "edition": "7",
    "work-type": "9",
    "dates/year": "D",
    "dates/pub-dates/date": "8",
    "access-date": "[",
    "publisher": "I",
    "pub-location": "C",
    "isbn": "@",
    "abstract": "X",
    "language": "G",
    "electronic-resource-num": "R",
    "keywords/keyword": "K",
    "notes": "Z",
    "research-notes": "<",
    "label": "F",
    "urls/related-urls/url": "U",
    "urls/web-urls/url": "U",
    "urls/pdf-urls/url": ">",
}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    for record in tagged.records(file, _TAG, "0"):
        if len(record.every("T")) > 1:
            yield Unreadable(record.line, "The entry has two titles, so the next one lacks its %0 line.")
        else:
            yield _draft(record).finish()


def read_xml(file: TextIO) -> Iterator[Entry | Unreadable]:
    parser = etree.XMLPullParser(tag="record", encoding="utf-8", resolve_entities=False, no_network=True)
    is_first = True
    try:
        while text := file.read(65_536):
            try:
                parser.feed((text.lstrip() if is_first else text).encode(errors="replace"))
            finally:
                # The records before a fault are sound.
                for _, element in cast(Iterator[tuple[str, Any]], parser.read_events()):
                    yield _draft(_record(element)).finish()
                    element.clear()
            is_first = False
        parser.close()
    except etree.XMLSyntaxError as error:
        yield Unreadable(error.lineno, f"The file is not valid XML, so the rest was not read: {error.msg}.")


def _record(element: Any) -> tagged.Record:
    kind = element.find("ref-type")
    fields = [("0", ["" if kind is None else kind.get("name", "")])]
    for path, tag in _XML_PATHS.items():
        fields += [(tag, _text(found).splitlines()) for found in element.iterfind(path)]
    return tagged.Record(element.sourceline, fields)


def _text(element: Any) -> str:
    """EndNote wraps each run of text in a <style>, whose face may raise or lower it."""
    pieces = [element.text or ""]
    for run in element.iterchildren("*"):
        text = "".join(run.itertext())
        script = next((tag for face, tag in _SCRIPTS.items() if face in run.get("face", "")), None)
        pieces += [f"<{script}>{text}</{script}>" if script else text, run.tail or ""]
    return "".join(pieces).strip()


def _draft(record: tagged.Record) -> Draft:
    fields: dict[str, Any] = {field: record.first(*tags) for field, tags in _TEXTS.items()}
    for role, tag in (("author", "A"), ("editor", "E"), ("translator", "?")):
        fields[role] = [name for line in record.lines(tag) for name in names.split_field(line)]
    fields["issued"] = issued_of(record.first("D"), record.first("8"))
    fields["URL"] = next(iter(record.lines("U")), "")
    fields |= standard_number(record.first("@"))
    kind = _TYPES.get(record.first("0").lower())
    fields["type"] = kind or default_type({name: value for name, value in fields.items() if value})
    fields["issue" if fields["type"].startswith("article") else "number"] = record.first("N")
    if kind == "article-journal":
        fields["edition"] = ""  # for an article, EndNote keeps the date of the online version here
    if kind == "book":
        fields["collection-title"] = fields["collection-title"] or fields["container-title"]
        fields["container-title"] = ""
    if kind in ("book", "thesis") and fields["page"].isdigit():
        fields["number-of-pages"], fields["page"] = fields["page"], ""
    label = record.first("F")
    return Draft(
        record.line,
        fields,
        "" if label.isdigit() or " " in label else label,
        tags=[tag for line in record.lines("K") for tag in split_list(line)],
        notes=["\n".join(record.lines(tag)) for tag in "Z<"],
        files=[path for path in record.lines(">") if not path.startswith(("http://", "https://"))],
    )
