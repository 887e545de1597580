"""Decide what a capture means for the space: a new source, a new version, an alias, or nothing."""

from __future__ import annotations

import dataclasses
import hashlib
import re

from webspace import urls
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.extract.document import EXTRACTOR_VERSION
from webspace.hints import Command, Hint, Option
from webspace.ops.capture import visits
from webspace.ops.capture.model import Attempt, Capture, Job, Outcome, Request, Status
from webspace.ops.common.context import Context
from webspace.store import source_file
from webspace.store.layout import source_name
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.terminal import one_line

_SHRUNK_SHARE = 0.3
_TOO_SHORT_TO_SHRINK = 300
_SAME_PAGE_OVERLAP = 0.3


def page_source(
    store: Store, url: str, selector: str | None, *, removed: bool = False, state: str | None = None
) -> Source | None:
    """The source whose own address this is. A download of the same address is another source."""
    for source in store.index.at_url(url):
        if (
            not source.is_file
            and source.current.get("selector") == selector
            and source.current.get("state") == state
            and (removed or not source.removed)
        ):
            return source
    return None


def judge_and_store(ctx: Context, attempt: Attempt) -> Outcome:
    """Put what an attempt gave in the space, or raise why that cannot be done. The caller commits."""
    plan, capture, store = attempt.plan, attempt.capture, ctx.store
    request, job = plan.request, plan.job
    url, identity = urls.normalise(request.url), urls.normalise(job.url)
    if attempt.error:
        if store:
            visits.remember_failure(store, url, attempt.error, job.limits.skip_minutes)
        raise attempt.error
    notes = (*(capture.notes if capture else ()), *plan.notes, *attempt.notes)
    matched = capture.document.selector_matched if capture else None
    outcome = Outcome(request, "unsaved", url, None, capture, plan.is_answered, matched, notes=notes)
    if store is None or not request.keep:
        return outcome
    if capture:
        status, source = save(store, identity, request, job, capture)
        for name in () if capture.state else {url, identity, capture.final_url}:
            visits.remember_visit(store, name, job.selector, source, capture.etag, capture.last_modified)
    else:
        assert plan.known
        status, source = "same", plan.known
        if not plan.is_answered:
            visits.remember_visit(store, url, job.selector, source, job.etag, job.last_modified)
    if source.gone and source.url == url and not plan.is_answered:
        store.writer.write("returned", source.id, source.url)
    png = attempt.screenshot
    return dataclasses.replace(
        outcome,
        status=status,
        source=source,
        selector_matched=bool(source.current.get("selector")) if job.selector else None,
        screenshot_path=store.logs.save_screenshot(urls.source_id(url), png) if png else None,
    )


def save(store: Store, url: str, request: Request, job: Job, capture: Capture) -> tuple[Status, Source]:
    """`url` is the page's identity. The caller commits."""
    selector = job.selector if capture.document.selector_matched else None
    content = hashlib.sha256(f"{selector or ''}\n{capture.document.markdown}".encode()).hexdigest()
    with store.writer.locked():
        if request.tool == "refresh" and selector != job.selector:
            raise WebspaceError(
                "held_back",
                f"The selector {job.selector!r} no longer matches anything on the page.",
                "The stored text is unchanged. Fetch the page again with another selector, or with none.",
            )
        source = page_source(store, url, selector, state=capture.state)
        if not (source or capture.state):
            source = _redirect_target(store, capture.final_url, selector)
        if not request.accept:
            _refuse_login_wall(url, capture, source)
        status: Status
        copy = None if source else store.index.with_content(content)
        # A page reached by browser actions is never refreshed, so an ordinary page cannot be its alias.
        if copy and store.has_files(copy) and (capture.state or not copy.current.get("state")):
            status, source = "same", copy
        elif source is None or not store.has_files(source):
            status = "changed" if source else "new"
            source = _write(store, url, source, request, job, capture, content)
        elif _is_unchanged(store, source, capture, content):
            status = "same"
        else:
            if not request.accept:
                _refuse_worse(store, source, job, capture)
            status, source = "changed", _write(store, url, source, request, job, capture, content)
        if source.current.get("raw") == capture.raw.sha256:
            store.logs.save_raw(capture.raw)  # a clone has the ledger but not logs/
        # Where a redirect ends may differ on every visit, so it is noted only along with new text.
        names = [urls.normalise(request.url), url, *([capture.final_url] if status != "same" else [])]
        for name in dict.fromkeys(names):
            if name != source.url and not _is_alias(store, name, source):
                store.writer.write("aliased", source.id, name, {"query": request.query})
                status = "duplicate" if status == "same" else status
        return status, store.index.get(source.id) or source


def _redirect_target(store: Store, final_url: str, selector: str | None) -> Source | None:
    """The source of the page where a request ended. Having the same text once is not enough."""
    ends_there = (
        source
        for source in store.index.aliased_by(final_url)
        if not (source.removed or source.is_file)
        and (source.current.get("final_url"), source.current.get("selector")) == (final_url, selector)
    )
    return page_source(store, final_url, selector) or next(ends_there, None)


def _is_alias(store: Store, url: str, source: Source) -> bool:
    selector = source.current.get("selector")
    present = (
        s.id for s in store.index.aliased_by(url) if not s.removed and s.current.get("selector") == selector
    )
    return next(present, None) == source.id


