"""Read BibTeX and BibLaTeX, one entry at a time."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Iterator
from typing import Any, TextIO

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

from webspace.bibliography.formats.bibtex_types import FIELDS, GENRES, TYPES
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable, split_list, without_extra
from webspace.context.works.csl import with_subtitle
from webspace.context.works.fields import default_type
from webspace.text import dates, identifiers, names
from webspace.text.names import Name
from webspace.text.tex import from_tex

# It logs each malformed entry, with a line number that means nothing here. We report them ourselves.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

START = re.compile(r"^[ \t]*@[ \t]*[a-zA-Z]+[ \t]*[{(]", re.MULTILINE)

_CROSSREF = re.compile(r"(?:crossref|xdata)\s*=\s*[{\"]([^}\"]+)", re.IGNORECASE)
# One pair of braces around the whole, and at most two levels within it.
_PLAIN_VALUE = re.compile(r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}")
_URL = re.compile(r"https?://[^\s{}]+")
_ARXIV = re.compile(rf"(?:arXiv:|abs/) ?({identifiers.ARXIV_ID})", re.IGNORECASE)
# The end of a note that our own export wrote for the classic styles.
_OUR_NOTE = re.compile(r"(?:(?:^|\. )(?:\\url\{[^{}]*\}|Accessed \d{4}(?:-\d\d){0,2}))+$")
_SCOPUS_NOTE = re.compile(r"^cited by:? \d+.*", re.IGNORECASE | re.DOTALL)
# BibLaTeX's "family=Veld, given=Joost, prefix=van der", which Better BibTeX writes.
_NAME_PART = re.compile(r"([a-z-]+)\s*=\s*((?:[^,{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)", re.IGNORECASE)
_NOT_INHERITED = ("title", "subtitle", "doi", "url", "file", "ids", "abstract", "keywords", "note", "annote")


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    parents = _parents(file)
    for line, kind, key, values in _entries(file):
        if isinstance(values, Unreadable):
            yield values
        elif kind in ("set", "xdata"):
            yield Unreadable(line, f"@{kind} only groups or completes other entries.", is_fault=False)
        else:
            inherited: dict[str, str] = {}
            for parent in (values.get("crossref", ""), *split_list(values.get("xdata", ""))):
                inherited |= parents.get(parent.lower(), {})
            yield _draft(line, kind, key, inherited | values).finish()


def _parents(file: TextIO) -> dict[str, dict[str, str]]:
    """What entries inherit through `crossref` and `xdata`. A parent usually comes after its children."""
    wanted = {
        key.lower() for line in file for listed in _CROSSREF.findall(line) for key in split_list(listed)
    }
    parents = {}
    for _, _, key, values in _entries(file) if wanted else ():
        if key.lower() in wanted and not isinstance(values, Unreadable):
            shared = {name: value for name, value in values.items() if name not in _NOT_INHERITED}
            parents[key.lower()] = {"booktitle": values.get("title", "")} | shared
    return parents


def _entries(file: TextIO) -> Iterator[tuple[int, str, str, dict[str, str] | Unreadable]]:
    """Each entry's line, type, key and fields, with `@string` macros filled in."""
    macros: dict[str, str] = {}
    for first_line, text in _chunks(file):
        for block in parse_string(text, parse_stack=[]).blocks:
            line = first_line + (block.start_line or 0)
            if isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block:
                block = block.ignore_error_block  # only a repeated field or key, which BibTeX also lets pass
            if isinstance(block, model.String):
                macros[block.key.lower()] = _evaluate(block.value, macros)
            elif isinstance(block, model.Entry):
                named = [(_field_name(field.key), field.value) for field in block.fields]
                if any(_lacks_comma(value) for _, value in named):
                    yield (
                        line,
                        "",
                        "",
                        Unreadable(line, f"A comma is missing between fields of {block.key!r}."),
                    )
                else:
                    values = {name: _evaluate(value, macros) for name, value in reversed(named)}
                    yield line, block.entry_type.lower(), block.key, values
            elif isinstance(block, model.ParsingFailedBlock) and not text.lower().startswith("@comment"):
                reason = (
                    "The entry is not valid BibTeX: look for a missing brace, quotation mark, comma or =."
                )
                yield line, "", "", Unreadable(line, reason)


