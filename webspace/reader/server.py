"""Serve the reader on loopback."""

from __future__ import annotations

import logging
import os
import secrets
import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.notes.files import Names
from webspace.reader import actions, note_pages, pages, source_pages
from webspace.reader.desk import Desk
from webspace.reader.gate import Gate
from webspace.space import Space
from webspace.terminal import one_line

_PAGES = {
    "/": pages.library,
    "/changes": pages.latest_changes,
    "/notes": note_pages.notes,
    "/notes/{file:path}": note_pages.note,
    "/evidence/{file:path}": note_pages.evidence,
    "/elsewhere/{file:path}": note_pages.elsewhere,
    "/capturing/{file:path}": note_pages.capturing,
    "/images/{file:path}": note_pages.image,
    "/sources/{id}": source_pages.source,
    "/sources/{id}/diff": source_pages.diff,
    "/sources/{id}/file": source_pages.stored_file,
    "/sources/{id}/image": source_pages.image,
    "/sources/{id}/printed": source_pages.printed,
    "/sources/{id}/page.png": source_pages.picture,
    "/reader.css": pages.style,
    "/reader.js": pages.script,
}
_ACTIONS = {
    "/capture": actions.capture,
    "/capture-links/{file:path}": actions.capture_links,
    "/verdict/{file:path}": actions.verdict,
    "/sources/{id}/refresh": actions.refresh,
    "/image": actions.load_image,
    "/sources/{id}/annotate": actions.annotate,
    "/sources/{id}/cite": actions.cite,
}


def _report_fault(_request: Request, fault: Exception) -> Response:
    message = f"The reader failed, which is a fault in webspace: {one_line(repr(fault))}"
    logging.getLogger("webspace").warning("%s", message)
    return PlainTextResponse(message, 500)


class ReaderServer:
    """Listens from the moment that it is made, so `url` may be opened before `serve` is called."""

    def __init__(self, space: Space, port: int = 0, files: Names = ()) -> None:
        token = secrets.token_urlsafe(18)
        self._desk = desk = Desk(space, f"/{token}", files)
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            message = f"The reader cannot listen on port {port}: {os.strerror(error.errno or 0)}."
            hint = Hint("Leave out ", Option("port"), " to take any free one.")
            raise WebspaceError("port_unavailable", message, hint) from None
        port = self._socket.getsockname()[1]
        first_page = "notes" if desk.named else ""
        if len(desk.named) == 1:
            first_page = f"notes/{next(iter(desk.named))}"
        self.url = f"http://127.0.0.1:{port}{desk.links.to(first_page)}"
        routes = [Route(path, desk.endpoint(view)) for path, view in _PAGES.items()]
        routes += [Route(path, desk.endpoint(act), methods=["POST"]) for path, act in _ACTIONS.items()]
        app = Starlette(
            routes=[Mount(f"/{token}", routes=routes)],
            exception_handlers={404: desk.endpoint(pages.missing), 500: _report_fault},
        )
        self._server = uvicorn.Server(
            uvicorn.Config(
                Gate(app, token, port),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=1,
            )
        )

    def serve(self) -> None:
        """Answer requests until `stop` is called or the process is interrupted."""
        threading.Thread(target=self._desk.prepare, daemon=True).start()
        try:
            self._server.run([self._socket])
        finally:
            self._desk.closing.set()
            self._socket.close()

    def stop(self) -> None:
        self._server.should_exit = True
