from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False))
def command(terminal: Terminal, files: tuple[str, ...]) -> None:
    """Copy your own files to source/, each with a Markdown twin to search, quote and diff.

    Add a file again after changing it to store a new version.
    """
    with terminal.progress("Adding") as progress:
        results = terminal.space.add(files, progress=progress)
    for result in results:
        terminal.show(result, f"{result}\n" if len(results) > 1 else None)
