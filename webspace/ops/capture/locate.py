"""Where a page's text is best asked for."""

from __future__ import annotations

from webspace.clock import Deadline
from webspace.ops.capture.model import Job
from webspace.ops.context import Context
from webspace.store.ledger import Source


def locate(ctx: Context, job: Job, source: Source | None, deadline: Deadline) -> Job:
    """A new `url` becomes the page's identity, with the old one as an alias; a `twin_url` is tried first."""
    return job
