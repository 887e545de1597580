"""Get a download's bytes into a scratch file: streamed over HTTP, or from a page in the browser."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from webspace import urls
from webspace.capture.files.destination import offered_name, split_name
from webspace.clock import Deadline
from webspace.context import viewing
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.extract.document import Document
from webspace.hints import Command, Hint, Option
from webspace.results import Progress
from webspace.settings import MEGABYTE
from webspace.store import files
from webspace.terminal import one_line

if TYPE_CHECKING:
    from webspace.net.response import Response

_RETRIES = 2
_RENDERED = {
    "markdown": (".md", "text/markdown"),
    "html": (".html", "text/html"),
    "json": (".json", "application/json"),
}


@dataclass(frozen=True)
class Limit:
    megabytes: float
    error: WebspaceError

    def check(self, size: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise self.error


@dataclass(frozen=True)
class Received:
    name: str
    final_url: str
    media_type: str
    #: Extra fields for the ledger row, if this becomes a source.
    fields: dict[str, Any] = field(default_factory=dict)
    document: Document | None = None
    notes: tuple[str, ...] = ()


def over_http(
    ctx: Context,
    url: str,
    scratch: Path,
    deadline: Deadline,
    limit: Limit,
    progress: Progress | None = None,
    headers: Mapping[str, str] | None = None,
) -> Received:
    asked = {"Accept-Encoding": "identity", **(headers or {})}
    with ctx.http.open("GET", url, deadline, asked, _RETRIES) as response:
        if response.headers.get("cf-mitigated") == "challenge":
            raise blocked.challenge_error()
        response.raise_for_status()
        _refuse_partial(response)
        name = offered_name(response.url, filename_of(response), response.media_type)
        # Many servers label a .gz file as gzip-encoded. Undoing that would change the file.
        as_served = name.lower().endswith((".gz", ".tgz", ".svgz", ".br", ".zst")) or (
            "gzip" in response.media_type or "content-encoding" not in response.headers
        )
        length = response.headers.get("content-length", "")
        total = int(length) if as_served and length.isdecimal() else None
        limit.check(total or 0)
        done = 0
        with scratch.open("xb") as file:
            for chunk in response.raw_chunks if as_served else response.chunks():
                deadline.check()
                done += len(chunk)
                limit.check(done)
                file.write(chunk)
                if progress:
                    progress(done, total, name)
            file.flush()
            os.fsync(file.fileno())
    return Received(name, urls.normalise(response.url), one_line(response.media_type, 100))


def with_cookies(
    ctx: Context, url: str, scratch: Path, deadline: Deadline, limit: Limit, progress: Progress | None
) -> Received:
    """`over_http`, with the browser's cookies for this address."""
    cookies = ctx.browser.jar.header_for(url)
    got = over_http(ctx, url, scratch, deadline, limit, progress, {"Cookie": cookies} if cookies else {})
    return replace(got, fields={"signed_in": ctx.browser.jar.is_signed_in(url) or None})


def from_browser(
    ctx: Context,
    url: str,
    type: str,
    scratch: Path,
    deadline: Deadline,
    limit: Limit,
    progress: Progress | None,
) -> Received:
    from webspace.capture import rendered
    from webspace.capture.model import TOTAL_SECONDS, Request
    from webspace.capture.planning import make_plan

    job = make_plan(ctx, Request(url, timeout=TOTAL_SECONDS, is_typed=True)).job
    try:
        snapshot, capture = rendered.in_browser(ctx, job, deadline.within(TOTAL_SECONDS))
    except WebspaceError as error:
        if error.code not in ("pdf_blocked", "binary_blocked"):
            raise
        # There is nothing to render, but the file may still need the login.
        got = with_cookies(ctx, job.url, scratch, deadline, limit, progress)
        fields = got.fields | {"render": "file"}
        note = "This is a file, not a page, so it was saved unchanged, using the browser's cookies."
        return Received(got.name, got.final_url, got.media_type, fields, notes=(note,))
    document = capture.document
    if type == "html":
        # A byte order mark overrides the page's <meta charset>, which is wrong once it is saved as UTF-8.
        data = snapshot.html.encode("utf-8" if snapshot.html.isascii() else "utf-8-sig", errors="replace")
    elif type == "json":
        about: dict[str, object] = {"title": document.title, "url": capture.final_url}
        data = f"{viewing.as_json(document.markdown, about)}\n".encode(errors="replace")
    else:
        data = document.markdown.encode(errors="replace")
    limit.check(len(data))
    files.write_synced(scratch, data)
    suffix, media_type = _RENDERED[type]
    stem = split_name(offered_name(capture.final_url, None, "text/html"))[0]
    notes = capture.notes
    if capture.cut and type != "html":
        notes += (
            Hint(
                f"The text stops at a size limit (fetch.max_{capture.cut}_mb); ",
                Option("type", "html"),
                " gets all of it.",
            ),
        )
    if blocked.is_login_form(document):
        notes += (
            Hint(
                "The page is a sign-in form. Sign in with ",
                Command("login", "URL"),
                " to get what is behind it.",
            ),
        )
    fields = {"render": type, "signed_in": capture.signed_in or None}
    name = offered_name(capture.final_url, stem + suffix, media_type)
    return Received(name, capture.final_url, media_type, fields, None if type == "html" else document, notes)


def _refuse_partial(response: Response) -> None:
    span = re.fullmatch(r"bytes 0-(\d{1,19})/(\d{1,19})", response.headers.get("content-range", ""))
    is_whole = span is not None and int(span[1]) + 1 == int(span[2])
    if response.status in (202, 204, 205) or (response.status == 206 and not is_whole):
        raise not_the_whole_file(response)


def not_the_whole_file(response: Response) -> WebspaceError:
    return WebspaceError(
        "http_error",
        f"{urls.host(response.url)} answered HTTP {response.status}, which is not the whole file.",
        Hint("Try again later; ", Command("request"), " shows the answer."),
        response.status,
    )


def filename_of(response: Response) -> str | None:
    # RFC 6266 §4.3: filename* outranks filename. The standard library takes them the other way round.
    extended = re.search(r"filename\*\s*=\s*\"?utf-8'[^']*'([^;\"]+)", _disposition(response), re.I)
    return unquote(extended[1]) if extended else response.filename and unquote(response.filename)


def _disposition(response: Response) -> str:
    return str(response.headers.get("content-disposition", ""))
