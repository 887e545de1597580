"""The answers to POST. Each calls one operation."""

from __future__ import annotations

from dataclasses import replace

from starlette.responses import JSONResponse, RedirectResponse, Response

from webspace.audit.cite import cite as cite_source
from webspace.audit.claim_links import capture_links as capture_missing
from webspace.audit.verdicts.recording import verdict as record_verdict
from webspace.capture.files.mixed_batch import MixedBatch
from webspace.capture.model import Request
from webspace.errors import WebspaceError, require
from webspace.library.sources import tag, tag_names
from webspace.reader import source_pages
from webspace.reader.desk import Asked, Desk
from webspace.results import Failure
from webspace.review.reading.images import as_address, remote_image
from webspace.review.reading.wording import names_option

_WANTS_A_LOGIN = (401, 403)
_GONE = (404, 410)


def capture(desk: Desk, asked: Asked) -> Response:
    """Always visits the page. It uses a login only if the user says so, or did for this source."""
    require(asked["url"].strip(), "There is no address to capture.", "Paste one first.")
    url = desk.ctx.address(asked["url"].strip())
    known = desk.store.index.for_url(url)
    request = Request(
        url,
        revisit=True,
        accept=bool(asked["accept"]),
        signed_in=bool(asked["signed_in"] or (known and known.current.get("signed_in"))),
        archived="always" if asked["archived"] else "never",
    )
    with MixedBatch(desk.ctx, None, None, 1) as batch:
        ((_, outcome),) = batch.run([request])
    if isinstance(outcome, Failure):
        return _failed(desk, outcome.error, "capture", asked)
    assert outcome.source, "in a space, a capture has a source"
    return RedirectResponse(desk.links.source(outcome.source, done=outcome.reason or outcome.status), 303)


def refresh(desk: Desk, asked: Asked) -> Response:
    source = desk.store.source(asked["id"])
    revisits = desk.space.refresh([source.id], accept=bool(asked["accept"])).sources
    require(revisits, "This source has no address to visit.", "Add the file again to store a new version.")
    revisit = next((each for each in revisits if each.id == source.id), revisits[0])
    if revisit.failed and revisit.error:
        return _failed(
            desk, revisit.error, f"sources/{source.id}/refresh", asked, held=revisit.status == "held"
        )
    return RedirectResponse(desk.links.source(source, done=revisit.reason or revisit.status), 303)


def _failed(desk: Desk, error: WebspaceError, action: str, asked: Asked, *, held: bool = False) -> Response:
    """Why it failed, with a button for each way on. A button is a label and the field that it sets."""
    ways = [("Try again", "again")]
    if held or names_option(error.hint, "accept"):
        ways.append(("Store it anyway", "accept"))
    if action == "capture" and not asked["signed_in"]:
        if error.code == "login_required" or error.status in _WANTS_A_LOGIN:
            ways.append(("Capture with my login, as a private source", "signed_in"))
        if error.status in _GONE and not asked["archived"]:
            ways.append(("Take an archived copy", "archived"))
    kept = {name: asked[name] for name in ("url", "signed_in", "archived") if asked[name]}
    return desk.page("error", 400, error=error, url=asked["url"], retry=(action, kept, ways))


def capture_links(desk: Desk, asked: Asked) -> Response:
    """All of a note's missing links, or one of one claim. They came from a file, so no login is used."""
    file = asked["file"]
    note = desk.notes.audited(file)
    report = note.report
    if asked["link"]:
        traced = desk.claim(asked)
        written = report.claims[traced.number]
        chosen = [
            url
            for url, link in zip(written.urls, traced.claim.links, strict=False)
            if link.url == asked["link"]
        ]
        report = replace(report, claims=[replace(written, urls=chosen)])

    def progress(done: int, total: int | None, address: str) -> None:
        desk.capturing[file] = {"done": done, "total": total, "waiting": address}

    try:
        capture_missing(desk.ctx, [report], progress=progress)
    finally:
        desk.capturing.pop(file, None)
    if asked["claim"]:
        return RedirectResponse(desk.links.claim_in(file, asked["claim"]), 303)
    return RedirectResponse(desk.links.to(f"notes/{file}", done="tried"), 303)


def verdict(desk: Desk, asked: Asked) -> Response:
    traced, evidence = desk.claim(asked), asked["evidence"].strip()
    record_verdict(
        desk.ctx,
        traced.claim,
        asked["value"],
        evidence=evidence or None,
        source=asked["source"] if evidence else None,
        comment=asked["comment"].strip() or None,
    )
    return RedirectResponse(desk.links.claim_in(asked["file"], asked["next"] or traced.key), 303)


def annotate(desk: Desk, asked: Asked) -> Response:
    """Only what was changed in the form is saved, so that an agent's edits since it was shown are kept."""
    tags, old_tags = (set(tag_names(asked[name])) for name in ("tags", "old_tags"))
    # `shown_note` is the newer one that a conflict has just shown. A draft does not keep it.
    typed, old_note = asked["note"].strip(), asked.values.get("shown_note", asked["old_note"]).strip()
    with desk.store.writer.locked():
        newer = desk.store.source(asked["id"]).note.replace("\r\n", "\n").strip()
        is_conflict = typed != old_note and newer not in (old_note, typed)
        note = None if is_conflict or typed == old_note else typed
        saved = tag(desk.ctx, asked["id"], sorted(tags - old_tags), remove=sorted(old_tags - tags), note=note)
    if is_conflict:
        return source_pages.source(desk, asked, unsaved_note=typed)
    back = desk.links.to(f"sources/{saved.id}", version=asked["version"], done="saved")
    return RedirectResponse(f"{back}#annotate", 303)


def cite(desk: Desk, asked: Asked) -> Response:
    to = asked["to"].strip() or None
    cited = cite_source(
        desk.ctx,
        asked["id"],
        asked["quote"],
        at=asked["version"] or None,
        to=to,
        comment=(to and asked["comment"].strip()) or None,
        place=(asked.number("line"), asked.number("nth")),
    )
    return JSONResponse({"citation": cited.citation})


def load_image(desk: Desk, asked: Asked) -> Response:
    return JSONResponse({"src": as_address(*remote_image(desk.ctx, asked["url"]))})