def _field_name(written: str) -> str:
    """Web of Science has names with spaces, such as "Early Access Date", which is not `date`."""
    # A comment at the end of a line arrives as the start of the next field's name.
    return " ".join(written.strip().rpartition("\n")[2].lower().split())


def _chunks(file: TextIO) -> Iterator[tuple[int, str]]:
    """The text from each line that starts an entry up to the next, so that a fault cannot spread."""
    file.seek(0)
    start, lines = 1, list[str]()
    for number, line in enumerate(file, 1):
        if START.match(line):
            yield start, "".join(lines)
            start, lines = number, [re.sub(r"^\s*@\s*", "@", line)]
        else:
            lines.append("\n" if line.lstrip().startswith("%") else line)
    yield start, "".join(lines)


def _pieces(value: str) -> Iterator[tuple[str, bool]]:
    """The parts of `{a} # b # "c"`, each with whether it stood between braces or quotation marks."""
    depth, start, quoted = 0, 0, False
    for mark in re.finditer(r'\\.|[{}"]', value):
        was_outside = not (depth or quoted)
        if mark[0] == '"' and not depth:
            quoted = not quoted
        elif mark[0] in ("{", "}"):
            depth = max(0, depth + (1 if mark[0] == "{" else -1))
        if was_outside == bool(depth or quoted):
            yield value[start : mark.start()], not was_outside
            start = mark.end()
    yield value[start:], False


def _evaluate(value: str, macros: dict[str, str]) -> str:
    if _PLAIN_VALUE.fullmatch(value):
        return value[1:-1]
    parts: list[str] = []
    for text, is_enclosed in _pieces(value):
        words = [] if is_enclosed else re.findall(r"[^\s#]+", re.sub(r"%.*", "", text))
        parts += [text] if is_enclosed else [macros.get(word.lower(), word) for word in words]
    return "".join(parts)[:1_000_000]  # macros that double each other would otherwise fill the memory


def _lacks_comma(value: str) -> bool:
    return "=" in value and any("=" in text for text, is_enclosed in _pieces(value) if not is_enclosed)


def _draft(line: int, kind: str, key: str, values: dict[str, str]) -> Draft:
    def text(*field_names: str) -> str:
        for name in field_names:
            if values.get(name):
                return from_tex(values[name]).strip()
        return ""

    values["note"] = _OUR_NOTE.sub("", values.get("note", ""))
    fields: dict[str, Any] = {field: text(*field_names) for field, field_names in FIELDS.items()}
    fields |= {role: _names(values[role]) for role in ("author", "editor", "translator") if role in values}
    fields |= _links(values)
    fields["note"] = _SCOPUS_NOTE.sub("", fields["note"])
    fields["title"] = with_subtitle(text("title"), text("subtitle"))
    fields["issued"] = _issued(text("date"), text("year"), text("month"), text("day"))
    # Scopus and Web of Science repeat the entry's type here.
    genre = "" if text("type").lower() in (kind, "journal article") else text("type")
    fields["genre"] = GENRES.get(genre or kind, genre)
    fields["type"] = text("csltype") or TYPES.get(f"{kind} {text('entrysubtype')}") or TYPES.get(kind)
    if fields["arxiv"] and re.match("arxiv|corr$", fields["container-title"], re.IGNORECASE):
        fields["type"], fields["container-title"], fields["volume"] = "article", "", ""
    fields["type"] = fields["type"] or default_type({name: value for name, value in fields.items() if value})
    # The second is ACM's name for it, the next two Web of Science's and MDPI's, and the last Scopus's.
    article_number = text("eid", "articleno", "article-number", "article number", "art_number")
    if fields["type"].startswith("article-"):
        fields["issue"], fields["number"] = fields["number"] or fields["issue"], article_number
    # An organisation is the site of a page, and the publisher of anything else.
    holder = "container-title" if fields["type"] in ("webpage", "post", "post-weblog") else "publisher"
    fields[holder] = fields[holder] or text("organization")
    if not _URL.search(values.get("howpublished", "")):
        fields["publisher"] = fields["publisher"] or text("howpublished")
    notes = [text(name) for name in ("annote", "annotation", "comment", "review")]
    remark = without_extra(fields["note"])
    return Draft(
        line,
        fields,
        key,
        other_keys=split_list(values.get("ids", "")),
        tags=[
            tag
            for name in ("keywords", "keyword", "author_keywords", "groups", "mendeley-tags")
            for tag in split_list(text(name))
        ],
        notes=[*notes, "" if any(remark in note for note in notes) else remark],
        files=_files(values.get("file") or values.get("pdf", "")),
        is_from_tex=True,
    )


