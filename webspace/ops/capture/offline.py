"""Extract a source again from the body kept in `logs/raw/`."""

from __future__ import annotations

import dataclasses

from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.ops.capture.model import Capture, Job, Request
from webspace.ops.capture.planning import make_plan
from webspace.ops.capture.retrieve import capture_of
from webspace.ops.common.context import Context
from webspace.store.ledger import Source


def extract_again(ctx: Context, request: Request, source: Source) -> tuple[Job, Capture]:
    row = source.current
    raw = ctx.require_store().logs.load_raw(row.get("raw") or "")
    if raw is None:
        raise WebspaceError(
            "raw_missing",
            "The body that this source came from is not in logs/raw.",
            Hint("Clones do not have it. Refresh without ", Option("offline", True), "."),
        )
    job = make_plan(ctx, request, source).job
    was_cut = row.get("truncated") == "body"
    capture = capture_of(job, row.get("final_url") or source.url, raw, row.get("content_type") or "", was_cut)
    return job, dataclasses.replace(
        capture,
        etag=row.get("etag"),
        last_modified=row.get("last_modified"),
        markdown_url=row.get("markdown_url"),
        scroll=job.scroll if row.get("tool") == "browse" else None,
        signed_in=bool(row.get("signed_in")),
        state=row.get("state"),
    )
