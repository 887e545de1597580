"""Revisit sources, and say which citations that has broken."""

from __future__ import annotations

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace

from webspace import clock, urls
from webspace.audit.audit import audit_notes
from webspace.audit.claim_results import Claim
from webspace.audit.verdicts.standing import lapsed_verdicts
from webspace.audit.verify import verify_notes
from webspace.capture import aliases, visits
from webspace.capture.batch import Batch
from webspace.capture.dead_links import GONE_STATUSES, is_dead
from webspace.capture.identity import address_to_ask
from webspace.capture.images import has_kept_images
from webspace.capture.model import DEFAULT_TIMEOUT, Attempt, Outcome, Request
from webspace.capture.offline import extract_again
from webspace.capture.papers.rechecking import recheck
from webspace.capture.planning import make_plan
from webspace.capture.provenance import provenance
from webspace.capture.save import save
from webspace.context.context import Context
from webspace.context.versions import require_moment
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option, joined
from webspace.results import Failure, Progress, counted
from webspace.review.refresh_results import Refreshed, Revisit
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.terminal import one_line

_REMEMBER_SECONDS = 400 * 86_400


class _Revisits(Batch):
    """A batch whose requests each name the source that they revisit, which may be a document."""

    offline = False

    def get(self, request: Request) -> Attempt | Outcome:
        ctx, store = self._ctx, self._ctx.require_store()
        source = store.source(request.source_id or request.url)
        if not self.offline and request.url == source.url:
            request = replace(request, url=address_to_ask(source))
        if source.is_file:
            from webspace.capture.files.download import revisit_document

            how = (self.offline, request.accept, request.timeout)
            is_changed = revisit_document(ctx, source, *how, dry_run=request.dry_run) == "changed"
            source = store.source(source.id)
            reason = source.current.get("reason") if is_changed and not request.dry_run else None
            return Outcome(request, "changed" if is_changed else "same", source.url, source, reason=reason)
        if self.offline:
            plan = make_plan(ctx, request, source)
            return save(store, plan, extract_again(store, plan.job, source))
        return super().get(request)


