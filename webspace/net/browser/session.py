"""One running browser: its driver, proxy, profile and cookies."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from playwright.async_api import BrowserContext, BrowserType, Error, ViewportSize, async_playwright

from webspace.errors import WebspaceError
from webspace.net.browser import machine
from webspace.net.browser.cookies import Cookie, key_of
from webspace.net.browser.jar import Jar
from webspace.net.browser.profile import (
    claimed,
    copy_site_storage,
    profile_folder,
    spare_profile,
    working_folders,
)
from webspace.net.browser.proxy import GuardingProxy
from webspace.settings import Settings
from webspace.terminal import one_line

VIEWPORT: ViewportSize = {"width": 1280, "height": 1600}

_LAUNCH_SECONDS = 45
_CLOSE_SECONDS = 10
_ARGUMENTS = (
    # These three close the ways round the proxy: its own lookups, QUIC, and WebRTC's UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disk-cache-size=104857600",
    "--hide-crash-restore-bubble",
    "--mute-audio",
)
# Without this, closing the last window ends the browser before its newest cookies can be read.
_WINDOW_ARGUMENTS = ("--keep-alive-for-test", "--window-size=1280,1000")
_PROFILE_IN_USE = re.compile(r"ProcessSingleton|SingletonLock|existing browser session|profile.{0,30} in use")
_PROFILE_DENIED = re.compile(r"SingletonLock: Permission denied")


class Session:
    context: BrowserContext

    def __init__(self, settings: Settings, visible: bool, anonymous: bool) -> None:
        self.visible, self.anonymous = visible, anonymous
        self.kind = (visible, anonymous)
        self.is_alive = False
        self._program = machine.find_browser(settings.browser.path)
        self._profile, self._spares = working_folders(self._program, settings.browser.profile)
        self.jar = Jar(profile_folder(settings.browser.profile))
        self.proxy = GuardingProxy(settings.network)
        self._cookies: dict[str, Cookie] | None = None
        self._syncing = asyncio.Lock()
        self._exits = AsyncExitStack()

    async def start(self) -> None:
        try:
            self._exits.push_async_callback(self.proxy.close)
            proxy = await self.proxy.start()
            is_ours = not self.anonymous and self._exits.enter_context(claimed(self._profile))
            # Entered before the driver, so that a spare profile is removed only after its browser has gone.
            spare = await self._exits.enter_async_context(AsyncExitStack())
            driver = await async_playwright().start()
            self._exits.push_async_callback(lambda: quietly(driver.stop()))
            context = await self._launch(driver.chromium, self._profile, proxy) if is_ours else None
            if context is None:
                folder = spare.enter_context(spare_profile(self._spares))
                if self.anonymous:
                    self.jar = Jar(folder)
                else:
                    copy_site_storage(self._profile, folder)
                context = await self._launch(driver.chromium, folder, proxy)
            assert context
            self.context, self.is_alive = context, True
            self._exits.push_async_callback(lambda: quietly(self.context.close()))
            context.on("close", self._closed)
            await context.add_init_script(script("timers.js"))
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if self.is_alive:
            await quietly(self.sync_cookies())
        self.is_alive = False
        await self._exits.aclose()

    async def sync_cookies(self) -> dict[str, Cookie]:
        """Give the jar this browser's changes, and take those of other processes."""
        async with self._syncing:
            held = await self._held()
            if not self.context.pages:
                # Chromium drops its session cookies with its last window, which is not a logout.
                self.jar.exchange({}, {k: c for k, c in held.items() if c != (self._cookies or {}).get(k)})
                return held
            wanted = self.jar.exchange(self._cookies, held)
            self._cookies = held
            new = [c for key, c in wanted.items() if c["value"] != held.get(key, {}).get("value")]
            # Setting an expired cookie deletes just that one.
            gone = [cookie | {"expires": 1} for key, cookie in held.items() if key not in wanted]
            if changes := new + gone:
                await self._set(changes)
                touched, now = {key_of(cookie) for cookie in changes}, await self._held()
                # A page may have changed other cookies meanwhile. The next exchange picks those up.
                self._cookies = {key: held[key] for key in held.keys() - touched}
                self._cookies |= {key: now[key] for key in touched & now.keys()}
            return self._cookies

    async def _held(self) -> dict[str, Cookie]:
        return {key_of(cookie): cookie for cookie in cast(list[Cookie], await self.context.cookies())}

    async def _set(self, cookies: list[Cookie]) -> None:
        try:
            await self.context.add_cookies(cast(Any, cookies))
        except Error:
            # One cookie that Chromium will not take fails them all.
            if len(cookies) > 1 and self.is_alive:
                await self._set(cookies[: len(cookies) // 2])
                await self._set(cookies[len(cookies) // 2 :])

    async def _launch(self, chromium: BrowserType, folder: Path, proxy: str) -> BrowserContext | None:
        """Start the browser. Returns None if some other browser has the profile open."""
        try:
            return await chromium.launch_persistent_context(
                folder,
                executable_path=self._program,
                headless=not self.visible,
                args=[*_ARGUMENTS, *(_WINDOW_ARGUMENTS if self.visible else ())],
                proxy={"server": proxy, "bypass": "<-loopback>"},
                chromium_sandbox=machine.can_sandbox(),
                viewport=None if self.visible else VIEWPORT,
                no_viewport=self.visible,
                accept_downloads=False,
                handle_sigint=False,
                timeout=_LAUNCH_SECONDS * 1000,
            )
        except Error as error:
            is_in_use = _PROFILE_IN_USE.search(error.message) and not _PROFILE_DENIED.search(error.message)
            if folder == self._profile and is_in_use:
                return None
            raise _would_not_start(self._program, error.message) from None

    def _closed(self, _: BrowserContext) -> None:
        self.is_alive = False


def script(name: str) -> str:
    return (files(__package__) / "scripts" / name).read_text(encoding="utf-8")


async def quietly(work: Awaitable[object], seconds: float = _CLOSE_SECONDS) -> bool:
    """Await `work`, ignoring errors and giving up after `seconds`. Returns whether it succeeded."""
    # Playwright reports a dead driver as a bare Exception.
    with suppress(Exception):
        await asyncio.wait_for(work, seconds)
        return True
    return False


def _would_not_start(program: str, log: str) -> WebspaceError:
    if re.search(r"No usable sandbox|sandboxing failed|move to new namespace|SUID sandbox", log):
        why = "its sandbox is not available here"
        hint = f"webspace does not open pages without it. {machine.how_to_get_a_sandbox()}"
    elif _PROFILE_DENIED.search(log):
        why = "it may not write to its profile"
        hint = "Set browser.profile to a folder in your home that is not hidden. Snaps can use no other."
    elif library := re.search(r"error while loading shared libraries: ([^:]+)", log):
        why = f"it needs {one_line(library[1], 60)}"
        hint = "Install its libraries: `python -m playwright install-deps chromium`."
    elif re.search(r"X ?[Ss]erver|\$DISPLAY", log):
        why, hint = "it could not open the display", "Check DISPLAY, or unset it."
    else:
        complaints = re.findall(r"\[err\] (.+)", log)
        why = one_line(complaints[-1] if complaints else log.partition("\n")[0].rpartition(": ")[2], 200)
        hint = "Check that it runs by itself, or name another in browser.path."
    return WebspaceError("browser_error", f"{program} would not start: {why.rstrip('.')}.", hint)
