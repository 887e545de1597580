"""Fetch pages into the space."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TypedDict, Unpack

from webspace.errors import WebspaceError, file_errors
from webspace.extract.document import Engine
from webspace.ops.capture.model import DEFAULT_TIMEOUT, Outcome, Request
from webspace.ops.capture.pipeline import capture_one, failure
from webspace.ops.capture.present import Page, present
from webspace.ops.common.context import Context
from webspace.ops.common.viewing import Format, ViewOptions
from webspace.results import Failure, Progress
from webspace.settings import BrowserMode
from webspace.text.links import Links


class FetchOptions(TypedDict, total=False):
    """The keyword arguments of `fetch`."""

    selector: str | None
    engine: Engine | None
    browser: BrowserMode | None
    scroll: int | None
    timeout: float
    force: bool
    accept: bool
    screenshot: bool
    format: Format
    links: Links
    keep_links: bool
    max_chars: int | None
    offset: int
    focus: str | None
    need: str | None


def fetch(
    ctx: Context,
    url: str,
    *,
    selector: str | None = None,
    engine: Engine | None = None,
    browser: BrowserMode | None = None,
    scroll: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    force: bool = False,
    accept: bool = False,
    screenshot: bool = False,
    format: Format = "markdown",
    links: Links = "all",
    keep_links: bool = False,
    max_chars: int | None = None,
    offset: int = 0,
    focus: str | None = None,
    need: str | None = None,
) -> Page:
    """Store a page's whole clean text, and give a bounded view of it.

    As None, `engine`, `browser` and `scroll` are what the source was captured with, else auto, auto and 3.
    """
    view = ViewOptions(format, links, max_chars, offset, focus)
    request = Request(url, selector, engine, browser, scroll, timeout, screenshot, force=force, accept=accept)
    request = dataclasses.replace(request, reads_on=offset > 0)
    return present(ctx, capture_one(ctx, request), view, keep_links, need)


def fetch_many(
    ctx: Context,
    urls: Iterable[str],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    brief: bool = False,
    progress: Progress | None = None,
    on_result: Callable[[Page | Failure], None] | None = None,
    **options: Unpack[FetchOptions],
) -> list[Page | Failure]:
    """Fetch concurrently, in one commit, with the options of `fetch`. One failure does not stop the rest.

    `brief` leaves out the views. With `on_result`, each result goes there once it is on disk and is not
    kept, so memory stays flat and the list is empty.
    """
    from webspace.ops.capture.batch import Batch

    keep_links, need = options.pop("keep_links", False), options.pop("need", None)
    rest: dict[str, object] = dict(options)
    view_fields = {f.name: rest.pop(f.name) for f in dataclasses.fields(ViewOptions) if f.name in rest}
    view = ViewOptions(**view_fields)  # type: ignore[arg-type]
    requests = [Request(url, **rest) for url in ([urls] if isinstance(urls, str) else urls)]  # type: ignore[arg-type]
    results: dict[int, Page | Failure] = {}

    def shown(outcome: Outcome) -> Page | Failure:
        try:
            with file_errors():
                return present(ctx, outcome, None if brief else view, keep_links, need)
        except WebspaceError as error:
            return failure(ctx, outcome.request, error)

    with Batch(ctx, jobs, executor, len(requests)) as batch:
        for done, (position, outcome) in enumerate(batch.run(requests), 1):
            result = shown(outcome) if isinstance(outcome, Outcome) else outcome
            if progress:
                progress(done, len(requests), result.url)
            if on_result:
                on_result(result)
            else:
                results[position] = result
    return [results[position] for position in sorted(results)]
