"""Find the address to download: the publisher's page behind a news link, or the site's Markdown copy."""

from __future__ import annotations

import dataclasses
import re
from contextlib import suppress
from typing import Any

from webspace import clock, urls
from webspace.capture import llms_txt
from webspace.capture.identity import page_source
from webspace.capture.model import Job
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.store.ledger import Source

#: The longest that a site's llms.txt may hold up its first page.
LOOKUP_SECONDS = 1.0

# How long to wait for another process's lookup. It only takes this long if that process was killed.
_CLAIM_SECONDS = 2 * LOOKUP_SECONDS
_ANSWER_SECONDS = 86_400
_NO_ANSWER_SECONDS = 3600
_RESOLVED_SECONDS = 400 * 86_400
_NEWS_LINK = re.compile(r"(https?://[^/]+)(?:/rss)?/(?:articles|read)/([\w-]+)(?:[?#].*)?", re.ASCII)


def locate(ctx: Context, job: Job, source: Source | None, deadline: Deadline) -> Job:
    """The job, with the publisher as its `url` if it was a news link, and any Markdown copy to try first."""
    if publisher := _behind_news_link(ctx, job, deadline):
        job = dataclasses.replace(job, url=publisher)
        source = page_source(ctx.store, urls.normalise(publisher), job.selector) if ctx.store else None
        if source and source.current.get("tool") == "browse" and job.browser == "auto":
            job = dataclasses.replace(job, browser="always")
    if not job.limits.llms_txt or job.selector or job.engine != "auto" or job.browser == "always":
        return job
    url = urls.normalise(job.url)
    # A source that came as HTML stays so. Otherwise every outage of llms.txt would look like a new version.
    if source and not source.current.get("markdown_url"):
        was_html = "html" in (source.current.get("content_type") or "").lower()
        return dataclasses.replace(job, limits=dataclasses.replace(job.limits, llms_txt=not was_html))
    copy: str | None
    if source and source.url == url:
        copy = source.current["markdown_url"]
        # A cloned ledger could name any address here, so only one on the page's own site is used.
        copy = copy if isinstance(copy, str) and urls.same_site(copy, url) else None
    elif urls.split_credentials(job.url)[1]:
        copy = None
    else:
        # A crawl has read llms.txt already, if robots.txt let it.
        known = remembered_copies(ctx, url) if job.is_crawl else _site_copies(ctx, url, deadline)
        copy = llms_txt.copy_of(url, known)
    is_allowed = copy and job.may_follow(copy)
    return dataclasses.replace(job, markdown_url=copy if is_allowed else None)


def remembered_copies(ctx: Context, url: str) -> dict[str, str]:
    copies: dict[str, str] = (ctx.cache.get(_llms_key(url)) or {}).get("copies", {})
    return copies


def remember_copies(ctx: Context, url: str, copies: dict[str, str]) -> None:
    ctx.cache.put(_llms_key(url), {"copies": copies}, _ANSWER_SECONDS)


def known_publisher(ctx: Context, url: str) -> str | None:
    """Where a news link was last found to lead. Uses no network."""
    article = _article_id(ctx, url)
    publisher: str | None = ctx.user_cache.get(_news_key(ctx, article)) if article else None
    return publisher


def _site_copies(ctx: Context, url: str, deadline: Deadline) -> dict[str, str]:
    """The site's Markdown copies. One thread or process reads its llms.txt, and the others wait for that."""
    key, client = _llms_key(url), ctx.http
    if url.startswith("https:"):
        from webspace.net.tls import tls_context

        tls_context()  # load the certificates now, so that doing so is not charged to the lookup
    claim = {"asking_until": clock.now() + _CLAIM_SECONDS}
    entry: dict[str, Any] = ctx.cache.get(key) or ctx.cache.update(
        key, lambda old: old or claim, _NO_ANSWER_SECONDS
    )
    if entry is not claim:
        while 0 < entry.get("asking_until", 0) - clock.now() <= _CLAIM_SECONDS:
            deadline.sleep(0.02)
            entry = ctx.cache.get(key) or {}
        return dict(entry.get("copies", {}))
    try:
        listed = llms_txt.read(client, f"{urls.origin(url)}/llms.txt", deadline.within(LOOKUP_SECONDS))
    except WebspaceError as error:
        if error.code in ("cancelled", "ssrf_blocked"):
            ctx.cache.delete(key)  # the site was never asked, so let the next call try
        else:
            ctx.cache.put(key, {"copies": {}}, _NO_ANSWER_SECONDS)
        return {}
    copies = llms_txt.copies(listed)
    remember_copies(ctx, url, copies)
    return copies


def _behind_news_link(ctx: Context, job: Job, deadline: Deadline) -> str | None:
    article = None if job.is_crawl else _article_id(ctx, job.url)
    if article is None:
        return None
    if publisher := known_publisher(ctx, job.url):
        return publisher
    from webspace.capture.news_links import publisher_url
    from webspace.net.endpoints import Endpoint

    endpoint = Endpoint(ctx.settings.network, "search.news_url", ctx.settings.search.news_url)
    try:
        publisher = publisher_url(endpoint, article, deadline.within(job.timeout))
    except WebspaceError as error:
        # Google's page forwards a browser by itself.
        if job.browser == "always" and error.code != "cancelled":
            return None
        raise
    ctx.user_cache.put(_news_key(ctx, article), publisher, _RESOLVED_SECONDS)
    return publisher


def _article_id(ctx: Context, url: str) -> str | None:
    if link := _NEWS_LINK.fullmatch(url):
        if urls.host(url) == "news.google.com":
            return link[2]
        with suppress(WebspaceError):
            if "/rss/" in url and link[1] == urls.origin(urls.parse(ctx.settings.search.news_url)):
                return link[2]
    return None


def _llms_key(url: str) -> str:
    return f"llms:{urls.origin(url)}"


def _news_key(ctx: Context, article: str) -> str:
    return f"news-link:{urls.name_id(ctx.settings.search.news_url)}:{article}"
