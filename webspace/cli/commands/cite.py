from __future__ import annotations

import sys
from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
@click.argument("quote")
@click.option(
    "--at", metavar="VERSION|DATE", help="Cite an earlier version: its number, hash, commit or date."
)
@click.option("--to", metavar="NOTE", help="Append it to this note, which is created if need be.")
@click.option("--comment", metavar="TEXT", help="Your own words, to go above it.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Print a Markdown citation of QUOTE, or refuse if SOURCE does not say it.

    Only form may differ: white space, quote and dash styles, markup. An ellipsis (… or ...) skips text.
    """
    cited = terminal.space.cite(**chosen)
    # Blank lines keep it apart from its neighbours in a note, even one whose last line has no newline.
    terminal.show(cited, str(cited) if sys.stdout.isatty() else f"\n\n{cited}\n")
    if cited.note and not terminal.as_json:
        terminal.say(f"Appended to {cited.note}.")
