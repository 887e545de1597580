from __future__ import annotations

from typing import Any

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("url")
@click.argument("output", required=False)
@click.option(
    "--section",
    type=options.choice("input", "source"),
    default="input",
    show_default=True,
    help="source also versions the file and gives it a Markdown twin.",
)
@options.timeout(120, "Seconds for the whole download, 600 at most.")
@click.option("--render", is_flag=True, help="Save the page as the signed-in browser sees it.")
@click.option(
    "--type",
    type=options.choice("markdown", "html", "json"),
    help="What --render saves.  [default: markdown]",
)
@options.accept
@options.private
def command(terminal: Terminal, url: str, **chosen: Any) -> None:
    """Save a file unchanged: up to 4 GB, or 100 MB as a source (download.max_mb, max_source_mb).

    A relative OUTPUT is under the space's input/. With no space it is under output_dir, else ~/Downloads,
    else webspace's own download folder. An OUTPUT that exists is replaced, by a complete download only.
    """
    terminal.url = url
    with terminal.progress("Downloading", in_bytes=True) as progress:
        saved = terminal.space.download(url, progress=progress, **chosen)
    terminal.show(saved)
