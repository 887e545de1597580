"""Render a page in the browser, act on it, and capture it as `fetch` does."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote_plus

from webspace import urls
from webspace.capture import answers, rendered
from webspace.capture.identity import page_source
from webspace.capture.model import DEFAULT_SCROLL, TOTAL_SECONDS, Attempt, Outcome, Request
from webspace.capture.planning import make_plan
from webspace.capture.present import Page, PageView, present
from webspace.capture.save import judge_and_store
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.failures import log_failure
from webspace.context.secrets import Secrets
from webspace.context.viewing import Format
from webspace.errors import WebspaceError, require
from webspace.extract.document import Engine
from webspace.hints import Hint, Option
from webspace.net.browser.model import Snapshot, parse_actions
from webspace.results import Result, counted
from webspace.settings import Secret
from webspace.terminal import one_line
from webspace.text.links import Links

# After these errors nothing is stored, but the page's buttons and fields are still listed, to act on.
_STILL_ACTABLE = ("login_required", "empty_page", "held_back", "error_page", "http_error")
_LEAST_LISTED_CHARS = 2000


@dataclass(frozen=True, kw_only=True)
class Element(Result):
    #: `link`, `button`, `field`, `password`, `select`, `checkbox` or `radio`.
    kind: str
    label: str
    #: What to name in an action.
    target: str
    url: str | None = None
    options: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        address = f" -> {one_line(self.url, 200)}" if self.url and "[href=" not in self.target else ""
        options = f" (options: {one_line(' | '.join(self.options), 400)})" if self.options else ""
        return f"{self.kind} {json.dumps(self.label, ensure_ascii=False)}: {self.target}{address}{options}"


@dataclass(frozen=True, kw_only=True)
class BrowsedPage(Page):
    signed_in: bool = False
    #: None unless they were asked for.
    elements: list[Element] | None = None

    def __str__(self) -> str:
        if self.elements is None:
            return super().__str__()
        if self._bare:
            view = json.loads(self.text) | {"elements": [element.to_dict() for element in self.elements]}
            return json.dumps(view, ensure_ascii=False)
        listing = "\n".join(f"- {element}" for element in self.elements) or "None."
        return f"{super().__str__().rstrip()}\n\n## Elements, each with its target\n\n{listing}"


def browse(
    ctx: Context,
    url: str | None = None,
    *,
    actions: Iterable[Mapping[str, Any]] = (),
    elements: bool = False,
    scroll: int = DEFAULT_SCROLL,
    headless: bool = True,
    selector: str | None = None,
    engine: Engine | None = None,
    timeout: float = TOTAL_SECONDS,
    accept: bool = False,
    screenshot: bool = False,
    private: bool = False,
    format: Format = "markdown",
    links: Links = "all",
    keep_links: bool = False,
    max_chars: int | None = None,
    offset: int = 0,
    focus: str | None = None,
    need: str | None = None,
) -> BrowsedPage:
    require(0 < timeout <= TOTAL_SECONDS, f"timeout must be above 0 and at most {TOTAL_SECONDS:g} seconds.")
    view = PageView(format, links, max_chars, offset, focus, keep_links, need)
    # With no URL, the open page's address is not known until the browser has been asked.
    address = "http://open.invalid" if url is None else url
    request = Request(
        address,
        selector,
        engine,
        "always",
        scroll,
        timeout,
        screenshot,
        accept=accept,
        tool="browse",
        is_typed=True,
        private=private,
    )
    snapshot = _visit(ctx, request, url is None, actions, elements, headless)
    if url is None or snapshot.acted:
        # Actions lead to another page, which is stored under its own address.
        logged_url = _without(snapshot.url, snapshot.typed) if snapshot.typed else None
        request = dataclasses.replace(request, url=snapshot.url, logged_url=logged_url)
    try:
        outcome = _store(ctx, request, snapshot)
        ctx.commit()
        page = present(ctx, outcome, view)
    except WebspaceError as error:
        error.is_private = bool(snapshot.typed)
        if not (snapshot.elements and error.code in _STILL_ACTABLE):
            raise
        log_failure(ctx, "browse", error, {"url": url})
        page = _unsaved(request, snapshot, error)
    listed = _listed(snapshot, max(view.budget(ctx), _LEAST_LISTED_CHARS)) if elements else None
    shown = {part.name: getattr(page, part.name) for part in dataclasses.fields(page)}
    if listed is not None and (left_out := len(snapshot.elements) - len(listed)):
        shown["notes"] = [
            *page.notes,
            Hint(f"{counted(left_out, 'more element')} not listed; raise ", Option("max_chars"), "."),
        ]
    return BrowsedPage(**shown, signed_in=snapshot.signed_in, elements=listed)


def _visit(
    ctx: Context,
    request: Request,
    goes_on: bool,
    actions: Iterable[Mapping[str, Any]],
    elements: bool,
    headless: bool,
) -> Snapshot:
    job = make_plan(ctx, request).job
    snapshot = rendered.look(
        ctx,
        job,
        Deadline(request.timeout),
        url=None if goes_on else job.url,
        actions=parse_actions(actions),
        elements=elements,
        visible=not headless,
        keep_open=True,
        fill_in=lambda value, page_url: Secrets(ctx.settings.secrets, page_url).fill(value),
    )
    return _without_passwords(snapshot)


def _store(ctx: Context, request: Request, snapshot: Snapshot) -> Outcome:
    selector = (request.selector or "").strip() or None
    known = ctx.store and page_source(ctx.store, urls.normalise(request.url), selector, state=snapshot.state)
    plan = make_plan(ctx, request, known or None)
    # What a page shows after actions is not its link's answer.
    with answers.recording(None if snapshot.state else ctx.store, request.url):
        capture = rendered.capture_from(plan.job, snapshot)
        return judge_and_store(ctx, Attempt(plan, capture, screenshot=snapshot.screenshot))


def _unsaved(request: Request, snapshot: Snapshot, error: WebspaceError) -> Page:
    url = urls.normalise(request.url)
    return Page(
        status="unsaved",
        id=urls.source_id(url),
        url=url,
        final_url=urls.normalise(snapshot.url),
        title="",
        file=None,
        chars=0,
        truncated=False,
        next_offset=None,
        text="",
        via="browser",
        notes=[f"Not stored ({error.code}): {error.message} The page is open, and can be acted on."],
    )


def _listed(snapshot: Snapshot, room: int) -> list[Element]:
    listed = []
    for found in snapshot.elements:
        address = str(found["url"] or "")
        element = Element(
            kind=found["kind"],
            label=one_line(str(found["label"]), 80),
            target=one_line(str(found["target"]), 1000),
            url=urls.redact(address) if address.startswith("http") else None,
            options=[one_line(str(option), 80) for option in found["options"]],
        )
        room -= len(str(element)) + 3
        if room < 0:
            break
        listed.append(element)
    return listed


def _without_passwords(snapshot: Snapshot) -> Snapshot:
    """Hide the passwords that were typed. A site may repeat one in its next address or page."""
    if not snapshot.confidential:
        return snapshot
    # Hiding a short password or a plain word would also blank it out of the page's ordinary text.
    distinct = [v for v in snapshot.confidential if len(v) >= (16 if v.isalpha() else 6)]
    hide = Secrets({f"typed-{n}": Secret(value=value) for n, value in enumerate(distinct, 1)}, "")
    return dataclasses.replace(
        snapshot,
        url=hide.hide(_without(snapshot.url, snapshot.confidential, normalise=False)),
        html=hide.hide(snapshot.html),
        body=snapshot.body and hide.hide_bytes(snapshot.body),
        elements=tuple(json.loads(hide.hide(json.dumps(snapshot.elements)))),
    )


def _without(url: str, typed: tuple[str, ...], normalise: bool = True) -> str:
    """`url` with every parameter or path segment that was typed replaced."""
    values = {value.strip().casefold() for value in typed}
    origin = urls.origin(url)
    rest = (urls.normalise(url) if normalise else urls.split_credentials(url)[0]).removeprefix(origin)
    return origin + re.sub(
        r"(?<==)[^&#]+|(?<=/)[^/?#]+",
        lambda part: "typed" if unquote_plus(part[0]).strip().casefold() in values else part[0],
        rest,
    )
