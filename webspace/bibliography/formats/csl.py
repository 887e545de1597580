"""Read and write CSL JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from webspace.bibliography.formats.bookmarks import items_of
from webspace.bibliography.formats.entries import (
    Draft,
    Entry,
    Reference,
    Unreadable,
    split_list,
    without_extra,
)
from webspace.context.works.csl import fields_of
from webspace.context.works.fields import DATES, clean, default_type
from webspace.text import dates

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}\[\]:,]')
_PIN = re.compile(r"\s*webspace version ([0-9a-f]+)$")
_ARXIV = re.compile(r"\s*arXiv: (\S+)$")


def read(file: TextIO) -> Iterator[Entry | Unreadable]:
    for line, text in _objects(file):
        try:
            yield from (read_item(line, item) for item in items_in(json.loads(text, strict=False)))
        except json.JSONDecodeError as error:
            yield Unreadable(
                line, f"The entry is not valid JSON at line {line + error.lineno - 1}: {error.msg}."
            )
        except (ValueError, RecursionError):
            yield Unreadable(line, "The entry is nested too deeply, or has a number that is too long.")


def items_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The record itself, or what it wraps. Crossref has `message`, which may have `items`."""
    if isinstance(record.get("message"), dict):
        record = record["message"]
    return items_of(record, "items", dict) or items_of(record, "references", dict) or [record]


def read_item(line: int | None, item: dict[str, Any]) -> Entry | Unreadable:
    fields = fields_of(item)

    def text(name: str) -> str:
        return fields[name] if isinstance(fields.get(name), str) else ""

    for name, ending in (("pin", _PIN), ("arxiv", _ARXIV)):
        if found := ending.search(text("note")):
            fields[name], fields["note"] = found[1], text("note")[: found.start()]
    fields["type"] = fields["type"] or default_type(clean(fields))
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
