"""The answers to GET about notes and reports: their claims, and the source of one beside them."""

from __future__ import annotations

from dataclasses import replace

from starlette.responses import FileResponse, JSONResponse, Response

from webspace.errors import WebspaceError
from webspace.reader.desk import Asked, Desk
from webspace.reader.gate import INERT
from webspace.reader.source_pages import setting_for
from webspace.review.reading.images import own_image
from webspace.review.reading.rendering import status_badge
from webspace.review.reading.texts import set_text
from webspace.review.reading.tracing import TracedClaim, claim_marks
from webspace.review.typeset.page import Resolver, Setting, typeset


def notes(desk: Desk, _asked: Asked) -> Response:
    return desk.page("notes", notes=desk.notes.claims_by_file())


def note(desk: Desk, asked: Asked) -> Response:
    file = asked["file"]
    audited = desk.notes.audited(file)
    badges = (status_badge(traced, desk.links.claim(traced), in_source=False) for traced in audited.claims)
    setting = Setting(
        top_level=1,
        is_interactive=True,
        local_address=_links_from(desk, file),
        local_image=_images_in(desk, file),
    )
    traced = audited.claim(asked["claim"])
    return desk.page(
        "note",
        file=file,
        text=typeset(audited.report.text, claim_marks(audited.claims, badges), setting),
        claims=audited.claims,
        skipped=audited.report.skipped,
        pane=traced and _pane(desk, audited.claims, traced, asked.number("passage")),
        tried_all=asked["done"] == "tried",
    )


def evidence(desk: Desk, asked: Asked) -> Response:
    """The side of a note's page alone, for the script to put in place."""
    claims = desk.notes.audited(asked["file"]).claims
    return desk.page("evidence", pane=_pane(desk, claims, desk.claim(asked), asked.number("passage")))


def elsewhere(desk: Desk, asked: Asked) -> Response:
    """Which other source has a claim. The search can be slow, so the claim's own source is shown first."""
    audited = desk.notes.audited(asked["file"])
    traced = audited.claim(asked["claim"])
    return desk.page("elsewhere", url=traced and desk.tracer.other_source(audited.report, traced))


def capturing(desk: Desk, asked: Asked) -> Response:
    """How far the capture of a note's links has come."""
    return JSONResponse(desk.capturing.get(asked["file"], {}))


def image(desk: Desk, asked: Asked) -> Response:
    path, media_type = own_image(desk.ctx, asked["file"])
    return FileResponse(path, headers=INERT, media_type=media_type)


def _pane(desk: Desk, claims: list[TracedClaim], traced: TracedClaim, passage: int) -> dict[str, object]:
    if not traced.backings:
        return {"claims": claims, "traced": traced, "backing": None, "text": None}
    backing = traced.backings[passage % len(traced.backings)]
    source, version = backing.source, backing.version
    beside = [(traced, other) for other in traced.backings if other.version == version]
    setting = replace(setting_for(desk, source, version), id_prefix="source-", top_level=3)
    text = set_text(desk.store, desk.tracer, source, version, setting, beside)
    return {"claims": claims, "traced": traced, "backing": backing, "text": text}


def _links_from(desk: Desk, file: str) -> Resolver:
    """A note's links to the web stay as they are. Those to other notes and to source files stay inside."""
    files = desk.notes.own_files()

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
