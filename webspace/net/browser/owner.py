"""The one thread that owns the browser, so that it can be used from any other, or from an event loop."""

from __future__ import annotations

import asyncio
import atexit
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, wait
from typing import TYPE_CHECKING, Any, TypeVar

from webspace import urls
from webspace.clock import POLL_SECONDS, Deadline
from webspace.errors import WebspaceError, from_os_error
from webspace.hints import Command, Hint, Option
from webspace.net.browser import machine
from webspace.net.browser.jar import Jar
from webspace.net.browser.model import Snapshot, Visit
from webspace.net.browser.profile import profile_folder
from webspace.settings import Settings

if TYPE_CHECKING:
    from webspace.net.browser.pool import Pool

T = TypeVar("T")

log = logging.getLogger("webspace")

_CLOSE_SECONDS = 60


class Browser:
    """Starts on first use. Safe to share between threads, whose pages load side by side."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._running: _Loop | None = None

    @property
    def jar(self) -> Jar:
        """Needs no browser."""
        return Jar(profile_folder(self._settings.browser.profile))

    def visit(self, visit: Visit, deadline: Deadline) -> Snapshot:
        urls.refuse_redacted(visit.url or "")
        return self._call(lambda pool: pool.visit(visit, deadline), deadline, visit.visible)

    def sign_in(self, url: str, wait_for: str | None, limit: Deadline) -> bool:
        """Leave a window to the user. Says whether they finished within the limit."""
        with_closing = Deadline(limit.left() + _CLOSE_SECONDS)
        return self._call(lambda pool: pool.sign_in(url, wait_for, limit), with_closing, visible=True)

    def version(self, deadline: Deadline) -> str:
        """Starts the browser, to prove that it can be."""
        return self._call(lambda pool: pool.version(), deadline, visible=False)

    def close(self) -> None:
        with self._lock:
            running, self._running = self._running, None
        if running:
            running.stop()

    def _call(self, work: Callable[[Pool], Coroutine[Any, Any, T]], deadline: Deadline, visible: bool) -> T:
        machine.find_browser(self._settings.browser.path)
        if visible and not machine.has_display():
            raise WebspaceError(
                "no_display",
                "There is no display to open a window on.",
                Hint("Run this on a desktop, or import a login with ", Command("login", cookies="FILE"), "."),
            )
        deadline.check()
        with self._lock:
            running = self._running = self._running or _Loop(self._settings)
            future = asyncio.run_coroutine_threadsafe(running.attempt(work), running.loop)
        try:
            while not wait([future], POLL_SECONDS).done and not future.cancelled():
                deadline.check()
            return future.result()
        except CancelledError:
            raise WebspaceError("cancelled", "The browser was closed.", "Run it again to finish.") from None
        finally:
            future.cancel()


class _Loop:
    def __init__(self, settings: Settings) -> None:
        from webspace.net.browser.pool import Pool

        self._pool = Pool(settings)
        self._calls: set[asyncio.Task[Any]] = set()
        self._stopping = asyncio.Event()
        self.loop = asyncio.new_event_loop()
        # Closing a page fails Playwright's pending calls on it. Nothing awaits those, so only log them.
        self.loop.set_exception_handler(lambda _, context: log.debug("browser: %s", context["message"]))
        self._thread = threading.Thread(target=self._run, name="webspace-browser", daemon=True)
        self._thread.start()
        atexit.register(self.stop)

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if self._thread.is_alive():
            self.loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join(_CLOSE_SECONDS)

    async def attempt(self, work: Callable[[Pool], Coroutine[Any, Any, T]]) -> T:
        from playwright.async_api import Error

        task = asyncio.current_task()
        assert task
        self._calls.add(task)
        try:
            return await work(self._pool)
        except OSError as error:
            raise from_os_error(error) from error
        except Exception as error:
            # Playwright reports a dead driver as a bare Exception.
            if not isinstance(error, Error) and type(error) is not Exception:
                raise
            # Playwright's message is not passed on: it may quote a typed password.
            what = "crashed" if "crash" in str(error) else "was closed" if "closed" in str(error) else ""
            raise WebspaceError(
                "browser_error",
                f"The browser's page {what or 'could not be read'}.",
                Hint("Try again, or fetch with ", Option("browser", "never"), "."),
            ) from None
        finally:
            self._calls.discard(task)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._stopping.wait()
        for task in self._calls:
            task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._pool.close()