def _is_unchanged(store: Store, source: Source, capture: Capture, content: str) -> bool:
    if source.current.get("content") == content:
        return True
    from webspace.text.volatile import same_text

    stored = store.version_text(source.current)
    return stored is not None and same_text(stored.body, capture.document.markdown)


def _refuse_login_wall(url: str, capture: Capture, source: Source | None) -> None:
    moved = capture.final_url.partition("://")[2].rstrip("/") != url.partition("://")[2].rstrip("/")
    is_unexpected = moved if source is None else not source.current.get("login_form")
    if is_unexpected and blocked.is_login_form(capture.document):
        raise WebspaceError(
            "login_required",
            "The site sent a sign-in form instead of the page.",
            Hint(
                "Sign in with ",
                Command("login", "URL"),
                ", then use ",
                Command("browse"),
                ". ",
                Option("accept", True),
                " stores the form anyway.",
            ),
        )


def _refuse_worse(store: Store, source: Source, job: Job, capture: Capture) -> None:
    row = source.current
    stored = store.version_text(row) or store.text(source)
    old, new = blocked.prose(stored.body), blocked.prose(capture.document.markdown)
    if job.limits.keep_first:
        why = "differs from the first capture, which fetch.keep_first keeps"
    elif capture.cut and not row.get("truncated"):
        why = "is cut off at a size limit, and the stored one is whole"
    elif row.get("tool") == "browse" and capture.via == "http":
        why = "came from a plain request, and the stored one needed a browser"
    elif job.engine != row.get("engine", "auto"):
        return
    elif len(new) < len(old) and _stops_short(row, capture, old, new):
        why = "stops short of the end, as it would if the connection closed early"
    elif len(old) >= _TOO_SHORT_TO_SHRINK and len(new) < len(old) * _SHRUNK_SHARE:
        why = (
            f"has shrunk from {len(old):,} to {len(new):,} characters, as a login wall or an error page would"
        )
    elif (
        capture.final_url not in (row.get("final_url"), source.url)
        and _overlap(old, new) < _SAME_PAGE_OVERLAP
    ):
        why = f"is another page altogether, reached by a redirect to {capture.final_url}"
    else:
        return
    raise WebspaceError(
        "held_back",
        f"The new text {why}. It begins: {one_line(new, 100)!r}",
        Hint(
            f"{source.file} is unchanged. If the new text is right, run this again with ",
            Option("accept", True),
            ".",
        ),
    )


def _stops_short(row: Row, capture: Capture, old: str, new: str) -> bool:
    if capture.is_html:
        return capture.unclosed and not row.get("unclosed")
    return old.startswith(new) and old[len(new)] != "\n"


def _overlap(old: str, new: str) -> float:
    """The share of the old text's pieces that the new one still has."""
    before, after = ({*re.findall(r"[^\s。、，]+(?: \S+)?", text[:200_000])} for text in (old, new))
    return len(before & after) / max(len(before), 1)


def _write(
    store: Store, url: str, source: Source | None, request: Request, job: Job, capture: Capture, content: str
) -> Source:
    document = capture.document
    selector = job.selector if document.selector_matched else None
    event = "updated" if source else "added"
    # A removed source comes back under its old id and path.
    source = source or page_source(store, url, selector, removed=True, state=capture.state)
    source_id = source.id if source else urls.source_id(url, selector)
    if source is None and capture.state:
        source_id = urls.name_id(f"{source_id}\n{capture.state}")
    if source is None and store.index.get(source_id):
        source_id = urls.name_id(f"{source_id}\npage")
    url = source.url if source else url
    file = source.file if source else source_name(document.title, source_id)
    about = {
        "author": one_line(document.author or "") or None,
        "published": one_line(document.published or "") or None,
    }
    same_bytes = source and source.current.get("raw") == capture.raw.sha256 and store.has_files(source)
    fields = {
        "title": document.title,
        "file": file,
        "final_url": capture.final_url,
        "tool": "fetch" if capture.via == "http" else "browse",
        "raw": capture.raw.sha256,
        "extractor": EXTRACTOR_VERSION,
        "content": content,
        "content_type": one_line(capture.content_type),
        **about,
        "language": one_line(document.language or "") or None,
        "site_name": one_line(document.site_name or "") or None,
        "canonical": document.canonical and urls.redact(document.canonical),
        "selector": selector,
        "engine": None if job.engine == "auto" else job.engine,
        "scroll": capture.scroll,
        "state": capture.state,
        "signed_in": capture.signed_in or None,
        "login_form": blocked.is_login_form(document) or None,
        "markdown_url": capture.markdown_url,
        "etag": capture.etag,
        "last_modified": capture.last_modified,
        "truncated": capture.cut,
        "unclosed": capture.unclosed or None,
        "left_out": document.left_out and round(document.left_out, 2),
        "query": request.query,
        "reason": "extractor" if same_bytes else None,
    }
    store.logs.save_raw(capture.raw)
    data = source_file.render({"title": document.title, "url": url, **about}, document.markdown)
    store.writer.write(event, source_id, url, fields, {file: data})
    return store.source(source_id)
