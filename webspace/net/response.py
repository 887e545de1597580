"""A response: its head, and its body as bounded chunks."""

from __future__ import annotations

import email.utils
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.message import Message
from urllib.parse import quote

import httpx

from webspace import clock, urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.compression import decompressed
from webspace.net.identity import how_to_give_contact

_REDIRECTS = (301, 302, 303, 307, 308)
# What the email package raises on a broken RFC 2231 parameter, such as `filename*0*=x; filename*=y`.
_MALFORMED_PARAMETER = (TypeError, ValueError, LookupError)


@dataclass
class Response:
    #: Where the redirects ended, without a user name or password.
    url: str
    status: int
    headers: httpx.Headers
    raw_chunks: Iterator[bytes]
    body: bytes = b""
    #: Whether `body` stops at the caller's limit rather than at the end.
    cut: bool = False
    #: Whether the request gave the server no way to contact the user.
    lacked_contact: bool = False

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        with suppress(*_MALFORMED_PARAMETER):
            return self._header("content-type").get_content_charset()
        return None

    @property
    def filename(self) -> str | None:
        with suppress(*_MALFORMED_PARAMETER):
            return self._header("content-disposition").get_filename()
        return None

    @property
    def redirect(self) -> str | None:
        """The absolute address that this response redirects to, if it does."""
        location = next((value for name, value in self.headers.raw if name.lower() == b"location"), None)
        if self.status not in _REDIRECTS or not location:
            return None
        # The bytes may be Big5 or Shift JIS, so they go back as they came. There a backslash can be the
        # second half of a character.
        escaped = re.sub(rb"[\x80-\xff]\\?", lambda match: quote(match[0]).encode(), location)
        return urls.join(self.url, escaped.decode("ascii"))

    @property
    def retry_after(self) -> float | None:
        """Seconds to wait, from whole seconds or an HTTP date (RFC 9110 §10.2.3)."""
        value = self.headers.get("retry-after", "").strip()
        if value.isdecimal():
            return float(value[:12])
        moment = seconds_of_date(value)
        return None if moment is None else max(0.0, moment - clock.now())

    def chunks(self) -> Iterator[bytes]:
        """The body, decompressed a bounded piece at a time."""
        return decompressed(self.raw_chunks, self.headers.get("content-encoding", ""))

    def read(self, max_bytes: int, first: bytes = b"", rest: Iterator[bytes] | None = None) -> None:
        """Fill `body`. A caller that has looked at the `first` bytes already passes them and the `rest`."""
        body = bytearray(first)
        chunks = rest or self.chunks()
        while len(body) <= max_bytes and (chunk := next(chunks, None)) is not None:
            body += chunk
        self.body, self.cut = bytes(body[:max_bytes]), len(body) > max_bytes

    def raise_for_status(self) -> None:
        if 200 <= self.status < 300:
            return
        raise status_error(self.url, self.status, self.retry_after, self.lacked_contact)

    def _header(self, name: str) -> Message:
        message = Message()
        message[name] = self.headers.get(name, "")
        return message


def seconds_of_date(text: str) -> float | None:
    """An HTTP date as seconds since 1970, or None if it is not one."""
    try:
        date = email.utils.parsedate_to_datetime(text)
        return (date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError, IndexError):
        return None


def status_error(
    url: str, status: int, retry_after: float | None = None, lacked_contact: bool = False
) -> WebspaceError:
    hint: str
    if status in (401, 403):
        hint = Hint(
            "If the page needs an account, sign in with ",
            Command("login", "URL"),
            ", then use ",
            Command("browse"),
            ".",
        )
    elif status in (404, 410):
        hint = "Check the address, or search for where the page went."
    elif status == 407:
        hint = "Your proxy wants a password. Give it as in http://name:password@proxy.example:3128."
    elif retry_after:
        hint = f"The server asks for a wait of {retry_after:.0f} s."
    else:
        hint = "Try again later, or use another source."
    if lacked_contact and status in (403, 429):
        who = "Wikimedia's sites" if "wik" in urls.host(url) else "Some sites"
        why = f"{who} refuse a program that gives no contact."
        hint = Hint(f"{why} {how_to_give_contact()} ", hint)
    answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
    return WebspaceError("http_error", f"{urls.host(url)} answered HTTP {answer}.", hint, status, retry_after)
