"""List, tag and remove sources."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from webspace import urls
from webspace.errors import require
from webspace.ops.common.context import Context
from webspace.results import Result
from webspace.store import ledger
from webspace.store.ledger import Source
from webspace.terminal import one_line


@dataclass(frozen=True, kw_only=True)
class SourceEntry(Result):
    id: str
    url: str
    title: str
    file: str
    bytes: int
    fetched_at: str
    tool: str
    versions: int
    aliases: list[str]
    tags: list[str]
    note: str
    #: `present`, `gone` (the page no longer answers) or `removed`.
    status: str

    @classmethod
    def of(cls, source: Source) -> SourceEntry:
        row = source.current
        return cls(
            id=source.id,
            url=source.url,
            title=one_line(source.title),
            file=source.file,
            bytes=row.get("bytes", 0),
            fetched_at=row["fetched_at"],
            tool=row.get("tool", ""),
            versions=len(source.versions),
            aliases=list(source.aliases),
            tags=list(source.tags),
            note=source.note,
            status="removed" if source.removed else "gone" if source.gone else "present",
        )

    def __str__(self) -> str:
        marks = [f"({self.status})"] if self.status != "present" else []
        marks += [f"#{tag}" for tag in self.tags] + (
            [f"note: {one_line(self.note, 120)}"] if self.note else []
        )
        return "  ".join([self.id, self.fetched_at[:10], one_line(self.title, 70), self.url, *marks])


def list_sources(
    ctx: Context,
    *,
    site: str | None = None,
    tags: Iterable[str] = (),
    note: str | None = None,
    removed: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> list[SourceEntry]:
    """The sources, most recently captured first, that have all of `tags` and whose note contains `note`."""
    require(offset >= 0 and (limit is None or limit >= 0), "limit and offset cannot be negative.")
    wanted = set(tag_names(tags))
    is_on_site = urls.site_filter(site) if site else None
    matching = (
        source
        for source in ctx.require_store().index.sources(removed=removed)
        if wanted <= set(source.tags)
        and (not note or note.casefold() in source.note.casefold())
        and (is_on_site is None or is_on_site(source.url))
    )
    page = itertools.islice(matching, offset, None if limit is None else offset + limit)
    return [SourceEntry.of(source) for source in page]


def tag(
    ctx: Context,
    source: str,
    tags: Iterable[str] = (),
    *,
    remove: Iterable[str] = (),
    note: str | None = None,
) -> SourceEntry:
    """Add and remove tags, and set the note ("" clears it). They are kept in the ledger."""
    store = ctx.require_store()
    with store.writer.locked():
        found = store.source(source)
        changes = {
            "add_tags": [name for name in tag_names(tags) if name not in found.tags] or None,
            "remove_tags": [name for name in tag_names(remove) if name in found.tags] or None,
            "note": note if note != found.note else None,
        }
        if any(change is not None for change in changes.values()):
            store.writer.write("annotated", found.id, found.url, changes)
            store.writer.commit()
        return SourceEntry.of(store.source(found.id))


def remove(ctx: Context, sources: Iterable[str] | str) -> list[SourceEntry]:
    """Take sources out of the space, in one commit. History keeps their text."""
    store = ctx.require_store()
    with store.writer.locked():
        names = [sources] if isinstance(sources, str) else sources
        found = {source.id: source for source in map(store.source, names)}
        try:
            for source in found.values():
                store.writer.write("removed", source.id, source.url, delete=ledger.blobs(source.current))
        finally:
            store.writer.commit()
        return [SourceEntry.of(store.source(source_id, removed=True)) for source_id in found]


def tag_names(given: Iterable[str]) -> list[str]:
    """Tags as they are stored: split at commas, in lower case, without a leading `#`, each once."""
    names = (
        name for text in ([given] if isinstance(given, str) else given) for name in re.split("[,，]", text)
    )
    return list(dict.fromkeys(filter(None, (one_line(name, 80).lstrip("#").casefold() for name in names))))
