from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option("--repair", is_flag=True, help="Mend the space from its ledger and history.")
@click.option("--prune", is_flag=True, help="Delete superseded raw bodies, old screenshots and stale caches.")
@click.option(
    "--older-than", default="30d", show_default=True, metavar="AGE", help="When a screenshot is old."
)
def command(terminal: Terminal, **chosen: Any) -> None:
    """Compare the ledger, the files and history. Alone, this changes nothing, and exits with 1 on damage."""
    terminal.show(terminal.space.check(**chosen))
