"""Open a TCP connection that the guard allows. The HTTP client and the browser both connect through here."""

from __future__ import annotations

import os
import re
import selectors
import socket
from collections import deque
from contextlib import suppress
from itertools import zip_longest
from typing import cast

from webspace import clock
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.background import on_thread
from webspace.net.gone import HostGone
from webspace.net.guard import Guard
from webspace.net.proxies import Proxy

# RFC 8305 §5.
_NEXT_ADDRESS_AFTER_SECONDS = 0.25
_POLL_SECONDS = 0.05
_CHECK_THE_PROXY = (
    "Check that the proxy is running, and its address and password (network.proxy, HTTPS_PROXY or "
    "ALL_PROXY). NO_PROXY lists the hosts that are reached without it."
)


def dial(guard: Guard, host: str, port: int, deadline: Deadline) -> socket.socket:
    try:
        return _first_to_answer(guard.vet(host, port, deadline), port, deadline)
    except OSError as error:
        raise HostGone(*connection_error(host, error).args) from None


def dial_proxy(proxy: Proxy, host: str, port: int, deadline: Deadline) -> socket.socket:
    """A connection to an HTTP proxy, or through a SOCKS proxy to `host`. The caller has vetted `host`."""
    if proxy.is_socks:
        return on_thread(lambda: _through_socks(proxy, host, port, deadline))(deadline)
    try:
        return dial(Guard([proxy.host]), proxy.host, proxy.port, deadline)
    except WebspaceError as error:
        if error.code != "network_error":
            raise
        raise WebspaceError(
            error.code, f"The proxy {proxy} did not answer. {error.message}", _CHECK_THE_PROXY
        ) from None


def connection_error(host: str, cause: object) -> WebspaceError:
    message = f"The connection to {host} failed: {str(cause).rstrip('.')}."
    return WebspaceError("network_error", message, "Check the address, or try again later.")


def proxy_error(proxy: Proxy, host: str, cause: object) -> WebspaceError:
    message = f"The proxy {proxy} did not connect to {host}: {cause}"
    # A proxy that wants a password has not tried the host.
    kind = WebspaceError if re.search(r"\b40[37]\b|auth", str(cause), re.IGNORECASE) else HostGone
    return kind("network_error", message, _CHECK_THE_PROXY)


def _through_socks(proxy: Proxy, host: str, port: int, deadline: Deadline) -> socket.socket:
    from python_socks import ProxyError, ProxyType
    from python_socks.sync import Proxy as SocksClient

    version = ProxyType.SOCKS4 if proxy.scheme.startswith("socks4") else ProxyType.SOCKS5
    name, password = proxy.login or (None, None)
    # The proxy looks the name up, as it does for a browser. Only plain SOCKS4 cannot.
    client = SocksClient(version, proxy.host, proxy.port, name, password, rdns=proxy.scheme != "socks4")
    try:
        return client.connect(host, port, deadline.check())
    except TimeoutError:
        raise deadline.expired() from None
    except (ProxyError, OSError, ValueError) as error:
        raise proxy_error(proxy, host, error) from None


def _first_to_answer(addresses: list[str], port: int, deadline: Deadline) -> socket.socket:
    """Try the addresses a quarter of a second apart, so that a dead IPv6 route costs no more than that."""
    waiting, next_start, failure = deque(_by_turns(addresses)), 0.0, OSError("no address")
    with selectors.DefaultSelector() as connecting:
        try:
            while waiting or connecting.get_map():
                if waiting and clock.monotonic() >= next_start:
                    try:
                        connecting.register(_start(waiting.popleft(), port), selectors.EVENT_WRITE)
                    except OSError as error:
                        failure = error
                        continue
                    next_start = clock.monotonic() + _NEXT_ADDRESS_AFTER_SECONDS
                for key, _ in connecting.select(min(deadline.check(), _POLL_SECONDS)):
                    attempt = cast(socket.socket, connecting.unregister(key.fileobj).fileobj)
                    if not (code := attempt.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
                        return attempt
                    attempt.close()
                    next_start, failure = 0.0, OSError(code, os.strerror(code))
        finally:
            for key in connecting.get_map().values():
                cast(socket.socket, key.fileobj).close()
    raise failure


def _by_turns(addresses: list[str]) -> list[str]:
    """IPv6 and IPv4 addresses alternately, starting with the family that the resolver put first."""
    first = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    other = [address for address in addresses if address not in first]
    return [address for pair in zip_longest(first, other) for address in pair if address]


def _start(address: str, port: int) -> socket.socket:
    attempt = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        attempt.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        attempt.setblocking(False)
        with suppress(BlockingIOError):
            attempt.connect((address, port))
    except OSError:
        attempt.close()
        raise
    return attempt
