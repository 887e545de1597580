"""Decide whether a page needs the browser, and turn what the browser saw into a capture."""

from __future__ import annotations

import dataclasses
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from webspace import urls
from webspace.capture.bodies import capture_of
from webspace.capture.model import Attempt, Capture, Job
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.hints import Command, Hint
from webspace.settings import MEGABYTE

if TYPE_CHECKING:
    from webspace.net.browser.model import Snapshot

_BUSY = (429, 502, 503, 504)
_RETRIED_STATUSES = (403, *_BUSY)
# The last two are bodies that say next to nothing.
_RETRIED_CODES = ("network_error", "timeout", "challenge", "empty_page", "error_page")
_FINAL_STATUSES = (401, 404, 410)
_FINAL_CODES = ("ssrf_blocked", "pdf_blocked", "binary_blocked")
# The browser always gets at least this long, however short the timeout for plain HTTP is.
_LEAST_SECONDS = 5.0
_UNASKED_WINDOW_SECONDS = 20.0
_CHALLENGE_HTML_CHARS = 1_000_000


def needs_browser(attempt: Attempt) -> bool:
    """Whether the browser was asked for, or may do better than a plain request that failed or said little."""
    plan, capture = attempt.plan, attempt.capture
    if not plan.asks_site or plan.job.browser == "never":
        return False
    if attempt.error:
        return _is_worth_a_browser(plan.job, attempt.error, plan.deadline)
    is_thin = capture is not None and capture.is_html and _length(capture) < blocked.THIN_CHARS
    return is_thin or plan.job.browser == "always"


def try_browser(ctx: Context, attempt: Attempt) -> Attempt:
    """Render the page, and keep the better of that and what the plain request gave."""
    job, deadline = attempt.plan.job, attempt.plan.deadline
    try:
        if attempt.error:
            return Attempt(attempt.plan, _after_failure(ctx, job, deadline, attempt.error))
        if attempt.capture:
            return Attempt(attempt.plan, _after_thin_page(ctx, job, deadline, attempt.capture))
        return Attempt(attempt.plan, in_browser(ctx, job, deadline)[1])
    except WebspaceError as error:
        return Attempt(attempt.plan, error=error)


def with_screenshot(ctx: Context, attempt: Attempt) -> Attempt:
    """Add a screenshot, if one is wanted. Failing to get it costs only a note."""
    plan = attempt.plan
    if attempt.error or not plan.job.screenshot or (plan.is_answered and plan.request.reads_on):
        return attempt
    if plan.request.archived == "always" or (attempt.capture and attempt.capture.archived):
        return dataclasses.replace(attempt, notes=("No screenshot is taken of an archived copy.",))
    try:
        limit = plan.deadline.within(ctx.settings.tools.webfetch_screenshot_timeout_ms / 1000)
        png = (attempt.capture and attempt.capture.screenshot) or _screenshot(ctx, plan.job, limit)
    except WebspaceError as error:
        return dataclasses.replace(attempt, notes=(f"No screenshot: {error.message}",))
    return dataclasses.replace(attempt, screenshot=png)


def in_browser(ctx: Context, job: Job, deadline: Deadline) -> tuple[Snapshot, Capture]:
    snapshot = look(ctx, job, deadline)
    return snapshot, capture_from(job, snapshot)


def _screenshot(ctx: Context, job: Job, deadline: Deadline) -> bytes:
    """The first view of a page, as a PNG."""
    from webspace.net.browser.model import Visit

    visit = Visit(job.url, screenshot=True, patience=deadline.check(), anonymous=not job.uses_logins)
    snapshot = ctx.browser.visit(visit, deadline)
    _raise_for_status(snapshot)
    if snapshot.screenshot is None:
        raise deadline.expired()
    return snapshot.screenshot


def look(ctx: Context, job: Job, deadline: Deadline, **choices: Any) -> Snapshot:
    """Visit headless, then in a window if that is blocked. `choices` are fields of `Visit`."""
    from webspace.net.browser.machine import has_display
    from webspace.net.browser.model import Visit

    visit = Visit(job.url, job.scroll, screenshot=job.screenshot, patience=max(job.timeout, _LEAST_SECONDS))
    visit = dataclasses.replace(visit, is_challenge=_is_challenge, anonymous=not job.uses_logins, **choices)
    if visit.visible:
        visit = dataclasses.replace(visit, challenge_seconds=deadline.left())
    snapshot = ctx.browser.visit(visit, deadline)
    # Actions are never done twice: one may have placed an order.
    may_retry = visit.url and not (visit.visible or snapshot.acted) and has_display()
    if may_retry and deadline.left() > _LEAST_SECONDS and (snapshot.status == 403 or _is_challenge(snapshot)):
        visit = dataclasses.replace(visit, visible=True, challenge_seconds=_UNASKED_WINDOW_SECONDS)
        try:
            seen = ctx.browser.visit(visit, deadline)
        except WebspaceError as error:
            if error.code in ("browser_error", "timeout"):
                return snapshot
            raise
        note = "The headless browser was blocked, so a visible window was used."
        return dataclasses.replace(seen, notes=(note, *seen.notes))
    return snapshot


