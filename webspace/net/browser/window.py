"""Show a window in which the user signs in."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error

from webspace.clock import Deadline
from webspace.net.browser import actions
from webspace.net.browser.model import Action
from webspace.net.browser.session import quietly
from webspace.net.browser.tab import Tab

_POLL_SECONDS = 0.25
_LOAD_SECONDS = 60


async def attend(tab: Tab, url: str, wait_for: str | None, limit: Deadline) -> bool:
    """Wait until the user closes the window or `wait_for` appears. Returns False if time ran out first."""
    session, last = tab.session, url
    await session.sync_cookies()
    for page in session.context.pages:
        if page is not tab.page and page.url == "about:blank":
            await quietly(page.close())
    await tab.open(url, limit.within(_LOAD_SECONDS))
    try:
        # The user may quit the browser at any moment.
        with suppress(Error):
            while session.is_alive and not tab.page.is_closed():
                last = tab.page.url if tab.page.url.startswith("http") else last
                await session.sync_cookies()
                if wait_for and await actions.find(tab, Action("wait_for", wait_for), Deadline(0)):
                    break
                if not limit.left():
                    return False
                await asyncio.sleep(_POLL_SECONDS)
        return True
    finally:
        await quietly(session.sync_cookies())
        session.jar.remember_login([url, last])
