from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from webspace.cli.frame import Terminal, subcommand

if TYPE_CHECKING:
    from webspace.bibliography.importing.results import ImportedEntry


@subcommand()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(), metavar="FILE|FOLDER|URL|SPACE...")
@click.option(
    "--source", "sources", multiple=True, metavar="SOURCE", help="Of a space, copy only this source."
)
@click.option("--tag", "tags", multiple=True, help="Give every entry this tag.")
@click.option("--dry-run", is_flag=True, help="List what would be captured, and change nothing.")
@click.option("--restore", is_flag=True, help="Bring back entries that were removed from the space.")
@click.option("--private", is_flag=True, help="Keep what is imported out of git, reports and exports.")
@click.option("--signed-in", is_flag=True, help="Use your logins for its links. Such pages are private.")
@click.option("--jobs", "-j", type=int, metavar="N", help="How many to capture at once.")
def command(terminal: Terminal, inputs: tuple[str, ...], **chosen: Any) -> None:
    """Bring in a library, bookmarks, a list of URLs, a folder, a feed or another space's sources.

    A library may be BibTeX, RIS, CSL JSON, CSV, or an export of PubMed, Web of Science or EndNote.

    Running it again adds only what is new, and retries what failed. It prints the entries that could not be
    captured as a list that it also reads.
    """

    def show(entry: ImportedEntry) -> None:
        if terminal.as_json or entry.needs_attention or (chosen["dry_run"] and entry.status != "same"):
            terminal.show(entry)

    with terminal.progress("Importing") as progress:
        result = terminal.space.import_sources(inputs, progress=progress, on_result=show, **chosen)
    terminal.show(result)
