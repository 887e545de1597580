"""Visit a site's pages, politely, until none are left or a limit is met."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from webspace import clock, urls
from webspace.capture.batch import Batch
from webspace.capture.echoes import Echoes
from webspace.capture.model import RETRIES, Outcome, Request
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery.crawling import visit
from webspace.discovery.crawling.bookmark import Bookmark
from webspace.discovery.crawling.frontier import Entry, Frontier
from webspace.discovery.crawling.listings import Listings, is_listing
from webspace.discovery.crawling.pace import LONGEST_REST_SECONDS, Pace
from webspace.discovery.crawling.results import CrawledPage
from webspace.discovery.crawling.scope import Scope, folder_of
from webspace.discovery.crawling.visit import VisitedPage
from webspace.errors import WebspaceError
from webspace.hints import Hint
from webspace.net.robots import read_robots
from webspace.results import Failure, Progress

_PAGES_A_ROUND = 64
_TRIES, _TRIES_WHEN_TOO_FAST = 2, 6
_FAULTS_BEFORE_STOPPING = 8
# Failures and duplicates do not count towards `max_pages`, so all visits are limited too.
_VISITS_PER_PAGE, _SPARE_VISITS = 2, 50


@dataclass(frozen=True)
class Plan:
    #: As typed, so it may hold a user name and password.
    url: str = dataclasses.field(repr=False)
    depth: int | None
    max_pages: int
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    dry_run: bool
    force: bool
    timeout: float
    signed_in: bool
    private: bool


class Walk:
    def __init__(self, ctx: Context, plan: Plan, batch: Batch, progress: Progress | None) -> None:
        self._ctx, self._plan, self._batch, self._progress = ctx, plan, batch, progress
        self.pages: list[CrawledPage] = []
        self.warnings: list[str] = []
        self._collected: set[str] = set()
        self._visits = self._faults = self._under_way = 0
        self._stopped = False
        # A longer crawl delay would leave a call with a time budget no time for even one page.
        self._longest_delay = min(LONGEST_REST_SECONDS, clock.budget_left() * 0.75)
        self._bookmark = Bookmark(ctx.cache, urls.normalise(plan.url))
        if plan.force:
            self._bookmark.discard()
        self._enter(urls.normalise(plan.url))

    @property
    def is_full(self) -> bool:
        most = self._plan.max_pages
        return len(self._collected) >= most or self._visits >= _VISITS_PER_PAGE * most + _SPARE_VISITS

    @property
    def is_out_of_time(self) -> bool:
        """Whether the caller's time budget, and nothing else, ended the crawl before it was done."""
        has_more = self.frontier.remaining() > 0 or self._listings.is_unfinished
        return has_more and not (self.is_full or self._stopped or clock.budget_left())

    def run(self) -> None:
        self._begin()
        while self.frontier and clock.budget_left() and not (self.is_full or self._stopped):
            room = self._plan.max_pages - len(self._collected)
            missing = []
            entries = self.frontier.take(1 if self._pace.delay else min(room, _PAGES_A_ROUND))
            self._under_way = len(entries)
            for entry in entries:
                clock.check_cancelled()
                if page := self._held(entry.url):
                    self._under_way -= 1
                    self._arrive(entry, page)
                elif earlier := self._bookmark.failures.get(entry.url):
                    self._under_way -= 1
                    self._give_up(entry, WebspaceError(*earlier))
                else:
                    missing.append(entry)
            if missing:
                self._fetch(missing)
        if self.is_out_of_time:
            self._bookmark.save()
        else:
            self._bookmark.discard()

    def _enter(self, start: str, known: Scope | None = None) -> None:
        """Read robots.txt and llms.txt for `start`, and set the scope and an empty frontier from them."""
        plan, origin = self._plan, urls.origin(start)
        if known and known.origin == origin:
            robots = known.robots
        else:
            robots = read_robots(self._ctx.http, start, Deadline(self._plan.timeout))
            self._pace = Pace(robots.delay)
        if not robots.allows(start):
            raise WebspaceError(
                "robots_blocked",
                f"robots.txt of {urls.host(start)} does not let crawlers have {start}.",
                "Fetch the pages that you need one by one, or use another source.",
            )
        if robots.delay > self._longest_delay:
            in_a_shell = (
                ", or have the user crawl it from a shell" if robots.delay <= LONGEST_REST_SECONDS else ""
            )
            raise WebspaceError(
                "robots_blocked",
                f"robots.txt of {urls.host(start)} asks for {robots.delay:,.0f} s between pages.",
                f"Fetch the pages that you need one by one{in_a_shell}.",
            )
        self.scope = Scope(origin, folder_of(start), robots, plan.include, plan.exclude)
        self._listings = Listings(self._ctx, self.scope, self._pace, start, self.warnings, self._bookmark)
        self._in_llms_txt = self._listings.from_llms_txt()
        self.frontier = Frontier(self.scope, plan.depth, self._listings.copies)

    def _begin(self) -> None:
        start = Entry(urls.normalise(self._plan.url), 0)
        first = None if is_listing(start.url) else self._first_page(start.url)
        if first is None and not is_listing(start.url):
            self.frontier.put_back([start])
            return
        if isinstance(first, VisitedPage) and not self.scope.contains(first.final_url):
            self.warnings.append(f"{start.url} leads to {first.final_url}, so the crawl went there.")
            self._enter(first.final_url, self.scope)
        listed = self._in_llms_txt + (self._listings.from_sitemaps() if self._plan.depth != 0 else [])
        has_list = any(map(self.scope.contains, filter(None, map(self.scope.local, listed))))
        if isinstance(first, Failure):
            # Some sites have no page at the top of their documentation.
            if not has_list:
                raise first.error
            self.warnings.append(f"The start page could not be fetched. {first.error.message}")
        self.frontier.add(self._in_llms_txt, 1)
        if isinstance(first, VisitedPage):
            self._arrive(start, first)
            if not (first.is_html or has_list or self._plan.depth == 0):
                self.frontier.add(self._navigation(first.final_url), 1)
        self.frontier.add(listed[len(self._in_llms_txt) :], 1)
        if first is None and not (listed or self._listings.is_unfinished):
            raise WebspaceError(
                "empty_page", f"{start.url} lists no page of this site.", "Start from the site's first page."
            )

    def _first_page(self, url: str) -> VisitedPage | Failure | None:
        """None if the caller's time budget ends first."""
        page = self._held(url)
        # If `url` is an alias of a page outside the scope, ask the site whether it redirects there.
        if page and page.source and (page.source.url == url or self.scope.contains(page.final_url)):
            return page
        request = dataclasses.replace(self._request(url, self.scope.may_start_at), retries=RETRIES)
        self._pace.wait()
        ended = dict(self._batch.run([request])).get(0)
        self._pace.answered()
        return visit.fetched(self._ctx, ended) if isinstance(ended, Outcome) else ended

    def _navigation(self, url: str) -> list[str]:
        """The links on the HTML page. A Markdown copy lacks the menus, which may be the only links."""
        self._pace.wait()
        links = []
        with suppress(WebspaceError):
            page = self._ctx.http.request(
                "GET",
                url,
                Deadline(self._plan.timeout),
                headers={"Accept": "text/html"},
                may_follow=self.scope.may_follow,
            )
            links = visit.html_links(page.body, page.url, page.headers.get("content-type", ""))
        self._pace.answered()
        return links

    def _held(self, url: str) -> VisitedPage | None:
        return None if self._plan.force else visit.held(self._ctx, url)

    def _request(self, url: str, may_follow: Callable[[str], bool]) -> Request:
        typed = urls.parse(self._plan.url)
        bare, login = urls.split_credentials(typed)
        # Links that carry the start's own token get it back. Any other token is not sent.
        address = Echoes(typed).restore(url)
        if url == urls.normalise(typed):
            address = typed  # with any credential
        elif login and urls.origin(url) == urls.origin(bare):
            address = typed[: typed.index("@") + 1] + address.partition("://")[2]
        # A start page that the patterns leave out is still read for its links.
        keep = not self._plan.dry_run and self.scope.is_wanted(url)
        return Request(
            address,
            timeout=self._plan.timeout,
            tool="crawl",
            crawl_scope=may_follow,
            retries=0,
            signed_in=self._plan.signed_in,
            private=self._plan.private,
            keep=keep,
            revisit=True,  # stored pages were skipped already, and an old failure may have cleared
            force=not keep,
        )

    def _fetch(self, entries: list[Entry]) -> None:
        waiting = dict(enumerate(entries))
        self._pace.wait()
        requests = [self._request(entry.url, self.scope.may_follow) for entry in entries]
        with closing(self._batch.run(requests)) as results:
            for position, ended in results:
                self._settle(waiting.pop(position), ended)
                if self._pace.delay or self._stopped:
                    break
        # Collect the requests that were under way when the loop ended; this starts no new ones.
        for position, ended in self._batch.run([]):
            self._settle(waiting.pop(position), ended)
        self.frontier.put_back(list(waiting.values()))

    def _settle(self, entry: Entry, ended: Outcome | Failure) -> None:
        self._under_way -= 1
        error = ended.error if isinstance(ended, Failure) else None
        status = (error and error.status) or 0
        if error and status in (429, 503):
            self._pace.slow_down(error.retry_after)
        else:
            self._pace.answered()
        if error is None:
            assert isinstance(ended, Outcome)
            self._faults = 0
            self._arrive(entry, visit.fetched(self._ctx, ended))
        elif error.code in ("cancelled", "disk_full", "permission_denied"):
            raise error
        elif error.code in ("timeout", "network_error", "worker_error") or status in (429, 502, 503, 504):
            self._fault(entry, error)
        else:
            self._give_up(entry, error)

    def _give_up(self, entry: Entry, error: WebspaceError) -> None:
        """After a failure that asking again would not mend."""
        self._bookmark.failures[entry.url] = [error.code, error.message, error.hint, error.status]
        if error.code in ("pdf_blocked", "binary_blocked") or 300 <= (error.status or 0) < 400:
            self._visits += 1
            self.frontier.pass_over(entry, "redirected" if error.status else "not_a_page")
        elif error.code == "needs_credential":
            self.frontier.pass_over(entry, "credential")
        else:
            self._report(CrawledPage(status="failed", url=entry.url, depth=entry.depth, error=error))

    def _fault(self, entry: Entry, error: WebspaceError) -> None:
        """After a temporary failure, queue the page again. Stop if the whole site seems to be down."""
        entry.tries += 1
        self._faults += 1
        is_spent = entry.tries >= (_TRIES_WHEN_TOO_FAST if error.status == 429 else _TRIES)
        is_down = is_spent and self._faults >= _FAULTS_BEFORE_STOPPING
        gives_up = is_down or (error.retry_after or 0) > LONGEST_REST_SECONDS
        if gives_up and not self._stopped:
            self._stopped = True
            self.warnings.append(
                Hint("The crawl stopped: ", error.message, " ", error.hint, " Run it again to go on.")
            )
        if gives_up or is_spent:
            self._report(CrawledPage(status="failed", url=entry.url, depth=entry.depth, error=error))
        elif self._faults >= _FAULTS_BEFORE_STOPPING:
            self.frontier.put_back([entry])
        else:
            self.frontier.try_later(entry)

    def _arrive(self, entry: Entry, page: VisitedPage) -> None:
        self.frontier.reached(entry.url, page.final_url)
        repeats = self.frontier.repeats.is_repeat(entry.url, page.text, entry.suspect)
        self.frontier.add(page.links, entry.depth + 1, suspect=repeats)
        if not self.scope.is_wanted(entry.url):
            return
        source = page.source
        self._collected.add(source.id if source else page.final_url)
        facts = {"id": source and source.id, "file": source and source.file}
        if page.status not in ("kept", "unsaved"):
            self._ctx.log("crawl", url=entry.url, status=page.status, **facts, chars=len(page.text), shown=0)
        self._report(
            CrawledPage(
                status=page.status,
                url=entry.url,
                depth=entry.depth,
                id=source.id if source else None,
                title=page.title,
                file=source.file if source else None,
                private=bool(source and source.private),
            )
        )

    def _report(self, page: CrawledPage) -> None:
        self._visits += 1
        self.pages.append(page)
        if self._progress:
            ahead = min(len(self.frontier) + self._under_way, self._plan.max_pages - len(self._collected))
            self._progress(len(self.pages), len(self.pages) + max(ahead, 0), page.url)
