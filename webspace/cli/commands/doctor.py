from __future__ import annotations

from webspace.cli.frame import Terminal, subcommand


@subcommand()
def command(terminal: Terminal) -> None:
    """Say what this machine has, what it lacks, and how to get that.

    Exits with 1 only if webspace cannot work. A missing browser or display costs just what needs it.
    """
    terminal.show(terminal.space.doctor())
