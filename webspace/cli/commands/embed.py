from __future__ import annotations

from webspace.cli.frame import Terminal, subcommand


@subcommand()
def command(terminal: Terminal) -> None:
    """Prepare the space for search by meaning: download `find.model`, and embed every passage.

    It can be interrupted, and goes on where it stopped.
    """
    with terminal.progress("Embedding") as progress:
        embedded = terminal.space.embed(progress=progress)
    terminal.show(embedded)
