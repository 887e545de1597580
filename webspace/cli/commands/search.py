from __future__ import annotations

import dataclasses
from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("query", nargs=-1, required=True)
@click.option("--source", type=options.choice("all", "web", "news"), default="all", help="What to search.")
@click.option(
    "--time-range",
    type=options.choice("1h", "6h", "24h", "7d", "30d", "1y"),
    help="How far back. News goes back 7 days at most; the web's shortest range is a day.",
)
@click.option("--edition", metavar="COUNTRY:LANG", help="Such as TW:zh-Hant.  [default: US:en]")
@click.option("--limit", type=int, metavar="N", help="Results of each kind.  [default: 10; all in JSON]")
@click.option("--browser", "--cdp", "browser", is_flag=True, help="Ask DuckDuckGo through the browser.")
@click.option("--force", is_flag=True, help="Skip the cache.")
@click.option("--capture", type=int, default=0, metavar="N", help="Fetch the top N into the space.")
@options.need
def command(terminal: Terminal, query: tuple[str, ...], **chosen: Any) -> None:
    """Search the web and the last week's news at once, and mark what the space already has.

    Google offers its news feed for personal, non-commercial use only; see docs/discovery.md.
    """
    with terminal.progress("Searching") as progress:
        found = terminal.space.search(" ".join(query), progress=progress, **chosen)
    for warning in found.warnings:
        terminal.say(f"Warning: {warning}")
    terminal.show(found, str(dataclasses.replace(found, warnings=[])))
