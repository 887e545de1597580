from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option(
    "--online", is_flag=True, help="Also try a page, a search, the news, the catalog and the model."
)
def command(terminal: Terminal, online: bool) -> None:
    """Say what this machine has, what it lacks, and how to get that.

    Exits with 1 only if webspace cannot work, or if something that --online tries fails. Without a
    browser or a display, only the features that need one are lost.
    """
    terminal.show(terminal.space.doctor(online=online))
