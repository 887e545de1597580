"""The running browsers and their tabs. Everything here happens on the owner's event loop."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, nullcontext
from typing import Any, TypeVar

from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.net.browser import window
from webspace.net.browser.model import Snapshot, Visit
from webspace.net.browser.session import Session, quietly
from webspace.net.browser.tab import Tab
from webspace.net.browser.visit import carry_out
from webspace.settings import Settings

T = TypeVar("T")

MAX_TABS = 8
# An idle browser is closed, to free its memory and let another process use the profile.
IDLE_SECONDS = 120
# Chromium grows a little with every page.
PAGES_PER_BROWSER = 200


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        #: By whether it has a window, and whether it is anonymous.
        self._current: dict[tuple[bool, bool], Session] = {}
        self._open_tabs: Counter[Session] = Counter()
        self._pages_served: Counter[Session] = Counter()
        self._kept: Tab | None = None
        self._changing = asyncio.Lock()
        self._keeping = asyncio.Lock()
        self._room = {False: asyncio.Semaphore(MAX_TABS), True: asyncio.Semaphore(1)}
        self._chores: set[asyncio.Task[Any]] = set()
        self._idle_timer: asyncio.TimerHandle | None = None

    async def visit(self, visit: Visit, deadline: Deadline) -> Snapshot:
        async with self._keeping if visit.keep_open else nullcontext(), self._tab(visit) as tab:
            return await carry_out(tab, visit, self._settings, deadline)

    async def sign_in(self, url: str, wait_for: str | None, limit: Deadline) -> bool:
        async with self._tab(Visit(url, visible=True)) as tab:
            return await window.attend(tab, url, wait_for, limit)

    async def version(self) -> str:
        async with self._tab(Visit("about:blank")) as tab:
            devtools = await tab.session.context.new_cdp_session(tab.page)
            return str((await devtools.send("Browser.getVersion"))["product"]).rpartition("/")[2]

    async def close(self) -> None:
        while self._chores:
            await asyncio.wait(self._chores)
        if self._idle_timer:
            self._idle_timer.cancel()
        for session in list(self._open_tabs):
            await self._end(session)

    @asynccontextmanager
    async def _tab(self, visit: Visit) -> AsyncIterator[Tab]:
        async with self._room[visit.visible]:
            tab = self._take_kept() if visit.url is None else await self._new_tab(visit)
            is_usable = False
            try:
                yield tab
                is_usable = True
            except WebspaceError:
                is_usable = tab.page.url.startswith("http")
                raise
            finally:
                if visit.keep_open and is_usable:
                    self._kept = tab
                else:
                    await asyncio.shield(self._chore(self._release(tab)))

    def _take_kept(self) -> Tab:
        tab = self._kept
        if tab is None or tab.page.is_closed():
            raise WebspaceError("no_open_page", "No page is open in the browser.", "Give a URL to browse.")
        self._kept = None
        return tab

    async def _new_tab(self, visit: Visit) -> Tab:
        if visit.keep_open and (kept := self._kept):
            self._kept = None
            await asyncio.shield(self._chore(self._release(kept)))
        # Starting cannot be broken off half way without leaving a process behind.
        opening = self._chore(self._open(visit))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            self._chore(self._abandon(opening))
            raise

    async def _abandon(self, opening: asyncio.Task[Tab]) -> None:
        await self._release(await opening)

    async def _open(self, visit: Visit, may_retry: bool = True) -> Tab:
        async with self._changing:
            session = self._current.get((visit.visible, visit.anonymous))
            if not (session and session.is_alive and self._pages_served[session] < PAGES_PER_BROWSER):
                # So that the new browser gets the profile itself, rather than a spare.
                await self._end_unused()
                session = Session(self._settings, visit.visible, visit.anonymous)
                await session.start()
                self._current[session.kind] = session
            self._open_tabs[session] += 1
            self._pages_served[session] += 1
        opening = asyncio.ensure_future(session.context.new_page())
        if await quietly(opening, 30):
            return Tab(session, opening.result())
        # It has died since it was last used.
        session.is_alive = False
        self._open_tabs[session] -= 1
        if may_retry:
            return await self._open(visit, may_retry=False)
        raise WebspaceError(
            "browser_error", "The browser would not open a page.", Hint("Run ", Command("doctor"), ".")
        )

    async def _release(self, tab: Tab) -> None:
        session = tab.session
        if not await tab.close():
            session.is_alive = False
        async with self._changing:
            self._open_tabs[session] -= 1
            is_spent = (
                session.visible or not session.is_alive or session is not self._current.get(session.kind)
            )
            if is_spent and not self._open_tabs[session]:
                await self._end(session)
            elif not self._open_tabs[session]:
                # Close stray pop-ups. The first page is the blank one that the browser starts with.
                await asyncio.gather(*(quietly(page.close()) for page in session.context.pages[1:]))
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(
            IDLE_SECONDS, lambda: self._chore(self._rest())
        )

    async def _rest(self) -> None:
        async with self._changing:
            await self._end_unused()

    async def _end_unused(self) -> None:
        for session in [session for session, tabs in self._open_tabs.items() if not tabs]:
            await self._end(session)

    async def _end(self, session: Session) -> None:
        del self._open_tabs[session], self._pages_served[session]
        if self._current.get(session.kind) is session:
            del self._current[session.kind]
        await session.close()

    def _chore(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work that runs to its end even if the call that wanted it is cancelled."""
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task