def capture_from(job: Job, snapshot: Snapshot) -> Capture:
    """Raises what a plain fetch of the same answer would."""
    if snapshot.status not in _FINAL_STATUSES and _is_challenge(snapshot):
        raise blocked.challenge_error()
    _raise_for_status(snapshot)
    if not _is_same_page(job.url, snapshot.url) and not job.may_follow(snapshot.url):
        raise WebspaceError("http_error", "The page forwards elsewhere.", "Fetch it by itself.", 302)
    if snapshot.body is None:
        data, content_type = snapshot.html.encode(errors="replace"), "text/html; charset=utf-8"
    else:
        data, content_type = snapshot.body, snapshot.headers.get("content-type", "")
    limit = int(job.limits.max_body_mb * MEGABYTE)
    capture = capture_of(job, snapshot.url, data[:limit], content_type, snapshot.cut or len(data) > limit)
    return dataclasses.replace(
        capture,
        scroll=job.scroll,
        signed_in=snapshot.signed_in,
        screenshot=snapshot.screenshot,
        state=snapshot.state,
        notes=snapshot.notes,
    )


def _is_worth_a_browser(job: Job, error: WebspaceError, deadline: Deadline) -> bool:
    if job.waits_for_copy and job.markdown_url:
        return False  # it would put the page in the place of its Markdown copy
    if error.code != "http_error":
        return error.code in _RETRIED_CODES
    # A crawl slows down for a busy server instead.
    is_paced = error.status in _BUSY and not job.retries
    has_time = (error.retry_after or 0) + _LEAST_SECONDS < deadline.left()
    return error.status in _RETRIED_STATUSES and has_time and not is_paced


def _after_failure(ctx: Context, job: Job, deadline: Deadline, failure: WebspaceError) -> Capture:
    from webspace.net.browser.machine import find_browser

    try:
        find_browser(ctx.settings.browser.path)
        deadline.sleep(failure.retry_after or 0)
        capture = in_browser(ctx, job, deadline)[1]
    except WebspaceError as error:
        if error.code in ("cancelled", *_FINAL_CODES) or error.status in _FINAL_STATUSES:
            raise
        if error.code == "challenge" and failure.code != "http_error":
            raise
        is_same = (error.code, error.status) == (failure.code, failure.status)
        aside = "The browser fared no better." if is_same else _why_not(error)
        message = Hint(f"{failure.message.rstrip('.')}. ", aside)
        raise type(failure)(
            failure.code, message, failure.hint, failure.status, failure.retry_after
        ) from None
    cause = f"HTTP {failure.status}" if failure.status else failure.code
    return _noted(capture, f"A plain request failed ({cause}), so the browser was used.")


def _after_thin_page(ctx: Context, job: Job, deadline: Deadline, plain: Capture) -> Capture:
    try:
        capture = in_browser(ctx, job, deadline)[1]
    except WebspaceError as error:
        if error.code == "cancelled":
            raise
        return _noted(plain, Hint("This is the plain request's text, which is very short. ", _why_not(error)))
    found_the_part = capture.document.selector_matched and not plain.document.selector_matched
    is_sign_in = blocked.is_login_form(capture.document) and not blocked.is_login_form(plain.document)
    if found_the_part or (_length(capture) > _length(plain) and not is_sign_in):
        return _noted(capture, "A plain request gave little text, so the browser was used.")
    plain = dataclasses.replace(plain, screenshot=capture.screenshot)
    return _noted(plain, "The page is short in the browser too, so the plain request's text was kept.")


def _why_not(error: WebspaceError) -> str:
    if error.code == "browser_missing":
        return Hint("No browser was found to try it in; see ", Command("doctor"), ".")
    return f"In the browser: {error.message}"


def _is_challenge(snapshot: Snapshot) -> bool:
    if snapshot.headers.get("cf-mitigated") == "challenge":
        return True
    if snapshot.body is not None or not 0 < len(snapshot.html) < _CHALLENGE_HTML_CHARS:
        return False
    from webspace.extract.convert import convert

    with suppress(WebspaceError):
        html = snapshot.html.encode(errors="replace")
        error = blocked.stand_in(convert(html, encoding="utf-8"), html)
        return error is not None and error.code == "challenge"
    return False


def _raise_for_status(snapshot: Snapshot) -> None:
    from webspace.net.response import status_error

    if snapshot.status >= 400:
        wait = re.fullmatch(r"\d{1,9}", snapshot.headers.get("retry-after", ""))
        raise status_error(snapshot.url, snapshot.status, float(wait[0]) if wait else None)


def _is_same_page(url: str, other: str) -> bool:
    return urls.normalise(url) == urls.normalise(other)


def _length(capture: Capture) -> int:
    return len(blocked.prose(capture.document.markdown))


def _noted(capture: Capture, note: str) -> Capture:
    return dataclasses.replace(capture, notes=(note, *capture.notes))
