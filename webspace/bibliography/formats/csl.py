"""Read and write CSL JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from webspace.bibliography.formats.entries import (
    Draft,
    Entry,
    Reference,
    Unreadable,
    split_list,
    without_extra,
)
from webspace.context.works.fields import DATES, NAMES, TYPES, clean, default_type
from webspace.text import dates, names

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}\[\]:,]')
_PIN = re.compile(r"\s*webspace version ([0-9a-f]+)$")
_ARXIV = re.compile(r"\s*arXiv: (\S+)$")
# Older names of CSL's variables, and the types of Crossref's records.
_RENAMED = {
    "shortTitle": "title-short",
    "journalAbbreviation": "container-title-short",
    "event": "event-title",
}
_RENAMED |= {"url": "URL", "doi": "DOI"}
_CROSSREF_TYPES = {
    "journal-article": "article-journal",
    "proceedings-article": "paper-conference",
    "book-chapter": "chapter",
    "posted-content": "article",
}


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    for line, text in _objects(file):
        try:
            yield read_item(line, json.loads(text, strict=False))
        except json.JSONDecodeError as error:
            yield Unreadable(
                line, f"The entry is not valid JSON at line {line + error.lineno - 1}: {error.msg}."
            )
        except (ValueError, RecursionError):
            yield Unreadable(line, "The entry is nested too deeply, or has a number that is too long.")


def read_item(line: int | None, item: dict[str, Any]) -> Entry | Unreadable:
    fields = {_RENAMED.get(name, name): value for name, value in item.items()}
    for name, value in fields.items():
        if name in DATES:
            fields[name] = _read_date(value)
        elif name in NAMES:
            people = names.split_byline(value) if isinstance(value, str) else value
            fields[name] = [_read_name(person) for person in people] if isinstance(people, list) else []
        elif isinstance(value, list) and value:
            fields[name] = ", ".join(map(str, value)) if name in ("keyword", "categories") else value[0]

    def text(name: str) -> str:
        return fields[name] if isinstance(fields.get(name), str) else ""

    for name, ending in (("pin", _PIN), ("arxiv", _ARXIV)):
        if found := ending.search(text("note")):
            fields[name], fields["note"] = found[1], text("note")[: found.start()]
    kind = _CROSSREF_TYPES.get(text("type"), text("type"))
    fields["type"] = kind if kind in TYPES else default_type(clean(fields))
    # Without a citation key, Zotero gives each item a number or an address as its id.
    key = text("citation-key") or (
        "" if re.fullmatch(r"[\d/]+|\d+/\w{8}|https?://.*", text("id")) else text("id")
    )
    tags = split_list(f"{text('keyword')},{text('categories')}")
    remark = without_extra(text("note"))
    notes = [text("annote"), "" if " ".join(remark.split()) in " ".join(text("annote").split()) else remark]
    return Draft(line, fields, key, tags=tags, notes=notes).finish()


def write(references: Sequence[Reference]) -> str:
    return json.dumps([_item(reference) for reference in references], ensure_ascii=False, indent=2) + "\n"


def _objects(file: TextIO) -> Iterator[tuple[int, str]]:
    """The text of each outermost object, and its line. One with a fault in it does not spoil the next."""
    start, pieces, opened, previous = 0, list[str](), list[str](), ""
    for number, line in enumerate(file, 1):
        taken = 0
        for token in _TOKEN.finditer(line):
            mark = token[0]
            # Directly inside an object, another can only follow a colon. So a closing brace is missing.
            if mark == "{" and opened == ["{"] and previous != ":":
                yield start, "".join([*pieces, line[taken : token.start()]])
                opened = []
            if mark == "{" and not opened:
                start, pieces, taken = number, [], token.start()
            if mark == "{" or (mark == "[" and opened):
                opened.append(mark)
            elif mark in ("}", "]") and (opener := "{" if mark == "}" else "[") in opened:
                while opened.pop() != opener:
                    pass
                if not opened:
                    yield start, "".join([*pieces, line[taken : token.end()]])
            previous = mark
        if opened:
            pieces.append(line[taken:])
    if opened:
        yield start, "".join(pieces)


def _read_name(person: object) -> object:
    if isinstance(person, dict):
        return {"literal": person["name"]} if "name" in person else person
    return names.split_name(str(person))


def _read_date(date: object) -> str:
    if not isinstance(date, dict):
        return str(date or "")
    parts = date.get("date-parts")
    if isinstance(parts, list) and parts and isinstance(parts[0], list) and parts[0]:
        return dates.from_parts(*parts[0])
    return str(date.get("raw") or date.get("literal") or "")


def _item(reference: Reference) -> dict[str, Any]:
    fields = dict(sorted(reference.fields.items()))
    arxiv, pin = fields.pop("arxiv", ""), fields.pop("pin", "")
    notes = (fields.pop("note", ""), arxiv and f"arXiv: {arxiv}", pin and f"webspace version {pin}")
    item = {
        "id": reference.key,
        "type": fields["type"],
        "title": fields.get("title"),
        **{name: _date(value) if name in DATES else value for name, value in fields.items()},
        "keyword": ", ".join(reference.tags),
        "annote": reference.note,
        "note": "\n".join(filter(None, notes)),
    }
    return {name: value for name, value in item.items() if value}


def _date(date: str) -> dict[str, Any]:
    parts = dates.parts_of(date)
    return {"date-parts": [parts]} if parts else {"literal": date}
