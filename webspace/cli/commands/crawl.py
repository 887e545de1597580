from __future__ import annotations

import time
from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.results import Progress

_REPORT_EVERY_SECONDS = 5


@subcommand()
@click.argument("url")
@click.option("--depth", type=int, metavar="N", help="Links to follow from the start page.  [default: all]")
@click.option(
    "--max-pages", type=int, default=1000, show_default=True, metavar="N", help="Stop at this many."
)
@click.option(
    "--include",
    multiple=True,
    metavar="PATTERN",
    help="Only paths with this text, or that fit this * pattern.",
)
@click.option(
    "--exclude", multiple=True, metavar="PATTERN", help="No paths with this text, or that fit this * pattern."
)
@click.option("--dry-run", is_flag=True, help="List the pages and store nothing.")
@click.option("--force", is_flag=True, help="Also revisit the pages that the space has.")
@click.option("--signed-in", is_flag=True, help="Use your logins. Pages captured with one are private.")
@options.private
@options.timeout(30, "Seconds for each page.")
@options.batch
def command(terminal: Terminal, url: str, scheduler: str | None, **chosen: Any) -> None:
    """Store the pages under a URL's host and path, found by llms.txt, sitemaps and links.

    It obeys robots.txt. After an interruption, run it again: what the space has is not fetched twice.
    """
    terminal.url = url
    with options.cluster(scheduler) as executor, terminal.progress("Crawling") as bar:
        result = terminal.space.crawl(url, executor=executor, progress=bar or _lines(terminal), **chosen)
    if terminal.as_json or result.dry_run:
        terminal.show_all(result.pages)
        terminal.say(result.summary())
    else:
        terminal.show(result)


def _lines(terminal: Terminal) -> Progress:
    """Progress for a log or an agent, where there can be no bar."""
    due = 0.0

    def report(done: int, total: int | None, url: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _REPORT_EVERY_SECONDS
            terminal.say(f"Crawling: {done:,} of {total:,} found so far, at {url}")

    return report
