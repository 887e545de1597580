"""Fetch pages into the space."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TypedDict, Unpack

from webspace.capture.batch import Batch
from webspace.capture.model import DEFAULT_TIMEOUT, Outcome, Request
from webspace.capture.pipeline import fetch_one
from webspace.capture.present import Page, PageView, present
from webspace.context.context import Context
from webspace.context.failures import failed
from webspace.context.viewing import Format
from webspace.errors import WebspaceError, file_errors
from webspace.extract.document import Engine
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
    documents: bool
    private: bool
    archived: bool | str
    images: bool
    format: Format
    links: Links
    keep_links: bool
    max_chars: int | None
    offset: int
    focus: str | None
    need: str | None


def fetch(ctx: Context, url: str, **options: Unpack[FetchOptions]) -> Page:
    return fetch_one(ctx, *request_and_view(url, **options))


def fetch_many(
    ctx: Context,
    urls: Iterable[str],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    brief: bool = False,
    progress: Progress | None = None,
    on_result: Callable[[Page | Failure], None] | None = None,
    batch_type: type[Batch] = Batch,
    **options: Unpack[FetchOptions],
) -> list[Page | Failure]:
    pattern, view = request_and_view("", **options)
    requests = [dataclasses.replace(pattern, url=url) for url in ([urls] if isinstance(urls, str) else urls)]
    results: dict[int, Page | Failure] = {}

    def shown(outcome: Outcome) -> Page | Failure:
        try:
            with file_errors():
                return present(ctx, outcome, None if brief else view)
        except WebspaceError as error:
            return failed(ctx, "fetch", outcome.url, error)

    with batch_type(ctx, jobs, executor, len(requests)) as batch:
        for done, (position, outcome) in enumerate(batch.run(requests), 1):
            result = shown(outcome) if isinstance(outcome, Outcome) else outcome
            if progress:
                progress(done, len(requests), result.url)
            if on_result:
                on_result(result)
            else:
                results[position] = result
    return [results[position] for position in sorted(results)]


def request_and_view(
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
    documents: bool = False,
    private: bool = False,
    archived: bool | str = False,
    images: bool = False,
    format: Format = "markdown",
    links: Links = "all",
    keep_links: bool = False,
    max_chars: int | None = None,
    offset: int = 0,
    focus: str | None = None,
    need: str | None = None,
) -> tuple[Request, PageView]:
    """Split a fetch's options into what to get and how to show it. `Space` acts on `documents`."""
    view = PageView(format, links, max_chars, offset, focus, keep_links, need)
    how = (selector, engine, browser, scroll, timeout, screenshot)
    request = Request(
        url,
        *how,
        force=force,
        accept=accept,
        reads_on=offset > 0,
        is_typed=True,
        documents=documents,
        private=private,
        images=images,
    )
    if archived:
        from webspace.capture.archive.links import require_date

        date = None if archived is True else require_date(str(archived).strip())
        request = dataclasses.replace(request, archived="always", archive_date=date)
    return request, view
