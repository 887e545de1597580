from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
@options.offset
@options.max_chars
@click.option("--section", metavar="HEADING", help="Only what is under this heading.")
@click.option("--outline", is_flag=True, help="List the headings, with their offsets.")
@click.option("--all", is_flag=True, help="The whole text, however long.")
@options.focus
@click.option("--pages", metavar="1-3,7", help="Only these pages of a PDF, or these slides.")
@click.option("--at", metavar="VERSION|DATE", help="An earlier version: its number, hash, commit or date.")
@options.links
def command(terminal: Terminal, **chosen: Any) -> None:
    """Page through a source, with no network.

    SOURCE is an id, an id prefix, a URL or a path. Any PDF, Office file, book, message, notebook, CSV,
    HTML or text file can be read too.
    """
    with terminal.progress_if_slow("Reading") as progress:
        excerpt = terminal.space.read(progress=progress, **chosen)
    terminal.show(excerpt)
