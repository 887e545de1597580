"""Page through a source, or a document on disk, with no network."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path

from webspace.context import viewing
from webspace.context.context import Context
from webspace.context.paths import output_folder, permitted
from webspace.context.versions import pick_version, text_of
from webspace.context.viewing import ViewOptions
from webspace.errors import WebspaceError, file_errors, require
from webspace.hints import Call, Command, Hint, Option, joined
from webspace.results import Progress, Result
from webspace.store.source_file import SourceText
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
    _view: str = field(default="", repr=False)

    def __str__(self) -> str:
        return "".join(f"Note: {note}\n\n" for note in self.notes) + self._view


@dataclass(frozen=True)
class _Opened:
    text: SourceText
    title: str
    file: str
    id: str | None = None
    url: str | None = None
    blob: str | None = None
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
    text = opened.text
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
        return Call("read", opened.id or str(source), section=section, pages=pages, at=at, offset=offset)

    if outline:
        listing, more = views.outline(
            [h for h in headings(body) if options.offset <= h.offset < stop], budget
        )
        selection = viewing.Selection(listing, [], more is not None, more)
        exact, way_on = listing, ""
        view = listing or "This text has no headings."
        view += "" if more is None else f"\n[More headings: the same again from offset {more}]"
    else:
        selection = viewing.select(ctx, text, options, budget, opened.url or "", stop)
        is_slice = links == "all" and (selection.next_offset is not None or not selection.truncated)
        exact = printable(body[slice(*selection.ranges[0])]) if is_slice else selection.markdown
        saved_to = opened.file if not at else f"the history of {opened.file}"
        footer, way_on = viewing.footer(body, selection, budget, read_on, saved_to, stop)
        view = joined("\n\n", [selection.markdown.rstrip("\n"), footer])
    ctx.log(
        "read",
        url=opened.url,
        status="ok",
        id=opened.id,
        file=opened.file,
        chars=len(opened.text.body),
        shown=selection.shown,
        ranges=_in_whole_text(opened.text.body, body, selection.ranges),
        blob=opened.blob,
    )
    return Excerpt(
        id=opened.id,
        url=opened.url,
        title=one_line(opened.title),
        file=opened.file,
        chars=len(body),
        offset=options.offset,
        truncated=selection.truncated,
        next_offset=selection.next_offset,
        text=exact,
        notes=[*opened.notes, *selection.notes],
        edited=opened.edited,
        _view=view,
        _way_on=way_on,
    )


def _open(ctx: Context, name: str, at: str | None, progress: Progress | None) -> _Opened:
    store = ctx.store
    path = None if at else _file_named(ctx, name)
    # A name may be both a file and an address or id prefix. The file is read, unless it is a source's own.
    if path and not (store and path.parent == store.root / "source" and store.lookup(f"source/{path.name}")):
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
    notes = (
        (Hint("This file was edited after it was captured. ", _REPAIR, " restores it."),) if edited else ()
    )
    title = version.get("title") or source.title
    return _Opened(text, title, file, source.id, source.url, version.get("blob"), notes, edited)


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
