"""The answers to GET about one source: its text, its changes, its file and its printed pages."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import quote

from starlette.responses import FileResponse, Response

from webspace.audit.captured import captured_text
from webspace.context.versions import pick_version
from webspace.errors import WebspaceError
from webspace.reader.desk import KEEP, Asked, Desk
from webspace.reader.gate import INERT
from webspace.review import changes
from webspace.review.reading import texts
from webspace.review.reading.images import source_image
from webspace.review.reading.landing import Landing, landing
from webspace.review.reading.printed import page_picture, printed_page
from webspace.review.reading.rendering import status_badge
from webspace.review.reading.search import LibraryEntry, at_sought, library_page
from webspace.review.typeset.page import Setting
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText

# A browser shows these without running anything of theirs as the reader. Other files are downloads.
_SHOWN_IN_PLACE = ("application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp")


def source(desk: Desk, asked: Asked, unsaved_note: str | None = None) -> Response:
    """`unsaved_note` is one that the user typed, and that would have replaced a newer one."""
    found, version = _source_and_version(desk, asked)
    # Of a claim's evidence, the closest sentence is enough here. Every quotation is marked.
    backings = [
        (traced, backing)
        for traced in desk.notes.citing(found.id)
        for backing in [s for s in traced.backings if s.source.id == found.id][
            : len(traced.claim.quotations) or 1
        ]
    ]
    is_edited = not found.removed and changes.is_edited(desk.store, found)
    entries: Sequence[LibraryEntry] = ()
    if asked["q"].strip() and version == found.current:
        search = (asked["q"], asked.filters(), asked.number("offset"))
        entries = library_page(desk.ctx, desk.cache.current(), desk.notes, *search).entries
    place = next((n for n, entry in enumerate(entries) if entry.source.id == found.id), None)
    hits = Landing([], None) if place is None else _landing(desk, asked, entries[place], is_edited)
    text = texts.set_text(
        desk.store,
        desk.tracer,
        found,
        version,
        setting_for(desk, found, version),
        backings,
        badge=lambda traced: status_badge(traced, desk.links.claim(traced), in_source=True),
        hits=hits.marks,
        edited=hits.edited,
    )
    return desk.page(
        "source",
        200 if unsaved_note is None else 409,
        source=found,
        version=version,
        text=text,
        backings=backings,
        is_edited=is_edited,
        hits=hits,
        search=asked.search(),
        found_before=entries[: place or 0][-1:],
        found_after=entries[(place or 0) + 1 :][:1],
        note_files=desk.notes.own_files(),
        unsaved_note=unsaved_note,
        old_note=asked["old_note"],
        done=asked["done"],
    )


def setting_for(desk: Desk, source: Source, version: Row) -> Setting:
    id_at = desk.cache.current().id_at

    def stored_copy(address: str) -> str | None:
        found = id_at.get(address.partition("#")[0])
        return desk.links.to(f"sources/{found}") if found and found != source.id else None

    def kept_copy(address: str) -> str | None:
        is_kept = source_image(desk.store, source, version, address)
        return desk.links.source(source, "image", url=address) if is_kept else None

    def page_address(number: int) -> str:
        return desk.links.text(source, version, "printed", page=number)

    return Setting(
        is_interactive=True,
        local_address=stored_copy,
        local_image=kept_copy,
        page_address=page_address if texts.is_pdf(version) else None,
    )


def diff(desk: Desk, asked: Asked) -> Response:
    """Between two versions or, with none named, between the capture and the file as edited by hand."""
    found = desk.store.source(asked["id"], removed=True)
    if asked["old"] or asked["new"]:
        old, new = (pick_version(desk.store, found, asked[name]) for name in ("old", "new"))
        return desk.page(
            "diff", source=found, change=changes.compare(desk.store, found, old, new, for_reading=True)
        )
    return desk.page("diff", source=found, change=changes.hand_edit(desk.store, found, for_reading=True))


def stored_file(desk: Desk, asked: Asked) -> Response:
    data, name, media_type = texts.stored_file(desk.store, _source_and_version(desk, asked)[1])
    if name.endswith(".md"):
        return Response(data, media_type="text/plain")
    in_place = media_type in _SHOWN_IN_PLACE
    headers = {
        "Content-Disposition": f"{'inline' if in_place else 'attachment'}; filename*=UTF-8''{quote(name)}"
    }
    if in_place:  # the pages' policy would block the browser's own viewer
        headers["Content-Security-Policy"] = (
            "default-src 'self'; script-src 'none'; style-src 'unsafe-inline'"
        )
    return Response(data, headers=headers, media_type=media_type if in_place else "application/octet-stream")


def image(desk: Desk, asked: Asked) -> Response:
    if kept := source_image(desk.store, *_source_and_version(desk, asked), asked["url"]):
        return FileResponse(kept[0], headers=INERT, media_type=kept[1])
    raise WebspaceError("file_not_found", "That picture was not kept.", "Load the page again.")


def printed(desk: Desk, asked: Asked) -> Response:
    """A PDF's page with a passage marked, for the script to put beside the text."""
    found, version = _source_and_version(desk, asked)
    passage = (asked["words"], asked.number("line"), asked.number("nth"))
    page = printed_page(desk.store, version, asked.number("page"), *passage)
    return desk.page("printed", source=found, version=version, page=page, has_words=bool(asked["words"]))


def picture(desk: Desk, asked: Asked) -> Response:
    """The address names the version by its content, so the browser may keep the picture."""
    version = _source_and_version(desk, asked)[1]
    return Response(page_picture(desk.store, version, asked.number("page")), 200, KEEP, "image/png")


def _source_and_version(desk: Desk, asked: Asked) -> tuple[Source, Row]:
    found = desk.store.source(asked["id"], removed=True)
    return found, pick_version(desk.store, found, asked["version"]) if asked["version"] else found.current


def _landing(desk: Desk, asked: Asked, entry: LibraryEntry, is_edited: bool) -> Landing:
    captured = captured_text(desk.store, entry.source.current)
    searched = desk.store.text(entry.source) if is_edited else captured or SourceText("", 1)
    return landing(entry.hits, searched, captured, asked.number("at"), at_sought(asked["q"]))
