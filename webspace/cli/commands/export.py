from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.option(
    "--format",
    type=options.choice("bibtex", "biblatex", "csl-json", "ris", "csv", "markdown"),
    default="bibtex",
    show_default=True,
    help="The bibliography's format.",
)
@click.option("--site", metavar="HOST", help="Only this site and its subdomains.")
@click.option("--tag", "tags", multiple=True, help="Only sources with this tag.")
@click.option("--cited", is_flag=True, help="Only what the notes cite.")
@click.option(
    "--keys",
    type=options.choice("own", "readable"),
    default="own",
    show_default=True,
    help="For an entry with no key of its own, `readable` makes one like lind2021terns.",
)
@click.option("--output", "-o", type=click.Path(), metavar="FILE", help="Write it here, not to stdout.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Write the bibliography, with access dates. pandoc reads bibtex, biblatex and csl-json."""
    result = terminal.space.export(**chosen)
    terminal.show(result)
    if result.unknown_keys:
        terminal.say(f"Warning: the notes cite keys that no entry has: {', '.join(result.unknown_keys)}.")
        terminal.say("Their sources are private or missing.")
    for warning in result.warnings:
        terminal.say(f"Warning: {warning}")
    if not result.sources:
        terminal.say("The notes cite no sources." if chosen["cited"] else "No sources.")
