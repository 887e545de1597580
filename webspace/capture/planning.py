"""The first two steps of a fetch: settle its defaults, and see whether the space can answer it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from webspace import clock, urls
from webspace.capture import visits
from webspace.capture.identity import page_source
from webspace.capture.model import DEFAULT_SCROLL, MAX_SCROLL, TOTAL_SECONDS, Job, Plan, Request
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.settings import Fetch
from webspace.store.ledger import Source


def make_plan(ctx: Context, request: Request, source: Source | None = None) -> Plan:
    """Whatever the request leaves open is done the way that `source` was captured, or else by default."""
    row: Mapping[str, Any] = source.current if source else {}
    scroll = request.scroll if request.scroll is not None else row.get("scroll")
    takes_screenshots = ctx.settings.vlm and ctx.settings.tools.webfetch_screenshot
    wants_screenshot = request.screenshot or (takes_screenshots and request.tool in ("fetch", "browse"))
    job = Job(
        url=urls.parse(request.url),
        selector=(request.selector or "").strip() or None,
        engine=request.engine or (row["engine"] if row.get("engine") in ("readability", "full") else "auto"),
        browser=request.browser or ("always" if row.get("tool") == "browse" else ctx.settings.fetch.browser),
        scroll=min(scroll, MAX_SCROLL) if isinstance(scroll, int) else DEFAULT_SCROLL,
        timeout=request.timeout,
        network=ctx.settings.network,
        limits=_limits(ctx, request, row),
        accepts_error_page=request.accept and request.tool != "refresh",
        waits_for_copy=bool(row.get("markdown_url")) and not request.accept,
        crawl_scope=request.crawl_scope,
        retries=request.retries,
        screenshot=wants_screenshot and ctx.store is not None,
    )
    notes = ("No screenshot: it is saved only in a space.",) if wants_screenshot and not ctx.store else ()
    return Plan(request, job, Deadline(max(TOTAL_SECONDS, request.timeout)), source, notes=notes)


def look_in_space(ctx: Context, plan: Plan) -> Plan:
    """The plan, given what the space knows of the address. Raises if the address failed a moment ago."""
    store, request, selector = ctx.store, plan.request, plan.job.selector
    if store is None:
        return plan
    url = urls.normalise(request.url)
    known, visit = visits.last_visit(store, url, selector, page_source(store, url, selector)) or (None, None)
    # A selector that no longer matches falls back to the whole page, which has its own way of capture.
    plan = replace(make_plan(ctx, request, known or page_source(store, url, None)), known=known)
    job, must_ask = plan.job, request.revisit or request.force or request.accept
    if known and visit and store.has_files(known) and _asks_for_the_same(job, known):
        is_recent = job.limits.keep_first or 0 <= clock.now() - visit.at < job.limits.fresh_minutes * 60
        if request.reads_on or (is_recent and not must_ask):
            return replace(plan, is_answered=True)
        if not (request.force or request.accept):
            job = replace(
                job, etag=visit.etag, last_modified=visit.last_modified, validated_url=visit.final_url
            )
            plan = replace(plan, job=job)
    if not must_ask:
        visits.refuse_if_skipped(store, url, request, job)
    return plan


def _limits(ctx: Context, request: Request, row: Mapping[str, Any]) -> Fetch:
    limits = ctx.settings.fetch
    if request.tool != "refresh":
        return limits
    # A refresh takes as many pages as last time, so that adding or dropping one is not taken for news.
    pages = len(row.get("parts", ())) + 1
    return replace(limits, max_pages=pages if row.get("next_page") else max(pages, limits.max_pages))


def _asks_for_the_same(job: Job, source: Source) -> bool:
    row = source.current
    rendered_enough = job.browser != "always" or row.get("tool") == "browse"
    return (
        rendered_enough
        and job.engine == row.get("engine", "auto")
        and row.get("scroll") in (None, job.scroll)
    )
