from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
@click.argument("tags", nargs=-1, metavar="[TAG]...")
@click.option("--remove", multiple=True, metavar="TAG", help="Take this tag off.")
@click.option("--note", metavar="TEXT", help='Set the note, in place of the old one; "" clears it.')
def command(terminal: Terminal, **chosen: Any) -> None:
    """Set a source's tags and note. They are kept in the ledger, and `list` filters by them."""
    terminal.show(terminal.space.tag(**chosen))
