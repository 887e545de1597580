from __future__ import annotations

import json as jsonlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.errors import WebspaceError, require

if TYPE_CHECKING:
    from webspace.capture.files.request import Confirmation


@subcommand()
@click.argument("url")
@click.option(
    "--method",
    "-X",
    default="GET",
    show_default=True,
    metavar="METHOD",
    help="GET, POST, PUT, PATCH or DELETE.",
)
@click.option("--header", "-H", "headers", multiple=True, metavar="'NAME: VALUE'", help="A header to send.")
@click.option("--json-body", "json", metavar="JSON|@FILE", help="A JSON body.")
@click.option("--form", multiple=True, metavar="NAME=VALUE", help="A form field, or a JSON object of them.")
@click.option(
    "--multipart",
    metavar="JSON|@FILE",
    help='{"fields": {...}, "files": [{"name", "path", "content_type"}]}, with absolute paths.',
)
@options.timeout(30, "Seconds for the whole exchange, 300 at most.")
@options.max_chars
@click.option("--yes", "-y", is_flag=True, help="Send a request other than GET without asking.")
def command(
    terminal: Terminal,
    url: str,
    headers: tuple[str, ...],
    json: str | None,
    form: tuple[str, ...],
    multipart: str | None,
    yes: bool,
    **chosen: Any,
) -> None:
    """Send a request, and show the status, the headers and a bounded body. A 4xx or 5xx is a result.

    Any method but GET needs confirmation. Write {{secret:NAME}} in the address, a header or the body to use
    a secret from config.toml. @- reads JSON from stdin.
    """

    def ask(question: Confirmation) -> bool:
        terminal.say(str(question))
        return click.confirm("Send it?", err=True)

    terminal.url = url
    reply = terminal.space.request(
        url,
        headers=_headers(headers),
        json=_parsed("--json-body", json),
        form=_form(form) if form else None,
        multipart=_parsed("--multipart", multipart),
        confirm=(lambda _: True) if yes else ask if sys.stdin and sys.stdin.isatty() else None,
        **chosen,
    )
    terminal.show(reply)


def _headers(lines: tuple[str, ...]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, value = line.partition(":")
        require(colon, "A header has no colon.", "Write it as 'Name: value'.")
        name = name.strip().lower()
        joint = "; " if name == "cookie" else ", "
        headers[name] = joint.join(filter(None, (headers.get(name), value.strip())))
    return headers


def _form(items: tuple[str, ...]) -> dict[str, list[Any]]:
    fields: dict[str, list[Any]] = {}
    for item in items:
        name, equals, value = item.partition("=")
        is_json = item.lstrip().startswith("{") or (item.startswith("@") and not equals)
        given = _parsed("--form", item) if is_json else {name: value} if equals else None
        require(isinstance(given, dict), "--form takes NAME=VALUE or a JSON object.")
        for key, values in (given or {}).items():
            fields.setdefault(key, []).extend(values if isinstance(values, list) else [values])
    return fields


def _parsed(option: str, text: str | None) -> Any:
    if text is None:
        return None
    data: str | bytes = text
    if text.startswith("@"):
        data = sys.stdin.buffer.read() if text == "@-" else Path(text[1:]).expanduser().read_bytes()
    try:
        return jsonlib.loads(data)
    except (ValueError, RecursionError) as error:
        raise WebspaceError(
            "invalid_argument", f"{option} is not valid JSON: {error}.", "Check its quotes, or give @FILE."
        ) from None
