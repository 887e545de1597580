"""Save an address's bytes through the browser, for a server that answers nothing else."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Callable
from typing import Any

from playwright.async_api import CDPSession, Error

from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.browser.model import Snapshot
from webspace.net.browser.tab import Tab

_REDIRECTS = (301, 302, 303, 307, 308)
_CHUNK_BYTES = 1 << 20


async def save_body(tab: Tab, url: str, write: Callable[[bytes], None], deadline: Deadline) -> Snapshot:
    """Open the address, and hand the body of a 200 answer to `write` before the browser can show it."""
    devtools = await tab.session.context.new_cdp_session(tab.page)
    answers: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    devtools.on("Fetch.requestPaused", answers.put_nowait)
    await devtools.send(
        "Fetch.enable", {"patterns": [{"resourceType": "Document", "requestStage": "Response"}]}
    )
    opening = asyncio.ensure_future(devtools.send("Page.navigate", {"url": url}))
    try:
        async with asyncio.timeout(deadline.check()):
            while (answer := await answers.get()).get("responseStatusCode") in _REDIRECTS:
                await devtools.send("Fetch.continueRequest", {"requestId": answer["requestId"]})
            address, status = answer["request"]["url"], answer.get("responseStatusCode")
            if status != 200 and (refusal := tab.session.proxy.failure(address)):
                raise refusal
            if status is None:
                raise _cut_short()
            headers = {each["name"].lower(): each["value"] for each in answer.get("responseHeaders", ())}
            if status == 200:
                size = await _copy(devtools, answer["requestId"], write)
                if "content-encoding" not in headers and headers.get("content-length", str(size)) != str(
                    size
                ):
                    raise _cut_short()
            await devtools.send(
                "Fetch.failRequest", {"requestId": answer["requestId"], "errorReason": "Aborted"}
            )
    except TimeoutError:
        raise deadline.expired() from None
    finally:
        opening.cancel()
    return Snapshot(address, status, "", headers, body=b"")


async def _copy(devtools: CDPSession, request_id: str, write: Callable[[bytes], None]) -> int:
    size = 0
    try:
        stream = (await devtools.send("Fetch.takeResponseBodyAsStream", {"requestId": request_id}))["stream"]
        chunk: dict[str, Any] = {}
        while not chunk.get("eof"):
            chunk = await devtools.send("IO.read", {"handle": stream, "size": _CHUNK_BYTES})
            data = base64.b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
            write(data)
            size += len(data)
    except Error as error:
        raise _cut_short() from error
    return size


def _cut_short() -> WebspaceError:
    return WebspaceError("network_error", "The browser did not get the whole file.", "Try again later.")
