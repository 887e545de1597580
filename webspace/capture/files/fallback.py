"""When a plain request for a file fails as that for a page might, get the file through the browser."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path

from webspace import urls
from webspace.capture.files import receive
from webspace.capture.files.destination import offered_name
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.results import Progress
from webspace.settings import MEGABYTE
from webspace.terminal import one_line


def receive_file(
    ctx: Context, url: str, scratch: Path, deadline: Deadline, limit: receive.Limit, progress: Progress | None
) -> receive.Received:
    try:
        got = receive.over_http(ctx, url, scratch, deadline, limit, progress)
        _refuse_challenge(got, scratch)
        return got
    except WebspaceError as error:
        # A server that started to send the file has nothing against this client.
        was_cut = scratch.exists() and error.code != "challenge"
        if was_cut or not deadline.left():
            raise
        _get_browser_through(ctx, url, deadline, error)
        cause = f"HTTP {error.status}" if error.status else error.code
    got = _save_in_browser(ctx, url, scratch, deadline, limit, progress)
    _refuse_challenge(got, scratch)
    return dataclasses.replace(
        got, notes=(f"A plain request failed ({cause}), so the browser was used.", *got.notes)
    )


def _refuse_challenge(got: receive.Received, scratch: Path) -> None:
    if got.media_type == "text/html" and scratch.stat().st_size < MEGABYTE // 4:
        from webspace.extract.convert import convert

        html = scratch.read_bytes()
        if (error := blocked.stand_in(convert(html), html)) and error.code == "challenge":
            raise error


def _get_browser_through(ctx: Context, url: str, deadline: Deadline, failure: WebspaceError) -> None:
    """Visit the address by `fetch`'s rules, which lets a bot check clear. Raises what `fetch` would."""
    from webspace.capture import rendered
    from webspace.capture.model import TOTAL_SECONDS, Attempt, Request
    from webspace.capture.planning import make_plan

    plan = make_plan(ctx, Request(url, scroll=0, tool="download"))
    attempt = Attempt(dataclasses.replace(plan, deadline=deadline.within(TOTAL_SECONDS)), error=failure)
    if not rendered.needs_browser(attempt):
        raise failure
    error = rendered.try_browser(ctx, attempt).error
    if error and error.code not in ("pdf_blocked", "binary_blocked"):
        raise error


def _save_in_browser(
    ctx: Context, url: str, scratch: Path, deadline: Deadline, limit: receive.Limit, progress: Progress | None
) -> receive.Received:
    import httpx

    from webspace.net.browser.machine import has_display
    from webspace.net.browser.model import Visit
    from webspace.net.response import Response

    with scratch.open("wb") as file:

        def write(chunk: bytes) -> None:
            limit.check(file.tell() + len(chunk))
            file.write(chunk)
            if progress:
                progress(file.tell(), None, "through the browser")

        snapshot = ctx.browser.visit(Visit(url, save=write), deadline)
        if snapshot.status == 403 and has_display():
            snapshot = ctx.browser.visit(Visit(url, save=write, visible=True), deadline)
        file.flush()
        os.fsync(file.fileno())
    headers = httpx.Headers(dict(snapshot.headers), encoding="utf-8")
    response = Response(snapshot.url, snapshot.status, headers, iter(()))
    response.raise_for_status()
    if snapshot.status != 200:
        raise receive.not_the_whole_file(response)
    name = offered_name(response.url, receive.filename_of(response), response.media_type)
    fields = {"signed_in": ctx.browser.jar.is_signed_in(url) or None}
    is_checked = "content-length" in headers and "content-encoding" not in headers
    notes = (
        () if is_checked else ("The server gave no size, so the browser cannot tell if the file is whole.",)
    )
    media_type = one_line(response.media_type, 100)
    return receive.Received(name, urls.normalise(response.url), media_type, fields, notes=notes)
