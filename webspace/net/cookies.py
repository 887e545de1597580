"""The cookies that servers set during one fetch, for its later redirects (RFC 6265).

`http.cookiejar` would change bytes that are not ASCII, and prints a traceback for some malformed dates.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from webspace import clock, urls
from webspace.net.guard import literal_address
from webspace.net.response import seconds_of_date

_MAX_COOKIES = 180
_MAX_COOKIE_BYTES = 4096


@dataclass(frozen=True)
class _Cookie:
    pair: bytes
    domain: str
    with_subdomains: bool
    path: str
    secure: bool

    def is_sent_to(self, url: str) -> bool:
        host = urls.host(url)
        is_for_host = host == self.domain or (self.with_subdomains and host.endswith(f".{self.domain}"))
        is_under_path = f"{urlsplit(url).path}/".startswith(self.path.rstrip("/") + "/")
        return is_for_host and is_under_path and (url.startswith("https:") or not self.secure)


class Cookies:
    def __init__(self) -> None:
        self._held: dict[tuple[str, str, bytes], _Cookie] = {}

    def header_for(self, url: str) -> bytes:
        return b"; ".join(cookie.pair for cookie in self._held.values() if cookie.is_sent_to(url))

    def take(self, url: str, headers: Iterable[tuple[bytes, bytes]]) -> None:
        """Keep the cookies that a response from `url` sets, and forget those that it deletes."""
        for name, value in headers:
            if name.lower() == b"set-cookie" and len(value) <= _MAX_COOKIE_BYTES:
                self._take(url, value)

    def _take(self, url: str, header: bytes) -> None:
        pair, _, rest = header.partition(b";")
        name, equals, value = (part.strip() for part in pair.partition(b"="))
        parts = (part.partition("=") for part in rest.decode("latin-1").split(";"))
        attributes = {key.strip().lower(): text.strip() for key, _, text in parts}
        host, domain = urls.host(url), attributes.get("domain", "").lower().lstrip(".")
        is_parent = "." in domain and host.endswith(f".{domain}") and not literal_address(host)
        if not (name and equals) or not (domain in ("", host) or is_parent):
            return
        path = attributes.get("path", "")
        if not path.startswith("/"):
            path = urlsplit(url).path.rpartition("/")[0] or "/"
        key = (domain or host, path, name)
        self._held.pop(key, None)
        if not _has_expired(attributes) and len(self._held) < _MAX_COOKIES:
            cookie = _Cookie(name + b"=" + value, domain or host, bool(domain), path, "secure" in attributes)
            self._held[key] = cookie


def _has_expired(attributes: dict[str, str]) -> bool:
    if re.fullmatch(r"-?[0-9]+", age := attributes.get("max-age", "")):
        return float(age) <= 0
    expires = seconds_of_date(attributes.get("expires", ""))
    return expires is not None and expires < clock.now()
