"""Write BibTeX for the classic styles, or BibLaTeX. pandoc reads both."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

from webspace.bibliography.formats.bibtex_types import BIBLATEX_TYPES, CLASSIC_TYPES, FIELDS, GENRES, TYPES
from webspace.bibliography.formats.entries import Reference
from webspace.context.works.fields import Fields, default_type
from webspace.settings import Resolvers
from webspace.text import dates
from webspace.text.identifiers import Identifier
from webspace.text.names import OTHERS, Name
from webspace.text.tex import to_tex

# Styles change the case of these unless they have a second pair of braces.
_KEEP_CAPITALS = ("title", "shorttitle", "booktitle", "organization", "series")
# Biber and pandoc read these as lists, and would print "Chapman; Hall".
_LISTS = ("publisher", "institution", "school", "location", "address")
_PUBLISHER = {"phdthesis": "school", "mastersthesis": "school"} | dict.fromkeys(
    ("techreport", "report", "thesis"), "institution"
)


def write_bibtex(references: Sequence[Reference]) -> str:
    return "\n".join(_entry(reference, classic=True) for reference in references)


def write_biblatex(references: Sequence[Reference]) -> str:
    return "\n".join(_entry(reference, classic=False) for reference in references)


def _entry(reference: Reference, classic: bool) -> str:
    fields = reference.fields
    kind = (CLASSIC_TYPES if classic else BIBLATEX_TYPES).get(fields["type"], "misc")
    if kind == "phdthesis" and fields.get("genre") == GENRES["mastersthesis"]:
        kind = "mastersthesis"
    subtype = fields["type"].removeprefix("article-") if kind == "article" else ""
    implied_type = TYPES.get(f"{kind} {subtype}") or TYPES.get(kind) or default_type(fields)
    texts = {name: to_tex(text) for name, text in _texts(fields, kind, classic).items() if text}
    texts |= {name: texts[name].replace(" and ", " {and} ") for name in _LISTS if name in texts}
    values = {
        "title": "",
        **{
            role: " and ".join(map(_name, fields.get(role, ())))
            for role in ("author", "editor", "translator")
        },
        **{name: f"{{{tex}}}" if name in _KEEP_CAPITALS else tex for name, tex in texts.items()},
        "pages": texts.get("pages", "").replace("-", "--"),
        **_date_fields(fields.get("issued", "")),
        "doi": _verbatim(fields.get("DOI", "")),
        "eprint": fields.get("arxiv"),
        "archiveprefix" if classic else "eprinttype": fields.get("arxiv") and "arXiv",
        "url": _verbatim(fields.get("URL", "")),
        "keywords": to_tex(", ".join(reference.tags)),
        "annotation": to_tex(" ".join(reference.note.split())),
        "note": _classic_note(fields) if classic else texts.get("note"),
        "ids": ", ".join(reference.other_keys),
        "entrysubtype": subtype != "journal" and subtype,
        # Styles ignore this field. It lets `import` tell a blog post from a web page.
        "csltype": fields["type"] != implied_type and fields["type"],
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in values.items() if value)
    if classic and len(parts := dates.parts_of(fields.get("issued", ""))) > 1:
        body += f"  month = {dates.MONTHS[parts[1] - 1]},\n"
    return f"@{kind}{{{reference.key},\n{body}}}\n"


def _texts(fields: Fields, kind: str, classic: bool) -> dict[str, str]:
    """The plain-text fields, under the names that this type of entry gives them."""
    name_of = {field: names[0] for field, names in FIELDS.items()}
    name_of["publisher"] = _PUBLISHER.get(kind, "publisher")
    name_of["publisher-place"] = "address" if classic else "location"
    if kind == "article":
        name_of |= {
            "container-title": "journal" if classic else "journaltitle",
            "issue": "number",
            "number": "eid",
        }
    else:
        is_page = fields["type"] in ("webpage", "post", "post-weblog")
        name_of["container-title"] = "organization" if is_page else "booktitle"
    # Without a type, the styles would call any thesis a PhD thesis.
    genre = fields.get("genre", "Thesis" if kind == "phdthesis" else "")
    texts = {name: fields.get(field, "") for field, name in name_of.items()}
    return {"title": fields.get("title", ""), **texts, "type": "" if genre == GENRES.get(kind) else genre}


def _date_fields(issued: str) -> dict[str, str]:
    year = dates.year_of(issued)
    return {"year": year, "date": issued} if year else {"year": to_tex(issued)}


def _classic_note(fields: Fields) -> str:
    """The classic styles print neither `url` nor `urldate`, but they all print the note."""
    address = fields.get("URL") or (
        Identifier("doi", fields["DOI"]).address(Resolvers()) if "DOI" in fields else ""
    )
    parts = (
        to_tex(fields.get("note", "")),
        address and rf"\url{{{_verbatim(address)}}}",
        f"Accessed {fields['accessed']}" if "accessed" in fields else "",
    )
    return ". ".join(filter(None, parts))


def _name(name: Name) -> str:
    if name == OTHERS:
        return "others"
    if "literal" in name:
        return f"{{{to_tex(name['literal'])}}}"
    parts = (to_tex(part) for part in (name.get("family"), name.get("suffix"), name.get("given")) if part)
    return ", ".join(f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in parts)


def _verbatim(address: str) -> str:
    """TeX reads `^^5c` as a backslash, so carets are encoded along with what would end the field."""
    return re.sub(r"[{}\\\s^]", lambda match: quote(match[0]), address)
