"""List and tag sources, and the imported entries that have no text."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from webspace import urls
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.works.standing import standing_of
from webspace.errors import require
from webspace.results import Result
from webspace.store import ledger
from webspace.store.ledger import Source
from webspace.terminal import one_line
from webspace.text import identifiers

if TYPE_CHECKING:
    from webspace.context.works.work import Work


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
    #: `present`, `gone` (no longer on the web), `removed`, `purged` or `uncaptured` (imported, no text).
    status: str
    author: str | None = None
    published: str | None = None
    #: Its citation key, if it was imported with one or given one.
    key: str | None = None
    #: Whether it stays on this machine until it is shared.
    private: bool = False
    #: What its text is, if not a capture of its address: an archived copy, or one of the user's files.
    provenance: str | None = None
    #: When the archive made its copy.
    archived_at: str | None = None
    retracted: bool = False
    #: What is known of the paper, such as "retracted" or "open copy, accepted version".
    marks: list[str] = field(default_factory=list)
    #: The name of the space that its text was copied from.
    imported_from: str | None = None
    #: The note that `tag` has just replaced or cleared.
    replaced_note: str | None = None
    #: What `share` or a purge has just done, and what is left for the user to do.
    advice: str | None = None

    @classmethod
    def of(cls, source: Source) -> SourceEntry:
        row, standing = source.current, standing_of(source.described)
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
            author=source.author,
            published=source.published,
            key=one_line(str(source.described.get("citation-key", ""))) or None,
            private=source.private,
            provenance=provenance(row),
            archived_at=row.get("archived_at"),
            retracted=standing.is_retracted,
            marks=standing.marks,
            imported_from=row.get("imported_from"),
        )

    def __str__(self) -> str:
        marks = [f"({self.status})"] if self.status != "present" else []
        marks += ["(private)"] if self.private else []
        marks += [f"({mark})" for mark in (self.provenance, *self.marks) if mark]
        marks += [f"@{self.key}"] if self.key else []
        marks += [f"#{tag}" for tag in self.tags]
        marks += [f"note: {one_line(self.note, 120)}"] if self.note else []
        line = "  ".join(
            filter(None, [self.id, self.fetched_at[:10], one_line(self.title, 70), self.url, *marks])
        )
        if self.replaced_note:
            line += f"\n{'Replaced' if self.note else 'Cleared'} the note: {self.replaced_note}"
        return "\n".join(filter(None, [line, self.advice]))


def list_sources(
    ctx: Context,
    *,
    site: str | None = None,
    tags: Iterable[str] = (),
    note: str | None = None,
    removed: bool = False,
    limit: int | None = None,
    offset: int = 0,
    uncaptured: bool = False,
) -> list[SourceEntry]:
    """The sources, most recently captured first, that have all of `tags` and whose note contains `note`."""
    require(offset >= 0 and (limit is None or limit >= 0), "limit and offset cannot be negative.")
    wanted, is_on_site = set(tag_names(tags)), urls.site_filter(site) if site else None
    entries: Iterable[SourceEntry | Source] = ctx.require_store().index.sources(removed=removed)
    if uncaptured:
        entries = (_entry_without_text(work) for work in ctx.works if not work.sources)
    matching = (
        entry
        for entry in entries
        if wanted <= set(entry.tags)
        and (not note or note.casefold() in entry.note.casefold())
        and (is_on_site is None or is_on_site(entry.url))
    )
    page = itertools.islice(matching, offset, None if limit is None else offset + limit)
    return [SourceEntry.of(entry) if isinstance(entry, Source) else entry for entry in page]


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
    note = note and urls.without_credentials(note)
    with store.writer.locked():
        source_id, url = targets(ctx, source)[0]
        old_tags, old_note = ledger.tags_and_note(store.index.rows(source_id))
        changes = {
            "add_tags": [name for name in tag_names(tags) if name not in old_tags] or None,
            "remove_tags": [name for name in tag_names(remove) if name in old_tags] or None,
            "note": note if note != old_note else None,
        }
        if changes["note"] is not None:
            changes["replaces"] = old_note
        if any(change is not None for change in changes.values()):
            store.writer.write("annotated", source_id, url, changes)
            store.writer.commit()
        replaced = old_note if changes["note"] is not None else ""
        return dataclasses.replace(entry_of(ctx, source_id), replaced_note=replaced or None)


def targets(ctx: Context, name: str, *, removed: bool = False) -> list[tuple[str, str]]:
    """The id and URL of each source that `name` means.

    A citation key or an identifier means a whole work: all its sources, or its record if it has no text.
    A key comes before an id prefix that is written alike.
    """
    store, name = ctx.require_store(), name.strip()
    source = store.index.get(name.lower()) or (None if identifiers.parse(name) else store.index.for_url(name))
    is_plain = source or re.fullmatch(r"(?:.*[/\\])?source[/\\].+", name)
    if not is_plain and (work := ctx.works.named(name, removed=removed)):
        if removed:
            return [(source_id, rows[0]["url"]) for source_id, rows in work.histories.items()]
        own = [(source.id, source.url) for source in work.sources if source.id in work.histories]
        return own or [(work.id, work.url)]
    source = store.source(name, removed=removed)
    return [(source.id, source.url)]


def records_of(ctx: Context, ids: Iterable[str]) -> list[str]:
    """The library entries that describe these sources under ids of their own, and have no text."""
    works = filter(None, map(ctx.works.with_id, ids))
    return [id_ for work in works for id_, rows in work.histories.items() if not ledger.fold(rows)]


def tag_names(given: Iterable[str]) -> list[str]:
    """Tags as they are stored: split at commas, in lower case, without a leading `#`, each once."""
    names = (
        name for text in ([given] if isinstance(given, str) else given) for name in re.split("[,，]", text)
    )
    return list(dict.fromkeys(filter(None, (one_line(name, 80).lstrip("#").casefold() for name in names))))


def entry_of(ctx: Context, source_id: str) -> SourceEntry:
    if source := ctx.require_store().index.get(source_id):
        return SourceEntry.of(source)
    work = ctx.works.with_id(source_id)
    assert work, "an id that `targets` gave has text or a description"
    return _entry_without_text(work)


def _entry_without_text(work: Work) -> SourceEntry:
    tags, note = work.tags_and_note
    # Notices against another paper than the entry names say nothing of the entry.
    standing = standing_of({} if work.has_wrong_doi else work.described)
    return SourceEntry(
        id=work.id,
        url=work.address,
        title=one_line(work.title),
        file="",
        bytes=0,
        fetched_at=min(row["fetched_at"] for row in work.rows),
        tool="import",
        versions=0,
        aliases=[],
        tags=list(tags),
        note=note,
        status="removed" if work.removed else "uncaptured",
        author=", ".join(work.authors) or None,
        published=work.fields.get("issued"),
        key=work.key,
        private=ledger.is_private(work.rows),
        retracted=standing.is_retracted,
        marks=standing.marks,
    )
