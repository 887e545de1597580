"""The answers to GET about the space as a whole. No GET changes the space."""

from __future__ import annotations

from starlette.responses import Response

from webspace.errors import WebspaceError
from webspace.reader.desk import KEEP, Asked, Desk
from webspace.review import changes
from webspace.review.reading.rendering import asset
from webspace.review.reading.search import PAGE_SIZE, LibraryPage, at_sought, library_page

_CHANGES_PER_PAGE = 20
_SCRIPTS = ("reader", "drafts", "selection", "printed", "library", "source", "cite", "note")


def library(desk: Desk, asked: Asked) -> Response:
    holdings, filters, offset = desk.cache.current(), asked.filters(), asked.number("offset")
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
        sought=at_sought(asked["q"]),
        search=asked.search(),
        filters=vars(filters),
        offset=offset,
        page_size=PAGE_SIZE,
    )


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


def missing(_desk: Desk, _asked: Asked) -> Response:
    raise WebspaceError("file_not_found", "The reader has no such page.", "Start from the library.")


def style(_desk: Desk, _asked: Asked) -> Response:
    return Response(asset("shared/base.css", "shared/text.css", "reader/reader.css"), 200, KEEP, "text/css")


def script(_desk: Desk, _asked: Asked) -> Response:
    own = (f"reader/{name}.js" for name in _SCRIPTS)
    return Response(
        asset("shared/marks.js", "shared/wide.js", "shared/fold.js", *own), 200, KEEP, "text/javascript"
    )
