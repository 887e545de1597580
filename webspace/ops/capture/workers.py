"""Where downloading and extracting run: here, in child processes, or on the caller's executor."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

from webspace.clock import POLL_SECONDS, Deadline, check_cancelled
from webspace.errors import WebspaceError
from webspace.ops.capture.model import Capture, Job
from webspace.ops.capture.retrieve import capture_of, retrieve, retrieve_elsewhere
from webspace.ops.common.context import Context

T = TypeVar("T")
#: `retrieve`, or something that runs all or part of it elsewhere.
Retriever: TypeAlias = Callable[[Job, Deadline], Capture | None]

# Below this, starting processes costs more than it saves.
_PAGES_WORTH_PROCESSES = 20
_MAX_PROCESSES = 8


@contextmanager
def retriever_for(ctx: Context, executor: Executor | None, pages: int) -> Iterator[Retriever]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if executor:
        yield lambda job, deadline: _on_executor(executor, job, deadline)
    elif ctx.may_spawn and cores > 1 and pages >= _PAGES_WORTH_PROCESSES:
        with _extraction_processes(min(cores, _MAX_PROCESSES), "spawn") as pool:
            yield _extracting_on(pool, ctx)
    elif ctx.may_spawn and cores > 1 and pages == 1 and _is_worth_a_fork():
        with _extraction_processes(1, "fork") as pool:
            pool.submit(_load_extractor)
            yield _extracting_on(pool, ctx)
    else:
        yield lambda job, deadline: retrieve(job, ctx.http, deadline)


def _is_worth_a_fork() -> bool:
    """A cold fetch is mostly imports. A child can load the extractor while this process downloads."""
    is_safe = sys.platform == "linux" and threading.active_count() == 1
    return is_safe and "webspace.extract.convert" not in sys.modules


def _load_extractor() -> None:
    import webspace.extract.convert
    import webspace.extract.select.model

    webspace.extract.select.model.shipped_model()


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


@contextmanager
def _extraction_processes(count: int, start_method: str) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, multiprocessing.get_context(start_method), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import multiprocessing

    # Ctrl-C is the parent's to handle, and a parent that is killed must not leave its workers waiting.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
