from __future__ import annotations

import click

from webspace.cli import options
from webspace.cli.frame import Terminal, subcommand


@subcommand()
@click.argument("shell", type=options.choice("bash", "zsh", "fish"))
def command(terminal: Terminal, shell: str) -> None:
    """Print the completion script. For bash, add to your profile: eval "$(webspace completion bash)"."""
    from click.shell_completion import get_completion_class

    completion = get_completion_class(shell)
    assert completion
    root = click.get_current_context().find_root().command
    terminal.print(completion(root, {}, "webspace", "_WEBSPACE_COMPLETE").source())
