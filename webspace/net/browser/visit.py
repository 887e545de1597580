"""Carry out one visit in a tab: load the page, act, scroll, and take a snapshot."""

from __future__ import annotations

import asyncio
import dataclasses
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from webspace import urls
from webspace.clock import Deadline
from webspace.net.browser import actions
from webspace.net.browser.cookies import Cookie, is_for_host
from webspace.net.browser.model import Snapshot, Visit
from webspace.net.browser.saving import save_body
from webspace.net.browser.session import VIEWPORT, script
from webspace.net.browser.tab import Tab
from webspace.settings import MEGABYTE, Settings

MAX_HTML_CHARS = 50 * MEGABYTE
MAX_ELEMENTS = 2000

# Waiting stops this long before the limit, to leave time for the snapshot.
_RESERVE_SECONDS = 5.0
_RESTLESS_AFTER_SCROLL_SECONDS = 3.0
_CHALLENGE_CHARS = 3000
_TEXT_TYPES = re.compile(r"text/|application/(?:.*json|.*xml|.*javascript)")
_SESSION_COOKIE = re.compile(r"sess|auth|token|sid\b|login|user", re.IGNORECASE)
_SCROLL, _SNAPSHOT, _ELEMENTS = map(script, ("scroll.js", "snapshot.js", "elements.js"))


async def carry_out(tab: Tab, visit: Visit, settings: Settings, deadline: Deadline) -> Snapshot:
    waiting = Deadline(max(deadline.left() - _RESERVE_SECONDS, deadline.left() * 0.7))
    await tab.session.sync_cookies()
    if visit.url and visit.save:
        return await save_body(tab, visit.url, visit.save, deadline)
    if visit.url:
        await tab.open(visit.url, deadline.within(visit.patience))
    else:
        tab.forget_failure()
    pulse = await tab.settle(waiting)
    tab.check_reached()
    await tab.close_popups()
    if visit.url and (challenge := await _lasting_challenge(tab, visit, pulse, waiting)):
        return challenge
    if visit.actions and not await _is_refusal(tab, visit):
        await _act(tab, visit, waiting)
    notes: list[str] = []
    png = await _screenshot(tab, settings, waiting, notes) if visit.screenshot else None
    if _status(tab) < 400 and not tab.has_met_a_file:
        await _scroll(tab, visit.scroll, waiting, notes)
    pulse = await tab.pulse()
    tab.check_reached()
    if pulse["loading"]:
        raise deadline.expired()  # half a page must not pass for the whole
    snapshot = await _snapshot(tab, pulse)
    cookies = await tab.session.sync_cookies()
    host = urls.host(snapshot.url)
    shows_sign_out = pulse["signOut"] and any(is_for_host(cookie, host) for cookie in cookies.values())
    # A site may check the login, and then forward to a signed address on another host.
    has_login = any(map(tab.session.jar.is_signed_in, (snapshot.url, visit.url or snapshot.url)))
    return dataclasses.replace(
        snapshot,
        screenshot=png,
        signed_in=not visit.anonymous and (shows_sign_out or has_login),
        elements=tuple(await tab.run(_ELEMENTS, MAX_ELEMENTS)) if visit.elements else (),
        notes=tuple(notes),
    )


async def _lasting_challenge(
    tab: Tab, visit: Visit, pulse: dict[str, Any], limit: Deadline
) -> Snapshot | None:
    """Wait for a bot check to clear, by itself or by the user's hand. Returns it if it is still there."""
    limit = limit.within(visit.challenge_seconds)
    while visit.is_challenge and pulse["chars"] < _CHALLENGE_CHARS:
        snapshot = await _snapshot(tab, pulse)
        if not await asyncio.to_thread(visit.is_challenge, snapshot):
            break
        if not (pulse["canMoveOn"] and limit.left()):
            return snapshot
        await asyncio.sleep(0.3)
        pulse = await tab.settle(limit)
        tab.check_reached()
    return None


