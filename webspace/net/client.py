"""HTTP through the guard: redirects, retries and one deadline for the whole exchange."""

from __future__ import annotations

import re
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.cookies import Cookies
from webspace.net.dial import connection_error, proxy_error
from webspace.net.guard import Guard
from webspace.net.identity import lacks_contact, user_agent
from webspace.net.proxies import Proxy, basic_auth, proxy_for
from webspace.net.response import Response
from webspace.net.transport import GuardedTransport, current_deadline
from webspace.settings import MEGABYTE, Network
from webspace.terminal import one_line

MAX_REDIRECTS = 20

_BUSY = (429, 502, 503, 504)
_FIRST_PAUSE_SECONDS = 0.3
# arXiv asks programs to take its papers from a mirror. The paper keeps its usual address.
_ARXIV_PAPER = re.compile(r"^https://(?:www\.)?arxiv\.org/(?=(?:abs|pdf)/)")
_VALIDATORS = ("if-none-match", "if-modified-since")
# Any other header may hold a credential, so only these follow a redirect to another origin.
_PORTABLE_HEADERS = ("accept", "accept-encoding", "accept-language", "user-agent", *_VALIDATORS)


class Client:
    """Safe to share between threads."""

    def __init__(self, network: Network, guard: Guard | None = None, unproxied: str | None = None) -> None:
        """`unproxied` is an origin that is reached directly, whatever the user's proxy is."""
        self._unproxied = unproxied
        self._network = network
        self._guard = guard or Guard(network.allowed_hosts, network.only_allowed_hosts)
        self._transports: dict[Proxy | None, GuardedTransport] = {}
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
        cookies: Cookies | None = None,
        validated_url: str | None = None,
        **body: Any,
    ) -> Iterator[Response]:
        """Send a request and give the answer, whatever its status, with the body still unread.

        may_follow: if it refuses a redirect's target, the redirect itself is returned.
        cookies: pass the same one to several calls, and each sends the cookies that the earlier ones got.
        validated_url: the one address that is sent `If-None-Match` and `If-Modified-Since`, if not `url`.
        body: httpx's `content`, `data`, `files` or `json`.
        """
        urls.refuse_redacted(url)
        usual = {"User-Agent": user_agent(self._network), "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
        request = _Request(method, urls.parse(url), _headers(usual, headers or {}), body)
        exchange = _Exchange(may_follow, cookies or Cookies(), validated_url or url)
        token = current_deadline.set(deadline)
        try:
            for attempt in range(retries + 1):
                backoff = _FIRST_PAUSE_SECONDS * 2**attempt
                try:
                    response, answer = self._follow(request, exchange)
                except (httpx.ReadError, httpx.RemoteProtocolError):
                    if attempt == retries:
                        raise
                    deadline.sleep(backoff)
                    continue
                try:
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
            raise connection_error(urls.host(request.url), _cause(error)) from None
        except httpx.InvalidURL as error:
            raise WebspaceError("invalid_url", f"{error}", "Check the address.") from None
        finally:
            current_deadline.reset(token)

    def close(self) -> None:
        with self._lock:
            while self._transports:
                self._transports.popitem()[1].close()

    def _follow(self, first: _Request, exchange: _Exchange) -> tuple[Response, httpx.Response]:
        """Send the request and follow its redirects. The caller closes the httpx response."""
        request = first
        for _ in range(MAX_REDIRECTS + 1):
            request = request.with_login_as_header()
            answer = self._send(request, exchange)
            response = Response(request.url, answer.status_code, answer.headers, answer.iter_raw())
            response.lacked_contact = lacks_contact(self._network)
            exchange.cookies.take(request.url, answer.headers.raw)
            try:
                target = response.redirect
            except WebspaceError:
                answer.close()
                raise
            onward = request.redirected(response.status, target) if target else None
            if onward is None or (exchange.may_follow and not exchange.may_follow(onward.url)):
                return response, answer
            answer.close()
            request = onward
        raise too_many_redirects(request.url)

    def _send(self, request: _Request, exchange: _Exchange) -> httpx.Response:
        url, headers = request.url, request.headers.copy()
        if not self._network.only_allowed_hosts:
            url = _ARXIV_PAPER.sub("https://export.arxiv.org/", url)
        # Left to httpx, the Host header fails on names that browsers accept, such as one with an emoji.
        headers.setdefault("Host", urls.origin(url).partition("://")[2])
        if not exchange.is_validated(url):
            for name in _VALIDATORS:
                headers.pop(name, None)
        fields = headers.raw
        if "cookie" not in headers and (cookie := exchange.cookies.header_for(url)):
            fields.append((b"Cookie", cookie))
        proxy = None if urls.origin(url) == self._unproxied else proxy_for(url, self._network.proxy)
        if proxy:
            self._guard.vet_for_proxy(urls.host(url), urls.port(url), current_deadline.get())
        with self._lock:
            if proxy not in self._transports:
                self._transports[proxy] = GuardedTransport(self._guard, proxy)
            transport = self._transports[proxy]
        try:
            return transport.handle_request(
                httpx.Request(request.method, url, headers=fields, **request.body)
            )
        except httpx.ProxyError as error:
            assert proxy
            raise proxy_error(proxy, urls.host(url), one_line(str(error), 100)) from None


@dataclass(frozen=True)
class _Request:
    method: str
    url: str
    headers: httpx.Headers
    body: Mapping[str, Any]

    def with_login_as_header(self) -> _Request:
        url, login = urls.split_credentials(self.url)
        headers = _headers(self.headers, {"Authorization": basic_auth(login)} if login else {})
        return _Request(self.method, url, headers, self.body)

    def redirected(self, status: int, target: str) -> _Request | None:
        """The request to send next (RFC 9110 §15.4), or None if its body would go to another origin."""
        leaves = urls.origin(target) not in (urls.origin(self.url), _upgraded_origin(self.url))
        headers = _headers({n: v for n, v in self.headers.items() if n in _PORTABLE_HEADERS or not leaves})
        if status <= 303 and self.method != "HEAD":
            headers.pop("content-type", None)
            return _Request("GET", target, headers, {})
        return None if leaves and self.method != "GET" else _Request(self.method, target, headers, self.body)


@dataclass(frozen=True)
class _Exchange:
    """What stays the same through one call's redirects and retries."""

    may_follow: Callable[[str], bool] | None
    cookies: Cookies
    validated_url: str

    def is_validated(self, url: str) -> bool:
        return urls.redact(url) == urls.redact(self.validated_url)


def too_many_redirects(url: str) -> WebspaceError:
    return WebspaceError(
        "too_many_redirects",
        f"{urls.host(url)} keeps redirecting.",
        Hint("The address is in a loop; try ", Command("browse"), ", or another source."),
    )


def _upgraded_origin(url: str) -> str:
    """The https origin of a plain http URL: a redirect to it stays on the same site."""
    return urls.origin(url).replace("http:", "https:", 1) if urls.port(url) == 80 else ""


def _headers(*layers: Mapping[str, str]) -> httpx.Headers:
    merged = httpx.Headers(encoding="utf-8")
    for layer in layers:
        merged.update(httpx.Headers(layer, encoding="utf-8"))
    return merged


def _cause(error: Exception) -> str:
    # The library's text for a malformed request quotes the offending header, which may be a secret.
    is_ours = isinstance(error, httpx.LocalProtocolError)
    return "the request is not valid HTTP" if is_ours else one_line(str(error), 200)
