"""What every command shares: the common options, the space, output and exit codes."""

from __future__ import annotations

import functools
import io
import json
import logging
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from webspace.errors import WebspaceError, from_os_error
from webspace.hints import Wording
from webspace.results import Failure, Progress, Result
from webspace.terminal import one_line, printable

if TYPE_CHECKING:
    from webspace.space import Space

# JSON leaves these unescaped, but a terminal or a line reader acts on them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202d\u202e\ud800-\udfff]")


class Terminal:
    """One run of a command."""

    def __init__(self, space: str | None, allow_hosts: tuple[str, ...], as_json: bool) -> None:
        self.as_json = as_json
        self.allow_hosts = allow_hosts
        #: What the command's flags override. Set before `space` is first used.
        self.settings: dict[str, Any] = {}
        self.failed = False
        #: Set by a command that works on one address, so that its JSON error can name it.
        self.url: str | None = None
        self.exits = ExitStack()
        self._space_name = space
        self._above_bar: Callable[[], AbstractContextManager[object]] = nullcontext

    @functools.cached_property
    def space(self) -> Space:
        """The space that was named or found, or one that stores nothing."""
        from webspace.context.spaces import current_space
        from webspace.space import Space

        name = self._space_name
        space = Space(name or current_space(), allow_hosts=self.allow_hosts, settings=self.settings)
        self.exits.enter_context(space)
        space._context.may_spawn = True
        space._wording = Wording(space=name)
        return space

    @property
    def in_space(self) -> bool:
        return self.space._context.store is not None

    def show(self, result: Result, text: str | None = None) -> None:
        """Print a result: as JSON, as `text`, or in its own words."""
        self.failed |= result.failed
        if self.as_json:
            self.print_json(result.to_dict())
        elif isinstance(result, Failure):
            self.say(f"Error: {result}")
        else:
            self.print(str(result) if text is None else text)

    def show_all(self, results: Iterable[Result], empty: str = "") -> None:
        for result in results:
            self.show(result)
            empty = ""
        if empty:
            self.say(empty)

    def print_json(self, value: object) -> None:
        line = json.dumps(value, ensure_ascii=False)
        self.print(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line))

    def print(self, text: str) -> None:
        """To stdout, with no control characters."""
        with self._above_bar():
            click.echo(printable(text))

    def say(self, text: str) -> None:
        """To stderr: progress, warnings and errors."""
        with self._above_bar():
            click.echo(printable(text), err=True)

    @contextmanager
    def progress(self, label: str, *, in_bytes: bool = False) -> Iterator[Progress | None]:
        """A progress bar on stderr, if that is a terminal."""
        if not sys.stderr.isatty():
            yield None
            return
        from tqdm import tqdm

        unit = "B" if in_bytes else ""
        # With miniters left to itself, tqdm would skip the slow steps that follow a run of quick ones.
        with tqdm(desc=label, unit=unit, unit_scale=in_bytes, leave=False, miniters=0) as bar:

            def update(done: int, total: int | None, step: str) -> None:
                bar.total = total
                bar.set_postfix_str(one_line(step, 40), refresh=False)
                bar.update(done - bar.n)

            self._above_bar = bar.external_write_mode
            try:
                yield update
            finally:
                self._above_bar = nullcontext

    @contextmanager
    def progress_if_slow(self, label: str) -> Iterator[Progress]:
        """Like `progress`, for a command that is usually quick: no bar is drawn until work is left over."""
        with ExitStack() as exits:
            bar = functools.cache(lambda: exits.enter_context(self.progress(label)))

            def progress(done: int, total: int | None, step: str) -> None:
                if done != total and (update := bar()):
                    update(done, total, step)

            yield progress

    def report(self, error: WebspaceError) -> None:
        self.failed = True
        if not self.as_json:
            self.say(f"Error: {error}")
        elif self.url is None:
            self.print_json({"error": error.to_dict()})
        else:
            from webspace.urls import redact

            self.print_json(Failure(url=redact(self.url), error=error).to_dict())


class _Warnings(logging.Handler):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(logging.WARNING)
        self._terminal = terminal

    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith("webspace"):
            self._terminal.say(f"Warning: {record.getMessage()}")


def subcommand(**settings: Any) -> Callable[[Callable[..., None]], click.Command]:
    """Turn a function whose first argument is a Terminal into a command, with the common options."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(space: str | None, allow_host: tuple[str, ...], as_json: bool, **options: Any) -> None:
            outer = click.get_current_context().find_root().params
            terminal = Terminal(
                space or outer.get("space"),
                (*outer.get("allow_host", ()), *allow_host),
                as_json or bool(outer.get("as_json")),
            )
            sys.exit(_run(terminal, lambda: function(terminal, **options)))

        command: click.Command = click.command(**settings)(run)
        command.params += [
            click.Option(["--space"], metavar="PATH|NAME", help="The space to use."),
            click.Option(
                ["--allow-host"], multiple=True, metavar="HOST", help="Allow a private host or range."
            ),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object per result."),
        ]
        return command

    return decorate


def _run(terminal: Terminal, work: Callable[[], None]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # SIGTERM ends the command as cleanly as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.getLogger().addHandler(_Warnings(terminal))
    try:
        with terminal.exits:
            work()
    except WebspaceError as error:
        terminal.report(error)
        return 2 if error.code == "invalid_argument" else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        terminal.report(from_os_error(error))
    except KeyboardInterrupt:
        terminal.say("Interrupted. What had finished is kept.")
        return 130
    return int(terminal.failed)
