"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from webspace.errors import WebspaceError, missing_extra

F = TypeVar("F", bound=Callable[..., Any])

_CONNECT_SECONDS = 10


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def timeout(default: float, text: str = "Seconds for the whole download.") -> Callable[[F], F]:
    return click.option(
        "--timeout", type=float, default=default, show_default=True, metavar="SECONDS", help=text
    )


selector = click.option("--selector", metavar="CSS", help="Take only this part of the page.")
engine = click.option(
    "--engine",
    type=choice("auto", "readability", "full"),
    help="How to find the content; full is the whole page.",
)
accept = click.option("--accept", is_flag=True, help="Store a new version even if it looks like a failure.")
private = click.option(
    "--private", is_flag=True, help="Keep the source out of git, reports and exports until you share it."
)
screenshot = click.option(
    "--screenshot", is_flag=True, help="Save the first view to logs/webfetch-screenshots."
)
max_chars = click.option("--max-chars", type=int, metavar="N", help="The size of the view.  [default: 10000]")
offset = click.option("--offset", type=int, default=0, metavar="N", help="Start the view at this character.")
focus = click.option("--focus", metavar="TEXT", help="Show what best answers this, not the start.")
links = click.option(
    "--links", type=choice("all", "site", "none"), default="all", help="Links to keep in the view."
)
need = click.option("--need", metavar="TEXT", help="What you are after, for the decision model.")

#: How a captured page is shown.
view = together(
    click.option(
        "--format", type=choice("markdown", "html", "json"), default="markdown", help="The view's format."
    ),
    links,
    click.option("--keep-links", is_flag=True, help="Append the page's same-site links."),
    max_chars,
    offset,
    focus,
    need,
)

#: How a batch runs. Pass `scheduler` to `cluster`.
batch = together(
    click.option("--jobs", "-j", type=int, metavar="N", help="Pages at a time.  [default: 8, and 4 a host]"),
    click.option("--scheduler", metavar="ADDRESS", help="Download and extract on this Dask cluster."),
)


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise missing_extra("dask", "--scheduler needs Dask.") from None
    try:
        resolve_address(address)  # a Client that fails on the address hangs when it is collected
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise WebspaceError(
            "worker_error",
            f"No Dask scheduler at {address}: {str(error).rstrip('.')}.",
            "Give an address such as tcp://host:8786.",
        ) from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
