"""Decide what a capture means for the space: a new source, a new version, an alias, or nothing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from webspace import urls
from webspace.capture import aliases, answers, holding, identity, visits, writing
from webspace.capture.metadata import metadata_fields
from webspace.capture.model import Attempt, Capture, Outcome, Plan, Status
from webspace.capture.offline import extract_again
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract.document import EXTRACTOR_VERSION, next_page_link
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

_UPGRADE_NOTE = "The page has not changed. It was extracted again, by a newer extractor."
_UNSURE_NOTE = (
    "The stored text came from an older extractor, and its raw body is not here. "
    "Some of the differences may be the extractor's, not the page's."
)


@dataclass(frozen=True)
class _Decision:
    status: Status
    #: None for a new source.
    source: Source | None
    #: `extractor` if the text changes but the page did not.
    reason: str | None = None
    #: The old page by today's extractor. It is stored first, so that the last diff shows only real news.
    old_page: Capture | None = None
    notes: tuple[str, ...] = ()


def judge_and_store(ctx: Context, attempt: Attempt) -> Outcome:
    """Put what an attempt gave in the space, or raise why that cannot be done. The caller commits."""
    plan, capture, store = attempt.plan, attempt.capture, ctx.store
    request, job = plan.request, plan.job
    url = urls.normalise(request.url)
    if attempt.error:
        if store and not request.dry_run:
            visits.remember_failure(store, url, attempt.error, job)
        raise attempt.error
    notes = (*(capture.notes if capture else ()), *plan.notes, *attempt.notes)
    matched = capture.document.selector_matched if capture else None
    outcome = Outcome(request, "unsaved", url, None, capture, plan.is_answered, matched, notes=notes)
    if store is None or not request.keep:
        return outcome
    saved = save(store, plan, capture) if capture else Outcome(request, "same", url, plan.known)
    outcome = replace(
        outcome, status=saved.status, source=saved.source, reason=saved.reason, notes=notes + saved.notes
    )
    if saved.source is None or request.dry_run:
        return outcome
    if not plan.is_answered:
        _remember_visit(store, plan, capture, saved.source)
    png = attempt.screenshot
    return replace(
        outcome,
        selector_matched=bool(saved.source.current.get("selector")) if job.selector else None,
        screenshot_path=store.logs.save_screenshot(urls.source_id(url), png) if png else None,
    )


def save(store: Store, plan: Plan, capture: Capture) -> Outcome:
    """Judge a capture and, unless this is a dry run, write what follows from it. The caller commits."""
    request, url = plan.request, urls.normalise(plan.request.url)
    with store.writer.locked(private=_is_private(plan, capture)):
        decided = _decide(store, plan, capture)
        status, source = decided.status, decided.source
        if request.dry_run:
            return Outcome(request, status, url, source, reason=decided.reason, notes=decided.notes)
        if decided.old_page:
            source = writing.write_version(store, plan, source, decided.old_page, "extractor")
        if source is None or status == "changed":
            source = writing.write_version(store, plan, source, capture, decided.reason)
        elif source.current.get("raw") == capture.raw.sha256:
            writing.keep_raw_bodies(store, capture)  # a clone has the ledger but not logs/
        # Where a redirect ends may differ on every visit, so it is noted only along with new text.
        names = [url, urls.normalise(plan.job.url), *([capture.final_url] if status != "same" else [])]
        # An archived copy says nothing of where an address leads today.
        for name in dict.fromkeys([url] if capture.archived else names):
            is_new = aliases.record(
                store, source, name, capture.final_url, request.query, credential=capture.needs_credential
            )
            if is_new and status == "same":
                status = "duplicate"
        source = store.index.get(source.id) or source
        return Outcome(request, status, url, source, reason=decided.reason, notes=decided.notes)


def _is_private(plan: Plan, capture: Capture) -> bool:
    # Extracting a stored version again shows nothing that the space does not have already.
    return plan.request.private or (capture.signed_in and not capture.is_from_disk)


def _decide(store: Store, plan: Plan, capture: Capture) -> _Decision:
    request, job = plan.request, plan.job
    url, selector = urls.normalise(job.url), writing.matched_selector(job, capture)
    if request.tool == "refresh" and selector != job.selector:
        raise WebspaceError(
            "held_back",
            f"The selector {job.selector!r} no longer matches anything on the page.",
            "The stored text is unchanged. Fetch the page again with another selector, or with none.",
        )
    source = identity.page_source(store, url, selector, state=capture.state)
    if capture.archived:
        return _decide_on_copy(store, plan, source, capture)
    if not (source or capture.state):
        source = identity.redirect_target(store, capture.final_url, selector)
    if not request.accept:
        holding.refuse_login_wall(url, capture, source)
    if source is None:
        return _decide_without_source(store, plan, capture)
    if not store.has_files(source):
        return _Decision("changed", source)
    return _compare(store, plan, source, capture)


def _decide_on_copy(store: Store, plan: Plan, source: Source | None, capture: Capture) -> _Decision:
    """An archived copy was judged when it was chosen, and is never the alias of another source."""
    if source is None:
        return _Decision("new", None)
    row = source.current
    if store.has_files(source) and row.get("content") == writing.content_hash(plan.job, capture):
        return _Decision("same", source)
    is_same_copy = capture.archived and row.get("archived_at") == capture.archived.at
    return _Decision("changed", source, "extractor" if is_same_copy else None)


def _decide_without_source(store: Store, plan: Plan, capture: Capture) -> _Decision:
    """The address has no source of its own. It gets one, unless another source has the same text."""
    url, selector = urls.normalise(plan.job.url), writing.matched_selector(plan.job, capture)
    partner = None if capture.state else aliases.present_source(store, url, selector)
    if partner and store.has_files(partner) and _has_same_text(store, plan, partner.current, capture):
        return _Decision("same", partner)
    copy = store.index.with_content(
        writing.content_hash(plan.job, capture), private=_is_private(plan, capture)
    )
    # A page reached by browser actions is never refreshed, so an ordinary page cannot be its alias.
    is_usable = copy and store.has_files(copy) and (capture.state or not copy.current.get("state"))
    if is_usable and not (partner and copy and copy.id == partner.id):
        return _Decision("same", copy)
    served = aliases.served_at(store, url) if partner and not plan.request.accept else None
    if served and (stored := store.version_text(served.current)):
        holding.refuse_worse(served.current, stored.body, plan.job, capture)
    return _Decision("new", None)


def _compare(store: Store, plan: Plan, source: Source, capture: Capture) -> _Decision:
    """Tell a change of the page from no change, from a change of the extractor, and from a failure."""
    row, job = source.current, plan.job
    if row.get("archived_at"):
        # The address lives again. It may also have been bought, and parked.
        if not plan.request.accept:
            holding.refuse_worse(row, (store.version_text(row) or store.text(source)).body, job, capture)
        return _Decision("changed", source)
    is_upgrade = row.get("extractor") != EXTRACTOR_VERSION and job.engine == row.get("engine", "auto")
    has_same_bytes = [row.get("raw"), *(part.get("raw") for part in row.get("parts", ()))] == [
        raw.sha256 for raw in (capture.raw, *(part.raw for part in capture.parts))
    ]
    upgraded = _Decision("changed", source, "extractor", notes=(_UPGRADE_NOTE,) if is_upgrade else ())
    if _has_same_text(store, plan, row, capture):
        learnt = any(
            value and value != row.get(key) for key, value in metadata_fields(capture.document).items()
        )
        return upgraded if is_upgrade and learnt and not job.limits.keep_first else _Decision("same", source)
    # The same bytes are the old page, which a clone has no other copy of.
    old_page = capture if is_upgrade and has_same_bytes else None
    if is_upgrade and not old_page:
        with suppress(WebspaceError):
            old_page = extract_again(store, job, source)
    if not plan.request.accept:
        stored = (
            old_page.document.markdown if old_page else (store.version_text(row) or store.text(source)).body
        )
        holding.refuse_worse(row, stored, job, capture)
    if has_same_bytes or (old_page and _is_same_page(old_page, capture)):
        return upgraded
    if old_page and _has_same_text(store, plan, row, old_page):
        return _Decision("changed", source)
    return _Decision(
        "changed", source, old_page=old_page, notes=(_UNSURE_NOTE,) * (is_upgrade and not old_page)
    )


def _has_same_text(store: Store, plan: Plan, row: Row, capture: Capture) -> bool:
    """Whether the title and the text are the version's. Unless the user accepts, noise does not count."""
    title, document = row.get("title", ""), capture.document
    stored = store.version_text(row)
    # A row from a clone or another space may give the true page's hash for any text.
    has_same_hash = title == document.title and row.get("content") == writing.content_hash(plan.job, capture)
    if has_same_hash and (stored is None or stored.body.split() == document.markdown.split()):
        return True
    if plan.request.accept or row.get("archived_at"):
        return False
    from webspace.capture.volatile import same_text

    return (
        stored is not None and same_text(title, document.title) and same_text(stored.body, document.markdown)
    )


def _is_same_page(old_page: Capture, capture: Capture) -> bool:
    from webspace.capture.volatile import same_text

    old, new = old_page.document, capture.document
    if old.title != new.title:
        return False
    # The older extractor did not follow next-page links, so the pages after the first are no news.
    if old.next_page and capture.parts and not old_page.parts:
        return new.markdown.startswith(old.markdown.removesuffix(f"{next_page_link(old.next_page)}\n"))
    return same_text(old.markdown, new.markdown)


def _remember_visit(store: Store, plan: Plan, capture: Capture | None, source: Source) -> None:
    url, job = urls.normalise(plan.request.url), plan.job
    answers.forget(store, url)
    if plan.request.archived == "always" or source.current.get("archived_at"):
        return  # the site itself has not served this
    if capture is None:
        visits.remember_visit(
            store, url, job.selector, source, (job.etag, job.last_modified, job.validated_url)
        )
    elif not capture.state:
        for name in {url, urls.normalise(job.url), capture.final_url}:
            visits.remember_visit(
                store, name, job.selector, source, (capture.etag, capture.last_modified, capture.final_url)
            )
    if source.gone and source.url == url:
        store.writer.write("returned", source.id, source.url)
