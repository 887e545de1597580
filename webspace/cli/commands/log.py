from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source", required=False)
@click.option("--fetches", is_flag=True, help="List calls, failures included, with how much each showed.")
@click.option("--limit", "-n", type=int, metavar="N", help="At most this many.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """List the space's commits, or the versions of SOURCE, newest first."""
    terminal.show_all(terminal.space.log(**chosen), empty="Nothing yet.")
