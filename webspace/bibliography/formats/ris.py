"""Read and write RIS. Tags are used as Zotero and EndNote use them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

import rispy

from webspace.bibliography.formats.entries import (
    Draft,
    Entry,
    Reference,
    Unreadable,
    split_list,
    standard_number,
)
from webspace.context.works.fields import default_type
from webspace.text import dates, identifiers, names

START = re.compile(r"^[ \t]*TY\s{1,2}[-–]\s", re.MULTILINE | re.IGNORECASE)

_TAG = re.compile(r"\s*([A-Za-z][A-Za-z0-9])\s{1,2}[-–](?:\s|$)")
# The first of each type's names is the one that is written.
_TYPES = {
    "article": ("UNPB",),
    "article-journal": ("JOUR", "EJOUR", "JFULL", "ABST", "INPR"),
    "article-magazine": ("MGZN",),
    "article-newspaper": ("NEWS",),
    "bill": ("BILL",),
    "book": ("BOOK", "EBOOK", "EDBOOK", "SER", "CLSWK"),
    "chapter": ("CHAP", "ECHAP"),
    "dataset": ("DATA", "DBASE", "AGGR"),
    "document": ("GEN",),
    "entry-dictionary": ("DICT",),
    "entry-encyclopedia": ("ENCYC",),
    "graphic": ("ART",),
    "hearing": ("HEAR",),
    "legal_case": ("CASE",),
    "legislation": ("STAT",),
    "manuscript": ("MANSCPT", "UNPD"),
    "map": ("MAP",),
    "motion_picture": ("VIDEO", "MPCT"),
    "pamphlet": ("PAMP",),
    "paper-conference": ("CONF", "CPAPER"),
    "patent": ("PAT",),
    "personal_communication": ("PCOMM",),
    "post": ("ICOMM",),
    "post-weblog": ("BLOG",),
    "report": ("RPRT", "GOVDOC"),
    "software": ("COMP",),
    "song": ("SOUND", "MUSIC"),
    "speech": ("SLIDE",),
    "standard": ("STAND",),
    "thesis": ("THES",),
    "webpage": ("ELEC", "WEB"),
}
_TYPE_OF = {name: kind for kind, ris_names in _TYPES.items() for name in ris_names}
_TEXTS = {
    "title": ("TI", "T1", "CT"),
    "title-short": ("ST",),
    "container-title": ("T2", "JF", "JO", "BT", "C3", "JA"),
    "container-title-short": ("J2",),
    "collection-title": ("T3",),
    "volume": ("VL",),
    "issue": ("IS",),
    "number": ("M1",),
    "edition": ("ET",),
    "genre": ("M3",),
    "publisher": ("PB",),
    "publisher-place": ("CY", "PP"),
    "DOI": ("DO",),
    "language": ("LA",),
    "abstract": ("AB", "N2"),
}
_PEOPLE = {"author": "AU", "editor": "A2", "translator": "A4"}
_LISTS = ["AU", "A2", "A3", "A4", "KW", "N1", "RN", "L1", "L2", "L4", "UR"]
_OTHER_TAGS = ["TY", "ER", "ID", "PY", "Y1", "Y2", "DA", "SP", "EP", "SN", "AN", "DB", "C2", "C7", "L3"]
_ALL_TAGS = {tag: tag for tags in (*_TEXTS.values(), _LISTS, _OTHER_TAGS) for tag in tags}
# These share a list, so that the names keep their order whichever tag each has.
_ALL_TAGS |= {"A1": "AU", "ED": "A2"}
# A report's or a patent's number. Ovid puts the list of references in that tag, and others a remark.
_MAX_NUMBER_CHARS = 40
# What Scopus and Ovid write in the tag for notes.
_VENDORS_NOTE = re.compile(r"(?:<p>)?(?:Export Date|Cited By|CODEN|Correspondence Address)\b", re.IGNORECASE)


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    parser = rispy.RisParser(
        mapping=_ALL_TAGS, list_tags=[*_LISTS, "A1", "ED"], delimiter_tags_mapping={}, skip_unknown_tags=True
    )
    for line, lines in _records(file):
        if not lines[0].startswith("TY"):
            yield Unreadable(line, "The entry has no TY line.")
            continue
        is_ended = lines[-1].startswith("ER  -")
        draft = _draft(line, parser.parse_lines(iter([*lines, "ER  - "]))[0])
        if not is_ended:
            draft.warnings.append("The entry has no ER line, so it may be cut short.")
        yield draft.finish()


def write(references: Sequence[Reference]) -> str:
    return "\n".join(
        "".join(f"{tag}  - {' '.join(value.split())}\n" for tag, value in _tags(reference) if value)
        + "ER  - \n"
        for reference in references
    )


def _records(file: TextIO) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and its lines, in the one way that rispy accepts: TY comes first."""
    start, lines, has_type = 0, list[str](), False
    for number, line in enumerate(file, 1):
        tag = _TAG.match(line.rstrip("\n"))
        name = tag[1].upper() if tag and (tag[1].isupper() or tag[1].upper() in _ALL_TAGS) else ""
        if name == "TY" and has_type:
            yield start, lines
            lines = []
        if not lines:
            start, has_type = number, False
        if tag and name == "TY":
            lines.insert(0, f"TY  - {line[tag.end() :].strip()}")
            has_type = True
        elif tag and name:
            lines.append(f"{name}  - {line[tag.end() :].strip()}")
        elif lines and line.strip():
            lines.append(line)
        if name == "ER":
            yield from [(start, lines)] if len(lines) > 1 else []
            lines, has_type = [], False
    if lines:
        yield start, lines


