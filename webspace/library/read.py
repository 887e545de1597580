"""Page through a source, or a document on disk, with no network."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webspace.capture.provenance import provenance
from webspace.context import viewing
from webspace.context.context import Context
from webspace.context.paths import output_folder, permitted
from webspace.context.versions import pick_version, text_of
from webspace.context.viewing import ViewOptions
from webspace.context.works.standing import standing_of
from webspace.errors import WebspaceError, file_errors, require
from webspace.hints import Call, Command, Hint, Option, joined
from webspace.results import Progress, Result
from webspace.store.layout import PRIVATE_SOURCES, is_private_file
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.terminal import one_line, printable
from webspace.text import views
from webspace.text.blocks import headings
from webspace.text.links import Links

_REPAIR = Command("check", repair=True)


@dataclass(frozen=True, kw_only=True)
class Excerpt(Result):
    #: None for a file that is not a source.
    id: str | None
    url: str | None
    title: str
    file: str
    chars: int
    offset: int
    truncated: bool
    next_offset: int | None
    #: This part of the text with nothing added, so that consecutive pages join up into the whole.
    text: str
    notes: list[str] = field(default_factory=list)
    #: Whether the source's file differs from what was captured.
    edited: bool = False
    #: As in `SourceEntry`, for the version that was read. `notes` says the same in words.
    private: bool = False
    provenance: str | None = None
    archived_at: str | None = None
    retracted: bool = False
    _view: str = field(default="", repr=False)

    def __str__(self) -> str:
        return "".join(f"Note: {note}\n\n" for note in self.notes) + self._view


@dataclass(frozen=True)
class _Opened:
    text: SourceText
    title: str
    file: str
    #: None for a file that is not a source.
    source: Source | None = None
    version: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    edited: bool = False


def read(
    ctx: Context,
    source: str,
    *,
    offset: int = 0,
    max_chars: int | None = None,
    section: str | None = None,
    outline: bool = False,
    all: bool = False,
    focus: str | None = None,
    pages: str | None = None,
    at: str | None = None,
    links: Links = "all",
    progress: Progress | None = None,
) -> Excerpt:
    """A bounded view of a source (id, id prefix, URL or path) or of a PDF, spreadsheet or other file."""
    options = ViewOptions("markdown", links, max_chars, offset, focus)
    opened = _open(ctx, str(source), at, progress)
    text, found = opened.text, opened.source
    source_id, url = (found.id, found.url) if found else (None, None)
    if pages:
        from webspace.text.pages import select_pages

        require(not focus, "focus and pages cannot be used together.", "Leave one out.")
        text = SourceText(select_pages(text.body, pages), 1)
    body = text.body
    budget = max(len(body), 1) * 2 + 1000 if all else options.budget(ctx)
    start, stop = views.section(body, section) if section else (0, len(body))
    # An offset counts from the start of the text, with or without a section.
    options = dataclasses.replace(options, offset=min(max(offset, start), stop) if section else offset)

    def read_on(offset: int) -> Call:
        return Call("read", source_id or str(source), section=section, pages=pages, at=at, offset=offset)

    if outline:
        listing, more = views.outline(
            [h for h in headings(body) if options.offset <= h.offset < stop], budget
        )
        selection = viewing.Selection(listing, [], more is not None, more)
        exact, way_on = listing, ""
        view = listing or "This text has no headings."
        view += "" if more is None else f"\n[More headings: the same again from offset {more}]"
    else:
        selection = viewing.select(ctx, text, options, budget, url or "", stop)
        is_slice = links == "all" and (selection.next_offset is not None or not selection.truncated)
        exact = printable(body[slice(*selection.ranges[0])]) if is_slice else selection.markdown
        saved_to = opened.file if not at else f"the history of {opened.file}"
        footer, way_on = viewing.footer(body, selection, budget, read_on, saved_to, stop)
        view = joined("\n\n", [selection.markdown.rstrip("\n"), footer])
    ctx.log(
        "read",
        url=url,
        status="ok",
        id=source_id,
        file=opened.file,
        chars=len(opened.text.body),
        shown=selection.shown,
        ranges=_in_whole_text(opened.text.body, body, selection.ranges),
        blob=opened.version.get("blob"),
    )
    return Excerpt(
        id=source_id,
        url=url,
        title=one_line(opened.title),
        file=opened.file,
        chars=len(body),
        offset=options.offset,
        truncated=selection.truncated,
        next_offset=selection.next_offset,
        text=exact,
        notes=[*opened.notes, *selection.notes],
        edited=opened.edited,
        private=bool(found and found.private),
        provenance=provenance(opened.version),
        archived_at=opened.version.get("archived_at"),
        retracted=bool(found and standing_of(found.described).is_retracted),
        _view=view,
        _way_on=way_on,
    )


def _open(ctx: Context, name: str, at: str | None, progress: Progress | None) -> _Opened:
    store = ctx.store
    # A model may name no hidden file, but it may read a private source by the path that `find` gave it.
    path = None if at or (store and is_private_file(name) and store.lookup(name)) else _file_named(ctx, name)
    # A name may be both a file and an address or id prefix. The file is read, unless it is a source's own.
    if path and not (store and _is_of_a_source(store, path)):
        return _open_file(ctx, path, progress)
    if store is None:
        raise WebspaceError(
            "no_space",
            f"{name!r} is not a file, and there is no space here.",
            Hint("Check the path, or pass ", Option("space"), "."),
        )
    source = store.source(f"source/{path.name}" if path else name, removed=bool(at))
    version = pick_version(store, source, at) if at else source.current
    if source.text_file is None and not at:
        return _open_file(ctx, store.layout.source_path(source.file), progress)
    text = text_of(store, version) if at else store.text(source)
    file = source.text_file or source.file
    edited = not at and store.is_edited(source)
    notes = _remarks(source, version)
    if edited:
        notes.append(Hint("This file was edited after it was captured. ", _REPAIR, " restores it."))
    return _Opened(text, version.get("title") or source.title, file, source, version, tuple(notes), edited)


def _is_of_a_source(store: Store, path: Path) -> bool:
    homes = (store.root / "source", store.root / PRIVATE_SOURCES)
    return path.parent in homes and store.lookup(f"source/{path.name}") is not None


def _remarks(source: Source, version: Row) -> list[str]:
    """What to know before relying on the text, or passing it on."""
    remarks = standing_of(source.described).sentences
    if stand_in := provenance(version):
        remarks.append(f"This is {'an ' if version.get('archived_at') else ''}{stand_in}.")
    if space := version.get("imported_from"):
        remarks.append(f"It was copied from the space {one_line(space, 80)}, and not captured here.")
    if source.private:
        remarks.append("This source is private: it stays out of git, reports and exports until it is shared.")
    return remarks


def _file_named(ctx: Context, name: str) -> Path | None:
    if "://" in name or "\0" in name or len(name) > 1000:
        return None
    folders = [Path.cwd(), *([ctx.store.root] if ctx.store else [])]
    if ctx.confined:
        # A server's working directory is wherever its client happened to be.
        folders = [ctx.store.root if ctx.store else output_folder(ctx)]
    for path in (folder / Path(name).expanduser() for folder in folders):
        if os.path.isfile(path):
            path = permitted(ctx, Path(os.path.abspath(path)), writing=False)
            if ctx.store and path.is_relative_to(ctx.store.root):
                return ctx.store.layout.path(path.relative_to(ctx.store.root).as_posix())
            return path
    return None


def _open_file(ctx: Context, path: Path, progress: Progress | None) -> _Opened:
    from webspace.extract.files import read_file

    with file_errors():
        document = read_file(path, ocr=ctx.settings.ocr, progress=progress)
    inside = ctx.store and path.is_relative_to(ctx.store.root)
    file = path.relative_to(ctx.store.root).as_posix() if ctx.store and inside else str(path)
    return _Opened(SourceText(document.markdown, 1), document.title or path.name, file, notes=document.notes)


def _in_whole_text(whole: str, part: str, ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Turn offsets in the chosen pages into offsets in the source. Ranges across a gap are left out."""
    if part is whole:
        return ranges
    found = ((whole.find(part[start:end].rstrip("\n")), end - start) for start, end in ranges)
    return [(start, start + size) for start, size in found if start >= 0]
