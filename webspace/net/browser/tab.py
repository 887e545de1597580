"""One open page: what it has loaded, and whether it has stopped changing."""

from __future__ import annotations

import asyncio
import re
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Page, Request, Response, TimeoutError as PlaywrightTimeout

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.net.browser.session import Session, quietly, script
from webspace.net.response import status_error

_POLL_SECONDS = 0.08
_QUIET_SECONDS = 0.3
# A page with next to no text is given longer: it may be waiting on something that cannot be seen from here.
_THIN_CHARS = 200
_THIN_QUIET_SECONDS = 1.0
# How long a page may keep us waiting by timers and changes alone, and by any one request.
_RESTLESS_SECONDS = 4.0
_SLOW_REQUEST_SECONDS = 10.0
_BRINGS_CONTENT = ("document", "script", "stylesheet", "xhr", "fetch")
_TRUST_AN_AUTHORITY = (
    "If your company has its own authority, add its certificate to the system's trust store. On Linux the "
    "browser has a store of its own: certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n company -i FILE"
)
_PULSE = script("pulse.js")


class Tab:
    def __init__(self, session: Session, page: Page) -> None:
        self.session = session
        self.page = page
        #: The answer that the page came from, or the one that turned out to be a file.
        self.response: Response | None = None
        #: How many pages a plain GET has brought to this tab.
        self.loads = 0
        #: The actions that, after opening the current address, would bring the page to this state.
        self.steps: list[str] = []
        self.acted = False
        self.typed: list[str] = []
        self.confidential: list[str] = []
        #: The addresses at which a password was typed, until it is clear that it was accepted.
        self.signing_in: list[str] = []
        self._shown: Response | None = None
        self._failed: Request | None = None
        self._requests: dict[Request, float] = {}
        self._others: list[Page] = []
        self._popups: list[Page] = []
        self._watch(page)

    async def open(self, url: str, patience: Deadline) -> None:
        try:
            await self.page.goto(url, wait_until="commit", timeout=patience.check() * 1000)
            await self.page.wait_for_load_state("domcontentloaded", timeout=patience.check() * 1000)
        except PlaywrightTimeout:
            raise patience.expired() from None
        except Error as error:
            if not self.has_met_a_file and not (self.response and self.response.status >= 400):
                raise self._unreachable(self._failed.url if self._failed else url, error.message) from None

    @property
    def has_met_a_file(self) -> bool:
        """Whether the last navigation became a download, which leaves the page where it was."""
        return bool(self.response and self._failed is self.response.request and self.response.status == 200)

    def check_reached(self) -> None:
        """Raise if the page has gone on to somewhere that did not answer, or that the guard refused."""
        if self.page.url.startswith("http") or self.has_met_a_file:
            return
        if self._failed and not (self.response and self.response.request is self._failed):
            raise self._unreachable(self._failed.url, self._failed.failure or "")
        if not (self.response and self.response.status >= 400):
            raise WebspaceError(
                "empty_page",
                "The browser was left on a page that has no web address.",
                "Open the page again.",
            )

    def forget_failure(self) -> None:
        if self.has_met_a_file:
            self.response = self._shown
        self._failed = None

    async def run(self, code: str, argument: Any = None) -> Any:
        """Evaluate in the page, again if it navigates meanwhile."""
        for _ in range(20):
            try:
                return await self.page.evaluate(code, argument)
            except Error as error:
                if self.page.is_closed() or not re.search("context was destroyed|navigat", error.message):
                    raise
                await asyncio.sleep(_POLL_SECONDS)
        raise WebspaceError("too_many_redirects", "The page keeps reloading.", "Use another source.")

    async def pulse(self) -> dict[str, Any]:
        pulse: dict[str, Any] = await self.run(_PULSE)
        return pulse

    async def settle(self, limit: Deadline, restless: float = _RESTLESS_SECONDS) -> dict[str, Any]:
        """Wait until no request is pending, then up to `restless` seconds for the text to stop changing."""
        limit = limit.within(_SLOW_REQUEST_SECONDS + restless)
        changed = fetched = time.monotonic()
        shape = None
        while True:
            pulse, now = await self.pulse(), time.monotonic()
            waits = [now - since for since in self._requests.values()]
            is_fetching = pulse["loading"] or any(wait < _SLOW_REQUEST_SECONDS for wait in waits)
            is_thin = pulse["chars"] < _THIN_CHARS and pulse["canMoveOn"]
            if is_fetching:
                fetched = now
            if is_fetching or pulse["timers"] or pulse["shape"] != shape:
                changed, shape = now, pulse["shape"]
            is_quiet = now - changed >= (_THIN_QUIET_SECONDS if is_thin else _QUIET_SECONDS)
            if is_quiet or now - fetched >= restless or not limit.left():
                return pulse
            await asyncio.sleep(_POLL_SECONDS)

    async def follow_popup(self, patience: Deadline) -> None:
        """Move to a window that an action has opened; or back, if this one has closed itself."""
        await self._wait_for_opening_popup(patience.within(_SLOW_REQUEST_SECONDS))
        popups, self._popups = [page for page in self._popups if not page.is_closed()], []
        self._others = [page for page in self._others if not page.is_closed()]
        if popups:
            self._others += [self.page, *popups[:-1]]
            self.page = popups[-1]
            self._watch(self.page)
            with suppress(PlaywrightTimeout):
                await self.page.wait_for_load_state("domcontentloaded", timeout=patience.check() * 1000)
        elif self.page.is_closed() and self._others:
            self.page = self._others.pop()
        else:
            return
        self.response = self._shown = self._failed = None
        self.loads += 1
        self._requests.clear()
        if not self.page.url.startswith("http") and (url := await self._address_tried()):
            raise self._unreachable(url, "")

    async def close_popups(self) -> None:
        popups, self._popups = self._popups, []
        await asyncio.gather(*(quietly(page.close()) for page in popups))

    async def close(self) -> bool:
        """Close the page and its pop-ups. Returns False if the browser did not respond."""
        pages = [self.page, *self._others, *self._popups]
        return all(await asyncio.gather(*(quietly(page.close()) for page in pages)))

    async def _wait_for_opening_popup(self, limit: Deadline) -> None:
        """Playwright reports a new window only once its server has answered. Chromium knows of it at once."""
        with suppress(Error):  # the page may have closed itself
            devtools = await self.session.context.new_cdp_session(self.page)
            own = (await devtools.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
            while not self._popups and limit.left():
                targets = (await devtools.send("Target.getTargets"))["targetInfos"]
                if not any(target["type"] == "page" and target.get("openerId") == own for target in targets):
                    break
                await asyncio.sleep(_POLL_SECONDS)
            await devtools.detach()

    async def _address_tried(self) -> str | None:
        """A window's first request is made before it can be watched, but its history has the address."""
        devtools = await self.session.context.new_cdp_session(self.page)
        entries = (await devtools.send("Page.getNavigationHistory"))["entries"]
        await devtools.detach()
        return next((entry["url"] for entry in reversed(entries) if entry["url"].startswith("http")), None)

    def _watch(self, page: Page) -> None:
        def is_the_page(request: Request) -> bool:
            return page is self.page and request.is_navigation_request() and request.frame is page.main_frame

        def started(request: Request) -> None:
            if is_the_page(request):
                self._failed = None
                self._requests.clear()  # what the last page was waiting for never ends
            if page is self.page and request.resource_type in _BRINGS_CONTENT:
                self._requests[request] = time.monotonic()

        def answered(response: Response) -> None:
            if is_the_page(response.request) and response.status not in (204, 205, 301, 302, 303, 307, 308):
                self._shown, self.response = self.response, response
                self.loads += response.request.method == "GET"

        def failed(request: Request) -> None:
            ended(request)
            if is_the_page(request):
                self._failed = request

        def ended(request: Request) -> None:
            self._requests.pop(request, None)

        page.on("request", started)
        page.on("response", answered)
        page.on("requestfailed", failed)
        page.on("requestfinished", ended)
        page.on("popup", lambda popup: self._popups.append(popup))

    def _unreachable(self, url: str, complaint: str) -> WebspaceError:
        if not url.startswith("http"):
            return WebspaceError("invalid_url", "The page leads to an address that is not http or https.")
        if refusal := self.session.proxy.failure(url):
            return refusal
        cause = match[0] if (match := re.search(r"ERR_\w+", complaint)) else "no answer"
        code = {"ERR_TOO_MANY_REDIRECTS": "too_many_redirects", "ERR_UNSAFE_REDIRECT": "invalid_url"}.get(
            cause
        )
        if cause == "ERR_INVALID_AUTH_CREDENTIALS":
            return status_error(url, 401)
        return WebspaceError(
            code or "network_error",
            f"The browser could not load the page from {urls.host(url)}: {cause}.",
            _TRUST_AN_AUTHORITY if "AUTHORITY" in cause else "Check the address, or try again later.",
        )
