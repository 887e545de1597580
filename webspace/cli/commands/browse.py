from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.errors import WebspaceError
from webspace.results import Failure
from webspace.urls import redact

_ACTIONS = ("click", "fill", "select", "press", "wait_for")


class _KeepsActionOrder(click.Command):
    """Gathers the action options into `actions`, in the order typed. click groups them by name."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        order = self.make_parser(ctx).parse_args(list(args))[2]
        rest = super().parse_args(ctx, args)
        given = {kind: iter(ctx.params.pop(kind, None) or ()) for kind in _ACTIONS}
        steps = ((option.name, next(given[option.name], "")) for option in order if option.name in given)
        ctx.params["actions"] = [
            {kind: value[0], "value": value[1]} if isinstance(value, tuple) else {kind: value}
            for kind, value in steps
        ]
        return rest


@subcommand(cls=_KeepsActionOrder)
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option("--click", multiple=True, metavar="TARGET", help="Click a link, button or box.")
@click.option("--fill", multiple=True, nargs=2, metavar="TARGET TEXT", help="Type into a field.")
@click.option("--select", multiple=True, nargs=2, metavar="TARGET OPTION", help="Choose from a list.")
@click.option("--press", multiple=True, metavar="KEY", help="Press a key, such as Enter.")
@click.option("--wait-for", multiple=True, metavar="TARGET", help="Wait up to 30 s for something to appear.")
@click.option("--elements", is_flag=True, help="List the links, buttons and fields, with their targets.")
@click.option(
    "--scroll", type=int, default=3, show_default=True, metavar="N", help="Times to scroll down, up to 20."
)
@click.option("--headless/--no-headless", default=True, help="--no-headless opens a window at once.")
@options.selector
@options.engine
@options.timeout(90, "Seconds for each page, 90 at most.")
@options.accept
@options.screenshot
@options.private
@options.view
def command(terminal: Terminal, urls: tuple[str, ...], **chosen: Any) -> None:
    """Render a page in a browser, do the actions in the order given, and store it as fetch does.

    A TARGET is a CSS selector, or an element's text or label. What is typed is never logged; TEXT may be
    {{secret:NAME}}, which keeps a password off the command line too.
    """
    if len(urls) == 1:
        terminal.url = urls[0]
        terminal.show(terminal.space.browse(urls[0], **chosen))
        return
    for url in urls:
        try:
            page = terminal.space.browse(url, **chosen)
            terminal.show(page, f"{page}\n")
        except WebspaceError as error:
            if error.code in ("invalid_argument", "invalid_config"):
                raise
            terminal.show(Failure(url=redact(url), error=error))
