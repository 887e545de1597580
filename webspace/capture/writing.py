"""Write a capture as a version of a source: its file, its ledger row and its raw bodies."""

from __future__ import annotations

import hashlib

from webspace import urls
from webspace.capture import identity
from webspace.capture.metadata import metadata_fields
from webspace.capture.model import Capture, Job, Plan
from webspace.extract import blocked
from webspace.extract.document import EXTRACTOR_VERSION
from webspace.store import source_file
from webspace.store.layout import source_name
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.terminal import one_line


def matched_selector(job: Job, capture: Capture) -> str | None:
    return job.selector if capture.document.selector_matched else None


def content_hash(job: Job, capture: Capture) -> str:
    text = f"{matched_selector(job, capture) or ''}\n{capture.document.markdown}"
    if capture.archived:
        text += capture.archived.at  # so that no live page becomes the alias of a copy
    return hashlib.sha256(text.encode()).hexdigest()


def keep_raw_bodies(store: Store, capture: Capture) -> None:
    for raw in (capture.raw, *(part.raw for part in capture.parts)):
        store.logs.save_raw(raw)


def write_version(
    store: Store, plan: Plan, source: Source | None, capture: Capture, reason: str | None
) -> Source:
    """Add a version to `source`, or start a source if there is none. The caller holds the lock."""
    job, document = plan.job, capture.document
    url, selector = urls.normalise(job.url), matched_selector(job, capture)
    event = "updated" if source else "added"
    # A removed source comes back under its old id and path.
    source = source or identity.page_source(store, url, selector, removed=True, state=capture.state)
    source_id = source.id if source else identity.new_id(store, url, selector, capture.state)
    url = source.url if source else url
    file = source.file if source else source_name(document.title, source_id)
    metadata = metadata_fields(document)
    parts = [{"url": p.url, "raw": p.raw.sha256, "content_type": p.content_type} for p in capture.parts]
    fields = {
        "title": document.title,
        "file": file,
        "final_url": capture.final_url,
        "tool": "fetch" if capture.via == "http" else "browse",
        "raw": capture.raw.sha256,
        "extractor": EXTRACTOR_VERSION,
        "content": content_hash(job, capture),
        "content_type": one_line(capture.content_type),
        **metadata,
        "selector": selector,
        "engine": None if job.engine == "auto" else job.engine,
        "scroll": capture.scroll,
        "state": capture.state,
        "signed_in": capture.signed_in or None,
        "credential": capture.needs_credential or None,
        **(capture.archived.fields if capture.archived else {}),
        "login_form": blocked.is_login_form(document) or None,
        "markdown_url": capture.markdown_url,
        "etag": capture.etag,
        "last_modified": capture.last_modified,
        "truncated": capture.cut,
        "unclosed": capture.unclosed or None,
        "left_out": document.left_out and round(document.left_out, 2),
        "prose_left_out": document.left_out and document.prose_left_out,
        "teaser": capture.is_teaser or None,
        "parts": parts or None,
        "next_page": document.next_page and urls.redact(document.next_page),
        "notes": [one_line(note) for note in document.notes] or None,
        "query": plan.request.query,
        "reason": reason,
    }
    keep_raw_bodies(store, capture)
    front_matter = {"title": document.title, "url": url} | {
        key: fields.get(key) for key in ("author", "published", "archived_at")
    }
    store.writer.write(
        event, source_id, url, fields, {file: source_file.render(front_matter, document.markdown)}
    )
    return store.source(source_id)
