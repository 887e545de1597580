from __future__ import annotations

import os
import re
import sys
from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.terminal import printable

_MARKED = re.compile(r"(\[-.*?-\])|\{\+.*?\+\}", re.DOTALL)


@subcommand()
@click.argument("source", required=False)
@click.option(
    "--since", metavar="REV|DATE", help="A commit, a date, an age such as 7d, or a version of SOURCE."
)
@options.max_chars
@click.option("--offset", type=int, default=0, metavar="N", help="Skip this many edits.")
@click.option("--all", is_flag=True, help="Every edit, however long.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Show the words that changed, as [-removed-]{+added+}: in SOURCE, or in every source.

    Without --since, it is the latest change to each.
    """
    result = terminal.space.diff(**chosen)
    if terminal.as_json:
        terminal.show_all(result.sources)
        if result.truncated:
            terminal.say(result._rest)
    elif sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        text = printable(str(result))
        click.echo(_MARKED.sub(lambda match: click.style(match[0], fg="red" if match[1] else "green"), text))
    else:
        terminal.show(result)
