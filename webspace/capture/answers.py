"""What a link answered when it last could not be captured, and when.

Each link has a small file in `logs/links/`. So the record outlasts the caches, costs no commit, and tells
nobody else which links were tried.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from webspace import clock, urls
from webspace.capture.visits import Skipped
from webspace.errors import WebspaceError
from webspace.store import files
from webspace.store.store import Store
from webspace.terminal import one_line

FOLDER = "logs/links"

log = logging.getLogger("webspace")

# These say nothing about the link.
_NOT_AN_ANSWER = ("cancelled", "disk_full", "permission_denied", "space_busy", "worker_error")
_MESSAGE_CHARS = 600
_SUMMARIES = {
    "never_archived": "dead, and never archived",
    "no_good_copy": "dead, and the archive has no usable copy",
    "archive_unavailable": "dead, and the archive did not answer",
    "dead_link": "redirects to the site's home page",
    "error_page": "an error page",
    "network_error": "no connection",
    "timeout": "no answer in time",
    "challenge": "a bot check",
    "login_required": "a sign-in form",
    "empty_page": "a page with no text",
    "ssrf_blocked": "not an allowed address",
    "needs_credential": "needs a credential that is not stored",
}


@dataclass(frozen=True, kw_only=True)
class LinkAnswer:
    url: str
    #: UTC, in ISO 8601.
    at: str
    #: The error's code and message, and the HTTP status of the link itself if it gave one.
    code: str
    message: str
    status: int | None = None

    @property
    def summary(self) -> str:
        """A few words, such as "HTTP 403" or "dead, and never archived (HTTP 404)"."""
        if self.code == "http_error" and self.status:
            return f"HTTP {self.status}"
        words = _SUMMARIES.get(self.code, self.code.replace("_", " "))
        return f"{words} (HTTP {self.status})" if self.status else words

    def __str__(self) -> str:
        return f"{self.summary} on {self.at[:10]}"


def last_answer(store: Store, address: str) -> LinkAnswer | None:
    """Why the last try at this web address failed. None if it worked, or none was made. Uses no network."""
    try:
        record = next(files.read_records(_path(store, address)), {})
    except (WebspaceError, OSError):
        return None
    # The folder may have come with a copied space.
    if not all(isinstance(record.get(key), str) for key in ("at", "code", "message")):
        return None
    status = record.get("status")
    return LinkAnswer(
        url=urls.redact(address),
        at=one_line(record["at"], 40),
        code=one_line(record["code"], 40),
        message=one_line(record["message"], _MESSAGE_CHARS),
        status=status if isinstance(status, int) else None,
    )


@contextmanager
def recording(store: Store | None, address: str) -> Iterator[None]:
    """Keep the error that ends this block, if one does, as the link's last answer."""
    try:
        yield
    except WebspaceError as error:
        if store:
            _record_failure(store, address, error)
        raise


def _record_failure(store: Store, address: str, error: WebspaceError) -> None:
    if error.code in _NOT_AN_ANSWER or error.is_private or isinstance(error, Skipped):
        return
    record = {"at": clock.timestamp(), "code": error.code, "message": error.message, "status": error.status}
    try:
        path = _path(store, address)
        store.layout.folder(FOLDER)
        files.replace(path, files.json_line(record), sync=False)
    except OSError as problem:
        log.warning("The link's answer was not recorded: %s.", problem.strerror)
    except WebspaceError:
        pass  # it is no web address, so it has no answer


def forget(store: Store, address: str) -> None:
    """Call this when the link has answered with its page."""
    _path(store, address).unlink(missing_ok=True)


def _path(store: Store, address: str) -> Path:
    return store.layout.path(f"{FOLDER}/{urls.source_id(address)}.json")
