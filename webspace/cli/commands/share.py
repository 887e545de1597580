from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
def command(terminal: Terminal, source: str) -> None:
    """Commit a private source, with all its versions, tags and notes. Reports and exports then have it."""
    terminal.show(terminal.space.share(source))
