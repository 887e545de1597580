"""When a plain request for a file fails as that for a page might, get the file through the browser."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from typing import Literal

from webspace import urls
from webspace.capture.files import receive
from webspace.capture.files.destination import offered_name
from webspace.capture.model import TOTAL_SECONDS, Attempt, Request
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked, sniff
from webspace.results import Progress
from webspace.settings import MEGABYTE
from webspace.terminal import one_line

#: When a download has the user's logins: never, if it comes to the browser, or from the first request on.
Logins = Literal["never", "in_browser", "always"]


def logins_for(request: Request) -> Logins:
    if request.signed_in:
        return "always"
    return "in_browser" if request.is_typed else "never"


def receive_file(
    ctx: Context,
    url: str,
    scratch: Path,
    deadline: Deadline,
    limit: receive.Limit,
    progress: Progress | None,
    logins: Logins,
) -> receive.Received:
    is_signed_in = logins == "always" and ctx.browser.jar.is_signed_in(url)
    try:
        get = receive.with_cookies if is_signed_in else receive.over_http
        got = get(ctx, url, scratch, deadline, limit, progress)
        _refuse_challenge(got, scratch)
        return got
    except WebspaceError as error:
        # A server that started to send the file has nothing against this client.
        was_cut = scratch.exists() and error.code != "challenge"
        if was_cut or not deadline.left():
            raise
        _get_browser_through(
            ctx, Request(url, scroll=0, tool="download", is_typed=logins != "never"), deadline, error
        )
        cause = f"HTTP {error.status}" if error.status else error.code
    got = _save_in_browser(ctx, url, scratch, deadline, limit, progress, anonymous=logins == "never")
    _refuse_challenge(got, scratch)
    return dataclasses.replace(
        got, notes=(f"A plain request failed ({cause}), so the browser was used.", *got.notes)
    )


def _refuse_challenge(got: receive.Received, scratch: Path) -> None:
    if scratch.stat().st_size >= MEGABYTE // 4:
        return
    html = scratch.read_bytes()
    if sniff.sniff(html, got.media_type) == "html":
        from webspace.extract.convert import convert

        if (error := blocked.stand_in(convert(html), html)) and error.code == "challenge":
            raise error


def _get_browser_through(ctx: Context, request: Request, deadline: Deadline, failure: WebspaceError) -> None:
    """Visit the address by `fetch`'s rules, which lets a bot check clear. Raises what `fetch` would."""
    from webspace.capture import rendered
    from webspace.capture.planning import make_plan

    plan = make_plan(ctx, request)
    attempt = Attempt(dataclasses.replace(plan, deadline=deadline.within(TOTAL_SECONDS)), error=failure)
    if not rendered.needs_browser(attempt):
        raise failure
    error = rendered.try_browser(ctx, attempt).error
    if error and error.code not in ("pdf_blocked", "binary_blocked"):
        raise error


def _save_in_browser(
    ctx: Context,
    url: str,
    scratch: Path,
    deadline: Deadline,
    limit: receive.Limit,
    progress: Progress | None,
    anonymous: bool,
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

        snapshot = ctx.browser.visit(Visit(url, save=write, anonymous=anonymous), deadline)
        if snapshot.status == 403 and has_display():
            snapshot = ctx.browser.visit(Visit(url, save=write, visible=True, anonymous=anonymous), deadline)
        file.flush()
        os.fsync(file.fileno())
    headers = httpx.Headers(dict(snapshot.headers), encoding="utf-8")
    response = Response(snapshot.url, snapshot.status, headers, iter(()))
    response.raise_for_status()
    if snapshot.status != 200:
        raise receive.not_the_whole_file(response)
    name = offered_name(response.url, receive.filename_of(response), response.media_type)
    is_signed_in = not anonymous and any(map(ctx.browser.jar.is_signed_in, (url, response.url)))
    fields = {"signed_in": is_signed_in or None}
    is_checked = "content-length" in headers and "content-encoding" not in headers
    notes = (
        () if is_checked else ("The server gave no size, so the browser cannot tell if the file is whole.",)
    )
    media_type = one_line(response.media_type, 100)
    return receive.Received(name, urls.normalise(response.url), media_type, fields, notes=notes)
