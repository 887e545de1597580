from __future__ import annotations

from webspace.cli.frame import Terminal, subcommand


@subcommand()
def command(terminal: Terminal) -> None:
    """List the spaces in spaces/, and those that you made elsewhere."""
    from webspace.context.spaces import spaces

    terminal.show_all(spaces(), empty="No spaces yet. Make one with `webspace init NAME`.")
