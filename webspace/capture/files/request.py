"""Send a raw HTTP request."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from webspace import clock, urls
from webspace.capture.files.message import Confirmation, Message
from webspace.clock import Deadline
from webspace.context import viewing
from webspace.context.context import Context
from webspace.context.secrets import Secrets, without_references
from webspace.errors import WebspaceError, file_errors, require
from webspace.extract import sniff
from webspace.hints import Call, Hint, Option, joined
from webspace.results import Result, counted
from webspace.settings import MEGABYTE
from webspace.store import files
from webspace.store.logs import RESPONSES
from webspace.terminal import one_line, printable
from webspace.text.decoding import decode

if TYPE_CHECKING:
    from webspace.net.response import Response

__all__ = ["Confirmation", "Reply", "confirmation", "request"]

DEFAULT_TIMEOUT = 30.0
MAX_TIMEOUT = 300.0

_SHOWN_HEADER_CHARS = 3000


@dataclass(frozen=True, kw_only=True)
class Reply(Result):
    method: str
    url: str
    final_url: str
    #: The HTTP status. A 4xx or 5xx is a result like any other.
    status: int
    #: Names are in lower case.
    headers: dict[str, str]
    #: The start of the body as text; empty if it is binary.
    body: str
    bytes: int
    truncated: bool
    #: In a space, where the whole of a body that is cut or binary was saved.
    file: str | None = None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        moved = f" -> {self.final_url}" if self.final_url != self.url else ""
        lines, room = [f"HTTP {self.status}  {self.method} {self.url}{moved}"], _SHOWN_HEADER_CHARS
        for count, (name, value) in enumerate(self.headers.items()):
            if room < 0:
                lines.append(f"[and {counted(len(self.headers) - count, 'more header')}]")
                break
            lines.append(one_line(f"{name}: {value}", 600))
            room -= len(lines[-1])
        head = "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
        return "\n\n".join(filter(None, (head, self.body.rstrip("\n"), self._way_on)))


def confirmation(
    ctx: Context,
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    json: Any = None,
    form: Mapping[str, Any] | None = None,
    multipart: Mapping[str, Any] | None = None,
) -> Confirmation | None:
    """What `request` would ask to have confirmed, or None if it would not ask. Sends nothing."""
    with file_errors():
        return Message(ctx, url, method, headers, json, form, multipart).confirmation()


def request(
    ctx: Context,
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    json: Any = None,
    form: Mapping[str, Any] | None = None,
    multipart: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    max_chars: int | None = None,
    confirm: Callable[[Confirmation], bool] | None = None,
) -> Reply:
    """Give the status, headers and a bounded body. Only a GET is sent without a yes from `confirm`.

    `{{secret:NAME}}` in the address, a header or the body stands for a secret in the user's config.
    """
    secrets = Secrets(ctx.settings.secrets, url)
    try:
        with file_errors():
            require(
                0 < timeout <= MAX_TIMEOUT, f"timeout must be above 0 and at most {MAX_TIMEOUT:g} seconds."
            )
            budget = viewing.ViewOptions(max_chars=max_chars).budget(ctx)
            message = Message(ctx, url, method, headers, json, form, multipart)
            _ask(message.confirmation(), confirm)
            reply = _reply(ctx, message, _send(ctx, message, Deadline(timeout)), budget)
    except WebspaceError as error:
        # A hint with no secret in it is kept whole, so that each front can still word it.
        hint = error.hint if secrets.hide(error.hint) == error.hint else secrets.hide(error.hint)
        clean = WebspaceError(error.code, secrets.hide(error.message), hint, error.status)
    else:
        call = {"url": urls.redact(secrets.hide(without_references(url))), "method": reply.method}
        facts = {"http_status": reply.status, "bytes": reply.bytes, "shown": len(reply.body)}
        guarded = {"secrets": message.secrets.used or None, "private": _is_signed_in(ctx, message) or None}
        ctx.log("request", **call, status="ok", **facts, file=reply.file, **guarded)
        return reply
    # Raised out here so that the first error, which may quote a secret, is not attached to it.
    clean.is_private = clean.code.startswith("confirmation")
    raise clean


def _is_signed_in(ctx: Context, message: Message) -> bool:
    """Then its address stays out of reports, as that of a private source does."""
    has_cookie = any(name.lower() == "cookie" for name in message.headers)
    return has_cookie or ctx.browser.jar.is_signed_in(message.url)


def _ask(question: Confirmation | None, confirm: Callable[[Confirmation], bool] | None) -> None:
    if question is None:
        return
    if confirm is None:
        uploads = f", uploading {', '.join(question.files)}," if question.files else ""
        raise WebspaceError(
            "confirmation_required",
            f"{question.method} {question.url}{uploads} needs confirmation. Nothing was sent.",
            Hint("If the user agrees, add ", Option("yes", True), "; in Python, pass confirm."),
        )
    if not confirm(question):
        raise WebspaceError(
            "confirmation_declined", "The request was declined. Nothing was sent.", "Change it first."
        )


def _send(ctx: Context, message: Message, deadline: Deadline) -> Response:
    def may_follow(target: str) -> bool:
        # A server that copies the query into its redirect would hand the secret on.
        return urls.origin(target) == urls.origin(message.url) or message.secrets.hide(target) == target

    max_bytes = int(ctx.settings.fetch.max_body_mb * MEGABYTE)
    with ExitStack() as opened:
        options = {"headers": message.headers, "may_follow": may_follow, **message.body(opened)}
        return ctx.http.request(message.method, message.url, deadline, max_bytes, **options)


def _reply(ctx: Context, message: Message, response: Response, budget: int) -> Reply:
    hide, data, notes = message.secrets.hide, response.body, []
    if response.cut:
        # A secret that is cut in half could not be recognised and hidden.
        data = sniff.whole_characters(data[: max(0, len(data) - message.secrets.longest_echo)])
        notes.append(f"Only the first {ctx.settings.fetch.max_body_mb:g} MB were read (fetch.max_body_mb).")
    kind = sniff.sniff(data, response.media_type, response.charset) if data else "text"
    is_binary = kind in ("pdf", "binary")
    charset = response.charset or ("utf-8" if kind == "json" else None)
    text = "" if is_binary else hide(printable(hide(decode(data, charset))))
    if response.status in (301, 302, 303, 307, 308) and "location" in response.headers:
        notes.append("The redirect was not followed: it would take the body or a secret to another origin.")
    file, ending = None, ""
    if is_binary or len(text) > budget:
        whole = message.secrets.hide_bytes(data) if is_binary else text.encode(errors="replace")
        file = _keep(ctx, message.shown_url, whole, {"pdf": ".pdf", "binary": ".bin"}.get(kind, ".txt"))
        ending = _ending(file, None if is_binary else len(text), budget)
    return Reply(
        method=message.method,
        url=message.shown_url,
        final_url=message.shown_url
        if urls.normalise(response.url) == urls.normalise(message.url)
        else urls.redact(hide(response.url)),
        status=response.status,
        headers={hide(name): hide(printable(hide(value))) for name, value in response.headers.items()},
        body=text[:budget],
        bytes=len(response.body),
        truncated=response.cut or is_binary or len(text) > budget,
        file=file,
        notes=notes,
        _way_on=ending,
    )


def _keep(ctx: Context, url: str, body: bytes, suffix: str) -> str | None:
    """Save the whole body, since it may not be safe to repeat the request to see the rest."""
    if ctx.store:
        name = f"{re.sub(r'[-:.]', '', clock.timestamp())}-{urls.name_id(url)}{suffix}"
        # It has been sent: a full disk must not make it look as if it had failed.
        with suppress(OSError, WebspaceError):
            files.replace(ctx.store.layout.file_in(RESPONSES, name), body, sync=False)
            return f"{RESPONSES}/{name}"
    return None


def _ending(file: str | None, chars: int | None, shown: int) -> str:
    if chars is None:
        rest = f"saved to {file}" if file else "not saved; a download would save it"
        return f"[The body is binary, and was {rest}.]"
    lines = [f"[Shown: characters 0 to {shown} of {chars}.]"]
    if file is None:
        return f"{lines[0]}\n... (truncated; nothing was saved, so raise max_chars to see more)"
    step = Hint("[Continue: ", Call("read", file, offset=shown), "]")
    return joined("\n", [*lines, step, f"... (truncated; full version saved to {file})"])
