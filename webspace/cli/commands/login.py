from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.net.browser.machine import has_display


@subcommand()
@click.argument("url", required=False)
@click.option("--cookies", metavar="FILE", help="Import a cookies.txt; with URL, only that site's cookies.")
@click.option("--wait-for", metavar="TARGET", help="Close the window when this selector or text appears.")
@options.timeout(600, "Seconds that the window stays open.")
def command(terminal: Terminal, url: str | None, cookies: str | None, **chosen: Any) -> None:
    """Open a window in which to sign in, or import cookies.

    The login is kept in webspace's own browser profile, outside every space.
    """
    terminal.url = url
    if url and not cookies and has_display():
        terminal.say("Sign in, then close the window.")
    terminal.show(terminal.space.login(url, cookies=cookies, **chosen))
