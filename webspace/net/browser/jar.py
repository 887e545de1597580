"""The cookie jar that every webspace process shares.

Chromium forgets session cookies when it exits, and lets one process at a time open a profile. The jar keeps
those cookies between runs, and passes them from one process to another.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from webspace import urls
from webspace.errors import WebspaceError
from webspace.net.browser.cookies import Cookie, is_expired, is_for_host, is_sent_to, key_of

_LOCK_SECONDS = 20
_MAX_DELETED = 2000


@dataclass
class _Contents:
    cookies: dict[str, Cookie] = field(default_factory=dict)
    #: Keys of deleted cookies, which a profile that was closed at the time may still hold.
    deleted: list[str] = field(default_factory=list)
    #: Keys of the cookies that came with a login.
    logins: list[str] = field(default_factory=list)
    #: Hosts whose login left no cookie, and so is in the page's own storage.
    hosts: list[str] = field(default_factory=list)


class Jar:
    def __init__(self, profile: Path) -> None:
        self._path = profile / "webspace-cookies.json"

    def exchange(self, before: dict[str, Cookie] | None, now: dict[str, Cookie]) -> dict[str, Cookie]:
        """Merge the changes that a browser made since `before`, and return the cookies that it should have.

        A browser that has just started has no `before`. Its cookies count only where the jar knows nothing.
        """
        with self._editing() as jar:
            if before is None:
                deleted = set(jar.deleted)
                jar.cookies = {key: now[key] for key in now if key not in deleted} | jar.cookies
            else:
                jar.cookies |= {key: now[key] for key in now if now[key] != before.get(key)}
                for key in before.keys() - now.keys():
                    jar.cookies.pop(key, None)
                    jar.deleted.append(key)
        return jar.cookies

    def import_logins(self, cookies: Iterable[Cookie]) -> None:
        with self._editing() as jar:
            imported = {key_of(cookie): cookie for cookie in cookies}
            jar.cookies |= imported
            jar.logins += imported

    def remember_login(self, addresses: Iterable[str]) -> None:
        with self._editing() as jar:
            for host in {urls.host(url) for url in addresses}:
                own = [key for key, cookie in jar.cookies.items() if is_for_host(cookie, host)]
                # If the site has HttpOnly cookies, its session cookie is among them.
                jar.logins += [key for key in own if jar.cookies[key].get("httpOnly")] or own
                jar.hosts += [] if own else [host]

    def is_signed_in(self, url: str) -> bool:
        jar, host = self._read(), urls.host(url)
        logins = (jar.cookies[key] for key in jar.logins if key in jar.cookies)
        return host in jar.hosts or any(is_for_host(c, host) and not is_expired(c) for c in logins)

    def header_for(self, url: str) -> str:
        cookies = (c for c in self._read().cookies.values() if not (is_expired(c) or c.get("partitionKey")))
        return "; ".join(f"{c['name']}={c['value']}" for c in cookies if is_sent_to(c, url))

    def signed_in_sites(self) -> list[str]:
        jar = self._read()
        return sorted({*jar.hosts, *(key.partition("\t")[0].lstrip(".") for key in jar.logins)})

    def _read(self) -> _Contents:
        try:
            return _Contents(**json.loads(self._path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return _Contents()

    @contextmanager
    def _editing(self) -> Iterator[_Contents]:
        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_SECONDS, poll_interval=0.01):
                jar = self._read()
                before = json.dumps(vars(jar))
                yield jar
                jar.cookies = {key: cookie for key, cookie in jar.cookies.items() if not is_expired(cookie)}
                jar.deleted = [k for k in dict.fromkeys(jar.deleted) if k not in jar.cookies][-_MAX_DELETED:]
                jar.logins = [key for key in dict.fromkeys(jar.logins) if key in jar.cookies]
                jar.hosts = sorted(set(jar.hosts))
                if (after := json.dumps(vars(jar))) != before:
                    self._write(after)
        except Timeout:
            raise WebspaceError(
                "browser_error", f"Another process is holding {self._path}.", "Stop it, and try again."
            ) from None

    def _write(self, text: str) -> None:
        scratch = self._path.with_suffix(".part")
        with open(scratch, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(self._path)
