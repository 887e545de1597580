"""Tell from its content which format a file has, and read its entries."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO, TypeAlias

from webspace.bibliography.formats import (
    bibtex_reader,
    bookmarks,
    csl,
    endnote,
    feeds,
    pubmed,
    ris,
    table,
    web_of_science,
)
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable
from webspace.bibliography.formats.feeds import Subscription
from webspace.bibliography.formats.unread_lists import lists_works
from webspace.bibliography.formats.url_lists import urls_by_line
from webspace.text.decoding import decode, read_text

Item: TypeAlias = Entry | Unreadable | Subscription
#: Takes the open file, and the address that it came from or "".
Reader: TypeAlias = Callable[[TextIO, str], Iterator[Item]]

_HEAD_BYTES = 200_000
# A database leaves a stray NUL in a field now and then, so a few do not make a file binary.
_BINARY = re.compile(r"%PDF-|PK\x03\x04|\{\\rtf|(?:[^\x00]*+\x00){10}")
# Pasted JSON often comes after a comment or a code fence.
_JSON_START = re.compile(r"(?:(?:```|//|#).*\n\s*)*+(\{|\[\s*[{\]])")
_PROSE_SUFFIXES = (".md", ".markdown")


def open_text(path: Path) -> TextIO:
    return io.StringIO(read_text(path))


def reader_for(path: Path) -> Reader | None:
    """None if the file is no library, bookmark file or feed. It may be a document or a list of addresses."""
    with path.open("rb") as file:
        head = re.sub(r"\r\n?", "\n", decode(file.read(_HEAD_BYTES))).replace("\xa0", " ").lstrip()
    if _BINARY.match(head):
        return None
    if head.startswith("<"):
        if feeds.OPML_START.match(head):
            return read_opml
        if endnote.XML_START.search(head):
            return lambda file, _: endnote.read_xml(file)
        if feeds.START.match(head):
            return lambda file, base: feeds.read_xml(file.read(), base)
        return (lambda file, _: bookmarks.read_html(file)) if bookmarks.START.search(head) else None
    if path.suffix.lower() in _PROSE_SUFFIXES:
        return None
    if start := _JSON_START.match(head):
        return _read_json_object if start[1] == "{" else lambda file, _: csl.read(file)
    # An abstract may quote an entry of another format, so the format that starts first wins.
    formats = (bibtex_reader, ris, pubmed, web_of_science, endnote)
    starts = {match.start(): module for module in formats if (match := module.START.search(head))}
    if starts:
        return lambda file, _: starts[min(starts)].read(file)
    return (lambda file, _: table.read(file)) if table.find_header(head.split("\n")) else None


def is_list_of_addresses(path: Path) -> bool:
    """Whether most lines of a file hold an address. Prose that has some links is a document."""
    with open_text(path) as file:
        head = file.read(_HEAD_BYTES)
    if _BINARY.match(head) or head.lstrip().startswith("<!"):
        return False
    lines = [bool(addresses) for _, addresses in urls_by_line(head)]
    return 2 * sum(lines) >= len(lines) and bool(head.strip())


def is_list_of_works(path: Path) -> bool:
    """Whether a file that no reader takes is a bibliography all the same, and so no document."""
    with open_text(path) as file:
        head = file.read(_HEAD_BYTES)
    return not _BINARY.match(head) and lists_works(head)


def read_opml(file: TextIO, base: str) -> Iterator[Item]:
    return feeds.read_opml(file.read())


def read_addresses(file: TextIO, base: str) -> Iterator[Item]:
    for line, addresses in urls_by_line(file.read()):
        yield from (Draft(line, {"URL": address}).finish() for address in addresses)
        if not addresses:
            yield Unreadable(line, "The line has no address.", is_fault=False)


def _read_json_object(file: TextIO, base: str) -> Iterator[Item]:
    text = file.read()
    try:
        record, end = json.JSONDecoder(strict=False).raw_decode(text, text.find("{"))
    except (ValueError, RecursionError) as error:
        fault = getattr(error, "msg", error)
        yield Unreadable(getattr(error, "lineno", None), f"The file is not valid JSON: {fault}.")
        return
    if "{" in text[end:]:  # one CSL item to a line
        yield from csl.read(io.StringIO(text))
    elif "bookmarks" in record:
        yield from bookmarks.read_karakeep(record)
    elif "jsonfeed" in str(record.get("version")):
        yield from feeds.read_json(record, base)
    else:
        yield from (csl.read_item(None, item) for item in csl.items_in(record))
