"""Advice that names commands and options, kept in parts so that each front can word it in its own terms."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeAlias


@dataclass(frozen=True)
class Option:
    """An option, by its name in Python. A value of True is a switch; None names the option alone."""

    name: str
    value: str | int | bool | None = None


class Command:
    """An operation that a sentence mentions. Options that are None or empty are left out."""

    def __init__(self, name: str, *arguments: str, **options: str | int | bool | None) -> None:
        self.name = name
        self.arguments = arguments
        self.options = [Option(option, value) for option, value in options.items() if value not in (None, "")]


class Call(Command):
    """An operation with all its arguments, for the reader to run exactly as it is written."""


@dataclass(frozen=True)
class InShell:
    """Advice that only helps someone who has a shell. Other fronts give `otherwise`."""

    advice: str
    otherwise: str = ""


Part: TypeAlias = str | Option | Command | InShell


def shell_word(text: str, system: str = os.name) -> str:
    """The text as one argument, to be pasted into this system's shell."""
    if system != "nt":
        return shlex.quote(text)
    # cmd.exe has no single quotes. It and PowerShell both read a doubled quotation mark as one.
    return text if re.fullmatch(r"[\w./:\\=+-]+", text) else '"' + text.replace('"', '""') + '"'


class Wording:
    """Words hints for a shell. A front with other terms overrides the methods that differ."""

    def __init__(self, space: str | None = None) -> None:
        """`space` is the `--space` that a call needs in order to find the space from here."""
        self._space = ["--space", space] if space else []

    def option(self, option: Option) -> str:
        flag = "for" if option.name == "stands_for" else option.name.replace("_", "-")
        if option.value is False:
            return f"--no-{flag}"
        if option.value is None or option.value is True:
            return f"--{flag}"
        return f"--{flag} {shell_word(str(option.value))}"

    def command(self, command: Command) -> str:
        is_exact = isinstance(command, Call)
        words = ["webspace", *(self._space if is_exact else ()), command.name, *command.arguments]
        line = " ".join([*map(shell_word, words), *map(self.option, command.options)])
        return line if is_exact else f"`{line}`"

    def in_shell(self, part: InShell) -> str:
        return self.word(part.advice)

    def word(self, part: Part) -> str:
        if isinstance(part, Hint):
            return "".join(map(self.word, part.parts))
        if isinstance(part, Option):
            return self.option(part)
        if isinstance(part, Command):
            return self.command(part)
        return self.in_shell(part) if isinstance(part, InShell) else part


class Hint(str):
    """Text made of parts, as in `Hint("Use ", Option("force", True), " to try it now.")`.

    It is a string, worded for a shell. Adding to it or putting it in an f-string keeps only that wording,
    so build longer text with `Hint(...)` or `joined`.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        hint = super().__new__(cls, "".join(map(Wording().word, parts)))
        hint.parts = parts
        return hint


def joined(separator: str, texts: Iterable[Part]) -> Hint:
    """Like `separator.join`, but it leaves out empty texts and keeps the parts of hints."""
    parts = [part for text in texts if text for part in (separator, text)]
    return Hint(*parts[1:])
