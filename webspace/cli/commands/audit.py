from __future__ import annotations

from typing import Any

import click

from webspace.cli.commands.verify import with_stdin
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False), metavar="[FILE]...")
@click.option("--text", metavar="MARKDOWN", help="Audit this text.")
@click.option("--fetch", is_flag=True, help="First capture the links that the space lacks.")
@click.option("--signed-in", is_flag=True, help="With --fetch, use your logins. What they open is private.")
@click.option("--strict", is_flag=True, help="Fail on whatever is in doubt or was not checked.")
@click.option("--reviewed", is_flag=True, help="Fail unless a verdict has cleared every claim.")
@click.option("--since", metavar="REF|FILE", help="Show only what changed since this commit or earlier copy.")
@click.option("--uncited", is_flag=True, help="Also list figures, dates and quotations that cite nothing.")
@click.option(
    "--output", "-o", metavar="FILE", help="Write the report with its claims marked: .docx or .html."
)
@click.option("--all", "show_all", is_flag=True, help="List every claim, not only the worst 20.")
def command(
    terminal: Terminal, files: tuple[str, ...], text: str | None, show_all: bool, **chosen: Any
) -> None:
    """Set each cited claim of a report beside what its source says, and check its figures.

    A report is Markdown, LaTeX, docx, PDF or HTML: these files and folders, - for stdin, or all the space's
    notes. Exits with 1 if a quotation is not in its source, none of a claim's links was captured, or a
    verdict says unsupported.
    """
    names, text = with_stdin(files, text)
    with terminal.progress_if_slow("Auditing") as progress:
        result = terminal.space.audit(names, text=text, progress=progress, **chosen)
    if terminal.as_json:
        terminal.show_all([*result.claims, *(result.uncited_sentences or ())])
        terminal.failed = result.failed
        terminal.say(result.summary())
    else:
        terminal.show(result, result.describe() if show_all else None)
