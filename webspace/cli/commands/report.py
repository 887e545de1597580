from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, type=click.Path())
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FILE",
    help="Where to write it.  [default: report.html in the space; stdout for Markdown]",
)
@click.option("--since", metavar="REV|DATE", help="Review what has changed since a commit, a date or an age.")
@click.option(
    "--format",
    type=options.choice("html", "markdown"),
    default="html",
    show_default=True,
    help="markdown is the review alone, for a pull request.",
)
@click.option(
    "--texts",
    type=options.choice("cited", "all", "none"),
    default="cited",
    show_default=True,
    help="The sources whose whole text the HTML holds. cited stops at 10 MB.",
)
def command(terminal: Terminal, **chosen: Any) -> None:
    """Write one HTML file that stands alone: the audited claims, the cited texts, changes and sources.

    FILES are any reports that `audit` reads, from anywhere. By default they are the space's notes.

    `webspace report --since main --format markdown` is the review of a pull request.
    """
    with terminal.progress("Reading") as progress:
        result = terminal.space.report(**chosen, progress=progress)
    terminal.show(result)
