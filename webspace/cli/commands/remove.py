from __future__ import annotations

import sys

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--purge", is_flag=True, help="Take them out of the whole history too, which rewrites commits.")
def command(terminal: Terminal, sources: tuple[str, ...], purge: bool) -> None:
    """Take sources out of the space. History keeps their text: `read SOURCE --at VERSION` shows it.

    --purge first says what it will rewrite and, at a terminal, asks before it goes on.
    """

    def confirm(plan: str) -> bool:
        terminal.say(plan)
        return not sys.stdin.isatty() or click.confirm("Go on?", err=True)

    terminal.show_all(terminal.space.remove(sources, purge=purge, confirm=confirm))
