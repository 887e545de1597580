"""One fetch, from start to finish. `Batch` takes many pages through the same steps and commits once."""

from __future__ import annotations

from webspace.capture.model import Request
from webspace.capture.planning import look_in_space, make_plan
from webspace.capture.present import Page, PageView, present
from webspace.capture.rendered import needs_browser, try_browser, with_screenshot
from webspace.capture.save import judge_and_store
from webspace.capture.soft_404 import with_soft_404_check
from webspace.capture.workers import try_plain_request
from webspace.context.context import Context


def fetch_one(ctx: Context, request: Request, view: PageView) -> Page:
    plan = make_plan(ctx, request)
    plan = look_in_space(ctx, plan)  # a recent capture answers, and then nothing is downloaded
    attempt = try_plain_request(ctx, plan)  # download and extract
    if needs_browser(attempt):
        attempt = try_browser(ctx, attempt)
    attempt = with_soft_404_check(ctx, attempt)
    attempt = with_screenshot(ctx, attempt)
    outcome = judge_and_store(ctx, attempt)  # raises if there is no page, or it must not replace the old one
    ctx.commit()
    return present(ctx, outcome, view)
