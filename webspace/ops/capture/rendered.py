"""When to use the browser for a fetch."""

from __future__ import annotations

from collections.abc import Callable

from webspace.clock import Deadline
from webspace.ops.capture.model import Capture, Job
from webspace.ops.context import Context


def acquire(
    ctx: Context, job: Job, deadline: Deadline, over_http: Callable[[], Capture | None]
) -> Capture | None:
    """The best capture that `job.browser` allows. None means that the page has not changed."""
    return over_http()


def screenshot(ctx: Context, url: str, deadline: Deadline) -> bytes:
    """The first view of a page, as a PNG."""
    return b""
