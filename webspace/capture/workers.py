"""Make the plain request for a page: in this process or, for a batch, in others or on an executor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias, TypeVar

from webspace.capture.bodies import capture_of
from webspace.capture.locate import locate
from webspace.capture.model import Attempt, Capture, Job, Plan
from webspace.capture.retrieve import retrieve, retrieve_elsewhere
from webspace.clock import POLL_SECONDS, Deadline, check_cancelled
from webspace.context.context import Context
from webspace.context.processes import process_pool, usable_cores
from webspace.errors import WebspaceError

T = TypeVar("T")
#: `retrieve`, or something that runs all or part of it elsewhere.
Retriever: TypeAlias = Callable[[Job, Deadline], Capture | None]

# Below this, starting processes costs more than it saves.
_PAGES_WORTH_PROCESSES = 20


def try_plain_request(ctx: Context, plan: Plan, retriever: Retriever | None = None) -> Attempt:
    """Download and extract the page with no browser. A failure is kept: the browser may do better."""
    if not plan.asks_site:
        return Attempt(plan)
    job, deadline = locate(ctx, plan.job, plan.known, plan.deadline), plan.deadline
    plan = replace(plan, job=job)
    if job.browser == "always":
        return Attempt(plan)
    try:
        return Attempt(plan, retriever(job, deadline) if retriever else retrieve(job, ctx.http, deadline))
    except WebspaceError as error:
        return Attempt(plan, error=error)


@contextmanager
def retriever_for(ctx: Context, executor: Executor | None, pages: int) -> Iterator[Retriever | None]:
    """What spreads a batch of this many pages over other processes, or None if it stays in this one."""
    if executor:
        yield lambda job, deadline: _on_executor(executor, job, deadline)
    elif ctx.may_spawn and usable_cores() > 1 and pages >= _PAGES_WORTH_PROCESSES:
        with process_pool() as pool:
            yield _extracting_on(pool, ctx)
    else:
        yield None


def _extracting_on(pool: Executor, ctx: Context) -> Retriever:
    def extract(job: Job, final_url: str, raw: bytes, content_type: str, cut: bool) -> Capture:
        try:
            return _result(pool.submit(capture_of, job, final_url, raw, content_type, cut))
        except BrokenExecutor:
            return capture_of(job, final_url, raw, content_type, cut)

    return lambda job, deadline: retrieve(job, ctx.http, deadline, extract)


def _on_executor(executor: Executor, job: Job, deadline: Deadline) -> Capture | None:
    try:
        result = _result(executor.submit(retrieve_elsewhere, job, deadline.check()))
    except WebspaceError:
        raise
    except Exception as error:  # each executor has its own way of saying that a worker died
        raise WebspaceError(
            "worker_error",
            f"The executor could not run this page: {type(error).__name__}.",
            "Check that every worker is up and has this version of webspace, then run it again.",
        ) from error
    if isinstance(result, WebspaceError):
        raise result
    return result


def _result(future: Future[T]) -> T:
    try:
        while not wait([future], POLL_SECONDS).done:
            check_cancelled()
    finally:
        future.cancel()
    return future.result()
