"""The answers to POST. Each calls one operation."""

from __future__ import annotations

import base64

from starlette.responses import JSONResponse, RedirectResponse, Response

from webspace.errors import require
from webspace.library.sources import tag_names
from webspace.reader.desk import Asked, Desk
from webspace.results import Failure
from webspace.review.reading.images import remote_image


def capture(desk: Desk, asked: Asked) -> Response:
    """Leads to the new source or, if it was captured for a claim, back to that claim."""
    require(asked["url"].strip(), "There is no address to capture.", "Paste one first.")
    # A brief fetch has no view, so the log does not say that an agent was shown the page.
    (page,) = desk.space.fetch_many([asked["url"].strip()], brief=True, documents=True)
    if isinstance(page, Failure):
        raise page.error
    if asked["note"]:
        return RedirectResponse(desk.links.claim_in(asked["note"], asked["claim"]), 303)
    return RedirectResponse(desk.links.to(f"sources/{page.id}", done=page.status), 303)


def capture_links(desk: Desk, asked: Asked) -> Response:
    if missing := desk.notes.missing_links(asked["file"]):
        desk.space.fetch_many(missing, brief=True, documents=True)
    return RedirectResponse(desk.links.to(f"notes/{asked['file']}", done="tried"), 303)


def annotate(desk: Desk, asked: Asked) -> Response:
    """Only what was changed in the form is saved, so that an agent's edits since it was shown are kept."""
    tags, old_tags = (set(tag_names(asked[name])) for name in ("tags", "old_tags"))
    note = None if asked["note"] == asked["old_note"] else asked["note"].strip()
    saved = desk.space.tag(asked["id"], sorted(tags - old_tags), remove=sorted(old_tags - tags), note=note)
    back = desk.links.to(f"sources/{saved.id}", version=asked["version"], done="saved")
    return RedirectResponse(f"{back}#annotate", 303)


def cite(desk: Desk, asked: Asked) -> Response:
    to = asked["to"].strip() or None
    cited = desk.space.cite(
        asked["id"],
        asked["quote"],
        at=asked["version"] or None,
        to=to,
        comment=(to and asked["comment"].strip()) or None,
    )
    return JSONResponse({"citation": cited.citation})


def load_image(desk: Desk, asked: Asked) -> Response:
    data, media_type = remote_image(desk.ctx, asked["url"])
    return JSONResponse({"src": f"data:{media_type};base64,{base64.b64encode(data).decode()}"})
