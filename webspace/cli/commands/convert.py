from __future__ import annotations

import os
from typing import Any

import click

import webspace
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
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--url", metavar="URL", help="The page's address, to make its links absolute.")
@options.selector
@options.engine
@click.option(
    "--explain", is_flag=True, help="Say what dropped each block. FILE may then be a stored source."
)
def command(
    terminal: Terminal, file: str, url: str | None, selector: str | None, engine: Any, explain: bool
) -> None:
    """Turn an HTML FILE, or stdin for -, into clean Markdown. Needs no space and no network."""
    from webspace import urls

    if explain and _names_a_source(terminal, file):
        terminal.show(terminal.space.explain(file, selector=selector, engine=engine))
        return
    data, address = _read_html(file), url and urls.normalise(url)
    if explain:
        terminal.show(webspace.explain(data, address, selector=selector, engine=engine or "auto"))
        return
    document = webspace.convert(data, address, selector=selector, engine=engine or "auto")
    if document.selector_matched is False:
        terminal.say(f"Warning: the selector {selector!r} matched nothing, so this is the whole page.")
    for note in document.notes:
        terminal.say(note)
    if document.left_out:
        terminal.say(
            f"About {document.left_out:.0%} of the page's text was left out. "
            "`--explain` says why, and `--engine full` keeps it all."
        )
    if terminal.as_json:
        terminal.print_json({name: getattr(document, name) for name in _FIELDS})
    else:
        terminal.print(document.markdown.removesuffix("\n"))


def _names_a_source(terminal: Terminal, name: str) -> bool:
    """A source's own file is Markdown. Any other file that exists is the page itself."""
    is_page = name == "-" or (os.path.exists(name) and not name.endswith(".md"))
    return not is_page and terminal.in_space


def _read_html(name: str) -> bytes:
    from webspace.extract.files.formats import HTML, SUFFIXES
    from webspace.extract.sniff import HTML_DOCUMENT, sniff

    try:
        with click.open_file(name, "rb") as file:
            data: bytes = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise WebspaceError("invalid_argument", f"{name}: {error.strerror}.", "Give an HTML file.") from error
    if len(data) > _MAX_BYTES:
        raise WebspaceError("too_large", "The file is over 50 MB.", "Split it.")
    kind, hint = sniff(data), "`webspace read FILE` shows documents."
    if kind in ("pdf", "binary"):
        raise WebspaceError(f"{kind}_blocked", "This is not an HTML file.", hint)
    suffix = os.path.splitext(name)[1].lower()
    is_named_otherwise = suffix in SUFFIXES.difference(HTML.suffixes.split())
    if is_named_otherwise and not HTML_DOCUMENT.match(data.decode("latin-1")):
        raise WebspaceError("unsupported_document", f"A {suffix} file is not HTML.", hint)
    return data
