from __future__ import annotations

import importlib.util
import threading
import webbrowser
from contextlib import suppress

import click

from webspace.cli.frame import Terminal, subcommand
from webspace.errors import missing_extra


@subcommand()
@click.argument("files", nargs=-1, type=click.Path())
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any free one]")
@click.option("--open/--no-open", default=True, help="Open a browser, or only print the address.")
def command(terminal: Terminal, files: tuple[str, ...], port: int, open: bool) -> None:
    """Read, search, cite and review the space in a browser.

    FILES are reports to review, in any format that `audit` reads and from anywhere.
    It listens on this machine only, and only the address that it prints will open it.
    """
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        raise missing_extra("reader", "The reader needs Starlette and Uvicorn.")
    from webspace.reader.server import ReaderServer

    server = ReaderServer(terminal.space, port, files)
    with suppress(KeyboardInterrupt):  # the usual way to stop it
        if terminal.as_json:
            terminal.print_json({"url": server.url})
        else:
            terminal.print(server.url)
            terminal.say("The reader is at that address. Ctrl-C stops it.")
        if open:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.serve()
