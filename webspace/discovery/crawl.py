"""Collect a documentation site."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor

from webspace import urls
from webspace.capture.batch import Batch
from webspace.capture.model import DEFAULT_TIMEOUT
from webspace.context.context import Context
from webspace.discovery.crawling.results import Crawled
from webspace.discovery.crawling.walk import Plan, Walk
from webspace.errors import require
from webspace.hints import Command, Hint, InShell, Option
from webspace.results import Progress, counted

DEFAULT_MAX_PAGES = 1000


def crawl(
    ctx: Context,
    url: str,
    *,
    depth: int | None = None,
    max_pages: int = DEFAULT_MAX_PAGES,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    dry_run: bool = False,
    force: bool = False,
    signed_in: bool = False,
    private: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Crawled:
    """Store the pages under `url`'s host and path, found by llms.txt, sitemaps and links, in one commit.

    Pages that the space has are not asked for again, unless `force`; so running it again resumes it.
    `include` and `exclude` are parts of a path, or patterns with `*`. `dry_run` stores nothing.
    """
    require(depth is None or depth >= 0, "depth cannot be negative.")
    require(max_pages > 0, "max_pages must be above 0.")
    require(timeout > 0, "timeout must be above 0.")
    if not dry_run:
        ctx.require_store()
    wanted, unwanted = _patterns(include), _patterns(exclude)
    plan = Plan(url, depth, max_pages, wanted, unwanted, dry_run, force, timeout, signed_in, private)
    with Batch(ctx, jobs, executor, max_pages if depth != 0 else 1) as batch:
        walk = Walk(ctx, plan, batch, progress)
        walk.run()
    remaining, skipped = walk.frontier.remaining(), walk.frontier.skipped()
    root = walk.scope.origin + walk.scope.folder
    way_on = _way_on(plan, remaining) if walk.is_out_of_time else ""
    if way_on:
        walk.warnings.append(way_on)
    elif remaining and walk.is_full:
        waiting = f"The limit was met with {counted(remaining, 'page')} waiting."
        walk.warnings.append(Hint(waiting, " Raise ", Option("max_pages"), " to go on."))
    elif len(walk.pages) == 1 and "outside" in skipped and depth != 0:
        walk.warnings.append(f"No other page is under {root}. To collect more, start from a shorter path.")
    if private and (public := sum(1 for page in walk.pages if page.id and not page.private)):
        walk.warnings.append(f"NOT private, because they were committed before: {counted(public, 'page')}.")
    how = {"dry_run": dry_run or None, "private": private or signed_in or None}
    ctx.log("crawl", start=urls.redact(url), status="ok", pages=len(walk.pages), **how)
    narrow = Hint("Narrow the list with ", Option("include"), ".")
    without_json = narrow if dry_run else Hint(Command("list"), " shows what is stored.")
    return Crawled(
        url=root,
        dry_run=dry_run,
        pages=walk.pages,
        skipped=skipped,
        remaining=remaining,
        warnings=walk.warnings,
        _way_on=way_on and Hint("Warning: ", way_on),
        _all_pages=Hint(InShell("--json lists every page.", without_json)),
    )


def _way_on(plan: Plan, remaining: int) -> Hint:
    stopped = f"The time for one call ran out, with at least {counted(remaining, 'page')} still to visit. "
    if plan.dry_run:
        return Hint(
            stopped, "A dry run cannot resume: start from a longer path, or lower ", Option("depth"), "."
        )
    if plan.force:
        go_on = Hint("Call again without ", Option("force"), " for the missing pages; ")
        return Hint(stopped, go_on, Command("refresh"), " revisits the stored ones.")
    return Hint(stopped, "Call again with the same arguments to go on from here.")


def _patterns(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, [given] if isinstance(given, str) else given)))
