"""The first two steps of a fetch: settle its defaults, and see whether the space can answer it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from webspace import clock, urls
from webspace.capture import aliases, visits
from webspace.capture.identity import page_source
from webspace.capture.model import DEFAULT_SCROLL, MAX_SCROLL, TOTAL_SECONDS, Job, Plan, Request
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.settings import BrowserMode, Fetch
from webspace.store.ledger import Source
from webspace.text import identifiers

_RESOLVERS = ("doi.org", "handle.net")


def make_plan(ctx: Context, request: Request, source: Source | None = None) -> Plan:
    """Whatever the request leaves open is done the way that `source` was captured, or else by default."""
    row: Mapping[str, Any] = source.current if source else {}
    scroll = request.scroll if request.scroll is not None else row.get("scroll")
    takes_screenshots = ctx.settings.vlm and ctx.settings.tools.webfetch_screenshot
    wants_screenshot = request.screenshot or (takes_screenshots and request.tool in ("fetch", "browse"))
    url = urls.parse(request.url)
    job = Job(
        url=url,
        selector=(request.selector or "").strip() or None,
        engine=request.engine or (row["engine"] if row.get("engine") in ("readability", "full") else "auto"),
        browser=request.browser or _browser_mode(ctx, request, url, row),
        scroll=min(scroll, MAX_SCROLL) if isinstance(scroll, int) else DEFAULT_SCROLL,
        timeout=request.timeout,
        network=ctx.settings.network,
        limits=_limits(ctx, request, url, row),
        accepts_error_page=request.accept and request.tool != "refresh",
        waits_for_copy=bool(row.get("markdown_url")) and not request.accept,
        crawl_scope=request.crawl_scope,
        retries=request.retries,
        screenshot=wants_screenshot and ctx.store is not None,
        uses_logins=request.uses_logins,
    )
    notes = ("No screenshot: it is saved only in a space.",) if wants_screenshot and not ctx.store else ()
    return Plan(request, job, Deadline(max(TOTAL_SECONDS, request.timeout)), source, notes=notes)


def look_in_space(ctx: Context, plan: Plan) -> Plan:
    """The plan, given what the space knows of the address. Raises if the address failed a moment ago."""
    store, request, selector = ctx.store, plan.request, plan.job.selector
    if for_link := _for_archive_link(ctx, plan):
        return for_link
    if store is None or (request.archived == "always" and not request.reads_on):
        return plan
    url = urls.normalise(request.url)
    revisited = store.index.get(request.source_id) if request.source_id else None
    if revisited and url != revisited.url and aliases.needs_credential(store, revisited, url):
        raise urls.lacks_credential(url)  # the site would take us for a visitor
    known, visit = visits.last_visit(store, url, selector, page_source(store, url, selector)) or (None, None)
    # A selector that no longer matches falls back to the whole page, which has its own way of capture.
    plan = replace(make_plan(ctx, request, known or page_source(store, url, None)), known=known)
    job, must_ask = plan.job, request.revisit or request.force or request.accept
    if known and visit and store.has_files(known) and _asks_for_the_same(job, known):
        is_recent = job.limits.keep_first or 0 <= clock.now() - visit.at < job.limits.fresh_minutes * 60
        is_comparable = _would_be_served_again(job, known)
        if request.reads_on or (is_recent and is_comparable and not must_ask):
            return replace(plan, is_answered=True)
        if is_comparable and not (request.force or request.accept):
            job = replace(
                job, etag=visit.etag, last_modified=visit.last_modified, validated_url=visit.final_url
            )
            plan = replace(plan, job=job)
    if not must_ask:
        visits.refuse_if_skipped(store, url, request, job)
    return plan


def _for_archive_link(ctx: Context, plan: Plan) -> Plan | None:
    """For a link to a copy in an archive, the plan to get that copy under its original address."""
    archive = ctx.settings.archive.url
    may_be_one = plan.job.url.startswith(archive) or "archive.org/" in plan.job.url
    if not archive or not may_be_one or plan.job.is_crawl:
        return None
    from webspace.capture.archive.links import unwrap

    store, request, url = ctx.store, plan.request, urls.normalise(plan.job.url)
    link = unwrap(plan.job.url, archive)
    if link is None:
        return None
    known = store.index.for_url(url) if store else None
    if known and not known.current.get("archived_at"):
        return None  # it was stored as an ordinary page, and stays one
    is_there = bool(store and known and not known.removed and store.has_files(known))
    return replace(
        plan,
        request=replace(request, archived="always", archive_date=link.stamp or None),
        job=replace(plan.job, url=link.original),
        known=known,
        is_answered=is_there and not request.force,
        is_archive_link=True,
    )


def _browser_mode(ctx: Context, request: Request, url: str, row: Mapping[str, Any]) -> BrowserMode:
    mode = ctx.settings.fetch.browser
    has_login = request.signed_in and mode != "never" and ctx.browser.jar.is_signed_in(url)
    return "always" if has_login or row.get("tool") == "browse" else mode


def _limits(ctx: Context, request: Request, url: str, row: Mapping[str, Any]) -> Fetch:
    limits = ctx.settings.fetch
    # doi.org takes a request that prefers Markdown for one for metadata, and sends it to Crossref.
    if urls.host(url).endswith(_RESOLVERS) or _is_doi_address(ctx, url):
        limits = replace(limits, llms_txt=False)
    if request.tool != "refresh":
        return limits
    # A refresh takes as many pages as last time, so that adding or dropping one is not taken for news.
    pages = len(row.get("parts", ())) + 1
    return replace(limits, max_pages=pages if row.get("next_page") else max(pages, limits.max_pages))


def _is_doi_address(ctx: Context, url: str) -> bool:
    identifier = identifiers.in_address(url, ctx.settings.resolvers)
    return identifier is not None and identifier.scheme == "doi"


def _would_be_served_again(job: Job, source: Source) -> bool:
    """An archived copy is not what the site serves, nor is a visitor's preview what a member's key opens."""
    row = source.current
    brings_a_key = urls.has_credential(job.url) and not row.get("credential")
    return not (row.get("archived_at") or brings_a_key)


def _asks_for_the_same(job: Job, source: Source) -> bool:
    row = source.current
    rendered_enough = job.browser != "always" or row.get("tool") == "browse"
    return (
        rendered_enough
        and job.engine == row.get("engine", "auto")
        and row.get("scroll") in (None, job.scroll)
    )
