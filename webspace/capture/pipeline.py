"""One fetch, from start to finish. `Batch` takes many pages through the same steps and commits once."""

from __future__ import annotations

from webspace.capture import answers
from webspace.capture.dead_links import ArchiveUse, with_archived_copy, with_home_page_check
from webspace.capture.model import Outcome, Request
from webspace.capture.paper_step import PaperStep
from webspace.capture.planning import look_in_space, make_plan
from webspace.capture.present import Page, PageView, present
from webspace.capture.rendered import needs_browser, try_browser, with_screenshot
from webspace.capture.save import judge_and_store
from webspace.capture.soft_404 import with_soft_404_check
from webspace.capture.workers import try_plain_request
from webspace.context.context import Context


def fetch_one(ctx: Context, request: Request, view: PageView) -> Page:
    archive = ArchiveUse()
    try:
        with answers.recording(ctx.store, request.url):
            outcome = PaperStep(ctx).after(request, lambda: _capture(ctx, request, archive))
    finally:
        ctx.commit()  # a paper that was refused still leaves its record
    if request.images:
        from webspace.capture.images import keep_images

        outcome = keep_images(ctx, outcome, archive)
    return present(ctx, outcome, view)


def _capture(ctx: Context, request: Request, archive: ArchiveUse) -> Outcome:
    plan = make_plan(ctx, request)
    plan = look_in_space(ctx, plan)  # a recent capture answers, and then nothing is downloaded
    attempt = try_plain_request(ctx, plan)  # download and extract
    if needs_browser(attempt):
        attempt = try_browser(ctx, attempt)
    attempt = with_soft_404_check(ctx, attempt)
    attempt = with_home_page_check(ctx, attempt)
    got = with_archived_copy(ctx, attempt, archive)
    if isinstance(got, Outcome):
        return got  # an archived document, which is stored already
    attempt = with_screenshot(ctx, got)
    return judge_and_store(ctx, attempt)  # raises if there is no page, or it must not replace the old one
