from __future__ import annotations

import dataclasses

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("category", nargs=-1, metavar="[CATEGORY]")
@click.option("--keyword", "-k", metavar="WORDS", help="Only APIs whose entry has all of these words.")
@click.option("--force", is_flag=True, help="Download the catalog again.")
def command(terminal: Terminal, category: tuple[str, ...], keyword: str | None, force: bool) -> None:
    """List the public-apis catalog's categories, or the APIs in one that need no key."""
    listed = terminal.space.apis(" ".join(category) or None, keyword=keyword, force=force)
    for warning in listed.warnings:
        terminal.say(f"Warning: {warning}")
    terminal.show(listed, str(dataclasses.replace(listed, warnings=[])))
