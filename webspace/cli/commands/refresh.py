from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--older-than", metavar="AGE", help="Only sources last seen longer ago than this, such as 7d.")
@click.option("--offline", is_flag=True, help="Extract again from logs/raw, with no network.")
@options.accept
@click.option("--dry-run", is_flag=True, help="Say what has changed, and store nothing.")
@options.timeout(30)
@options.batch
def command(terminal: Terminal, scheduler: str | None, **chosen: Any) -> None:
    """Revisit sources the way that each was captured, then list the citations that have become outdated."""
    with options.cluster(scheduler) as executor, terminal.progress("Refreshing") as progress:
        result = terminal.space.refresh(executor=executor, progress=progress, **chosen)
    if terminal.as_json:
        terminal.show_all([*result.sources, *result.outdated])
    else:
        terminal.show(result, result.describe())
