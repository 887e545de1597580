"""Tell a link that has died from one that merely failed, and turn to the archive if the request allows."""

from __future__ import annotations

import re
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from webspace import urls
from webspace.capture.model import Attempt, Outcome
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.net.gone import HostGone
from webspace.text import identifiers

GONE_STATUSES = (404, 410)

_HOME_PATH = re.compile(
    r"""(?:/(?:[a-z]{2}|[a-z]{2}[-_][a-z]{2}))?       # a language, as in /en or /de-CH
        (?:/(?:index|default|home)(?:\.\w+)?)? /?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What sites add when they send a visitor home. Any other parameter may choose a page, as `?p=123` does.
_HOME_PARAMETER = re.compile(r"lang|language|locale|hl|ref|from|source|redirect\w*|error|404|not_?found")
# Unlike the code of a link shortener: a folder and a name, three words, or a file's ending.
_ARTICLE_PATH = re.compile(r"/[^/]+/[^/]+|\w+[-_]\w+[-_]\w|\.(?:html?|php|aspx?|pdf)$")


@dataclass
class ArchiveUse:
    """How the archive has answered during one operation."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    timeouts: int = 0
    failures_in_a_row: int = 0
    #: The seconds that its answers took beyond the usual.
    delay: float = 0
    #: Once this is set, the archive is not asked again.
    refusal: WebspaceError | None = None


def is_dead(error: WebspaceError) -> bool:
    is_missing = error.status in GONE_STATUSES or error.code in ("error_page", "dead_link")
    return is_missing or isinstance(error, HostGone)


def leads_home(asked: str, reached: str) -> bool:
    """Whether a link to a particular page has ended on a site's home page."""
    if _is_home(asked) or not _is_home(reached):
        return False
    return urls.same_site(asked, reached) or bool(_ARTICLE_PATH.search(urlsplit(asked).path))


def with_home_page_check(ctx: Context, attempt: Attempt) -> Attempt:
    """The attempt, or a failed one if a deep link gave the home page. `holding` judges a stored page."""
    plan, capture = attempt.plan, attempt.capture
    if capture is None or plan.has_live_capture or plan.job.is_crawl or plan.job.accepts_error_page:
        return attempt
    if not leads_home(plan.job.url, capture.final_url):
        return attempt
    named = identifiers.in_address(plan.job.url, ctx.settings.resolvers)
    may_ask = not (plan.request.private or capture.signed_in or urls.has_credential(plan.job.url))
    if named and named.scheme == "doi" and may_ask:
        from webspace.capture.papers.completing import names_a_site

        if names_a_site(ctx, named.value, capture.document.title):
            return attempt
    error = WebspaceError(
        "dead_link",
        f"The address now redirects to the home page, {capture.final_url}.",
        Hint("Search for where the page went. ", Option("accept", True), " stores the home page anyway."),
    )
    return Attempt(plan, error=error)


def with_archived_copy(ctx: Context, attempt: Attempt, use: ArchiveUse) -> Attempt | Outcome:
    """Take an archived copy if one was asked for, or if the link is dead and the request allows that."""
    plan, error = attempt.plan, attempt.error
    if plan.is_answered:
        return attempt
    if plan.request.archived != "always":
        if not (error and is_dead(error) and ctx.settings.archive.url) or plan.has_live_capture:
            return attempt
        if plan.request.archived == "never":
            if plan.request.tool == "fetch":
                error.hint = Hint(error.hint, " ", Option("archived", True), " looks for an archived copy.")
            return attempt
        if plan.known and ctx.require_store().has_files(plan.known):
            return Attempt(plan)  # the copy that the space has still stands
    from webspace.capture.archive.copies import from_archive

    return from_archive(ctx, attempt, use)


def _is_home(url: str) -> bool:
    parts = urlsplit(urls.normalise(url))
    names = [name for name, _ in parse_qsl(parts.query, keep_blank_values=True)]
    chooses_a_page = parts.fragment.strip("/!") or not all(map(_HOME_PARAMETER.fullmatch, names))
    return bool(_HOME_PATH.fullmatch(parts.path)) and not chooses_a_page
