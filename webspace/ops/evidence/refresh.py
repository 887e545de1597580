"""Revisit sources, and say which citations that has broken."""

from __future__ import annotations

import contextvars
import itertools
import threading
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from webspace import clock
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Command, Hint, Option
from webspace.ops.capture import visits
from webspace.ops.capture.batch import Batch
from webspace.ops.capture.model import DEFAULT_TIMEOUT, Outcome, Request
from webspace.ops.capture.offline import extract_again
from webspace.ops.capture.save import save
from webspace.ops.common.context import Context
from webspace.ops.common.versions import require_moment
from webspace.ops.evidence.verdicts import Verdict
from webspace.ops.evidence.verify import verify_notes
from webspace.results import Progress, Result, counted
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.terminal import one_line

_GONE = (404, 410)
_MAX_LISTED = 20


@dataclass(frozen=True, kw_only=True)
class Revisit(Result):
    #: `same`, `changed`, `gone`, `held` or `failed`.
    status: str
    id: str
    url: str
    title: str
    file: str
    error: WebspaceError | None = None

    @property
    def failed(self) -> bool:
        return self.status in ("held", "failed")

    def to_dict(self) -> dict[str, object]:
        return {key: value for key, value in super().to_dict().items() if value is not None}

    def __str__(self) -> str:
        return f"{self.status:8} {self.id}  {self.url}" + (f"\n         {self.error}" if self.error else "")


