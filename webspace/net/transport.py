"""An httpx transport whose sockets pass the guard and obey one deadline."""

from __future__ import annotations

import ssl
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

import httpcore
import httpx
from httpcore._backends.sync import SyncStream

from webspace.clock import POLL_SECONDS, Deadline
from webspace.errors import WebspaceError
from webspace.net.dial import connection_error, dial, dial_proxy
from webspace.net.guard import Guard
from webspace.net.proxies import Proxy, basic_auth
from webspace.net.tls import certificate_error, tls_context

#: Connections are pooled, so the limit belongs to the call that is using one, not to the socket.
current_deadline: ContextVar[Deadline] = ContextVar("current_deadline")


class GuardedTransport(httpx.HTTPTransport):
    # HTTPTransport takes no network backend, and its constructor loads every root certificate even for
    # plain HTTP, so this one builds the pool itself.
    def __init__(self, guard: Guard, proxy: Proxy | None) -> None:
        # Trusts nobody, and is never used: `_Stream` asks for a context when a handshake begins.
        placeholder = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        options: dict[str, Any] = {
            "ssl_context": placeholder,
            "network_backend": _Backend(guard, proxy),
            "max_connections": None,
            "max_keepalive_connections": 20,
            "keepalive_expiry": 5,
        }
        if proxy is None or proxy.is_socks:
            self._pool = httpcore.ConnectionPool(**options)
        else:
            self._pool = httpcore.HTTPProxy(
                proxy_url=str(proxy),
                proxy_headers={"Proxy-Authorization": basic_auth(proxy.login)} if proxy.login else None,
                proxy_ssl_context=placeholder if proxy.scheme == "https" else None,
                **options,
            )


class _Backend(httpcore.SyncBackend):
    def __init__(self, guard: Guard, proxy: Proxy | None) -> None:
        self._guard, self._proxy = guard, proxy

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        deadline = current_deadline.get()
        if self._proxy:
            return _Stream(SyncStream(dial_proxy(self._proxy, host, port, deadline)))
        return _Stream(SyncStream(dial(self._guard, host, port, deadline)))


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
        host = server_hostname or ""
        try:
            return _Stream(self._stream.start_tls(tls_context(), host, current_deadline.get().check()))
        except httpcore.ConnectError as error:
            if isinstance(error.__cause__, ssl.SSLCertVerificationError):
                raise certificate_error(host, error.__cause__) from None
            raise
        except ValueError:
            raise connection_error(host, "TLS does not allow such a name") from None
        except WebspaceError:
            self.close()
            raise

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
