"""What the reader's pages share: the space, what has been read of it, and how a request is answered."""

from __future__ import annotations

import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from webspace import clock
from webspace.errors import WebspaceError, file_errors, require
from webspace.reader.links import Links
from webspace.review.reading.holdings import HoldingsCache
from webspace.review.reading.notes import Notes
from webspace.review.reading.rendering import render
from webspace.review.reading.tracing import Tracer
from webspace.settings import MEGABYTE
from webspace.space import Space
from webspace.terminal import one_line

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


class Desk:
    def __init__(self, space: Space, base: str) -> None:
        self.space = space
        self.ctx = space._context
        # A request names files as a model does: only those of the space, and from its top.
        self.ctx.confined = True
        self.store = self.ctx.require_store()
        self.cache = HoldingsCache(self.store)
        self.tracer = Tracer(self.ctx)
        self.notes = Notes(self.ctx, self.cache, self.tracer)
        self.links = Links(base, self.tracer)
        #: Set when the server stops, which cancels the work in hand.
        self.closing = threading.Event()

    def prepare(self) -> None:
        """Read the sources and audit the notes before a page needs them. That page reports any failure."""
        with suppress(WebspaceError, OSError), clock.cancellable(self.closing):
            self.cache.current()
            self.notes.claims_by_file()

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        common = {"links": self.links, "name": self.store.name, "topic": self.store.topic}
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
                status = 404 if error.code in _NOT_THERE else 400
                if request.headers.get("accept") == "application/json":
                    return JSONResponse({"error": error.to_dict()}, status)
                return self.page("error", status, error=error, url=asked["url"])

        return answer


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        require(len(body) <= MEGABYTE, "The form is over 1 MB.", "Send less text.")
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return {name: value.replace("\r\n", "\n") for name, value in fields}
