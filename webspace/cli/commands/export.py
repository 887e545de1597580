from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option(
    "--format",
    type=options.choice("bibtex", "csl-json", "csv", "markdown"),
    default="bibtex",
    show_default=True,
    help="The bibliography's format.",
)
@click.option("--site", metavar="HOST", help="Only this site and its subdomains.")
@click.option("--tag", "tags", multiple=True, help="Only sources with this tag.")
@click.option("--output", "-o", type=click.Path(), metavar="FILE", help="Write it here, not to stdout.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Write the bibliography, with access dates. pandoc reads bibtex and csl-json."""
    result = terminal.space.export(**chosen)
    terminal.show(result)
    if not result.sources:
        terminal.say("No sources.")