async def _is_refusal(tab: Tab, visit: Visit) -> bool:
    """Whether this is an error page with nothing to act on. A sign-in form may come with a 401 or 403."""
    if not visit.url or (_status(tab) < 400 and not tab.has_met_a_file):
        return False
    first = visit.actions[0]
    return not (first.target and await actions.find(tab, first, Deadline(0)))


async def _act(tab: Tab, visit: Visit, limit: Deadline) -> None:
    before = await tab.session.sync_cookies()
    for number, action in enumerate(visit.actions, 1):
        await actions.perform(tab, number, action, visit, limit)
    pulse = await tab.settle(limit) if visit.actions[-1].kind in ("fill", "wait_for") else await tab.pulse()
    after = await tab.session.sync_cookies()
    has_session = any(_is_session(after[key]) for key in after.keys() - before.keys())
    if (tab.signing_in or (tab.typed and has_session)) and not pulse["password"] and _status(tab) < 400:
        tab.session.jar.remember_login([*tab.signing_in, tab.page.url])
        tab.signing_in.clear()


def _is_session(cookie: Cookie) -> bool:
    return bool(_SESSION_COOKIE.search(cookie["name"]))


async def _scroll(tab: Tab, times: int, limit: Deadline, notes: list[str]) -> None:
    if not times:
        return
    before, loads = await tab.pulse(), tab.loads
    for done in range(times):
        if not limit.left():
            notes.append(f"Time ran out after {done} of {times} scrolls.")
            break
        await tab.run(_SCROLL)
        after = await tab.settle(limit, _RESTLESS_AFTER_SCROLL_SECONDS)
        if (after["shape"], after["chars"]) == (before["shape"], before["chars"]) or tab.loads != loads:
            break
        before = after
    else:
        notes.append(f"The page was still growing after the last of {times} scrolls.")


async def _screenshot(tab: Tab, settings: Settings, limit: Deadline, notes: list[str]) -> bytes | None:
    seconds = min(settings.tools.webfetch_screenshot_timeout_ms / 1000, max(limit.left(), 1))
    try:
        async with asyncio.timeout(seconds):
            if tab.session.visible:
                await tab.page.set_viewport_size(VIEWPORT)
            await tab.run("scrollTo({top: 0, behavior: 'instant'})")
            with suppress(Error):  # pictures are worth a wait, but not the whole screenshot
                await tab.page.wait_for_load_state("load", timeout=seconds * 1000 / 3)
            return await tab.page.screenshot(timeout=0)
    except (Error, TimeoutError):
        notes.append(f"No screenshot: the page was not drawn within {seconds:.3g} s.")
        return None


async def _snapshot(tab: Tab, pulse: dict[str, Any]) -> Snapshot:
    response, body, html = tab.response, None, ""
    headers = response.headers if response else {}
    is_shown = tab.page.url.startswith("http") and not tab.has_met_a_file
    if is_shown:
        html = await tab.run(_SNAPSHOT, MAX_HTML_CHARS)
    media_type = pulse["type"] if is_shown else headers.get("content-type", "")
    if "pdf" in media_type or "pdf" in headers.get("content-type", ""):
        body = b"%PDF-"
    elif tab.has_met_a_file or (is_shown and not _TEXT_TYPES.match(media_type)):
        body = b"\0"
    elif is_shown and response and "html" not in media_type:
        body = await response.body()
    return Snapshot(
        url=response.url if response and not is_shown else tab.page.url,
        status=_status(tab),
        html=html,
        headers=headers,
        body=body,
        cut=len(html) >= MAX_HTML_CHARS // 2 and not html.endswith("</html>"),
        acted=tab.acted,
        state=urls.name_id("\n".join(tab.steps)) if tab.steps else None,
        typed=tuple(tab.typed),
        confidential=tuple(tab.confidential),
    )


def _status(tab: Tab) -> int:
    return tab.response.status if tab.response else 200
