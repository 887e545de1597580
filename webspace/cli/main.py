"""The `webspace` command. Each subcommand is imported only when it runs."""

from __future__ import annotations

import gc

import click

from webspace import __version__

# Python's own figure is 700, and importing or parsing a page makes many thousands that are not garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

COMMANDS = {
    "A space": {
        "init": "Make a space.",
        "spaces": "List the spaces.",
        "status": "Sum up this space.",
        "demo": "Try webspace on a bundled site, with no network.",
    },
    "Capture": {
        "fetch": "Store pages and show a bounded view of each.",
        "browse": "Render a page in a browser, act on it and store it.",
        "login": "Sign in to a site, or import cookies.",
        "download": "Save a file unchanged.",
        "request": "Send a raw HTTP request.",
        "add": "Bring your own files into the space.",
        "import": "Bring in a library, bookmarks, a folder or a feed.",
    },
    "The library": {
        "read": "Page through a source or a document.",
        "list": "List the sources.",
        "find": "Ask the sources a question, or search them by keywords.",
        "embed": "Prepare the space for search by meaning.",
        "tag": "Set a source's tags and note.",
        "edit": "Correct a source's title, authors, date or key.",
        "remove": "Take sources out; history keeps their text.",
        "share": "Commit a private source.",
    },
    "Discovery": {
        "search": "Search the web and the news.",
        "crawl": "Collect a documentation site.",
        "apis": "List public APIs that need no key.",
    },
    "Evidence and review": {
        "cite": "Print a checked citation of a quote.",
        "verify": "Check the quotations in Markdown notes.",
        "audit": "Set each claim of a report beside its source.",
        "verdict": "Record that a claim is supported, or is not.",
        "refresh": "Revisit sources, and list the citations that broke.",
        "diff": "Show the words that changed.",
        "log": "List commits, a source's versions, or calls.",
        "git": "Run git on the space's history.",
    },
    "Output": {
        "serve": "Read and review the space in a browser.",
        "report": "Write a report that stands alone, or review a pull request.",
        "export": "Write the bibliography.",
        "templates": "List or print HTML page templates.",
    },
    "Upkeep": {
        "check": "Find damage; repair it or prune old files.",
        "convert": "Turn an HTML file into Markdown.",
        "doctor": "Say what is missing on this machine.",
        "mcp": "Serve the space to an agent over MCP.",
        "completion": "Print the shell completion script.",
    },
}
_SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        import importlib

        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"webspace.cli.commands.{module}").command
        command.name, command.short_help = cmd_name, _SUMMARIES[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", summary) for name, summary in commands.items()])


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "--space", metavar="PATH|NAME", help="The space. Default: WEBSPACE_SPACE, else the nearest one."
)
@click.option("--allow-host", multiple=True, metavar="HOST", help="Allow a private host, host:port or CIDR.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per result.")
@click.version_option(__version__, prog_name="webspace")
def cli(**_: object) -> None:
    """Collect web sources for a research project: clean, complete, versioned and quotable."""


def main() -> None:
    """Run the command. The process is its own, so unlike the library it may tune the garbage collector."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        # On Windows, click would expand `*` and `$` in quotations, queries and patterns.
        cli(prog_name="webspace", windows_expand_args=False)
    finally:
        gc.freeze()  # otherwise Python searches every module for garbage on its way out
