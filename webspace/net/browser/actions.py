"""Click, fill, select, press and wait. Playwright's messages quote what was typed, so none is passed on."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Error, Frame, Locator

from webspace import urls
from webspace.clock import Deadline
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.net.browser.model import Action, Visit
from webspace.net.browser.tab import Tab
from webspace.terminal import one_line

FIND_SECONDS = 8.0
WAIT_SECONDS = 30.0

_POLL_SECONDS = 0.1
_MAX_FRAMES = 10
# "Search" and "Menu" are valid selectors too, but whoever writes them with a capital means the words.
_WORDS = re.compile(r"[A-Z][a-z][\w ]*")
_NOTE_TYPING = """(field) => {
  const key = Symbol.for("webspace.typed");
  if (!window[key]) Object.defineProperty(window, key, { value: new Set() });
  window[key].add(field);
  return [field.type, field.name, field.id, field.autocomplete].join(" ");
}"""
_CONFIDENTIAL = re.compile(r"pass(?!enger)|pwd|secret|token|api.?key|otp|one-time|\bpin\b|\bcc-|cv[cv]", re.I)
_OBSTACLES = {
    "intercepts pointer events": "something else, such as a dialog, covers it",
    "not enabled": "it is disabled",
    "not editable": "it cannot be edited",
    "did not find some options": "it has no such option",
    "not a <select>": "it is not a list of options",
    "not an <input>": "it takes no text",
    "cannot be filled": "it takes no text",
    "Malformed value": "it does not take a value of that form",
    "Cannot type text": "it takes only a number",
    "Unknown key": "there is no such key; keys are written as Enter, Tab, ArrowDown or Control+a",
}


async def perform(tab: Tab, number: int, action: Action, visit: Visit, deadline: Deadline) -> None:
    limit = deadline.within(WAIT_SECONDS if action.kind == "wait_for" else FIND_SECONDS)
    found = await find(tab, action, limit) if action.target else None
    if action.target and found is None:
        raise _failed(number, action, f"nothing visible matched within {limit.seconds:.0f} s")
    if action.kind == "wait_for":
        return
    tab.acted = True
    tab.forget_failure()
    url, loads, step = tab.page.url, tab.loads, f"{action.kind} {action.target} {action.value}"
    wait = min(FIND_SECONDS, deadline.check()) * 1000
    try:
        if found is None:
            await tab.page.keyboard.press(action.value)
        elif action.kind == "click":
            await found[1].click(timeout=wait, no_wait_after=True)
        elif action.kind == "press":
            await found[1].press(action.value, timeout=wait, no_wait_after=True)
        elif action.kind == "select":
            await found[1].select_option(action.value, timeout=wait)
        elif await _fill(tab, *found, action.value, visit, wait):
            step = f"fill {action.target}"  # even a digest of a password could be guessed at
    except Error as error:
        if not tab.page.is_closed():
            why = next(
                (why for sign, why in _OBSTACLES.items() if sign in error.message), "it did not respond"
            )
            raise _failed(number, action, why) from None
    if action.kind != "fill":
        await _await_effects(tab, visit, deadline)
    is_posted = tab.response is not None and tab.response.request.method != "GET"
    has_moved = tab.loads != loads or urls.redact(tab.page.url) != urls.redact(url)
    tab.steps = [] if has_moved and not is_posted else [*tab.steps, step]


async def find(tab: Tab, action: Action, limit: Deadline) -> tuple[Frame, Locator] | None:
    while True:
        for frame in tab.page.frames[:_MAX_FRAMES]:
            for locator, must_be_alone in _candidates(frame, action):
                # Words are not a valid selector, and a frame can go away at any time.
                with suppress(Error):
                    shown = locator.filter(visible=True)
                    count = await shown.count()
                    if count == 1 or (count and not must_be_alone):
                        return frame, shown.first
        if not limit.left() or tab.page.is_closed():
            return None
        await asyncio.sleep(_POLL_SECONDS)


def _candidates(frame: Frame, action: Action) -> list[tuple[Locator, bool]]:
    """The readings of a target, the likeliest first. Part of a name counts only if it fits one element."""
    target = action.target
    by_words = []
    for exact in (True, False):
        if action.kind in ("click", "wait_for"):
            buttons = frame.get_by_role("button", name=target, exact=exact)
            named = [buttons.or_(frame.get_by_role("link", name=target, exact=exact))]
            named += [frame.get_by_label(target, exact=exact), frame.get_by_text(target, exact=exact)]
        else:
            named = [frame.get_by_label(target, exact=exact), frame.get_by_placeholder(target, exact=exact)]
        by_words += [(locator, not exact and action.kind != "wait_for") for locator in named]
    by_selector = [(frame.locator(target), False)]
    return by_words + by_selector if _WORDS.fullmatch(target) else by_selector + by_words


async def _fill(tab: Tab, frame: Frame, field: Locator, value: str, visit: Visit, wait: float) -> bool:
    """Says whether the value is confidential."""
    # The element is pinned first, so that a page that moves on cannot be given a secret meant for this one.
    element = await field.element_handle(timeout=wait)
    text = visit.fill_in(value, frame.url) if visit.fill_in else value
    traits = await element.evaluate(_NOTE_TYPING)
    is_confidential = text != value or bool(_CONFIDENTIAL.search(traits))
    tab.typed.append(text)
    if is_confidential:
        tab.confidential.append(text)
        tab.signing_in.append(tab.page.url)
    await element.fill(text, timeout=wait)
    await element.dispose()
    return is_confidential


async def _await_effects(tab: Tab, visit: Visit, deadline: Deadline) -> None:
    try:
        await tab.settle(deadline)
    except Error:
        if not tab.page.is_closed():  # a sign-in window closes itself
            raise
    page = tab.page
    await tab.follow_popup(deadline.within(visit.patience))
    if tab.page is not page:
        await tab.settle(deadline)
    tab.check_reached()


def _failed(number: int, action: Action, why: str) -> WebspaceError:
    what = f"{action.kind} {one_line(action.target, 100)!r}" if action.target else action.kind
    return WebspaceError(
        "action_failed",
        f"Action {number} ({what}) failed: {why}.",
        Hint(
            "Browse with ",
            Option("elements", True),
            " to list what can be acted on. The actions before it were done.",
        ),
    )
