"""The proxy that all of the browser's traffic goes through, and that dials only what the guard allows.

Playwright's request routing misses redirects, WebSockets and workers. A proxy sees every connection.
"""

from __future__ import annotations

import asyncio
import re
import socket
import threading
from asyncio import StreamReader, StreamWriter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.dial import connection_error, dial, dial_proxy, proxy_error
from webspace.net.guard import Guard
from webspace.net.proxies import Proxy, basic_auth, proxy_for
from webspace.net.tls import tls_context
from webspace.settings import Network

_CONNECT_SECONDS = 20
_MAX_HEAD_BYTES = 512 * 1024
_REMEMBERED_FAILURES = 256
_REQUEST_LINE = re.compile(r"(?:CONNECT (\S+:\d+)|(\S+) (http://[^/\s]+)(/\S*)) HTTP/1\.[01]")
_HOP_HEADERS = re.compile(rb"\r?\n(?:(?:proxy-)?connection|keep-alive|proxy-authorization):[^\r\n]*", re.I)
_CLOSE = b"Connection: close\r\n"
_BROKEN_OFF = (OSError, EOFError, ValueError)


class GuardingProxy:
    def __init__(self, network: Network) -> None:
        self._guard = Guard(network.allowed_hosts, network.only_allowed_hosts)
        self._users_proxy = network.proxy
        self._failures: dict[tuple[str, int], WebspaceError] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._dialers = ThreadPoolExecutor(64, "webspace-dial")
        self._closed = threading.Event()
        self._server: asyncio.Server | None = None

    async def start(self) -> str:
        """Listen on loopback. Gives the address."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=_MAX_HEAD_BYTES)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def failure(self, url: str) -> WebspaceError | None:
        """Why the last connection to this URL's server was not made, which the browser is not told."""
        error = self._failures.get((urls.host(url), urls.port(url)))
        return error and WebspaceError(*error.args)

    async def close(self) -> None:
        self._closed.set()
        if self._server:
            self._server.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        self._dialers.shutdown(wait=False, cancel_futures=True)

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, browser: StreamReader, to_browser: StreamWriter) -> None:
        # A refusal is a closed connection: any answer would look to the browser like the site's own page.
        with suppress(WebspaceError, *_BROKEN_OFF):
            head = await _read_head(browser)
            first_line = head.splitlines()[0]
            if not (match := _REQUEST_LINE.fullmatch(first_line.decode("latin-1"))):
                return
            tunnel, method, origin, path = match.groups()
            url = urls.parse(f"https://{tunnel}" if tunnel else origin)
            server, to_server, proxy_headers = await self._connect(url)
            try:
                if proxy_headers is not None:
                    to_server.write(_with_headers(head, proxy_headers + (b"" if tunnel else _CLOSE)))
                elif tunnel:
                    to_browser.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    line = f"{method} {path} HTTP/1.1".encode("latin-1")
                    to_server.write(_with_headers(line + head.removeprefix(first_line), _CLOSE))
                answer = _pipe(server, to_browser) if tunnel else _relay_one_answer(server, to_browser)
                both = [asyncio.create_task(_pipe(browser, to_server)), asyncio.create_task(answer)]
                try:
                    await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for task in both:
                        task.cancel()
            finally:
                to_server.close()

    async def _connect(self, url: str) -> tuple[StreamReader, StreamWriter, bytes | None]:
        """A connection to the server; or to the user's HTTP proxy, with the headers that it needs."""
        key = urls.host(url), urls.port(url)
        try:
            proxy, connection = await asyncio.get_running_loop().run_in_executor(
                self._dialers, self._dial, url
            )
            streams = await _streams(connection, proxy, key[0])
        except WebspaceError as error:
            self._failures.pop(key, None)
            self._failures[key] = WebspaceError(*error.args)
            if len(self._failures) > _REMEMBERED_FAILURES:
                del self._failures[next(iter(self._failures))]
            raise
        self._failures.pop(key, None)
        if proxy is None or proxy.is_socks:
            return *streams, None
        return (
            *streams,
            f"Proxy-Authorization: {basic_auth(proxy.login)}\r\n".encode() if proxy.login else b"",
        )

    def _dial(self, url: str) -> tuple[Proxy | None, socket.socket]:
        with clock.cancellable(self._closed):
            host, port, deadline = urls.host(url), urls.port(url), Deadline(_CONNECT_SECONDS)
            try:
                if proxy := proxy_for(url, self._users_proxy):
                    self._guard.vet_for_proxy(host, port, deadline)
                    return proxy, dial_proxy(proxy, host, port, deadline)
                return None, dial(self._guard, host, port, deadline)
            except WebspaceError as error:
                if error.code != "timeout":
                    raise
                raise connection_error(host, "no answer") from None


async def _streams(
    connection: socket.socket, proxy: Proxy | None, host: str
) -> tuple[StreamReader, StreamWriter]:
    if proxy is None or proxy.scheme != "https":
        return await asyncio.open_connection(sock=connection, limit=_MAX_HEAD_BYTES)
    try:
        return await asyncio.open_connection(
            sock=connection, limit=_MAX_HEAD_BYTES, ssl=tls_context(), server_hostname=proxy.host
        )
    except OSError as error:
        raise proxy_error(proxy, host, error) from None


async def _read_head(reader: StreamReader) -> bytes:
    """The lines of a head, without the blank one that ends it."""
    head = b""
    while (line := await reader.readline()).strip():
        head += line
        if len(head) > _MAX_HEAD_BYTES:
            break
    if not head or not line.endswith(b"\n") or line.strip():
        raise EOFError
    return head


def _with_headers(head: bytes, headers: bytes) -> bytes:
    return _HOP_HEADERS.sub(b"", head) + headers + b"\r\n"


async def _relay_one_answer(server: StreamReader, to_browser: StreamWriter) -> None:
    """Left open, the connection would carry the browser's next request, for any site, to this server."""
    with suppress(*_BROKEN_OFF):
        while re.match(rb"HTTP/\S+ 1\d\d", head := await _read_head(server)):
            continue
        to_browser.write(_with_headers(head, _CLOSE))
        await _pipe(server, to_browser)


async def _pipe(reader: StreamReader, writer: StreamWriter) -> None:
    with suppress(*_BROKEN_OFF):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
