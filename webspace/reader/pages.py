"""The answers to GET. None of them changes the space."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from urllib.parse import quote

from starlette.responses import FileResponse, Response

from webspace.context.versions import pick_version
from webspace.errors import WebspaceError
from webspace.reader.desk import Asked, Desk
from webspace.review import changes
from webspace.review.reading import texts
from webspace.review.reading.holdings import Filters
from webspace.review.reading.images import own_image
from webspace.review.reading.rendering import asset, status_badge
from webspace.review.reading.search import PAGE_SIZE, LibraryPage, library_page
from webspace.review.reading.tracing import Backing, TracedClaim
from webspace.review.typeset.page import Resolver
from webspace.store.ledger import Row, Source

_CHANGES_PER_PAGE = 20
_SCRIPTS = ("shared/marks.js", "shared/fold.js", "reader/reader.js", "reader/note.js", "reader/cite.js")
# A browser shows these without running anything of theirs as the reader. Other files are downloads.
_SHOWN_IN_PLACE = ("application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp")
# The token is part of the address, so a new run never meets an old copy.
_KEEP = {"Cache-Control": "private, max-age=86400"}


def library(desk: Desk, asked: Asked) -> Response:
    filters = Filters(*(asked[name].strip() for name in ("site", "tag", "since", "until", "state")))
    holdings, offset = desk.cache.current(), asked.number("offset")
    found, problem = LibraryPage([], 0, False), None
    try:
        found = library_page(desk.ctx, holdings, desk.notes, asked["q"], filters, offset)
    except WebspaceError as error:
        problem = error
    return desk.page(
        "library",
        400 if problem else 200,
        holdings=holdings,
        found=found,
        problem=problem,
        query=asked["q"].strip(),
        filters=vars(filters),
        offset=offset,
        page_size=PAGE_SIZE,
    )


def source(desk: Desk, asked: Asked) -> Response:
    found, version = source_and_version(desk, asked)
    claims = desk.notes.citing(found.id)
    # Of a claim's evidence, the closest sentence is enough here. Every quotation is marked.
    backings = [
        (traced, backing)
        for traced in claims
        for backing in [s for s in traced.backings if s.source.id == found.id][
            : len(traced.claim.quotations) or 1
        ]
    ]
    return desk.page(
        "source",
        source=found,
        version=version,
        text=_set_text(desk, found, version, backings, hit_line=asked.number("line")),
        backings=backings,
        is_edited=not found.removed and changes.is_edited(desk.store, found),
        note_files=desk.notes.files(),
        done=asked["done"],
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


def latest_changes(desk: Desk, asked: Asked) -> Response:
    steps, offset = changes.steps(desk.cache.current().sources), asked.number("offset")
    shown = steps[offset : offset + _CHANGES_PER_PAGE]
    return desk.page(
        "changes",
        changes=[changes.compare(desk.store, *step, for_reading=True) for step in shown],
        total=len(steps),
        offset=offset,
        page_size=_CHANGES_PER_PAGE,
    )


def stored_file(desk: Desk, asked: Asked) -> Response:
    data, name, media_type = texts.stored_file(desk.store, source_and_version(desk, asked)[1])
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


def notes(desk: Desk, _asked: Asked) -> Response:
    return desk.page("notes", notes=desk.notes.claims_by_file())


def note(desk: Desk, asked: Asked) -> Response:
    file = asked["file"]
    badge = functools.partial(_badge, desk)
    return desk.page(
        "note",
        file=file,
        text=desk.notes.typeset(file, badge, _links_from(desk, file), _images_in(desk, file)),
        claims=desk.notes.claims(file),
        missing_links=desk.notes.missing_links(file),
        pane=_pane(desk, asked),
        tried_all=asked["done"] == "tried",
    )


def evidence(desk: Desk, asked: Asked) -> Response:
    """The side of a note's page alone, for the script to put in place."""
    if pane := _pane(desk, asked):
        return desk.page("evidence", pane=pane)
    raise WebspaceError("file_not_found", "The note no longer has this claim.", "Load the page again.")


