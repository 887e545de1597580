"""Remember when each URL was last visited or last failed. This is only a cache; it may be deleted."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

from webspace import clock, urls
from webspace.capture.model import Job, Request
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.store.ledger import Source
from webspace.store.store import Store

_REMEMBER_SECONDS = 400 * 86_400
_MAX_SKIP_SECONDS = 86_400
_OR_ARCHIVED = (" ", Option("archived", True), " looks for an archived copy.")
# A server error is likelier to pass than a refusal is.
_SERVER_ERROR_SHARE = 1 / 3


class Skipped(WebspaceError):
    """The server was not asked, because it refused this address a moment ago."""


@dataclass(frozen=True)
class LastVisit:
    source_id: str
    #: The version that the page matched. The visit says nothing about any other.
    blob: str
    at: float
    etag: str | None = None
    last_modified: str | None = None
    #: Where the request ended. The two validators are that address's.
    final_url: str | None = None


def last_visit(
    store: Store, url: str, selector: str | None, own: Source | None
) -> tuple[Source, LastVisit] | None:
    """The source that this address last gave, and when that was."""
    if remembered := store.cache.get(f"visit:{urls.source_id(url, selector)}"):
        visit = LastVisit(**remembered)
        source = own or store.index.get(visit.source_id)
        if source and not source.removed and source.current.get("blob") == visit.blob:
            return source, replace(visit, at=_unless_ahead(visit.at))
    if own is None:
        return None
    row = own.current
    at = clock.seconds_of(row["fetched_at"]) if row.get("reason") != "extractor" else 0
    return own, LastVisit(
        own.id,
        row.get("blob", ""),
        _unless_ahead(at),
        row.get("etag"),
        row.get("last_modified"),
        row.get("final_url"),
    )


def remember_visit(
    store: Store,
    url: str,
    selector: str | None,
    source: Source,
    seen: tuple[str | None, str | None, str | None],
) -> None:
    """`seen` is the ETag, the Last-Modified date and the address that gave them."""
    visit = LastVisit(source.id, source.current.get("blob", ""), clock.now(), *seen)
    store.cache.put(f"visit:{urls.source_id(url, selector)}", asdict(visit), _REMEMBER_SECONDS)
    store.cache.delete(_failure_key(url))


def remember_failure(store: Store, url: str, error: WebspaceError, job: Job) -> None:
    minutes = job.limits.skip_minutes
    if error.code != "http_error" or not error.status or error.status < 400 or not minutes:
        return
    passing = error.status >= 500 or error.status == 429
    seconds = error.retry_after or minutes * 60 * (_SERVER_ERROR_SHARE if passing else 1)
    seconds = min(seconds, _MAX_SKIP_SECONDS)
    store.cache.put(
        _failure_key(url), [error.status, clock.now(), clock.now() + seconds, _asker(job)], seconds
    )


def refuse_if_skipped(store: Store, url: str, request: Request, job: Job) -> None:
    failure = store.cache.get(_failure_key(url))
    # The earlier failure does not apply to a request that uses the browser or has a credential.
    if not failure or request.browser == "always" or urls.has_credential(job.url):
        return
    status, at, until, *asker = failure
    if asker != [_asker(job)]:
        return
    raise Skipped(
        "http_error",
        f"This URL answered HTTP {status} at {clock.readable(at)}, "
        f"and is skipped until {clock.readable(until)}.",
        Hint(
            "Use ", Option("force", True), " to try it now.", *(_OR_ARCHIVED if status in (404, 410) else ())
        ),
        status,
    )


def _failure_key(url: str) -> str:
    return f"failure:{urls.source_id(url)}"


def _asker(job: Job) -> str:
    """How the request introduced itself. A site that refused one User-Agent may serve another."""
    return urls.name_id(f"{job.network.user_agent} {job.network.contact}")


def _unless_ahead(moment: float) -> float:
    """A time in the future came from a wrong clock, and counts as never."""
    return 0 if clock.is_ahead(moment) else moment
