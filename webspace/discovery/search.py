"""Search the web and the news."""

from __future__ import annotations

import dataclasses
import threading
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

from webspace import clock, urls
from webspace.capture import locate, relevance
from webspace.capture.model import Outcome, Request
from webspace.capture.present import Page, present
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery import asking
from webspace.discovery.engines.model import Edition, Hit, Kind, Query, TimeRange
from webspace.discovery.engines.table import ENGINES
from webspace.errors import WebspaceError, require, require_choice
from webspace.hints import Hint, Option
from webspace.net.background import on_thread
from webspace.results import Failure, Progress, Result, counted
from webspace.terminal import one_line

Sources = Literal["all", "web", "news"]

LIMIT_SECONDS = 90.0

_MAX_QUERY_CHARS = 499
_SHOWN = 10
_SHOWN_SNIPPET_CHARS = 240


@dataclass(frozen=True, kw_only=True)
class SearchResult(Result):
    title: str
    url: str
    snippet: str | None
    #: The publisher, or else the site.
    source: str
    published: str | None
    in_space: bool
    #: The source's id, if the space has it.
    id: str | None

    def __str__(self) -> str:
        facts = [self.source, (self.published or "")[:10], f"in the space as {self.id}" if self.id else ""]
        lines = [f"{self.title} ({', '.join(filter(None, facts))})", self.url]
        return "\n   ".join(filter(None, [*lines, one_line(self.snippet or "", _SHOWN_SNIPPET_CHARS)]))


@dataclass(frozen=True, kw_only=True)
class SearchResults(Result):
    query: str
    web: list[SearchResult]
    news: list[SearchResult]
    #: Whether every result came from the cache.
    cached: bool
    #: How many results the decision model left out.
    dropped: int
    #: What to do next, when there are no results.
    hint: str | None
    warnings: list[str]
    captured: list[Page | Failure]
    _shown: int = field(default=_SHOWN, repr=False)
    #: The option that prints every result, for the web and for the news.
    _show_all: list[str] = field(default_factory=lambda: ["", ""], repr=False)

    @property
    def failed(self) -> bool:
        return any(page.failed for page in self.captured)

    def __str__(self) -> str:
        parts = [f"Warning: {warning}" for warning in self.warnings]
        number = 0
        for title, results, option in zip(
            ("Web", "News"), (self.web, self.news), self._show_all, strict=True
        ):
            lines = [f"{number + n}. {result}" for n, result in enumerate(results[: self._shown], 1)]
            number += len(lines)
            if rest := len(results) - len(lines):
                lines.append(f"[{rest} more: search again with {option}]")
            parts += ["\n".join([f"{title}:", *lines])] if lines else []
        if self.hint:
            parts.append(self.hint)
        elif self.dropped:
            parts.append(f"[The decision model left out {counted(self.dropped, 'result')} as irrelevant.]")
        if self.captured:
            lines = [p.summary() if isinstance(p, Page) else f"failed    {p}" for p in self.captured]
            parts.append("\n".join(["Captured:", *lines]))
        return "\n\n".join(parts)


def search(
    ctx: Context,
    query: str,
    *,
    source: Sources = "all",
    time_range: TimeRange | None = None,
    edition: str | None = None,
    limit: int | None = None,
    browser: bool = False,
    force: bool = False,
    capture: int = 0,
    need: str | None = None,
    progress: Progress | None = None,
) -> SearchResults:
    """Search the web and the last week's news at once. If one fails, the other comes with a warning.

    `limit` applies to each list; without it all results are given, and ten of each are printed.
    `capture` fetches that many results into the space, web ones first.
    """
    text = one_line(query, 4 * _MAX_QUERY_CHARS)
    require(text, "The query is empty.", "Say what to search for.")
    require(len(text) <= _MAX_QUERY_CHARS, f"The query is over {_MAX_QUERY_CHARS} characters.", "Shorten it.")
    require_choice("source", source, get_args(Sources))
    require_choice("time_range", time_range, get_args(TimeRange))
    require(limit is None or limit > 0, "limit must be above 0.")
    require(capture >= 0, "capture cannot be negative.")
    if capture:
        ctx.require_store()
    deadline = Deadline(LIMIT_SECONDS)
    where = Edition.parse(edition or ctx.settings.search.edition)
    recent = time_range if time_range in ("1h", "6h", "24h") else "7d"
    queries = [Query(text, "web", time_range, where), Query(text, "news", recent, where)]
    wanted = [one for one in queries if source in ("all", one.kind)]
    found, cached, warnings = _ask_together(ctx, wanted, browser, force, deadline)
    kept = _relevant(ctx, found, (need or "").strip() or text, deadline, warnings)
    web, news = kept.get("web", [])[:limit], kept.get("news", [])[:limit]
    dropped = sum(len(found[kind]) - len(kept[kind]) for kind in found)
    ctx.log("search", query=text, status="ok", web=len(web), news=len(news), cached=cached)
    to_capture = (web + news)[:capture]
    captured = _capture(ctx, to_capture, urls.without_credentials(text), progress)
    if left := len(to_capture) - len(captured):
        warnings.append(f"Time ran out with {counted(left, 'result')} not captured. Search again to go on.")
    return SearchResults(
        query=text,
        web=[_result(ctx, hit) for hit in web],
        news=[_result(ctx, hit) for hit in news],
        cached=cached,
        dropped=dropped,
        hint=None if web or news else _hint(dropped, time_range),
        warnings=warnings,
        captured=captured,
        _shown=limit or _SHOWN,
        _show_all=[Hint(Option("limit", len(hits))) for hits in (web, news)],
    )


