"""Run an operation for a tool call: on a thread, with progress, until it ends or is cancelled."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from mcp.server.mcpserver import Context, Image
from mcp.types import CallToolResult, ContentBlock, TextContent

from webspace import clock
from webspace.errors import WebspaceError, file_errors
from webspace.mcp import replies
from webspace.results import Progress
from webspace.space import Space
from webspace.terminal import one_line

T = TypeVar("T")

#: The reference fetch server's names for these, which models know.
RENAMED = {"max_length": "max_chars", "start_index": "offset"}

_THREADS = 32
# Clients give up on a call after a minute. Work that can stop early does so at the first of these limits,
# and says how to go on; anything still running at the second is cancelled.
BUDGET_SECONDS = 40.0
LIMIT_SECONDS = 50.0


class Calls:
    """Shared by every call that the server gets."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._threads = ThreadPoolExecutor(_THREADS)
        self._closing = threading.Event()

    async def run(self, work: Callable[[Progress], T], ctx: Context[Any, Any] | None = None) -> T:
        stop, budget, limit = threading.Event(), clock.Deadline(BUDGET_SECONDS), clock.Deadline(LIMIT_SECONDS)
        latest: tuple[int, int | None, str] = (-1, None, "")

        def progress(done: int, total: int | None, step: str) -> None:
            nonlocal latest
            latest = (done, total, one_line(step, 200))

        def on_thread() -> T:
            with (
                clock.cancellable(stop),
                clock.cancellable(self._closing),
                file_errors(),
                clock.time_budget(budget.left()),
            ):
                return work(progress)

        future, reported = asyncio.wrap_future(self._threads.submit(on_thread)), -1
        try:
            while not future.done():
                if not limit.left():
                    raise _out_of_time()
                await asyncio.wait([future], timeout=clock.POLL_SECONDS)
                if ctx and (now := latest)[0] > reported:
                    reported = now[0]
                    await ctx.report_progress(*now)
            return future.result()
        finally:
            stop.set()
            future.cancel()

    def close(self) -> None:
        """Cancel what is running, and wait while it commits what it had finished."""
        self._closing.set()
        self._threads.shutdown(cancel_futures=True)


def calls_of(ctx: Context[Any, Any]) -> Calls:
    calls: Calls = ctx.request_context.lifespan_context
    return calls


async def answer(
    operation: str, arguments: Mapping[str, Any], show: Callable[[Any], str] = replies.of_result
) -> CallToolResult:
    """Hand a tool's arguments, `ctx` among them, to the operation of this name."""
    options = {RENAMED.get(name, name): value for name, value in arguments.items()}
    ctx = options.pop("ctx")
    calls = calls_of(ctx)
    if options.get("max_chars"):
        options["max_chars"] = min(options["max_chars"], replies.MAX_VIEW_CHARS)

    def work(progress: Progress) -> CallToolResult:
        method = getattr(calls.space, operation)
        reports = {"progress": progress} if "progress" in inspect.signature(method).parameters else {}
        result = method(**options, **reports)
        content: list[ContentBlock] = [TextContent(text=show(result))]
        if screenshot := getattr(result, "screenshot", None):
            content.append(Image(path=calls.space.path / screenshot).to_image_content())
        return CallToolResult(content=content)

    try:
        return await calls.run(work, ctx)
    except WebspaceError as error:
        return failure(error)


def _out_of_time() -> WebspaceError:
    return WebspaceError(
        "timeout",
        f"The call was stopped after {LIMIT_SECONDS:g} s. What it had finished is kept.",
        "Call again to go on, or ask the user to run the command, which has no such limit.",
    )


def failure(error: WebspaceError) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=replies.of_error(error))], is_error=True)
