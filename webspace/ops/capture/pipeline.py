"""One capture in two halves: `obtain` waits on the network, `settle` writes to the space."""

from __future__ import annotations

import dataclasses
import time
from contextlib import nullcontext
from dataclasses import dataclass

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError, file_errors
from webspace.ops.capture import locate, rendered, visits
from webspace.ops.capture.model import (
    DEFAULT_SCROLL,
    MAX_SCROLL,
    TOTAL_SECONDS,
    Capture,
    Job,
    Outcome,
    Request,
)
from webspace.ops.capture.save import page_source, save
from webspace.ops.capture.workers import Retriever, retriever_for
from webspace.ops.common.context import Context
from webspace.results import Failure
from webspace.store.ledger import Source


@dataclass(frozen=True)
class Obtained:
    request: Request
    job: Job
    #: None when `known` still stands.
    capture: Capture | None
    known: Source | None = None
    cached: bool = False
    screenshot: bytes | None = None
    notes: tuple[str, ...] = ()


def capture_one(ctx: Context, request: Request) -> Outcome:
    """Capture a page and commit. A failure is logged and raised."""
    try:
        with file_errors():
            return settle(ctx, obtain(ctx, request))
    except WebspaceError as error:
        failure(ctx, request, error)
        raise
    finally:
        if ctx.store:
            ctx.store.writer.commit()


def failure(ctx: Context, request: Request, error: WebspaceError) -> Failure:
    url = urls.redact(request.url)
    ctx.log(request.tool, url=url, status="error", error=error.to_dict())
    return Failure(url=url, error=error)


def plan(ctx: Context, request: Request, source: Source | None) -> Job:
    """Settle the defaults: a source is revisited the way that it was captured."""
    row = source.current if source else {}
    scroll = request.scroll if request.scroll is not None else row.get("scroll")
    return Job(
        url=urls.parse(request.url),
        selector=(request.selector or "").strip() or None,
        engine=request.engine or (row["engine"] if row.get("engine") in ("readability", "full") else "auto"),
        browser=request.browser or ("always" if row.get("tool") == "browse" else ctx.settings.fetch.browser),
        scroll=min(scroll, MAX_SCROLL) if isinstance(scroll, int) else DEFAULT_SCROLL,
        timeout=request.timeout,
        network=ctx.settings.network,
        limits=ctx.settings.fetch,
        waits_for_copy=bool(row.get("markdown_url")) and not request.accept,
        crawl_scope=request.crawl_scope,
        retries=request.retries,
        screenshot=ctx.store is not None and wants_screenshot(ctx, request),
    )


def obtain(ctx: Context, request: Request, retriever: Retriever | None = None) -> Obtained:
    deadline = Deadline(max(TOTAL_SECONDS, request.timeout))
    url, store = urls.normalise(request.url), ctx.store
    job, known = plan(ctx, request, None), None
    if store:
        own = page_source(store, url, job.selector)
        known, visit = visits.last_visit(store, url, job.selector, own) or (None, None)
        # A selector that no longer matches falls back to the whole page, which has its own way of capture.
        job = plan(ctx, request, known or page_source(store, url, None))
        must_ask = request.revisit or request.force or request.accept
        if known and visit and store.has_files(known) and _asks_for_the_same(job, known):
            if request.reads_on:
                return Obtained(request, job, None, known, cached=True)
            age = time.time() - visit.at
            if not must_ask and (job.limits.keep_first or 0 <= age < job.limits.fresh_minutes * 60):
                return with_screenshot(ctx, Obtained(request, job, None, known, cached=True), deadline)
            if not request.force:
                job = dataclasses.replace(job, etag=visit.etag, last_modified=visit.last_modified)
        if not must_ask:
            visits.refuse_if_skipped(store, url, request)
    try:
        with nullcontext(retriever) if retriever else retriever_for(ctx, None, 1) as retrieve:
            job = locate.locate(ctx, job, known, deadline)
            capture = rendered.acquire(ctx, job, deadline, lambda: retrieve(job, deadline))
    except WebspaceError as error:
        if store:
            visits.remember_failure(store, url, error, job.limits.skip_minutes)
        raise
    return with_screenshot(ctx, Obtained(request, job, capture, known), deadline)


def wants_screenshot(ctx: Context, request: Request) -> bool:
    is_automatic = ctx.settings.vlm and ctx.settings.tools.webfetch_screenshot
    return request.screenshot or (is_automatic and request.tool in ("fetch", "browse"))


def with_screenshot(ctx: Context, obtained: Obtained, deadline: Deadline) -> Obtained:
    settings, capture = ctx.settings, obtained.capture
    if not wants_screenshot(ctx, obtained.request):
        return obtained
    if ctx.store is None:
        return dataclasses.replace(obtained, notes=("No screenshot: it is saved only in a space.",))
    try:
        limit = deadline.within(settings.tools.webfetch_screenshot_timeout_ms / 1000)
        png = (capture and capture.screenshot) or rendered.screenshot(ctx, obtained.job.url, limit)
    except WebspaceError as error:
        return dataclasses.replace(obtained, notes=(f"No screenshot: {error.message}",))
    return dataclasses.replace(obtained, screenshot=png)


def settle(ctx: Context, obtained: Obtained) -> Outcome:
    """Store what was obtained. The caller commits."""
    request, job, capture, store = obtained.request, obtained.job, obtained.capture, ctx.store
    url, identity = urls.normalise(request.url), urls.normalise(job.url)
    outcome = Outcome(request, "unsaved", url, None, capture, obtained.cached, notes=obtained.notes)
    if capture:
        outcome = dataclasses.replace(
            outcome, selector_matched=capture.document.selector_matched, notes=capture.notes + obtained.notes
        )
    if store is None or not request.keep:
        return outcome
    if capture:
        status, source = save(store, identity, request, job, capture)
        for name in () if capture.state else {url, identity, capture.final_url}:
            visits.remember_visit(store, name, job.selector, source, capture.etag, capture.last_modified)
    else:
        assert obtained.known
        status, source = "same", obtained.known
        if not obtained.cached:
            visits.remember_visit(store, url, job.selector, source, job.etag, job.last_modified)
    if source.gone and source.url == url and not obtained.cached:
        store.writer.write("returned", source.id, source.url)
    png = obtained.screenshot
    return dataclasses.replace(
        outcome,
        status=status,
        source=source,
        selector_matched=bool(source.current.get("selector")) if job.selector else None,
        screenshot_path=store.logs.save_screenshot(urls.source_id(url), png) if png else None,
    )


def _asks_for_the_same(job: Job, source: Source) -> bool:
    row = source.current
    rendered_enough = job.browser != "always" or row.get("tool") == "browse"
    return (
        rendered_enough
        and job.engine == row.get("engine", "auto")
        and row.get("scroll") in (None, job.scroll)
    )
