from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option("--site", metavar="HOST", help="Only this site and its subdomains.")
@click.option("--tag", "tags", multiple=True, help="Only sources with this tag.")
@click.option("--note", metavar="TEXT", help="Only sources whose note contains this.")
@click.option("--removed", is_flag=True, help="Include removed sources.")
@click.option("--uncaptured", is_flag=True, help="List instead the imported entries that have no text.")
@click.option("--limit", "-n", type=int, metavar="N", help="At most this many.")
@click.option("--offset", type=int, default=0, metavar="N", help="Skip this many.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """List the sources, most recently captured first."""
    terminal.show_all(terminal.space.list(**chosen), empty="No sources.")
