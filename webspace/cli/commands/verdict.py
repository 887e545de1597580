from __future__ import annotations

from typing import Any

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("claim")
@click.argument("value", type=click.Choice(["supported", "unsupported"], case_sensitive=False))
@click.option("--evidence", metavar="WORDS", help="The source's own words that decide it.")
@click.option("--source", metavar="SOURCE", help="The source that has them, if the claim cites several.")
@click.option("--comment", metavar="TEXT", help="Why, in your own words.")
@click.option("--by", metavar="NAME", help="Who decided. Default: your name in git.")
@click.option("--agent", is_flag=True, help="It is a model's verdict, and not a person's.")
def command(terminal: Terminal, **chosen: Any) -> None:
    """Record that you have read a claim's source, and what you found. CLAIM is the id that audit shows.

    The verdict is committed. It lapses when the claim's words change or its evidence leaves the source.
    """
    verdict = terminal.space.verdict(**chosen)
    kept = "privately, as its source is private" if verdict.private else f"in {verdict.file}"
    terminal.show(verdict, f"{verdict}\nRecorded {kept}.")
