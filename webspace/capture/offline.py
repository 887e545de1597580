"""Extract a source again from the bodies kept in `logs/raw/`."""

from __future__ import annotations

import dataclasses

from webspace.capture import parts
from webspace.capture.bodies import capture_of
from webspace.capture.model import Archived, Capture, Job
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.store.ledger import Source
from webspace.store.store import Store


def extract_again(store: Store, job: Job, source: Source) -> Capture:
    row = source.current
    url, was_cut = row.get("final_url") or source.url, row.get("truncated") == "body"
    capture = capture_of(job, url, _body(store, row.get("raw")), row.get("content_type") or "", was_cut)
    for part in row.get("parts", ()):
        further = capture_of(job, part["url"], _body(store, part["raw"]), part["content_type"])
        capture = parts.with_part(job, capture, further)
    return dataclasses.replace(
        capture,
        etag=row.get("etag"),
        last_modified=row.get("last_modified"),
        markdown_url=row.get("markdown_url"),
        scroll=job.scroll if row.get("tool") == "browse" else None,
        signed_in=bool(row.get("signed_in")),
        is_from_disk=True,
        state=row.get("state"),
        needs_credential=bool(row.get("credential")),
        archived=Archived(row["archived_at"], row.get("archive_url", "")) if row.get("archived_at") else None,
    )


def _body(store: Store, sha256: str | None) -> bytes:
    body = store.logs.load_raw(sha256 or "")
    if body is None:
        raise WebspaceError(
            "raw_missing",
            "The body that this source came from is not in logs/raw.",
            Hint("Clones do not have it. Refresh without ", Option("offline", True), "."),
        )
    return body
