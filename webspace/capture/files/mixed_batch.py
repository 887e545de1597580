"""Capture addresses that may be pages or documents. What `fetch` would refuse as a file is downloaded."""

from __future__ import annotations

import dataclasses
from typing import Unpack

from webspace import urls
from webspace.capture import answers, fetch as pages
from webspace.capture.batch import Batch
from webspace.capture.model import Attempt, Outcome, Request, Status
from webspace.capture.paper_step import PaperStep
from webspace.capture.present import Page, present
from webspace.context.context import Context
from webspace.errors import WebspaceError

_IS_A_FILE = ("pdf_blocked", "binary_blocked")
_STATUSES: dict[str, Status] = {"new": "new", "changed": "changed", "duplicate": "duplicate"}


class MixedBatch(Batch):
    def get(self, request: Request) -> Attempt | Outcome:
        if stored := _stored_document(self._ctx, request):
            return stored
        got = super().get(dataclasses.replace(request, documents=True))
        is_file = isinstance(got, Attempt) and got.error and got.error.code in _IS_A_FILE
        return _download(self._ctx, request) if is_file else got


def fetch(ctx: Context, url: str, **options: Unpack[pages.FetchOptions]) -> Page:
    ctx.require_store()
    request, view = pages.request_and_view(url, **options)
    if stored := _stored_document(ctx, request):
        return present(ctx, stored, view)
    try:
        return pages.fetch(ctx, url, **options)
    except WebspaceError as error:
        if error.code not in _IS_A_FILE:
            raise
    with answers.recording(ctx.store, url):
        outcome = PaperStep(ctx).after(request, lambda: _download(ctx, request))
    ctx.commit()
    return present(ctx, outcome, view)


def _stored_document(ctx: Context, request: Request) -> Outcome | None:
    """A document is not downloaded twice unless the caller insists. `refresh` looks for new versions."""
    store, url = ctx.require_store(), urls.normalise(request.url)
    source = None if request.force or request.accept or request.revisit else store.index.for_url(url)
    is_download = source and source.current.get("tool") == "download" and request.archived != "always"
    if source and is_download and not source.removed and store.has_files(source):
        return Outcome(request, "same", url, source, cached=True)
    return None


def _download(ctx: Context, request: Request) -> Outcome:
    from webspace.capture.files.download import DEFAULT_TIMEOUT, download_source
    from webspace.capture.files.fallback import logins_for

    saved = download_source(
        ctx,
        request.url,
        timeout=max(request.timeout, DEFAULT_TIMEOUT),
        accept=request.accept,
        fields={"query": request.query, "private": request.private or None},
        logins=logins_for(request),
    )
    source = ctx.require_store().source(saved.id or saved.url)
    return Outcome(request, _STATUSES.get(saved.status, "same"), saved.url, source, notes=tuple(saved.notes))
