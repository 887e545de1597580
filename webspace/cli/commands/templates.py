from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("name", required=False)
def command(terminal: Terminal, name: str | None) -> None:
    """List the HTML page templates, or print the one called NAME.

    Add your own as templates/NAME.html, in the space or beside config.toml.
    """
    found = terminal.space.templates(name)
    terminal.show_all(found if isinstance(found, list) else [found])
