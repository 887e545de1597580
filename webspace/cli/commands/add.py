from __future__ import annotations

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False))
@options.private
@click.option(
    "--for", "stands_for", metavar="URL|KEY", help="Check the claims on this link against the file."
)
def command(terminal: Terminal, files: tuple[str, ...], private: bool, stands_for: str | None) -> None:
    """Copy your own files to source/, each with a Markdown twin to search, quote and diff.

    Add a file again after changing it to store a new version.
    """
    with terminal.progress("Adding") as progress:
        results = terminal.space.add(files, private=private, stands_for=stands_for, progress=progress)
    for result in results:
        terminal.show(result, f"{result}\n" if len(results) > 1 else None)
