from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FILE",
    help="Where to write it.  [default: report.html in the space]",
)
def command(terminal: Terminal, output: str | None) -> None:
    """Write one self-contained HTML file: the citations, changes, sources and timeline of the space."""
    with terminal.progress("Reading") as progress:
        result = terminal.space.report(output=output, progress=progress)
    terminal.show(result)
