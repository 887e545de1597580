from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED, metavar="ARGS...")
def command(terminal: Terminal, arguments: tuple[str, ...]) -> None:
    """Run git on the space's history, whether that is .git or, inside another repository, .webspace/git."""
    run = terminal.space.git(*arguments, capture_output=terminal.as_json)
    if terminal.as_json:
        terminal.show(run)
    raise SystemExit(run.returncode)
