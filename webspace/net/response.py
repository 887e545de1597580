"""A response: its head, and its body as bounded chunks."""

from __future__ import annotations

import email.utils
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message

import httpx

from webspace import clock, urls
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint

_CHUNK_BYTES = 256 * 1024
_GZIP_MAGIC = b"\x1f\x8b"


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

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        return self._header("content-type").get_content_charset()

    @property
    def filename(self) -> str | None:
        return self._header("content-disposition").get_filename()

    @property
    def retry_after(self) -> float | None:
        """Seconds to wait, from whole seconds or an HTTP date (RFC 9110 §10.2.3)."""
        value = self.headers.get("retry-after", "").strip()
        if value.isdecimal():
            return float(value[:12])
        date = email.utils.parsedate_tz(value)
        return max(0.0, email.utils.mktime_tz(date) - clock.now()) if date and date[0] < 9999 else None

    def chunks(self) -> Iterator[bytes]:
        """The body, decompressed a bounded piece at a time: httpx's own decoders would inflate a bomb."""
        chunks = self.raw_chunks
        codings = self.headers.get("content-encoding", "").lower().replace(",", " ").split()
        for coding in reversed(codings[:4]):
            if coding in ("gzip", "x-gzip", "deflate"):
                chunks = inflate(chunks)
            elif coding in ("br", "zstd", "compress"):
                raise _unreadable(f"uses {coding} compression, which was not asked for")
        return chunks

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
        raise status_error(self.url, self.status, self.retry_after)

    def _header(self, name: str) -> Message:
        message = Message()
        message[name] = self.headers.get(name, "")
        return message


def status_error(url: str, status: int, retry_after: float | None = None) -> WebspaceError:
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
    elif retry_after:
        hint = f"The server asks for a wait of {retry_after:.0f} s."
    else:
        hint = "Try again later, or use another source."
    answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
    return WebspaceError("http_error", f"{urls.host(url)} answered HTTP {answer}.", hint, status, retry_after)


def inflate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompress gzip, zlib or bare deflate data."""
    inflater = None
    pending = b""
    try:
        for chunk in chunks:
            pending += chunk
            while pending:
                if inflater is None or inflater.eof:
                    if len(pending) < 2:
                        break
                    if inflater is not None and not pending.startswith(_GZIP_MAGIC):
                        return  # padding after the last member
                    has_header = pending.startswith(_GZIP_MAGIC) or int.from_bytes(pending[:2]) % 31 == 0
                    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
                yield inflater.decompress(pending, _CHUNK_BYTES)
                pending = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        if inflater is not None and not inflater.eof:
            yield inflater.flush()
    except zlib.error:
        raise _unreadable("is not validly compressed") from None
    if inflater is not None and not inflater.eof:
        raise _unreadable("ended before its compressed data did")


def _unreadable(why: str) -> WebspaceError:
    return WebspaceError(
        "network_error", f"The response {why}.", Hint("Try again, or use ", Command("browse"), ".")
    )
