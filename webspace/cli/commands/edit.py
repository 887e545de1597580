from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("source")
@click.option("--title", metavar="TEXT", help="The title.")
@click.option(
    "--author",
    "authors",
    multiple=True,
    metavar="NAME",
    help='Once for each author, as "Lind, Ada". "{Mayo Clinic}" in braces is never split.',
)
@click.option("--date", metavar="DATE", help="When it was published: 2021, 2021-03 or 2021-03-14.")
@click.option("--doi", metavar="DOI", help="Sources with the same DOI are one entry.")
@click.option("--type", metavar="TYPE", help="A CSL type, such as article-journal, book, report or webpage.")
@click.option(
    "--url", "--address", "url", metavar="URL", help="The address to print. `refresh` does not use it."
)
@click.option("--key", metavar="KEY", help='The citation key; "" makes one like lind2021terns.')
@click.option("--journal", metavar="TEXT", help="The journal, book or site that holds it.")
@click.option("--volume", metavar="TEXT", help="The volume.")
@click.option("--issue", metavar="TEXT", help="The issue.")
@click.option("--pages", metavar="RANGE", help="The pages, such as 201-209.")
@click.option("--publisher", metavar="TEXT", help="The publisher.")
@click.option("--reset", multiple=True, metavar="FIELD", help="Undo the edits of this field.")
def command(terminal: Terminal, authors: tuple[str, ...], **chosen: Any) -> None:
    """Correct how a source is cited, or with no options show it. "" leaves a field out.

    The captured text is not touched, and the correction survives `refresh` and merges.
    """
    terminal.show(terminal.space.edit(authors=authors or None, **chosen))
