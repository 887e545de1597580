from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
def command(terminal: Terminal, sources: tuple[str, ...]) -> None:
    """Take sources out of the space. History keeps their text: `read SOURCE --at VERSION` shows it."""
    terminal.show_all(terminal.space.remove(sources))
