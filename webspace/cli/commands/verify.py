from __future__ import annotations

import sys

import click

from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False), metavar="[FILE]...")
@click.option("--text", metavar="MARKDOWN", help="Check this text.")
@click.option("--strict", is_flag=True, help="Fail on outdated and unavailable citations too.")
def command(terminal: Terminal, files: tuple[str, ...], text: str | None, strict: bool) -> None:
    """Check the quotations in Markdown notes: these files and folders, - for stdin, or all in the space.

    Exits with 1 if a quote is in no version of its source, or its source was never captured.
    """
    names, text = with_stdin(files, text)
    result = terminal.space.verify(names, text=text, strict=strict)
    if terminal.as_json:
        terminal.show_all(result.citations)
        terminal.say(result.summary())
    else:
        terminal.show(result, result.describe())


def with_stdin(files: tuple[str, ...], text: str | None) -> tuple[list[str], str | None]:
    """The files without `-`, and the text, which is stdin's if `-` was among them."""
    if "-" in files:
        from webspace.notes.files import MAX_NOTE_BYTES, decode_note

        if text is not None:
            raise click.UsageError("Give - or --text, not both.")
        text = decode_note(sys.stdin.buffer.read(MAX_NOTE_BYTES + 1), "The input")
    return [file for file in files if file != "-"], text
