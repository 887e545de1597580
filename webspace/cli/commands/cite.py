from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
@click.argument("quote")
@click.option(
    "--at", metavar="VERSION|DATE", help="Cite an earlier version: its number, hash, commit or date."
)
def command(terminal: Terminal, **chosen: Any) -> None:
    """Print a Markdown citation of QUOTE, or refuse if SOURCE does not say it.

    Only form may differ: white space, quote and dash styles, markup. An ellipsis (… or ...) skips text.
    """
    terminal.show(terminal.space.cite(**chosen))
