from __future__ import annotations

from contextlib import nullcontext

import click

from webspace.cli.commands.verify import with_stdin
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False), metavar="[FILE]...")
@click.option("--text", metavar="MARKDOWN", help="Audit this text.")
@click.option("--fetch", is_flag=True, help="First capture the links that the space lacks.")
@click.option("--strict", is_flag=True, help="Fail on doubtful and outdated claims too.")
@click.option("--all", "show_all", is_flag=True, help="List every claim, not only the worst 20.")
def command(
    terminal: Terminal, files: tuple[str, ...], text: str | None, fetch: bool, strict: bool, show_all: bool
) -> None:
    """Set each cited claim of a report beside what its source says, and check its figures.

    A report is Markdown, docx, PDF or HTML: these files and folders, - for stdin, or all the space's notes.
    Exits with 1 if a quotation is not in its source, or none of a claim's links was captured.
    """
    names, text = with_stdin(files, text)
    with terminal.progress("Fetching") if fetch else nullcontext() as progress:
        result = terminal.space.audit(names, text=text, fetch=fetch, strict=strict, progress=progress)
    if terminal.as_json:
        terminal.show_all(result.claims)
        terminal.say(result.summary())
    else:
        terminal.show(result, result.describe() if show_all else None)
