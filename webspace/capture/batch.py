"""Many captures at once: a limit per host, one writer, one commit."""

from __future__ import annotations

import contextvars
import queue
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Self

from webspace import clock, urls
from webspace.capture import answers
from webspace.capture.dead_links import ArchiveUse, with_archived_copy, with_home_page_check
from webspace.capture.model import Attempt, Outcome, Request
from webspace.capture.paper_step import PaperStep
from webspace.capture.planning import look_in_space, make_plan
from webspace.capture.rendered import needs_browser, try_browser, with_screenshot
from webspace.capture.save import judge_and_store
from webspace.capture.soft_404 import with_soft_404_check
from webspace.capture.workers import retriever_for, try_plain_request
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.failures import confined_to_item, failed
from webspace.errors import WebspaceError, file_errors, require
from webspace.results import Failure
from webspace.text import identifiers

MAX_JOBS = 256
# Pages are stored in the order asked, so that the same list gives the same space. A page that takes longer
# than this is passed by the ones behind it.
_PATIENCE_SECONDS = 2.0
# arXiv asks programs for one connection, and for pauses.
_ARXIV = "arxiv.org"
_ARXIV_PAUSE_SECONDS = 1.0


@dataclass
class _Started:
    position: int
    request: Request
    host: str
    future: Future[Attempt | Outcome]
    since: float = field(default_factory=clock.monotonic)
    holds_slot: bool = True

    def has_page(self) -> bool:
        if not self.future.done() or self.future.exception():
            return False
        got = self.future.result()
        return isinstance(got, Outcome) or got.error is None


class Batch:
    """`run` may be called many times. Leaving the block commits once, even after Ctrl-C."""

    def __init__(
        self, ctx: Context, jobs: int | None, executor: Executor | None, expected_pages: int
    ) -> None:
        self._ctx = ctx
        self._jobs = ctx.settings.network.jobs if jobs is None else jobs
        require(1 <= self._jobs <= MAX_JOBS, f"jobs must be from 1 to {MAX_JOBS}.")
        self._stop = threading.Event()
        self._started: list[_Started] = []
        # Wakes `run` when a request ends. Ctrl-C inside `futures.wait` can become a RuntimeError of its lock.
        self._endings: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._archive = ArchiveUse()
        self.papers = PaperStep(ctx)
        self._arxiv_rest = Deadline(0)
        self._exits = ExitStack()
        self._retriever = self._exits.enter_context(retriever_for(ctx, executor, expected_pages))
        self._threads = ThreadPoolExecutor(self._jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._stop.set()
        with self._exits:
            try:
                for item in self._started:
                    if item.has_page():
                        self._finish(item, unreported=True)
            finally:
                self._ctx.commit()
                self._threads.shutdown(cancel_futures=True)

    def run(self, requests: Iterable[Request]) -> Generator[tuple[int, Outcome | Failure], None, None]:
        """Each request's position and result. A result is on disk before it is given.

        If the caller's time budget runs out, the requests that have not ended get no result.
        """
        waiting: dict[str, deque[tuple[int, Request]]] = {}
        for position, request in enumerate(requests):
            waiting.setdefault(self._host(request), deque()).append((position, request))
        busy: Counter[str] = Counter()
        while (waiting or self._started) and clock.budget_left():
            clock.check_cancelled()
            self._start_more(waiting, busy)
            if item := self._next_finished():
                result = self._finish(item)
                self._started.remove(item)
                busy[item.host] -= item.holds_slot
                yield item.position, result
            else:
                with suppress(queue.Empty):
                    self._endings.get(timeout=clock.POLL_SECONDS)

    def _start_more(self, waiting: dict[str, deque[tuple[int, Request]]], busy: Counter[str]) -> None:
        for item in self._started:
            if item.holds_slot and item.future.done():
                item.holds_slot = False
                busy[item.host] -= 1
        per_host = self._ctx.settings.network.per_host
        # Finished pages wait in memory until they are stored, so their number is limited too.
        while busy.total() < self._jobs and len(self._started) < 4 * self._jobs:
            host = next((host for host in waiting if busy[host] < (1 if host == _ARXIV else per_host)), None)
            if host is None:
                break
            position, request = waiting[host].popleft()
            if not waiting[host]:
                del waiting[host]
            busy[host] += 1
            future = self._threads.submit(contextvars.copy_context().run, self._attempt, request)
            future.add_done_callback(lambda _: self._endings.put(None))
            self._started.append(_Started(position, request, host, future))
        for host in [host for host, count in busy.items() if not count]:
            del busy[host]

    def _next_finished(self) -> _Started | None:
        for item in self._started:
            if item.future.done():
                return item
            if clock.monotonic() - item.since < _PATIENCE_SECONDS:
                break
        return None

    def _attempt(self, request: Request) -> Attempt | Outcome:
        with clock.cancellable(self._stop), file_errors():
            return self._get_from_arxiv(request) if self._host(request) == _ARXIV else self.get(request)

    def _get_from_arxiv(self, request: Request) -> Attempt | Outcome:
        Deadline(request.timeout + _ARXIV_PAUSE_SECONDS).sleep(self._arxiv_rest.left())
        got = self.get(request)
        was_asked = not got.cached if isinstance(got, Outcome) else got.plan.asks_site
        self._arxiv_rest = Deadline(_ARXIV_PAUSE_SECONDS if was_asked else 0)
        return got

    def _host(self, request: Request) -> str:
        """What the limit per host counts this request under."""
        with suppress(WebspaceError):
            url = urls.parse(request.url)
            identifier = identifiers.in_address(url, self._ctx.settings.resolvers)
            is_arxiv = identifier and identifier.scheme == "arxiv"
            return _ARXIV if is_arxiv or f".{urls.host(url)}".endswith(f".{_ARXIV}") else urls.host(url)
        return ""

    def get(self, request: Request) -> Attempt | Outcome:
        """The steps of `fetch_one` that come before storing. They run on many threads at once.

        A subclass may give an Outcome for something that it has already stored.
        """
        ctx = self._ctx
        attempt = try_plain_request(ctx, look_in_space(ctx, make_plan(ctx, request)), self._retriever)
        if needs_browser(attempt):
            attempt = try_browser(ctx, attempt)
        attempt = with_home_page_check(ctx, with_soft_404_check(ctx, attempt))
        got = with_archived_copy(ctx, attempt, self._archive)
        return got if isinstance(got, Outcome) else with_screenshot(ctx, got)

    def _finish(self, item: _Started, unreported: bool = False) -> Outcome | Failure:
        def stored() -> Outcome:
            got = item.future.result()
            return got if isinstance(got, Outcome) else judge_and_store(self._ctx, got)

        store = None if item.request.dry_run or not item.request.keep else self._ctx.store
        try:
            with answers.recording(store, item.request.url), file_errors(), confined_to_item():
                outcome = stored() if unreported else self.papers.after(item.request, stored)
                if item.request.images and not unreported:
                    from webspace.capture.images import keep_images

                    outcome = keep_images(self._ctx, outcome, self._archive)
        except WebspaceError as error:
            return failed(self._ctx, item.request.tool, item.request.url, error, item.request.private)
        if unreported:
            source_id = outcome.source and outcome.source.id
            self._ctx.log(item.request.tool, url=outcome.url, status=outcome.status, id=source_id, shown=0)
        return outcome
