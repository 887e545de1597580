"""Write references as BibTeX, CSL JSON, CSV or Markdown. Each writer escapes what came from a page."""

from __future__ import annotations

import csv
import dataclasses
import io
import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from webspace.escaping import escape_address, escape_line

_DATE = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?)?(?!\d)")
_NAME_WORD = r"[^\W\d_](?:[^\W\d_]|[.'’-])*+"
_PERSON = re.compile(
    rf"(?P<given>(?:{_NAME_WORD} ){{1,2}}?)(?P<family>(?:(?:van|von|de|der|da|di) )*{_NAME_WORD})"
)
_NOT_A_PERSON = re.compile(
    r"\b(?:the|team|staff|editors?|editorial|news|press|inc|ltd|llc|gmbh|labs?|group|media|office|desk|admin|"
    r"university|institute|foundation|association|organi[sz]ation|department|agency|company|contributors)\b",
    re.IGNORECASE,
)
_TEX = {
    **{char: f"\\{char}" for char in "&%$#_"},
    # BibTeX counts even escaped braces, so one without its partner would swallow the rest of the file.
    "{": r"{\textbraceleft}",
    "}": r"{\textbraceright}",
    "\\": r"{\textbackslash}",
    "~": r"{\textasciitilde}",
    "^": r"{\textasciicircum}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
}
_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠])")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=[\s\"]*[=+\-@])")


@dataclass(frozen=True)
class Reference:
    """Every field is one line, and "" if unknown."""

    id: str
    title: str
    author: str
    published: str
    site: str
    url: str
    accessed: str
    version: str
    file: str
    tags: str
    note: str

    @property
    def key(self) -> str:
        """The citation key. It comes from the id, so it never changes and is the same in every clone."""
        return "ws" + re.sub(r"[^0-9A-Za-z]", "", self.id)

    @property
    def web_address(self) -> str:
        return self.url if self.url.startswith(("http://", "https://")) else ""


def bibtex(references: Sequence[Reference]) -> str:
    return "\n".join(map(_bibtex_entry, references))


def csl_json(references: Sequence[Reference]) -> str:
    items = (
        {
            "id": reference.key,
            "type": "webpage" if reference.web_address else "document",
            "title": reference.title,
            "author": _names(reference.author),
            "container-title": reference.site,
            "issued": _csl_date(reference.published),
            "accessed": _csl_date(reference.accessed),
            "URL": reference.web_address,
            "keyword": reference.tags,
            "annote": reference.note,
            "note": f"webspace version {reference.version}",
        }
        for reference in references
    )
    filled = [{name: value for name, value in item.items() if value} for item in items]
    return json.dumps(filled, ensure_ascii=False, indent=2) + "\n"


def csv_table(references: Sequence[Reference]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(field.name for field in dataclasses.fields(Reference))
    for reference in references:
        cells = dataclasses.astuple(reference)
        writer.writerow(_FORMULA.sub("'", _FORMULA_AFTER_SEMICOLON.sub(";'", cell)) for cell in cells)
    return table.getvalue()


def markdown_list(references: Sequence[Reference]) -> str:
    lines = []
    for reference in references:
        link = f"[{escape_line(reference.title)}]({escape_address(reference.web_address or reference.file)})"
        where = ", ".join(filter(None, (reference.site, reference.published)))
        parts = (escape_line(reference.author), link, escape_line(where), f"Accessed {reference.accessed}")
        sentence = " ".join(f"{part.rstrip('.')}." for part in parts if part)
        lines.append(f"- {sentence} {escape_line(reference.note)}".rstrip() + "\n")
    return "".join(lines)


WRITERS: dict[str, Callable[[Sequence[Reference]], str]] = {
    "bibtex": bibtex,
    "csl-json": csl_json,
    "csv": csv_table,
    "markdown": markdown_list,
}


def _bibtex_entry(reference: Reference) -> str:
    authors = (
        f"{{{_tex(name['literal'])}}}" if "literal" in name else _tex(f"{name['family']}, {name['given']}")
        for name in _names(reference.author)
    )
    date = _DATE.match(reference.published)
    fields = {
        # The second braces keep the title's capitals.
        "title": f"{{{_tex(reference.title)}}}",
        "author": " and ".join(authors),
        "organization": reference.site and f"{{{_tex(reference.site)}}}",
        "year": date and date[1],
        "date": date and date[0],
        "url": re.sub(r"[{}\\\s]", lambda match: quote(match[0]), reference.web_address),
        "urldate": reference.accessed,
        "keywords": _tex(reference.tags),
        "annotation": _tex(reference.note),
        # The classic styles print neither url nor urldate.
        "note": f"Accessed {reference.accessed}",
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{reference.key},\n{body}}}\n"


def _tex(text: str) -> str:
    text = re.sub(r"-(?=-)", "-{}", text.translate(str.maketrans(_TEX)))
    # pandoc does not know the named braces, so those that pair up are escaped in the usual way.
    return re.sub(r"\{\\textbraceleft\}(.*?)\{\\textbraceright\}", r"\\{\1\\}", text)


def _names(author: str) -> list[dict[str, str]]:
    """Split a byline into family and given names. If it may not be a list of people, keep it whole."""
    if not author:
        return []
    people = [_PERSON.fullmatch(part) for part in re.split(r",? (?:and|&) |[,;] ", author[:300])]
    if _NOT_A_PERSON.search(author) or not all(p and unicodedata.category(p[0][0]) == "Lu" for p in people):
        return [{"literal": author}]
    return [{"family": p["family"], "given": p["given"].strip()} for p in people if p]


def _csl_date(text: str) -> dict[str, list[list[int]]] | None:
    date = _DATE.match(text)
    return {"date-parts": [[int(part) for part in date.groups() if part]]} if date else None
