"""The space's works, and those of a bibliography file, as entries that a report's marks can be joined to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from webspace.bibliography.formats import entries
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.context.works.catalogue import Works
from webspace.context.works.fields import Fields
from webspace.context.works.titles import is_another_paper
from webspace.context.works.work import Work
from webspace.errors import file_errors
from webspace.notes.files import read_note
from webspace.notes.model import Link, Reference
from webspace.notes.references.entries import Entry
from webspace.notes.references.index import References
from webspace.text import dates


class SpaceBibliography:
    """`works` is called only when a report needs them, because a large library is slow to load."""

    def __init__(self, ctx: Context, works: Callable[[], Works]) -> None:
        self._ctx = ctx
        self._works = works

    @cached_property
    def references(self) -> References:
        return References(_entry([work.key], work.fields, _address_of(work)) for work in self._works())

    def entries_in(self, path: Path) -> list[Entry]:
        with file_errors():
            return list(self._entries_in(permitted(self._ctx, path, writing=False)))

    def read_file(self, path: Path) -> str:
        with file_errors():
            return read_note(permitted(self._ctx, path, writing=False))

    def _entries_in(self, path: Path) -> Iterator[Entry]:
        from webspace.bibliography.formats.detection import open_text, reader_for

        reader = reader_for(path)
        for item in reader(open_text(path), "") if reader else ():
            if not isinstance(item, entries.Entry) or not item.key:
                continue
            # An imported work may have its text from an attached PDF, to which no address leads.
            work = self._works().with_key(item.key)
            if work and work.sources and not is_another_paper(item.fields, work.fields):
                address = _address_of(work)
            else:
                address = _address_in(item.fields)
            yield _entry([item.key, *item.other_keys], item.fields, address)


def _address_of(work: Work) -> str:
    """Its address on the web, as a link would give it. Its key, if its text is not stored under that."""
    address = _address_in(work.fields)
    if address and all(source.url == address for source in work.sources):
        return address
    return f"@{work.key}"


def _address_in(fields: Fields) -> str:
    for name, prefix in (("URL", ""), ("DOI", "doi:"), ("arxiv", "arXiv:")):
        if name in fields:
            return f"{prefix}{fields[name]}"
    return ""


def _entry(keys: list[str], fields: Fields, address: str) -> Entry:
    people = fields.get("author") or fields.get("editor") or ()
    authors = tuple(
        f"{name.get('non-dropping-particle', '')} {name.get('family') or name.get('literal', '')}".strip()
        for name in people
    )
    year, title = dates.year_of(fields.get("issued", "")), fields.get("title", "")
    text = ". ".join(filter(None, (", ".join(authors), year, title)))
    return Entry(
        labels=[f"@{key}" for key in keys],
        text=text,
        addresses=[Link(0, 0, address)] if address else [],
        names=Reference(text, title, authors, year, fields.get("DOI", "")),
    )
