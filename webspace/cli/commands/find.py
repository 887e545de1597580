from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("query", nargs=-1, required=True)
@click.option("--site", metavar="HOST[:PORT][/PATH]", help="Only this site and its subdomains.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only sources with this tag.")
@click.option("--source", "sources", multiple=True, metavar="SOURCE", help="Only this id, URL or path.")
@click.option("--since", metavar="DATE|AGE", help="Only sources captured then or later, such as 7d.")
@click.option("--until", metavar="DATE|AGE", help="Only sources captured then or earlier.")
@click.option("--notes", is_flag=True, help="Search your own notes, and not the sources.")
@click.option("--removed", is_flag=True, help="Search the removed sources, and not the others.")
@click.option("--all-spaces", is_flag=True, help="Search every space that `webspace spaces` lists.")
@click.option("--need", metavar="TEXT", help="Have the decision model drop hits that do not serve this.")
@click.option(
    "--limit", "-n", type=int, default=10, show_default=True, metavar="N", help="At most this many."
)
@click.option("--offset", type=int, default=0, metavar="N", help="Skip this many.")
@click.option("--max-chars", type=int, metavar="N", help="Only as many hits as fit in this.")
def command(terminal: Terminal, query: tuple[str, ...], **chosen: Any) -> None:
    """Ask the sources a question, or give keywords, and see the sentences that match best.

    A hit starts with ID @OFFSET, and `webspace read ID --offset OFFSET` reads on from there.
    A phrase in double quotes is required, as in: webspace find '"cycle life" sodium OR lithium'
    """
    with terminal.progress_if_slow("Indexing") as progress:
        hits = terminal.space.find(" ".join(query), progress=progress, **chosen)
    terminal.show_all(hits, empty="Nothing matches.")
    for note in hits.notes:
        terminal.say(note)
    if hits.next_offset is not None and not terminal.as_json:
        terminal.say(f"There is more: add --offset {hits.next_offset}.")