def _draft(line: int, record: dict[str, Any]) -> Draft:
    def first(*tags: str) -> str:
        return next((str(record[tag]) for tag in tags if record.get(tag)), "")

    def every(*tags: str) -> list[str]:
        return [value for tag in tags for value in record.get(tag, ()) if value]

    kind = _TYPE_OF.get(record["TY"].upper())
    fields: dict[str, Any] = {field: first(*tags) for field, tags in _TEXTS.items()}
    fields |= {role: _names(every(tag)) for role, tag in _PEOPLE.items()}
    if kind == "book":
        fields["editor"] = _names(every("A3", "A2"))
    elif kind == "article-journal":
        # Ovid has the cited authors as editors, and references or addresses as the number, which should
        # be one word. Scopus has a conference's sponsors as editors.
        is_ovids = " " in fields["number"] or {"T1", "Y1"} <= set(record)
        editors = _names(name for name in every("A2") if name.count(",") < 3 and not is_ovids)
        fields["editor"] = [name for name in editors if "family" in name]
        fields["number"] = first("C7") or ("" if " " in fields["number"] else fields["number"])
    if len(fields["number"]) > _MAX_NUMBER_CHARS:
        fields["number"] = ""
    fields["number"] = fields["number"] or first("C7")
    if kind == "article-journal" and fields["genre"].lower() in ("article", "journal article"):
        fields["genre"] = ""
    # EBSCO and Ovid put the DOI in L3 or M3, and Scopus the PubMed id in C2.
    if doi := identifiers.doi_of(first("L3")) or identifiers.doi_of(fields["genre"]):
        fields["DOI"] = fields["DOI"] or doi
        fields["genre"] = "" if doi in fields["genre"] else fields["genre"]
    if re.fullmatch(r"PMC\d+", first("C2")):
        fields["PMCID"] = first("C2")
    elif first("C2").isdigit() and first("DB") == "Scopus":
        fields["PMID"] = first("C2")
    links = [link for value in every("UR") for link in re.split(r"[;\s]+(?=\w+://)", value)]
    fields["URL"] = next(iter(links), "")
    fields["issued"], fields["accessed"] = issued_of(first("PY", "Y1"), first("DA")), first("Y2")
    fields["arxiv"] = first("AN") if first("AN").lower().startswith("arxiv:") else ""
    fields |= standard_number(first("SN"))
    if kind in ("book", "thesis") and not first("EP"):
        fields["number-of-pages"] = first("SP")
    else:
        fields["page"] = "-".join(filter(None, (first("SP"), first("EP"))))
    if kind == "book":
        series, fields["container-title"] = first("T2"), ""
        fields["title"], fields["collection-title"] = first("TI", "T1", "BT"), first("T3") or series
    fields["type"] = kind or default_type({name: value for name, value in fields.items() if value})
    # Publishers and EndNote put a record number or the DOI where others put the citation key.
    key = "" if re.fullmatch(r"[\d-]+", first("ID")) or identifiers.doi_of(first("ID")) else first("ID")
    tags = [tag for value in every("KW") for tag in split_list(value)]
    files = [path for path in every("L1", "L2", "L4") if not path.startswith(("http://", "https://"))]
    notes = [note for note in every("N1", "RN") if not _VENDORS_NOTE.match(note)]
    return Draft(line, fields, key, tags=tags, notes=["\n".join(notes)], files=files)


def _names(lines: Iterable[str]) -> list[names.Name]:
    return [name for line in lines for name in names.split_field(line)]


def issued_of(year: str, date: str) -> str:
    """`date` is the whole date, or only a day and month, or the day of some other event."""
    whole = dates.read_date(date) or dates.read_date(f"{date} {year[:4]}")
    if year and not (dates.year_of(whole) == year[:4] and len(whole) > len(dates.read_date(year))):
        return year
    return date if dates.read_date(date) or not year else whole


def _tags(reference: Reference) -> Iterator[tuple[str, str]]:
    fields = reference.fields
    yield "TY", _TYPES.get(fields["type"], ("GEN",))[0]
    yield "ID", reference.key
    for role, usual in _PEOPLE.items():
        tag = "A3" if (role, fields["type"]) == ("editor", "book") else usual
        yield from ((tag, names.in_sorting_order(name)) for name in fields.get(role, ()))
    yield from ((tags[0], fields.get(field, "")) for field, tags in _TEXTS.items())
    issued = fields.get("issued", "")
    yield "PY", dates.year_of(issued) or issued
    yield "DA", _slashed(issued) if len(dates.parts_of(issued)) > 1 else ""
    first_page, _, last_page = fields.get("page", "").partition("-")
    yield (
        "SP",
        first_page or (fields.get("number-of-pages", "") if fields["type"] in ("book", "thesis") else ""),
    )
    yield "EP", last_page
    yield "SN", fields.get("ISBN") or fields.get("ISSN", "")
    yield "AN", f"arXiv:{fields['arxiv']}" if "arxiv" in fields else ""
    yield "UR", fields.get("URL", "")
    yield "Y2", _slashed(fields["accessed"]) if "accessed" in fields else ""
    yield from (("KW", tag) for tag in reference.tags)
    yield from (("N1", line) for line in (*reference.note.splitlines(), reference.remark))


def _slashed(date: str) -> str:
    return "/".join([*date.split("-"), "", "", ""][:4])
