"""Run a call in a daemon thread, so that a slow service cannot delay exit."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from webspace.clock import POLL_SECONDS, Deadline

T = TypeVar("T")


def on_thread(work: Callable[[], T]) -> Callable[[Deadline], T]:
    """Start `work`, and give a function that waits for its result. The thread never holds up exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001  (raised again by whoever waits)
            future.set_exception(error)

    def result(deadline: Deadline) -> T:
        while not future.done():
            wait([future], min(deadline.check(), POLL_SECONDS))
        return future.result()

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return result
