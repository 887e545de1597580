"""Find the good archived copy that is nearest to a date, and make a capture or a document of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from webspace import clock, urls
from webspace.capture.archive import links
from webspace.capture.archive.service import Archive, BadCopy, Memento, NoCopy
from webspace.capture.bodies import capture_of
from webspace.capture.dead_links import ArchiveUse, leads_home
from webspace.capture.holding import refuse_login_wall
from webspace.capture.identity import page_source
from webspace.capture.model import DEFAULT_TIMEOUT, Archived, Attempt, Capture, Outcome, Plan
from webspace.capture.outside import why_withheld
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.gone import HostGone
from webspace.net.response import Response
from webspace.settings import MEGABYTE

T = TypeVar("T")

_MOST_COPIES_TRIED = 6
_MAX_META_REFRESHES = 3
_IS_A_FILE = ("pdf_blocked", "binary_blocked")
_INSTEAD_OF_THE_PAGE = {
    "challenge": "a bot check",
    "error_page": "an error page",
    "empty_page": "a page with no text",
    "login_required": "a sign-in form",
}


def from_archive(ctx: Context, attempt: Attempt, use: ArchiveUse) -> Attempt | Outcome:
    """The attempt with an archived copy, or with an error that says why there is none.

    `attempt.error` is how the link died; None if the site was not asked. A document is stored at once.
    """
    plan, death = attempt.plan, attempt.error
    why = "was asked for privately" if plan.request.private else why_withheld(ctx, plan.job.url)
    if why:
        message = f"The address was not sent to the archive, because it {why}."
        code = death.code if death else "address_withheld"
        return _failed(plan, death, code, message, _with_a_copy_of_your_own())
    archive = Archive(ctx, use, plan.job.timeout)
    try:
        found = _nearest_good(archive, plan, lambda memento: _read(ctx, archive, plan, memento))
    except NoCopy:
        message = "It was never archived."
        if death:
            message = "It was never archived, so it may have been invented."
        hint = "Check the address. If the link is dead, search for the page by its title."
        return _failed(plan, death, "never_archived", message, hint)
    except BadCopy as bad:
        message = f"The archive has no usable copy: the nearest is {bad}."
        return _failed(plan, death, "no_good_copy", message, _with_a_copy_of_your_own())
    except WebspaceError as error:
        if error.code in ("cancelled", "too_large", *_IS_A_FILE):
            raise
        if death and error.code == "ssrf_blocked":
            return attempt  # the user's list of hosts leaves the archive out
        if isinstance(death, HostGone) and isinstance(error, HostGone):
            # With no connection, every link would pass for dead.
            message = "The archive did not answer either, so this machine may be offline."
            return _failed(plan, death, death.code, message, "Check your connection, and try again.")
        message = f"The archive did not answer. {error.message}"
        return _failed(plan, death, "archive_unavailable", message, error.hint)
    if isinstance(found, Capture):
        assert found.archived
        return Attempt(plan, replace(found, state=_own_place(ctx, plan, found.archived)))
    from webspace.capture.archive.documents import keep_document

    archived = _archived(archive, found)
    return keep_document(ctx, plan, found, archived, _own_place(ctx, plan, archived))


def picture_from_archive(ctx: Context, url: str, archived_at: str, use: ArchiveUse) -> Response:
    """The picture as it was when its page was archived."""
    if why := why_withheld(ctx, url):
        raise WebspaceError("address_withheld", f"A picture's address {why}.")
    stamp = links.stamp_of(clock.seconds_of(archived_at))
    try:
        return Archive(ctx, use, DEFAULT_TIMEOUT).play(urls.normalise(url), stamp).response
    except (BadCopy, NoCopy):
        raise WebspaceError("no_good_copy", "The archive does not have a picture.") from None


def _nearest_good(archive: Archive, plan: Plan, read: Callable[[Memento], T]) -> T:
    """Raises the first BadCopy if none of the copies that are tried will do."""
    url, wanted = urls.normalise(plan.job.url), links.stamp_for(plan.request.archive_date)

    try:
        return read(archive.play(url, wanted))
    except BadCopy as bad:
        nearest = bad
    untried = [stamp for stamp in archive.stamps_near(url, wanted) if stamp not in archive.seen]
    for stamp in _spread(untried):
        clock.check_cancelled()
        try:
            return read(archive.play(url, stamp))
        except (BadCopy, NoCopy):
            continue
    raise nearest


def _spread(stamps: list[str]) -> list[str]:
    """The nearest few, then some further off: a parked domain leaves a long run of bad copies."""
    if len(stamps) <= _MOST_COPIES_TRIED:
        return stamps
    near = _MOST_COPIES_TRIED // 2
    rest = stamps[near:]
    return [*stamps[:near], rest[len(rest) // 4], rest[len(rest) // 2], rest[-1]]


def _read(ctx: Context, archive: Archive, plan: Plan, memento: Memento) -> Capture | Memento:
    """The page in a copy, or the copy itself if it is a document. Raises BadCopy for a stand-in."""
    job = replace(plan.job, accepts_error_page=False)
    limit = int(job.limits.max_body_mb * MEGABYTE)
    for _ in range(_MAX_META_REFRESHES + 1):
        body, content_type = memento.response.body, memento.response.headers.get("content-type", "")
        try:
            capture = capture_of(job, memento.url, body[:limit], content_type, len(body) > limit)
            if not capture.document.redirect:
                refuse_login_wall(urls.normalise(job.url), capture, None, always=True)
                return replace(capture, archived=_archived(archive, memento))
        except WebspaceError as error:
            if error.code in _IS_A_FILE and plan.request.documents:
                return memento
            if error.code in _INSTEAD_OF_THE_PAGE:
                raise BadCopy(_INSTEAD_OF_THE_PAGE[error.code]) from None
            raise
        target = urls.join(memento.url, capture.document.redirect)
        if leads_home(job.url, target):
            raise BadCopy("a redirect to the site's home page")
        try:
            memento = archive.play(urls.normalise(target), memento.stamp)
        except NoCopy:
            raise BadCopy("a redirect to a page that was not archived") from None
    raise BadCopy("a loop of redirects")


def _archived(archive: Archive, memento: Memento) -> Archived:
    moment = clock.timestamp(links.seconds_of(memento.stamp))
    return Archived(f"{moment[:19]}Z", archive.address_of(memento))


def _own_place(ctx: Context, plan: Plan, archived: Archived) -> str | None:
    """None if the copy can be the address's own source. Otherwise a name that keeps it apart from that.

    It cannot if a live capture is there, or if a link named this very copy and the site was not asked.
    """
    url = urls.normalise(plan.job.url)
    own = ctx.store and (page_source(ctx.store, url, plan.job.selector) or ctx.store.index.for_url(url))
    is_live = own and not own.removed and provenance(own.current) is None
    if is_live or plan.is_archive_link:
        return archived.state
    return None


def _failed(plan: Plan, death: WebspaceError | None, code: str, message: str, hint: str) -> Attempt:
    if death is None:
        return Attempt(plan, error=WebspaceError(code, message, hint))
    return Attempt(plan, error=WebspaceError(code, Hint(death.message, " ", message), hint, death.status))


def _with_a_copy_of_your_own() -> Hint:
    return Hint("If you have a copy, use ", Command("add", "FILE", stands_for="URL"), ".")
