"""HTTP through the guard: redirects, retries and one deadline for the whole exchange."""

from __future__ import annotations

import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.guard import Guard
from webspace.net.response import Response
from webspace.net.transport import GuardedTransport, basic_auth, current_deadline, proxy_for
from webspace.settings import MEGABYTE, Network

MAX_REDIRECTS = 20

_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 502, 503, 504)
_FIRST_PAUSE_SECONDS = 0.3
# Any other header may hold a credential, so only these follow a redirect to another origin.
_PORTABLE_HEADERS = ("accept", "accept-encoding", "accept-language", "user-agent", "if-modified-since")


class Client:
    """Safe to share between threads."""

    def __init__(self, network: Network, guard: Guard | None = None) -> None:
        self._network = network
        self._guard = guard or Guard(network.allowed_hosts, network.only_allowed_hosts)
        self._transports: dict[tuple[str | None, bool], GuardedTransport] = {}
        self._lock = threading.Lock()

    def request(
        self, method: str, url: str, deadline: Deadline, max_bytes: int = 5 * MEGABYTE, **options: Any
    ) -> Response:
        """Like `open`, with up to `max_bytes` of the body read into `body`."""
        with self.open(method, url, deadline, **options) as response:
            response.read(max_bytes)
        return response

    @contextmanager
    def open(
        self,
        method: str,
        url: str,
        deadline: Deadline,
        headers: Mapping[str, str] | None = None,
        retries: int = 0,
        may_follow: Callable[[str], bool] | None = None,
        **body: Any,
    ) -> Iterator[Response]:
        """Send a request and give the answer, whatever its status, with the body still unread.

        `body` is httpx's `content`, `data`, `files` or `json`. If `may_follow` refuses a redirect's target,
        the redirect itself is returned.
        """
        token = current_deadline.set(deadline)
        try:
            for attempt in range(retries + 1):
                backoff = _FIRST_PAUSE_SECONDS * 2**attempt
                try:
                    final_url, answer = self._follow(method, urls.parse(url), headers or {}, may_follow, body)
                except (httpx.ReadError, httpx.RemoteProtocolError):
                    if attempt == retries:
                        raise
                    deadline.sleep(backoff)
                    continue
                try:
                    response = Response(final_url, answer.status_code, answer.headers, answer.iter_raw())
                    pause = response.retry_after or backoff
                    if attempt == retries or response.status not in _BUSY or pause >= deadline.left():
                        yield response
                        return
                finally:
                    answer.close()
                deadline.sleep(pause)
        except httpx.TimeoutException:
            raise deadline.expired() from None
        except (httpx.TransportError, ssl.SSLError) as error:
            raise _network_error(url, error) from None
        except httpx.InvalidURL as error:
            raise WebspaceError("invalid_url", f"{error}", "Check the address.") from None
        finally:
            current_deadline.reset(token)

    def close(self) -> None:
        with self._lock:
            while self._transports:
                self._transports.popitem()[1].close()

    def _follow(
        self,
        method: str,
        url: str,
        given_headers: Mapping[str, str],
        may_follow: Callable[[str], bool] | None,
        body: Mapping[str, Any],
    ) -> tuple[str, httpx.Response]:
        headers = httpx.Headers(
            {"User-Agent": self._network.user_agent, "Accept": "*/*", "Accept-Encoding": "gzip, deflate"},
            encoding="utf-8",
        )
        headers.update(httpx.Headers(given_headers, encoding="utf-8"))
        cookies = httpx.Cookies()
        for _ in range(MAX_REDIRECTS + 1):
            url, login = urls.split_credentials(url)
            if login:
                headers["Authorization"] = basic_auth(login)
            request = httpx.Request(method, url, headers=headers, cookies=cookies, **body)
            answer = self._transport(url).handle_request(request)
            answer.request = request
            if answer.status_code not in _REDIRECTS or "location" not in answer.headers:
                return url, answer
            try:
                target = urls.join(url, answer.headers["location"])
            except WebspaceError:
                answer.close()
                raise
            becomes_get = answer.status_code <= 303 and method != "HEAD"  # RFC 9110 §15.4
            leaves = urls.origin(target) not in (urls.origin(url), _upgraded_origin(url))
            # A body was meant for the first origin only.
            if (leaves and not becomes_get and method != "GET") or (may_follow and not may_follow(target)):
                return url, answer
            answer.close()
            cookies.extract_cookies(answer)
            if becomes_get:
                method, body = "GET", {}
                headers.pop("content-type", None)
            if leaves:
                portable = {name: headers[name] for name in _PORTABLE_HEADERS if name in headers}
                headers = httpx.Headers(portable, encoding="utf-8")
            url = target
        raise too_many_redirects(url)

    def _transport(self, url: str) -> GuardedTransport:
        proxy = proxy_for(url, self._network.proxy)
        if proxy:
            self._guard.vet_for_proxy(urls.host(url), urls.port(url), current_deadline.get())
        key = (proxy, url.startswith("https:"))
        with self._lock:
            if key not in self._transports:
                self._transports[key] = GuardedTransport(self._guard, *key)
            return self._transports[key]


def too_many_redirects(url: str) -> WebspaceError:
    return WebspaceError(
        "too_many_redirects",
        f"{urls.host(url)} keeps redirecting.",
        Hint("The address is in a loop; try ", Command("browse"), ", or another source."),
    )


def _upgraded_origin(url: str) -> str:
    """The https origin of a plain http URL: a redirect to it stays on the same site."""
    return urls.origin(url).replace("http:", "https:", 1) if urls.port(url) == 80 else ""


def _network_error(url: str, error: Exception) -> WebspaceError:
    host = urls.host(urls.parse(url))
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return WebspaceError(
            "network_error",
            f"The TLS certificate of {host} could not be verified: {error}",
            "For a private authority, point SSL_CERT_FILE at its certificate.",
        )
    # The library's text for a malformed request quotes the offending header, which may be a secret.
    cause = "the request is not valid HTTP" if isinstance(error, httpx.LocalProtocolError) else error
    return WebspaceError(
        "network_error", f"The connection to {host} failed: {cause}", "Check the address, or try again later."
    )
