"""Notice a site that answers 200 for a page that it does not have, by asking for one that cannot exist."""

from __future__ import annotations

import re
import secrets
from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote, urlsplit

from webspace import clock, urls
from webspace.capture.model import Attempt, Capture, Plan
from webspace.capture.retrieve import retrieve
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.hints import Hint, Option

# A page that says "not found" is short, even with the site's list of recent posts under it.
_SUSPECT_CHARS = 2500
_PROBE_SECONDS = 5
_REMEMBER_SECONDS = 600
_REQUEST_ID = re.compile(r"(?=.*\d)[0-9a-fA-F]{8,}")
_FOLDER_INDEX = re.compile(r"(?:index|default|home)(?:\.\w+)?", re.IGNORECASE)


def with_soft_404_check(ctx: Context, attempt: Attempt) -> Attempt:
    """The attempt, or a failed one if the site gives this same page for an address that cannot exist."""
    plan, capture = attempt.plan, attempt.capture
    if capture is None or not _is_suspect(plan, capture):
        return attempt
    missing = _page_for_missing(ctx, plan)
    if missing != _fingerprint(capture, plan.job.url):
        return attempt
    error = WebspaceError(
        "error_page",
        f"The site has no such page: it gives the same one, {capture.document.title!r}, for any address.",
        Hint("Check the address, or try again later. ", Option("accept", True), " stores it anyway."),
    )
    return Attempt(plan, error=error)


def _is_suspect(plan: Plan, capture: Capture) -> bool:
    job, address = plan.job, urlsplit(plan.job.url)
    # A crawl asks only for what the site itself links to.
    if not job.limits.detect_soft_404 or job.is_crawl or job.selector or job.accepts_error_page:
        return False
    if (
        capture.via != "http"
        or not capture.is_html
        or (plan.known and plan.known.title == capture.document.title)
    ):
        return False
    # Many sites give their front page for any address, and the front page itself does exist.
    name = address.path.rpartition("/")[2]
    if not address.query and (address.path == "/" or _FOLDER_INDEX.fullmatch(name)):
        return False
    went_to_front_page = urlsplit(capture.final_url).path == "/" != address.path
    return went_to_front_page or len(blocked.prose(capture.document.markdown)) < _SUSPECT_CHARS


def _page_for_missing(ctx: Context, plan: Plan) -> str:
    """The fingerprint of what the site gives for a missing page in the same folder; "" if it says 404."""
    job = plan.job
    # In /questions/123/any-title the number chooses the page, so the made-up name must come before it.
    folders = urlsplit(job.url).path.strip("/").split("/")[:-1]
    folder = "".join(f"/{name}" for name in takewhile(lambda name: not re.search(r"\d", name), folders))
    key = f"missing:{job.engine}:{urls.origin(job.url)}{folder}"
    known: str | None = ctx.cache.get(key)
    if known is not None:
        return known
    url = urls.join(job.url, f"{folder}/{secrets.token_hex(12)}")
    limits = replace(job.limits, llms_txt=False, max_pages=1)
    probe = replace(job, url=url, limits=limits, retries=0, markdown_url=None, etag=None, last_modified=None)
    try:
        capture = retrieve(probe, ctx.http, plan.deadline.within(_PROBE_SECONDS))
    except WebspaceError:
        clock.check_cancelled()
        capture = None
    fingerprint = _fingerprint(capture, url) if capture else ""
    ctx.cache.put(key, fingerprint, _REMEMBER_SECONDS)
    return fingerprint


def _fingerprint(capture: Capture, asked: str) -> str:
    """A digest of the title and the words, without the address that an error page may quote, or its ids."""
    address = urlsplit(asked)
    path, text = unquote(address.path).strip("/"), blocked.prose(capture.document.markdown).replace("\\", "")
    query, name = re.escape(unquote(address.query)), re.escape(path.rpartition("/")[2])
    text = re.sub(rf"/{re.escape(path)}/?(?:\?{query})?|(?<=[\"'“‘«「`]){name}(?=[\"'”’»」`])", " ", text)
    words = [word for word in re.findall(r"\w+", text) if not _REQUEST_ID.fullmatch(word)]
    return urls.name_id(f"{capture.document.title}\n{' '.join(words)}")
