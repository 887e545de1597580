"""Read a report's citations: find its lists of references, find its marks, and join the two."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from webspace.notes.addresses import is_citable, link_written_addresses
from webspace.notes.blocks import parse_blocks, tidied
from webspace.notes.dialects import DIALECTS
from webspace.notes.dialects.dialect import Draft
from webspace.notes.joining import join
from webspace.notes.library import Library, NoLibrary
from webspace.notes.model import Link, NoteBlock, cited_address
from webspace.notes.pages import joined_across_pages, without_running_lines
from webspace.notes.references.entries import Entry
from webspace.notes.references.index import References
from webspace.notes.references.lists import find_references
from webspace.notes.unread import unjoined_lists, unread_marks


def read_citations(text: str, library: Library | None = None, path: Path | None = None) -> Draft:
    """The report as blocks of plain text, in which every link and every mark has its address, or none."""
    library = library or NoLibrary()
    text = without_running_lines(tidied(text))
    for dialect in DIALECTS:
        text = dialect.repair(text)
    parsed = parse_blocks(text)
    for block in parsed.blocks:
        _settle_links(block, library)

    entries = find_references(parsed.blocks)
    for label, (url, line) in parsed.definitions.items():
        if label.isdecimal():
            entries.append(Entry([label], url, [Link(0, 0, _unwrapped(url))], line))
    blocks = joined_across_pages(parsed.blocks, text)
    draft = Draft(text, path, library, blocks, References(entries), parsed.skipped)
    if elsewhere := [entry for dialect in DIALECTS for entry in dialect.entries(draft)]:
        draft.references = References(entries + elsewhere)

    for dialect in DIALECTS:
        for block, found in groupby(list(dialect.marks(draft)), lambda pair: pair[0]):
            block.add_links([mark for _, mark in found])

    join(draft.blocks, draft.references)
    draft.skipped += [*unjoined_lists(draft), *unread_marks(draft)]
    return draft


def references_in(text: str, library: Library | None = None) -> list[str]:
    """Every address, identifier and `@key` that a note cites, once each."""
    links = (link for block in read_citations(text, library).blocks for link in block.links)
    return list(dict.fromkeys(cited_address(link) for link in links if link.url))


def _settle_links(block: NoteBlock, library: Library) -> None:
    """Add the addresses that are written out. Drop links that cite nothing, as to another note."""
    link_written_addresses(block)
    links = [replace(link, url=_unwrapped(link.url)) for link in block.links]
    block.links = [
        link
        for link in links
        if link.is_mark or is_citable(link.url) or library.is_known(cited_address(link))
    ]


def _unwrapped(url: str) -> str:
    for dialect in DIALECTS:
        url = dialect.address(url)
    return url