@dataclass(frozen=True, kw_only=True)
class Refreshed(Result):
    sources: list[Revisit]
    #: The citations in the space's notes that the sources no longer support.
    outdated: list[Verdict]
    _more_sources: str = field(default=Hint(Command("diff"), " lists what changed"), repr=False)
    _more_citations: str = field(default=Hint(Command("verify"), " lists them"), repr=False)

    @property
    def failed(self) -> bool:
        return any(revisit.failed for revisit in self.sources)

    def describe(self, most: int | None = None) -> str:
        counts = Counter(revisit.status for revisit in self.sources)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "nothing was due"
        # The unchanged ones are only counted, unless there are few.
        listed = [r for r in self.sources if r.status != "same" or len(self.sources) <= _MAX_LISTED]
        lines = _first(listed, most, self._more_sources)
        lines.append(f"Revisited {counted(len(self.sources), 'source')}: {summary}.")
        if self.outdated:
            lines += ["", f"{counted(len(self.outdated), 'citation')} outdated:"]
            lines += _first(self.outdated, most and most // 2, self._more_citations)
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe(_MAX_LISTED)


def _first(results: Sequence[Result], most: int | None, rest: str) -> list[str]:
    lines = [str(result) for result in results[:most]]
    return lines + [f"... and {len(results) - len(lines):,} more; {rest}."] * (len(lines) < len(results))


def refresh(
    ctx: Context,
    sources: Iterable[str] = (),
    *,
    older_than: str | None = None,
    offline: bool = False,
    accept: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Refreshed:
    """Revisit these sources, or all, each the way that it was captured, in one commit.

    `offline` extracts again from logs/raw instead. `accept` stores versions that would be held back.
    """
    store = ctx.require_store()
    names = [sources] if isinstance(sources, str) else list(sources)
    chosen = {s.id: s for s in (map(store.source, names) if names else store.index.sources())}
    cutoff = require_moment("older_than", older_than) if older_than else time.time() + 86_400
    due = [
        s
        for s in chosen.values()
        if (names or offline or s.url.startswith("http")) and _last_seen(store, s) <= cutoff
    ]
    # What was typed is not kept, so a page that took actions cannot be reached again.
    acted_on = [source for source in due if source.current.get("state") and not offline]
    if names and acted_on:
        raise WebspaceError(
            "not_refreshable",
            f"Source {acted_on[0].id} is a page after actions, which are not recorded.",
            "Browse it again with the same actions to store a new version.",
        )
    due = [source for source in due if offline or not source.current.get("state")]
    pages = [source for source in due if not source.is_file]
    requests = [
        Request(
            s.url, s.current.get("selector"), timeout=timeout, revisit=True, accept=accept, tool="refresh"
        )
        for s in pages
    ]
    revisits: dict[str, Revisit] = {}
    with Batch(ctx, jobs, executor, 0 if offline else len(pages)) as batch:
        ended = _offline(ctx, pages, requests) if offline else _online(ctx, batch, pages, requests)
        files = [source for source in due if source.is_file]
        with closing(_documents(ctx, files, offline, accept, timeout, jobs)) as documents:
            for source, result in itertools.chain(ended, documents):
                revisits[source.id] = _revisit(store, source, result, accept)
                if progress:
                    progress(len(revisits), len(due), source.url)
    outdated = [citation for citation in verify_notes(ctx) if citation.status == "outdated"]
    return Refreshed(sources=[revisits[source.id] for source in due], outdated=outdated)


def _last_seen(store: Store, source: Source) -> float:
    known = source.url.startswith("http") and visits.last_visit(
        store, source.url, source.current.get("selector"), source
    )
    return known[1].at if known else 0


def _online(
    ctx: Context, batch: Batch, pages: list[Source], requests: list[Request]
) -> Iterator[tuple[Source, str | WebspaceError]]:
    for position, result in batch.run(requests):
        source = pages[position]
        if isinstance(result, Outcome):
            ctx.log("refresh", url=source.url, status=result.status, id=source.id)
        yield source, result.status if isinstance(result, Outcome) else result.error


def _offline(
    ctx: Context, pages: list[Source], requests: list[Request]
) -> Iterator[tuple[Source, str | WebspaceError]]:
    for source, request in zip(pages, requests, strict=True):
        clock.check_cancelled()
        try:
            with file_errors():
                job, capture = extract_again(ctx, request, source)
                yield source, save(ctx.require_store(), source.url, request, job, capture)[0]
        except WebspaceError as error:
            yield source, error


def _documents(
    ctx: Context, documents: list[Source], offline: bool, accept: bool, timeout: float, jobs: int | None
) -> Generator[tuple[Source, str | WebspaceError], None, None]:
    if not documents:
        return
    from webspace.ops.files.download import revisit_document

    stop = threading.Event()

    def revisit(source: Source) -> str | WebspaceError:
        try:
            with clock.cancellable(stop), file_errors():
                clock.check_cancelled()
                return revisit_document(ctx, source, offline, accept, timeout)
        except WebspaceError as error:
            return error

    # They may all be on one host.
    network = ctx.settings.network
    with ThreadPoolExecutor(min(jobs or network.jobs, network.per_host)) as threads:
        futures = [threads.submit(contextvars.copy_context().run, revisit, source) for source in documents]
        try:
            for source, future in zip(documents, futures, strict=True):
                result = future.result()
                clock.check_cancelled()
                yield source, result
        finally:
            stop.set()


def _revisit(store: Store, source: Source, result: str | WebspaceError, accept: bool) -> Revisit:
    error = result if isinstance(result, WebspaceError) else None
    if error is None:
        status = "changed" if result == "changed" else "same"
    elif error.status in _GONE or (accept and error.code == "error_page"):
        status, error = "gone", None
        if not source.gone:
            store.writer.write("gone", source.id, source.url)
    elif error.code == "error_page":
        # A soft 404 is never stored, so all there is to accept is that the page has gone.
        hint = Hint(
            f"{source.file} is unchanged. If the page has really gone, ",
            Option("accept", True),
            " records that.",
        )
        status, error = (
            ("gone", None) if source.gone else ("held", WebspaceError(error.code, error.message, hint))
        )
    else:
        status = "held" if error.code in ("held_back", "login_required") else "failed"
    title = one_line(source.title)
    return Revisit(status=status, id=source.id, url=source.url, title=title, file=source.file, error=error)
