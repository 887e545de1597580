"""Sign in to a site in a window, or import the cookies of another browser."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from webspace import urls
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, require
from webspace.hints import Hint, Option
from webspace.net.browser.cookies import is_expired, is_for_host, parse_cookies_txt
from webspace.results import Result, counted
from webspace.settings import MEGABYTE
from webspace.terminal import one_line
from webspace.text.decoding import decode

DEFAULT_TIMEOUT = 600.0

_MAX_TIMEOUT = 3600
_MAX_FILE_BYTES = 10 * MEGABYTE


@dataclass(frozen=True, kw_only=True)
class Login(Result):
    #: The sites whose logins were kept.
    sites: list[str]
    #: How many cookies were imported; None after a window.
    cookies: int | None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        sites = one_line(", ".join(self.sites))
        if self.cookies is None:
            done = f"Kept whatever you signed in to at {sites}."
        else:
            done = f"Imported {counted(self.cookies, 'cookie')} for {sites}."
        uses = (
            "The browser is now signed in there for addresses that you give, and what it captures is private."
        )
        return "\n".join([f"{done} {uses}", *(f"Note: {note}" for note in self.notes)])


def login(
    ctx: Context,
    url: str | None = None,
    *,
    cookies: str | os.PathLike[str] | None = None,
    wait_for: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Login:
    """Open a window at `url`, until it is closed or `wait_for` appears in it.

    With `cookies`, import that cookies.txt instead: all of it, or with `url` only what is for that site.
    """
    require(
        url or cookies,
        "There is nothing to sign in to.",
        Hint("Give a URL, or ", Option("cookies", "FILE"), "."),
    )
    require(0 < timeout <= _MAX_TIMEOUT, f"timeout must be above 0 and at most {_MAX_TIMEOUT} seconds.")
    address = urls.parse(url) if url else ""
    if cookies:
        result = _import(ctx, Path(os.path.expanduser(cookies)), urls.host(address))
    else:
        in_time = ctx.browser.sign_in(address, wait_for, Deadline(timeout))
        late = Hint(
            f"The window was closed after {timeout:g} s. If you had not finished, raise ",
            Option("timeout"),
            ".",
        )
        result = Login(sites=[urls.host(address)], cookies=None, notes=[] if in_time else [late])
    ctx.log("login", url=urls.redact(url) if url else None, status="ok", cookies=result.cookies, private=True)
    return result


def _import(ctx: Context, path: Path, host: str) -> Login:
    with permitted(ctx, path, writing=False).open("rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise WebspaceError("too_large", "The cookie file is over 10 MB.", "Export only the site's cookies.")
    found, unread = parse_cookies_txt(decode(data))
    site = host.removeprefix("www.")
    wanted = [c for c in found if not host or is_for_host(c, host) or f".{c['domain']}".endswith(f".{site}")]
    fresh = [cookie for cookie in wanted if not is_expired(cookie)]
    if not fresh:
        why = "has only expired cookies" if wanted else "has no cookies"
        raise WebspaceError(
            "invalid_cookies",
            f"The cookie file {why}{f' for {host}' if host else ''}.",
            "Sign in with your own browser, and export its cookies again.",
        )
    ctx.browser.jar.import_logins(fresh)
    notes = []
    if expired := len(wanted) - len(fresh):
        notes.append(f"Left out {counted(expired, 'expired cookie')}.")
    if unread:
        notes.append(f"No cookie on line {one_line(', '.join(map(str, unread)), 60)}.")
    return Login(sites=sorted({c["domain"].lstrip(".") for c in fresh}), cookies=len(fresh), notes=notes)
