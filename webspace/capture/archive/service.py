"""Ask the archive, one request at a time and within its limits. Nothing is ever submitted to it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from webspace import clock, urls
from webspace.capture.archive import links, listings
from webspace.capture.dead_links import ArchiveUse, leads_home
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.turns import wait_for_turn
from webspace.errors import WebspaceError
from webspace.net.endpoints import Endpoint
from webspace.net.response import Response, seconds_of_date
from webspace.settings import MEGABYTE

# The Wayback Machine allows 600 playbacks and 30 lists a minute, and asks for 80% of that.
_PLAYBACK_INTERVAL = 60 / 480
_LISTING_INTERVAL = 60 / 24
# It blocks a client for an hour if that goes on asking in the minute after a 429.
_REST_SECONDS = 60
_LONGEST_REST_SECONDS = 3600
_REQUEST_SECONDS = 20
_TIMEOUTS_BEFORE_GIVING_UP = 2
# It drops a request now and then. This many in a row mean that it is down.
_FAILURES_BEFORE_GIVING_UP = 4
#: An answer may take this long. Once `PATIENCE_SECONDS` beyond that are lost, the operation stops asking.
USUAL_SECONDS = 5.0
PATIENCE_SECONDS = 120.0
_CLOCKS_DIFFER_SECONDS = 24 * 3600
_MAX_REDIRECTS = 10
_MAX_LISTING_BYTES = 5 * MEGABYTE


class BadCopy(Exception):
    """The archive has the address, but this copy is not the page. Its text says what it is instead."""


class NoCopy(Exception):
    """The archive does not have the address."""


@dataclass(frozen=True)
class Memento:
    #: The original address at which the copy was made, after the redirects of that day.
    url: str
    stamp: str
    response: Response


class Archive:
    """A method raises WebspaceError only if the archive gave no usable answer."""

    def __init__(self, ctx: Context, use: ArchiveUse, timeout: float) -> None:
        self._ctx, self._use = ctx, use
        self._seconds = min(timeout, _REQUEST_SECONDS)
        self._endpoint = Endpoint(ctx.settings.network, "archive.url", ctx.settings.archive.url)
        self._base = self._endpoint.url.rstrip("/") + "/"
        self._max_bytes = int(ctx.settings.download.max_source_mb * MEGABYTE)
        #: The copies that were played, whether good or bad.
        self.seen: set[str] = set()

    def address_of(self, memento: Memento) -> str:
        """Where a person can look at the copy."""
        return urls.redact(f"{self._base}{memento.stamp}/{urls.normalise(memento.url)}")

    def play(self, url: str, stamp: str) -> Memento:
        """The copy nearest to `stamp`, as it was served. No redirect is followed out of the archive."""
        asked, was_archived = url, False
        address = f"{self._base}{stamp}id_/{url}"
        for _ in range(_MAX_REDIRECTS):
            response = self._get(address, "playback", _PLAYBACK_INTERVAL, self._max_bytes)
            made = seconds_of_date(response.headers.get("memento-datetime", ""))
            if made and made > clock.now() + _CLOCKS_DIFFER_SECONDS:
                raise self._endpoint.unrecognised("a copy, for its date is in the future")
            if made:
                stamp, was_archived = links.stamp_of(made), True
                self.seen.add(stamp)
            if not (target := response.redirect):
                break
            inside = links.unwrap(target, self._base)
            if not (inside or made):
                raise self._endpoint.unrecognised("a copy, but a redirect out of the archive")
            url, stamp = (inside.original, inside.stamp or stamp) if inside else (target, stamp)
            if leads_home(asked, url):
                raise BadCopy("a redirect to the site's home page")
            address = f"{self._base}{stamp}id_/{url}"
        else:
            raise BadCopy("a loop of redirects")
        if made and response.status == 200:
            return Memento(url, stamp, response)
        if made:
            raise BadCopy(f"an error, HTTP {response.status}")
        if response.status == 404:
            raise BadCopy("a redirect to a page that was not archived") if was_archived else NoCopy()
        if response.status in (403, 451):
            raise BadCopy("withheld by the archive")
        self._endpoint.require_success(response)
        # An excluded site gets a page of the archive's own, with status 200.
        raise self._endpoint.unrecognised("an archived copy; the site may be excluded from the archive")

    def stamps_near(self, url: str, stamp: str) -> list[str]:
        """The copies that may be good, the nearest to `stamp` first."""
        wanted = links.seconds_of(stamp) or 0
        for number, address in enumerate(listings.addresses(self._base, url)):
            response = self._get(address, f"listing-{number}", _LISTING_INTERVAL, _MAX_LISTING_BYTES)
            if response.status == 403:
                break  # the site is excluded
            if response.status == 200 and (stamps := listings.good_stamps(response.body)) is not None:
                return sorted(set(stamps), key=lambda other: abs((links.seconds_of(other) or 0) - wanted))
        return []

    def _get(self, address: str, kind: str, interval: float, max_bytes: int) -> Response:
        cache, origin = self._ctx.user_cache, self._endpoint.origin
        with self._alone():
            if self._use.refusal:
                raise self._use.refusal
            if until := cache.get(f"archive-rest:{origin}"):
                raise self._too_fast(until)
            wait_for_turn(
                cache, f"archive-turn:{kind}:{origin}", interval, Deadline(_REST_SECONDS), "the archive"
            )
            with self._keeping_count():
                response = self._endpoint.request(
                    "GET", address, Deadline(self._seconds), max_bytes=max_bytes, may_follow=lambda _: False
                )
                if response.status >= 500 and "memento-datetime" not in response.headers:
                    self._endpoint.require_success(response)
            # With Memento-Datetime, a 429 is what the site once told the archive.
            if response.status == 429 and "memento-datetime" not in response.headers:
                rest = min(max(response.retry_after or 0, _REST_SECONDS), _LONGEST_REST_SECONDS)
                cache.put(f"archive-rest:{origin}", clock.now() + rest, rest)
                self._use.refusal = self._too_fast(clock.now() + rest)
                raise self._use.refusal
        return response

    @contextmanager
    def _keeping_count(self) -> Iterator[None]:
        """Give the archive up, for this operation, if it keeps failing or keeps everyone waiting."""
        use, start = self._use, clock.monotonic()
        try:
            yield
            use.failures_in_a_row = 0
        except WebspaceError as error:
            use.timeouts += error.code == "timeout"
            use.failures_in_a_row += 1
            is_down = use.failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP
            if is_down or use.timeouts >= _TIMEOUTS_BEFORE_GIVING_UP:
                use.refusal = error
            raise
        finally:
            use.delay += max(clock.monotonic() - start - USUAL_SECONDS, 0)
            if use.delay > PATIENCE_SECONDS:
                message = "Its answers were too slow."
                use.refusal = WebspaceError("timeout", message, "Run this again to go on with the rest.")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        while not self._use.lock.acquire(timeout=clock.POLL_SECONDS):
            clock.check_cancelled()
        try:
            yield
        finally:
            self._use.lock.release()

    def _too_fast(self, until: float) -> WebspaceError:
        return WebspaceError(
            "http_error",
            f"{urls.host(self._base)} answered HTTP 429, and is left alone until {clock.readable(until)}.",
            "Try again then.",
            429,
        )
