from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand
from webspace.errors import WebspaceError, require
from webspace.results import Failure, counted

if TYPE_CHECKING:
    from webspace.capture.present import Page

_MOST_VIEWS = 5
_MAX_LIST_BYTES = 50 * 1024 * 1024


@subcommand()
@click.argument("urls", nargs=-1, metavar="URL...")
@click.option(
    "--from", "listing", type=click.File("rb"), metavar="FILE|-", help="Read URLs from a file or stdin."
)
@options.selector
@options.engine
@click.option(
    "--browser", type=options.choice("auto", "never", "always"), help="When to render.  [default: auto]"
)
@click.option(
    "--scroll", type=int, metavar="N", help="Screens to scroll in the browser, up to 20.  [default: 3]"
)
@options.timeout(30)
@click.option("--force", is_flag=True, help="Download even if the page is recent, or failed lately.")
@options.accept
@options.screenshot
@click.option("--documents", is_flag=True, help="Store PDFs and other files as sources too.")
@options.private
@click.option(
    "--archived",
    is_flag=False,
    flag_value="",
    metavar="[DATE]",
    help="Take the archive's copy nearest to DATE, or its newest, and do not ask the site.",
)
@click.option("--images", is_flag=True, help="Keep the page's pictures, for the reader and the report.")
@options.view
@click.option(
    "--brief/--no-brief", default=None, help="A line a page, no views.  [default: over 5 URLs in a space]"
)
@options.batch
def command(
    terminal: Terminal,
    urls: tuple[str, ...],
    listing: BinaryIO | None,
    brief: bool | None,
    jobs: int | None,
    scheduler: str | None,
    archived: str | None,
    **chosen: Any,
) -> None:
    """Store each page's whole clean text in the space, and show a bounded view of it.

    A source is revisited with the engine and browser that captured it. Outside a space nothing is stored.
    """
    if archived and _is_address(archived):
        # In `--archived URL`, click takes the address for the date.
        urls, archived = (archived, *urls), ""
    chosen["archived"] = False if archived is None else archived or True
    wanted = [*urls, *(_listed(terminal, listing) if listing else ())]
    if not wanted:
        raise click.UsageError("Give at least one URL, or --from a file that lists some.")
    if len(wanted) == 1 and not (brief or scheduler):
        terminal.url = wanted[0]
        terminal.show(terminal.space.fetch(wanted[0], **chosen))
        return
    if brief is None:
        brief = len(wanted) > _MOST_VIEWS and terminal.in_space and not terminal.as_json
    counts: Counter[str] = Counter()

    def show(result: Page | Failure) -> None:
        if isinstance(result, Failure):
            counts["failed"] += 1
            terminal.show(result)
        else:
            counts[result.status] += 1
            terminal.show(result, result.summary() if brief else f"{result}\n")

    with options.cluster(scheduler) as executor, terminal.progress("Fetching") as progress:
        terminal.space.fetch_many(
            wanted, jobs=jobs, executor=executor, brief=brief, progress=progress, on_result=show, **chosen
        )
    terminal.say(
        f"{counted(len(wanted), 'URL')}: " + ", ".join(f"{n:,} {status}" for status, n in counts.items())
    )


def _is_address(text: str) -> bool:
    from webspace.text import identifiers

    return bool(identifiers.parse(text) or re.search(r"://|\w\.[a-z]{2,}", text))


def _listed(terminal: Terminal, listing: BinaryIO) -> list[str]:
    from webspace.bibliography.formats.url_lists import read_urls
    from webspace.extract.sniff import sniff
    from webspace.text.decoding import decode

    data = listing.read(_MAX_LIST_BYTES + 1)
    if len(data) > _MAX_LIST_BYTES:
        raise WebspaceError("too_large", "The list of URLs is over 50 MB.", "Split it.")
    require(
        sniff(data) not in ("pdf", "binary"),
        "The list of URLs is not a text file.",
        "Save it as text or CSV.",
    )
    found, skipped = read_urls(decode(data))
    if skipped:
        numbers = ", ".join(map(str, skipped[:10])) + (" and more" if len(skipped) > 10 else "")
        terminal.say(f"Warning: no address on line {numbers} of the list.")
    return found
