"""An httpx transport whose sockets pass the guard and obey one deadline."""

from __future__ import annotations

import base64
import ssl
import urllib.request
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpcore
import httpx

from webspace import urls
from webspace.clock import POLL_SECONDS, Deadline
from webspace.errors import WebspaceError
from webspace.net.guard import Guard

#: Connections are pooled, so the limit belongs to the call that is using one, not to the socket.
current_deadline: ContextVar[Deadline] = ContextVar("current_deadline")

_NEXT_ADDRESS_AFTER_SECONDS = 5


def proxy_for(url: str, configured: str) -> str | None:
    """The user's proxy for `url`: the setting, else HTTP_PROXY and its relatives, minus NO_PROXY."""
    proxies = urllib.request.getproxies()
    proxy = configured or proxies.get(url.partition(":")[0]) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(f"{urls.host(url)}:{urls.port(url)}"):
        return None
    try:
        return urls.parse(proxy if "://" in proxy else f"http://{proxy}")
    except WebspaceError:
        raise WebspaceError(
            "invalid_config",
            f"The proxy {urls.redact(proxy)} is not an HTTP proxy.",
            "Set network.proxy, or HTTPS_PROXY, to an address such as http://proxy.example:3128.",
        ) from None


def basic_auth(login: tuple[str, str]) -> str:
    return "Basic " + base64.b64encode(":".join(login).encode()).decode()


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class GuardedTransport(httpx.HTTPTransport):
    # HTTPTransport takes no network backend, and its constructor loads every root certificate even for
    # plain HTTP, so this one builds the pool itself.
    def __init__(self, guard: Guard, proxy: str | None, tls: bool) -> None:
        options: dict[str, Any] = {
            "ssl_context": tls_context() if tls else None,
            "network_backend": _Backend(None if proxy else guard),
            "max_connections": None,
            "max_keepalive_connections": 20,
            "keepalive_expiry": 5,
        }
        if proxy is None:
            self._pool = httpcore.ConnectionPool(**options)
        else:
            address, login = urls.split_credentials(proxy)
            headers = [("Proxy-Authorization", basic_auth(login))] if login else []
            self._pool = httpcore.HTTPProxy(proxy_url=address, proxy_headers=list(headers), **options)


class _Backend(httpcore.SyncBackend):
    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        deadline = current_deadline.get()
        *others, last = self._guard.vet(host, port, deadline) if self._guard else [host]
        for address in others:
            try:
                patience = min(deadline.check(), _NEXT_ADDRESS_AFTER_SECONDS)
                return _Stream(super().connect_tcp(address, port, patience))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _Stream(super().connect_tcp(last, port, deadline.check()))


class _Stream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            try:
                return self._stream.read(max_bytes, min(current_deadline.get().check(), POLL_SECONDS))
            except httpcore.ReadTimeout:
                continue

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, current_deadline.get().check())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, current_deadline.get().check()))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