def _ask_together(
    ctx: Context, queries: list[Query], browser: bool, force: bool, deadline: Deadline
) -> tuple[dict[Kind, list[Hit]], bool, list[str]]:
    found: dict[Kind, list[Hit]] = {}
    errors: list[WebspaceError] = []
    warnings: list[str] = []
    all_cached, stop = True, threading.Event()
    with clock.cancellable(stop):
        answers = [on_thread(partial(asking.ask, ctx, q, browser, force, deadline)) for q in queries]
    try:
        for query, answer in zip(queries, answers, strict=True):
            try:
                found[query.kind], cached = answer(deadline)
                all_cached &= cached
            except WebspaceError as error:
                clock.check_cancelled()
                name = ENGINES[asking.engine_for(ctx, query.kind)].name
                # A search has no timeout option to raise.
                if isinstance(error.hint, Hint) and Option("timeout") in error.hint.parts:
                    error = WebspaceError(error.code, error.message, "Try again later.")
                errors.append(error)
                failure = f"The {query.kind} search ({name}) failed with {error.code}: {error.message} "
                warnings.append(Hint(failure, error.hint))
    finally:
        stop.set()
    # With nothing to show, a failure must not read as "no results".
    if errors and not any(found.values()):
        first, *others = errors
        also = "".join(
            f" The news search failed too: {e.message}" for e in others if e.message != first.message
        )
        raise WebspaceError(first.code, first.message + also, first.hint, first.status, first.retry_after)
    if browser and not any(asking.engine_for(ctx, query.kind) == "duckduckgo" for query in queries):
        warnings.append("The browser was not used: only DuckDuckGo's web search needs one.")
    return found, all_cached and not errors, warnings


def _relevant(
    ctx: Context, found: dict[Kind, list[Hit]], need: str, deadline: Deadline, warnings: list[str]
) -> dict[Kind, list[Hit]]:
    if not relevance.has_model(ctx):
        return found
    from webspace.context.judging import Judge, unfiltered_warning

    titles = list(dict.fromkeys(hit.title for hits in found.values() for hit in hits))
    try:
        irrelevant = dict(zip(titles, Judge(ctx, deadline).irrelevant_titles(need, titles), strict=True))
    except WebspaceError as error:
        warnings.append(unfiltered_warning(error))
        return found
    return {kind: [hit for hit in hits if not irrelevant[hit.title]] for kind, hits in found.items()}


def _capture(ctx: Context, hits: list[Hit], query: str, progress: Progress | None) -> list[Page | Failure]:
    if not hits:
        return []
    from webspace.capture.batch import Batch

    pages: dict[int, Page | Failure] = {}
    with Batch(ctx, None, None, len(hits)) as batch:
        for position, ended in batch.run(Request(hit.url, query=query) for hit in hits):
            pages[position] = present(ctx, ended, None) if isinstance(ended, Outcome) else ended
            if progress:
                progress(len(pages), len(hits), ended.url)
    return [pages[position] for position in sorted(pages)]


def _result(ctx: Context, hit: Hit) -> SearchResult:
    held = ctx.store and ctx.store.index.for_url(locate.known_publisher(ctx, hit.url) or hit.url)
    held = held or (ctx.store and ctx.store.index.for_url(hit.url))
    source_id = held.id if held and not held.removed else None
    return SearchResult(**dataclasses.asdict(hit), in_space=source_id is not None, id=source_id)


def _hint(dropped: int, time_range: str | None) -> str:
    if dropped:
        return (
            f"The decision model found nothing relevant in {counted(dropped, 'result')}. "
            "Change the query: try other words, or more specific ones."
        )
    return f"No results. Try fewer or other words{', or a longer time range' if time_range else ''}."
