from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("path", metavar="PATH|NAME", default=".")
@click.option("--topic", default="", help="What the research is about.")
@click.option("--mcp", is_flag=True, help="Also write .mcp.json, so that agents started here get the tools.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Make a space. A bare NAME means spaces/NAME. Files that are there already stay as they are."""
    from webspace.upkeep.init import init

    terminal.show(init(**chosen))
