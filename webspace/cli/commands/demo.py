from __future__ import annotations

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("path", metavar="[PATH|NAME]", required=False)
def command(terminal: Terminal, path: str | None) -> None:
    """Capture a bundled site into spaces/demo, audit a note to the end, and see a citation break.

    It needs no network. A folder that holds any work of yours is left alone.
    """
    from webspace.upkeep.demo import demo

    result = demo(path, on_step=None if terminal.as_json else terminal.show)
    terminal.show(result, result.ending())