def _links(values: dict[str, str]) -> dict[str, str]:
    """These fields are verbatim, though many programs escape them all the same."""

    def verbatim(name: str) -> str:
        text = re.sub(r"\\url(?=\{)|\\(?=[_%&#$~])|[{}]", "", values.get(name, ""))
        return text.replace(r"\textasciitilde", "~").strip()

    elsewhere = _URL.search(f"{verbatim('howpublished')} {verbatim('note')}")
    url = verbatim("url").split()[:1] or [elsewhere[0].rstrip(".,;") if elsewhere else ""]
    is_arxiv = (verbatim("eprinttype") or verbatim("archiveprefix") or "arxiv").lower() == "arxiv"
    preprint = _ARXIV.search(f"{verbatim('journal')} {verbatim('volume')}")
    arxiv = verbatim("eprint").partition(" ")[0] if is_arxiv else ""
    return {"URL": url[0], "DOI": verbatim("doi"), "arxiv": arxiv or (preprint[1] if preprint else "")}


def _issued(date: str, year: str, month: str, day: str) -> str:
    if date or not (month and year.isdigit()):
        return date or year
    return dates.from_parts(year, month, day) if month.isdigit() else f"{day} {month} {year}"


def _names(tex: str) -> list[Name]:
    fields = split_multiple_persons_names(" ".join(tex.split()))
    # In "Ada Lind, Bo Ek and Cy Orr", the last name shows that the comma parts two people.
    if len(fields) == 2 and "," not in fields[1] and "{" not in tex:
        listed = names.split_byline(from_tex(tex))
        if len(listed) > 2 and fields[1] != "others":
            return listed
    return [name for field in fields for name in _names_in(field)]


@functools.lru_cache(maxsize=1024)
def _names_in(tex: str) -> list[Name]:
    """What stands between two `and`s. It should be one name."""
    labelled = {label.lower(): from_tex(part).strip() for label, part in _NAME_PART.findall(tex)}
    if "family" in labelled:
        family = f"{labelled.get('prefix', '')} {labelled['family']}".strip().replace("' ", "'")
        return [{"family": family, "given": labelled.get("given", ""), "suffix": labelled.get("suffix", "")}]
    text = from_tex(tex)
    # Braces keep words together. Those around an accent say nothing.
    has_braces = "{" in re.sub(r"\{\\[^{}]*(?:\{[^{}]*\})?\}|\\\S\{[^{}]*\}", "", tex)
    # One name has two commas at most.
    is_a_list = re.sub(r"\{[^{}]*\}", "", tex).count(",") > 2
    if (is_a_list or not has_braces) and len(listed := names.split_field(text.rstrip(", "))) > 1:
        return listed
    if "," not in tex and (not has_braces or names.is_whole(text)):
        return [names.split_name(text)]
    parts = parse_single_name_into_parts(tex, strict=False)
    family, given, suffix = (
        from_tex(" ".join(words)) for words in (parts.von + parts.last, parts.first, parts.jr)
    )
    if given in ("Jr.", "Sr.", "Jr", "Sr", "II", "III"):
        return [names.split_name(text)]  # "Martin King, Jr." is not in BibTeX's order, but is common
    return [{"family": family, "given": given, "suffix": suffix}]


def _files(value: str) -> list[str]:
    """Paths, from `path;path` or from `label:path:type;...` as Zotero, JabRef and Mendeley write them."""
    paths = []
    for attachment in re.split(r"(?<!\\);", value.replace(r"$\backslash$", "\\")):
        parts = re.split(r"(?<!\\):(?![\\/]{2}|\\)", attachment)
        path = ":".join(parts[1:-1]) if len(parts) > 2 else attachment
        paths.append(re.sub(r"\\([\\:;_&%#$])", r"\1", path))
    return paths
