"""The proxy that all of the browser's traffic goes through, and that dials only what the guard allows.

Playwright's request routing misses redirects, WebSockets and workers. A proxy sees every connection.
"""

from __future__ import annotations

import asyncio
import re
import threading
from asyncio import StreamReader, StreamWriter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from webspace import clock, urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.guard import Guard
from webspace.net.transport import basic_auth, proxy_for, tls_context
from webspace.settings import Network

_CONNECT_SECONDS = 20
_NEXT_ADDRESS_AFTER_SECONDS = 5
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
        self._lookups = ThreadPoolExecutor(32, "webspace-lookup")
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
        self._lookups.shutdown(wait=False, cancel_futures=True)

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
        """A connection to the server; or to the user's proxy, with the headers that it needs."""
        host, port = key = urls.host(url), urls.port(url)
        try:
            proxy, addresses = await asyncio.get_running_loop().run_in_executor(self._lookups, self._vet, url)
            if proxy is None:
                streams, headers = await _dial(host, addresses, port), None
            else:
                proxy, login = urls.split_credentials(proxy)
                name = urls.host(proxy)
                streams = await _dial(
                    f"the proxy {name}", [name], urls.port(proxy), proxy.startswith("https:")
                )
                headers = f"Proxy-Authorization: {basic_auth(login)}\r\n".encode() if login else b""
        except WebspaceError as error:
            self._failures.pop(key, None)
            self._failures[key] = WebspaceError(*error.args)
            if len(self._failures) > _REMEMBERED_FAILURES:
                del self._failures[next(iter(self._failures))]
            raise
        self._failures.pop(key, None)
        return *streams, headers

    def _vet(self, url: str) -> tuple[str | None, list[str]]:
        with clock.cancellable(self._closed):
            host, port, deadline = urls.host(url), urls.port(url), Deadline(_CONNECT_SECONDS)
            if proxy := proxy_for(url, self._users_proxy):
                self._guard.vet_for_proxy(host, port, deadline)
                return proxy, []
            return None, self._guard.vet(host, port, deadline)


async def _dial(
    name: str, addresses: list[str], port: int, tls: bool = False
) -> tuple[StreamReader, StreamWriter]:
    why = ""
    for address in addresses:
        patience = _CONNECT_SECONDS if address == addresses[-1] else _NEXT_ADDRESS_AFTER_SECONDS
        try:
            async with asyncio.timeout(patience):
                context = tls_context() if tls else None
                return await asyncio.open_connection(address, port, ssl=context, limit=_MAX_HEAD_BYTES)
        except OSError as error:
            why = str(error) or "no answer"
    raise WebspaceError(
        "network_error", f"The connection to {name} failed: {why}", "Check the address, or try again later."
    )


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