def refresh(
    ctx: Context,
    sources: Iterable[str] = (),
    *,
    older_than: str | None = None,
    offline: bool = False,
    accept: bool = False,
    dry_run: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Refreshed:
    store, started = ctx.require_store(), clock.now()
    cutoff = require_moment("older_than", older_than) if older_than else math.inf
    names = [sources] if isinstance(sources, str) else list(sources)
    chosen = _chosen(store, names, offline)
    pages = [] if offline else [source for source in chosen if not source.is_file]
    own = [(source, source.url) for source in chosen]
    equal = [(source, url) for source in pages for url in aliases.made_by_equal_text(store, source)]
    own, equal = ([visit for visit in some if _last_seen(store, *visit) <= cutoff] for some in (own, equal))
    due = [(source.id, url) for source, url in own + equal]

    def request_for(source: Source, url: str) -> Request:
        selector = source.current.get("selector")
        return Request(
            url,
            selector,
            timeout=timeout,
            revisit=True,
            accept=accept,
            dry_run=dry_run,
            tool="refresh",
            source_id=source.id,
            signed_in=bool(source.current.get("signed_in")),
            images=not (offline or dry_run) and has_kept_images(store, source.id),
        )

    done: dict[tuple[str, str], Revisit] = {}

    def visit_all(batch: Batch, addresses: list[tuple[Source, str]]) -> None:
        # Those that were tried last go last, so that a call which runs out of time still gets further.
        addresses.sort(key=lambda visit: store.cache.get(_tried_key(*visit)) or 0)
        for position, ended in batch.run(request_for(*visit) for visit in addresses):
            source, url = addresses[position]
            done[source.id, url] = revisit = _revisit(ctx, source, url, ended, accept, dry_run)
            if not (offline or dry_run):
                _remember(store, source, url, revisit)
            if progress:
                progress(min(len(done), len(due)), len(due), url)

    with _Revisits(ctx, jobs, executor, 0 if offline else len(due)) as batch:
        batch.offline = offline
        visit_all(batch, own)
        # Aliases come second, so that each is compared with what its source says now.
        changed = {revisit.id for revisit in done.values() if revisit.status == "changed"}
        in_doubt = [source for source in pages if names or source.id in changed]
        redirects = [(source, url) for source in in_doubt for url in aliases.redirecting(store, source)]
        visit_all(batch, equal + redirects)
    # A redirect is worth a line only if it now leads elsewhere.
    moved = [(s.id, url) for s, url in redirects if (seen := done.get((s.id, url))) and seen.status != "same"]
    remaining = sum(visit not in done for visit in due)
    notices, warnings = list[str](), list[str]()
    if not (offline or dry_run):
        visited = {source_id for source_id, _ in done} | {source.id for source in chosen if names}
        is_everything = not (names or older_than)
        works = (work for work in ctx.public().works if is_everything or visited & work.histories.keys())
        notices, warnings = recheck(ctx, works, again=True)
    audited = [] if dry_run else audit_notes(ctx)
    # A claim that quotes is listed by its quotation.
    claims = [claim for claim in audited if claim.status == "outdated" and not _quotes_old_text(claim)]
    return Refreshed(
        sources=[done[visit] for visit in due + moved if visit in done],
        outdated=[] if dry_run else [c for c in verify_notes(ctx) if c.status == "outdated"],
        outdated_claims=claims,
        lapsed_verdicts=[] if dry_run else lapsed_verdicts(ctx, audited, changed),
        notices=notices,
        warnings=warnings,
        dry_run=dry_run,
        remaining=remaining,
        _way_on=_way_on(remaining, min(started, cutoff)) if remaining else "",
    )


def _chosen(store: Store, names: list[str], offline: bool) -> list[Source]:
    if not names:
        everything = store.index.sources()
        return [source for source in everything if offline or _is_on_the_web(source)]
    named = list({source.id: source for source in map(store.source, names)}.values())
    # What was typed is not kept, so a page that took actions cannot be reached again.
    if acted_on := next((s for s in named if s.current.get("state") and not offline), None):
        if acted_on.current.get("archived_at"):
            message = f"Source {acted_on.id} is an archived copy of one date, which does not change."
            raise WebspaceError("not_refreshable", message, "Fetch its address for the live page.")
        raise WebspaceError(
            "not_refreshable",
            f"Source {acted_on.id} is a page after actions, which are not recorded.",
            "Browse it again with the same actions to store a new version.",
        )
    return named


def _is_on_the_web(source: Source) -> bool:
    row = source.current
    return source.url.startswith("http") and not row.get("state") and row.get("tool") != "add"


def _last_seen(store: Store, source: Source, url: str) -> float:
    if not url.startswith("http"):
        return 0
    known = visits.last_visit(
        store, url, source.current.get("selector"), source if url == source.url else None
    )
    refreshed: float = store.cache.get(_seen_key(source, url)) or 0
    return max(known[1].at if known else 0, 0 if clock.is_ahead(refreshed) else refreshed)


def _remember(store: Store, source: Source, url: str, revisit: Revisit) -> None:
    store.cache.put(_tried_key(source, url), clock.now(), _REMEMBER_SECONDS)
    if not revisit.failed:
        store.cache.put(_seen_key(source, url), clock.now(), _REMEMBER_SECONDS)


def _tried_key(source: Source, url: str) -> str:
    return f"refresh-tried:{source.id}:{urls.name_id(url)}"


def _seen_key(source: Source, url: str) -> str:
    return f"refresh-seen:{source.id}:{urls.name_id(url)}"


def _revisit(
    ctx: Context, source: Source, url: str, ended: Outcome | Failure, accept: bool, dry_run: bool
) -> Revisit:
    error, reason = None, None
    note: str | None = None
    if isinstance(ended, Failure) and ended.error.code == "needs_credential":
        status, note = "skipped", f"{ended.error.message} {ended.error.hint}"
    elif isinstance(ended, Failure) and source.current.get("archived_at") and is_dead(ended.error):
        status, note = "same", f"The link is still dead, so the {provenance(source.current)} stands."
    elif isinstance(ended, Failure):
        status, error = _after_failure(source, ended.error, accept)
        if status == "gone" and url == source.url and not (source.gone or dry_run):
            ctx.require_store().writer.write("gone", source.id, source.url)
    else:
        status = ended.status if ended.status in ("changed", "new") else "same"
        reason, note = ended.reason, None if ended.reason else joined(" ", ended.notes) or None
        if url != source.url and (ended.source is None or ended.source.id != source.id):
            note = f"This address no longer has the text of {source.url}."
            source = ended.source or source
        if not source.is_file:
            ctx.log("refresh", url=url, status=ended.status, id=source.id, dry_run=dry_run or None)
    about = {"id": source.id, "url": url, "title": one_line(source.title), "file": source.file}
    return Revisit(status=status, **about, error=error, reason=reason, note=note)


def _after_failure(source: Source, error: WebspaceError, accept: bool) -> tuple[str, WebspaceError | None]:
    if error.status in GONE_STATUSES or (error.code == "error_page" and (accept or source.gone)):
        return "gone", None
    if error.code == "error_page":
        # A refresh never stores an error page, so all there is to accept is that the page has gone.
        unchanged = f"{source.file} is unchanged. If the page has really gone, "
        hint = Hint(unchanged, Option("accept", True), " records that.")
        return "held", WebspaceError(error.code, error.message, hint)
    return "held" if error.code in ("held_back", "login_required") else "failed", error


def _quotes_old_text(claim: Claim) -> bool:
    return any(quotation.status == "outdated" for quotation in claim.quotations)


def _way_on(remaining: int, cutoff: float) -> Hint:
    left = f"[Time ran out with {counted(remaining, 'source')} left. To go on, call again with "
    return Hint(left, Option("older_than", clock.timestamp(cutoff)), ".]")
