"""What the reader's pages share: the space, what has been read of it, and how a request is answered."""

from __future__ import annotations

import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from webspace import clock, urls
from webspace.errors import WebspaceError, file_errors, require
from webspace.notes.files import Names
from webspace.reader.links import Links
from webspace.results import worded
from webspace.review.reading.holdings import Filters, HoldingsCache
from webspace.review.reading.notes import Notes
from webspace.review.reading.rendering import render
from webspace.review.reading.tracing import TracedClaim, Tracer, named_reports
from webspace.review.reading.wording import PageWording
from webspace.settings import MEGABYTE
from webspace.space import Space
from webspace.terminal import one_line

#: For what never changes at its address. The token is part of that, so a new run never meets an old copy.
KEEP = {"Cache-Control": "private, max-age=86400"}

_NOT_THERE = ("unknown_source", "unknown_version", "file_not_found", "version_unavailable")


@dataclass(frozen=True)
class Asked:
    """The values of a request, from its query, its form and its path. A missing one is empty."""

    values: Mapping[str, str]

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str) -> int:
        text = self[name] or "0"
        is_number = text.isascii() and text.isdigit() and len(text) < 10
        require(is_number, f"{name} cannot be {one_line(text, 40)!r}.", "Give a whole number.")
        return int(text)

    def filters(self) -> Filters:
        return Filters(*(self[each.name].strip() for each in fields(Filters)))

    def search(self) -> dict[str, str]:
        """The values that make up a page of the library, for a link to pass on."""
        return {"q": self["q"].strip(), "offset": self["offset"], **vars(self.filters())}


class Desk:
    def __init__(self, space: Space, base: str, files: Names) -> None:
        self.space = space
        space._wording = PageWording()
        self.ctx = space._context
        #: The reports that the user named, by the names that the reader gives them.
        self.named = named_reports(self.ctx, files)
        # A request names files as a model does: only those of the space, and from its top.
        self.ctx.confined = True
        self.store = self.ctx.require_store()
        self.cache = HoldingsCache(self.store)
        self.tracer = Tracer(self.ctx)
        self.notes = Notes(self.ctx, self.cache, self.tracer, self.named)
        self.links = Links(base, self.tracer)
        #: By a note's name, how far the capture of its links has come.
        self.capturing: dict[str, dict[str, object]] = {}
        for path in self.named.values():
            self.tracer.read(path)  # one that cannot be read is an error in the terminal
        #: Set when the server stops, which cancels the work in hand.
        self.closing = threading.Event()

    def prepare(self) -> None:
        """Read the sources and audit the notes before a page needs them. That page reports any failure."""
        with suppress(WebspaceError, OSError), clock.cancellable(self.closing):
            self.cache.current()
            self.notes.claims_by_file()

    def claim(self, asked: Asked) -> TracedClaim:
        if traced := self.notes.audited(asked["file"]).claim(asked["claim"]):
            return traced
        raise WebspaceError("file_not_found", "The note no longer has this claim.", "Load the page again.")

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        common = {"links": self.links, "name": self.store.name, "topic": self.store.topic}
        common["space_id"] = urls.name_id(str(self.store.root))
        return HTMLResponse(render(f"reader/{template}.html", **common, **values), status)

    def endpoint(self, view: Callable[[Desk, Asked], Response]) -> Callable[..., Awaitable[Response]]:
        """Operations block, so each view runs in a thread."""

        def run(asked: Asked) -> Response:
            with file_errors(), clock.cancellable(self.closing):
                return view(self, asked)

        async def answer(request: Request, _not_found: Exception | None = None) -> Response:
            asked = Asked({})
            try:
                asked = Asked({**request.query_params, **await _form(request), **request.path_params})
                return await run_in_threadpool(run, asked)
            except WebspaceError as error:
                worded(error, PageWording())
                status = 404 if error.code in _NOT_THERE else 400
                if request.headers.get("accept") == "application/json":
                    return JSONResponse({"error": error.to_dict()}, status)
                return self.page("error", status, error=error, url=asked["url"], retry=None)

        return answer


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        require(len(body) <= MEGABYTE, "The form is over 1 MB.", "Send less text.")
    pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return {name: value.replace("\r\n", "\n") for name, value in pairs}
