from __future__ import annotations

from typing import Any, BinaryIO

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.errors import WebspaceError

_MAX_BYTES = 50 * 1024 * 1024
_FIELDS = (
    "title",
    "author",
    "published",
    "language",
    "site_name",
    "selector_matched",
    "left_out",
    "markdown",
    "authors",
    "doi",
    "arxiv_id",
    "work_type",
    "journal",
    "volume",
    "issue",
    "page_range",
    "publisher",
    "pdf_url",
    "next_page",
    "frame_url",
    "prose_left_out",
    "notes",
)


@subcommand()
@click.argument("file", type=click.File("rb"))
@click.option("--url", metavar="URL", help="The page's address, to make its links absolute.")
@options.selector
@options.engine
def command(terminal: Terminal, file: BinaryIO, url: str | None, selector: str | None, engine: Any) -> None:
    """Turn an HTML FILE, or stdin for -, into clean Markdown. Needs no space and no network."""
    from webspace import urls
    from webspace.extract.convert import convert
    from webspace.extract.sniff import sniff

    data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise WebspaceError("too_large", "The file is over 50 MB.", "Split it.")
    if (kind := sniff(data)) in ("pdf", "binary"):
        raise WebspaceError(
            f"{kind}_blocked", "This is not an HTML file.", "`webspace read FILE` shows documents."
        )
    document = convert(data, url and urls.normalise(url), selector=selector, engine=engine or "auto")
    if document.selector_matched is False:
        terminal.say(f"Warning: the selector {selector!r} matched nothing, so this is the whole page.")
    for note in document.notes:
        terminal.say(note)
    if document.left_out:
        terminal.say(
            f"About {document.left_out:.0%} of the page's text was left out. `--engine full` keeps it all."
        )
    if terminal.as_json:
        terminal.print_json({name: getattr(document, name) for name in _FIELDS})
    else:
        terminal.print(document.markdown.removesuffix("\n"))
