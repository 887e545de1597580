"""When DuckDuckGo answers with a bot check, ask in other ways. Nothing here solves a check or hides who asks.

The order is a plain request, the headless browser, a window, and then the same on its other front end.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.discovery.engines import duckduckgo
from webspace.discovery.engines.model import Hit, Query
from webspace.discovery.turns import turn
from webspace.errors import WebspaceError
from webspace.hints import Call, Hint
from webspace.net.browser import machine
from webspace.net.browser.model import Visit
from webspace.net.endpoints import Endpoint

_REMEMBER_SECONDS = 1800
_WINDOW_SECONDS = 20
# A page that is not recognised may be a new kind of check.
_REFUSALS = ("challenge", "unrecognised_reply")


class _Route(NamedTuple):
    client: Literal["plain", "headless", "window"]
    other_front_end: bool = False

    def __str__(self) -> str:
        how = {"plain": "a plain request", "headless": "the browser", "window": "a window"}[self.client]
        return f"{how} (other front end)" if self.other_front_end else how


_ROUTES = [
    _Route("plain"),
    _Route("headless"),
    _Route("window"),
    _Route("plain", other_front_end=True),
    _Route("headless", other_front_end=True),
]


def search_duckduckgo(
    ctx: Context, endpoint: Endpoint, query: Query, only_in_browser: bool, deadline: Deadline
) -> list[Hit]:
    # Refused requests make a block last longer, so the next search starts with the route that worked.
    key = f"search-route:{endpoint.origin}"
    first = 0 if only_in_browser else ctx.user_cache.get(key) or 0
    other = duckduckgo.other_front_end(endpoint)
    browser_fault = _missing_browser(ctx)
    if browser_fault and only_in_browser:
        raise browser_fault
    failures: dict[_Route, WebspaceError] = {}
    for route in _ROUTES[first:] + _ROUTES[:first]:
        target = other if route.other_front_end else endpoint
        is_possible = not only_in_browser if route.client == "plain" else browser_fault is None
        if target is None or not is_possible or (route.client == "window" and not machine.has_display()):
            continue
        try:
            hits = _ask(ctx, route, target, query, deadline)
        except WebspaceError as error:
            # Without a refusal there is nothing to get round: DuckDuckGo is down, or the user is offline.
            is_fallback = failures or first
            if error.code == "cancelled" or not (is_fallback or error.code in _REFUSALS):
                raise
            failures[route] = error
            if route.client == "headless" and error.code == "browser_error":
                browser_fault = error
            continue
        if failures:
            # A check that was passed in a window is passed for the headless browser too, at least for a time.
            worked = _Route("headless") if route.client == "window" else route
            ctx.user_cache.put(key, _ROUTES.index(worked), _REMEMBER_SECONDS)
        return hits
    ctx.user_cache.delete(key)
    if not any(error.code == "challenge" for error in failures.values()):
        raise next(iter(failures.values()))
    hint = _next_step(ctx, browser_fault, duckduckgo.page_url(endpoint, query))
    raise WebspaceError("challenge", _account(failures, browser_fault), hint)


def _ask(ctx: Context, route: _Route, endpoint: Endpoint, query: Query, deadline: Deadline) -> list[Hit]:
    with turn(ctx, "duckduckgo", endpoint, deadline) as limit:
        if route.client == "plain":
            return duckduckgo.search(endpoint, query, limit)
        in_window = route.client == "window"
        visit = Visit(
            duckduckgo.page_url(endpoint, query),
            visible=in_window,
            patience=limit.check(),
            # The user can pass the check in a window. Half of the time is kept for the routes after it.
            is_challenge=(lambda page: duckduckgo.is_challenge(page.html)) if in_window else None,
            challenge_seconds=min(_WINDOW_SECONDS, deadline.left() / 2),
        )
        page = ctx.browser.visit(visit, limit)
    return duckduckgo.parse(endpoint, page.html, page.status)


def _missing_browser(ctx: Context) -> WebspaceError | None:
    try:
        machine.find_browser(ctx.settings.browser.path)
    except WebspaceError as error:
        return error
    return None


def _account(failures: dict[_Route, WebspaceError], browser_fault: WebspaceError | None) -> str:
    refused = [str(route) for route, error in failures.items() if error.code in _REFUSALS]
    sentences = [f"DuckDuckGo sent a bot check instead of results. It refused {', '.join(refused)}."]
    sentences += [
        f"With {route}: {error.message}"
        for route, error in failures.items()
        if error.code not in _REFUSALS and error is not browser_fault
    ]
    return " ".join([*sentences, *([browser_fault.message] if browser_fault else [])])


def _next_step(ctx: Context, browser_fault: WebspaceError | None, url: str) -> str:
    """The one step that is most likely to work on this machine."""
    settings = ctx.settings.search
    if ready := ("brave" if settings.brave_key else "searxng" if settings.searxng_url else None):
        return f'Set search.engine = "{ready}", which is configured already.'
    if browser_fault:
        return Hint("DuckDuckGo lets browsers in more readily. ", browser_fault.hint)
    if machine.has_display():
        return Hint("Pass the check by hand, close the window and search again: ", Call("login", url))
    return (
        "With no display to pass the check on, use an engine that is meant for programs: get a key at "
        'https://brave.com/search/api/, then set search.engine = "brave" and search.brave_key.'
    )