def elsewhere(desk: Desk, asked: Asked) -> Response:
    """Which other source has a claim. The search can be slow, so the claim's own source is shown first."""
    claim = next((t.claim for t in desk.notes.claims(asked["file"]) if t.key == asked["claim"]), None)
    return desk.page("elsewhere", url=claim and desk.tracer.other_source(claim))


def image(desk: Desk, asked: Asked) -> Response:
    path, media_type = own_image(desk.ctx, asked["file"])
    # An SVG that is opened by itself is a page, and must not run as one of the reader's.
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return FileResponse(path, headers={"Content-Security-Policy": policy}, media_type=media_type)


def missing(_desk: Desk, _asked: Asked) -> Response:
    raise WebspaceError("file_not_found", "The reader has no such page.", "Start from the library.")


def style(_desk: Desk, _asked: Asked) -> Response:
    return Response(asset("shared/base.css", "shared/text.css", "reader/reader.css"), 200, _KEEP, "text/css")


def script(_desk: Desk, _asked: Asked) -> Response:
    return Response(asset(*_SCRIPTS), 200, _KEEP, "text/javascript")


def source_and_version(desk: Desk, asked: Asked) -> tuple[Source, Row]:
    found = desk.store.source(asked["id"], removed=True)
    return found, pick_version(desk.store, found, asked["version"]) if asked["version"] else found.current


def _pane(desk: Desk, asked: Asked) -> dict[str, object] | None:
    claims = desk.notes.claims(asked["file"])
    traced = next((traced for traced in claims if traced.key == asked["claim"]), None)
    if traced is None:
        return None
    if not traced.backings:
        return {"claims": claims, "traced": traced, "backing": None, "text": None}
    backing = traced.backings[asked.number("passage") % len(traced.backings)]
    beside = [
        (traced, other)
        for other in traced.backings
        if (other.source.id, other.version) == (backing.source.id, backing.version)
    ]
    text = _set_text(desk, backing.source, backing.version, beside, in_pane=True)
    return {"claims": claims, "traced": traced, "backing": backing, "text": text}


def _set_text(
    desk: Desk,
    source: Source,
    version: Row,
    backings: Sequence[tuple[TracedClaim, Backing]],
    *,
    hit_line: int = 0,
    in_pane: bool = False,
) -> texts.SetText | None:
    return texts.set_text(
        desk.store,
        desk.tracer,
        source,
        version,
        backings,
        badge=None if in_pane else functools.partial(_badge, desk, in_source=True),
        hit_line=hit_line,
        id_prefix="source-" if in_pane else "",
        top_level=3 if in_pane else 2,
        image_buttons=True,
        local_address=_links_from_source(desk, source),
    )


def _badge(desk: Desk, traced: TracedClaim, in_source: bool = False) -> str:
    return status_badge(traced.claim.status, desk.links.claim(traced), traced.claim.text, in_source=in_source)


def _links_from_source(desk: Desk, source: Source) -> Resolver:
    """A link to another page that the space holds leads to the stored copy."""
    id_at = desk.cache.current().id_at

    def local_address(address: str) -> str | None:
        found = id_at.get(address.partition("#")[0])
        return desk.links.to(f"sources/{found}") if found and found != source.id else None

    return local_address


def _links_from(desk: Desk, file: str) -> Resolver:
    """A note's links to the web stay as they are. Those to other notes and to source files stay inside."""
    files = desk.notes.files()

    def local_address(address: str) -> str | None:
        target = desk.notes.linked_file(file, address)
        if target in files:
            return desk.links.to(f"notes/{target}")
        found = desk.store.index.with_file(target) if target else None
        return desk.links.source(found) if found else None

    return local_address


def _images_in(desk: Desk, file: str) -> Resolver:
    def local_image(address: str) -> str | None:
        target = desk.notes.linked_file(file, address) or ""
        try:
            own_image(desk.ctx, target)
        except (WebspaceError, OSError):
            return None
        return desk.links.to(f"images/{target}")

    return local_image
