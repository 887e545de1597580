from __future__ import annotations

import importlib.util

import click

from webspace.cli.frame import Terminal, subcommand
from webspace.errors import missing_extra


@subcommand()
@click.option("--vlm", is_flag=True, help="Return a screenshot with each page, for a model that can see.")
def command(terminal: Terminal, vlm: bool) -> None:
    """Serve the space to an agent, over MCP on stdin and stdout."""
    terminal.as_json = False  # stdout is the protocol's
    if importlib.util.find_spec("mcp") is None:
        raise missing_extra("mcp", "The server needs the MCP SDK.")
    from webspace.mcp.server import Server

    terminal.settings |= {"vlm": True} if vlm else {}
    if not terminal.in_space:
        terminal.say("Warning: there is no space here, so nothing will be stored. Pass --space PATH.")
    Server(terminal.space).serve()
