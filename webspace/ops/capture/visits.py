"""What was last heard from a URL: when it was seen, or when it failed. A cache, never the record."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from webspace import clock, urls
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.ops.capture.model import Request
from webspace.store.ledger import Source
from webspace.store.store import Store

_REMEMBER_SECONDS = 400 * 86_400
_MAX_SKIP_SECONDS = 86_400
# A server error is likelier to pass than a refusal is.
_SERVER_ERROR_SHARE = 1 / 3


@dataclass(frozen=True)
class LastVisit:
    source_id: str
    #: The version that the page matched. The visit says nothing about any other.
    blob: str
    at: float
    etag: str | None = None
    last_modified: str | None = None


def last_visit(
    store: Store, url: str, selector: str | None, own: Source | None
) -> tuple[Source, LastVisit] | None:
    """The source that answers for this request, and when that was last confirmed."""
    if remembered := store.cache.get(f"visit:{urls.source_id(url, selector)}"):
        visit = LastVisit(**remembered)
        source = own or store.index.get(visit.source_id)
        if source and not source.removed and source.current.get("blob") == visit.blob:
            return source, visit
    if own is None:
        return None
    row = own.current
    at = clock.seconds_of(row["fetched_at"]) if row.get("reason") != "extractor" else 0
    return own, LastVisit(own.id, row.get("blob", ""), at, row.get("etag"), row.get("last_modified"))


def remember_visit(
    store: Store, url: str, selector: str | None, source: Source, etag: str | None, last_modified: str | None
) -> None:
    visit = LastVisit(source.id, source.current.get("blob", ""), clock.now(), etag, last_modified)
    store.cache.put(f"visit:{urls.source_id(url, selector)}", asdict(visit), _REMEMBER_SECONDS)
    store.cache.delete(_failure_key(url))


def remember_failure(store: Store, url: str, error: WebspaceError, minutes: float) -> None:
    if error.code != "http_error" or not error.status or error.status < 400 or not minutes:
        return
    passing = error.status >= 500 or error.status == 429
    seconds = error.retry_after or minutes * 60 * (_SERVER_ERROR_SHARE if passing else 1)
    seconds = min(seconds, _MAX_SKIP_SECONDS)
    store.cache.put(_failure_key(url), [error.status, clock.now(), clock.now() + seconds], seconds)


def refuse_if_skipped(store: Store, url: str, request: Request) -> None:
    failure = store.cache.get(_failure_key(url))
    # A browser or a password is a new way of asking, which the old answer says nothing about.
    if not failure or request.browser == "always" or urls.split_credentials(urls.parse(request.url))[1]:
        return
    status, at, until = failure
    raise WebspaceError(
        "http_error",
        f"This URL answered HTTP {status} at {clock.readable(at)}, "
        f"and is skipped until {clock.readable(until)}.",
        Hint("Use ", Option("force", True), " to try it now."),
        status,
    )


def _failure_key(url: str) -> str:
    return f"failure:{urls.source_id(url)}"
