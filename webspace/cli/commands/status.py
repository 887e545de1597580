from __future__ import annotations

from webspace.cli.frame import Terminal, subcommand


@subcommand()
def command(terminal: Terminal) -> None:
    """Sum up the space: its sources, sites and history."""
    terminal.show(terminal.space.status())
