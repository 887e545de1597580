"""A key that two clones gave to different works. After their merge nobody can tell which a note means."""

from __future__ import annotations

from dataclasses import dataclass

from webspace.context.works.work import Work
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.terminal import one_line


@dataclass(frozen=True)
class KeyClash:
    key: str
    #: The earliest first. Each has another `key` until the clash is settled.
    works: tuple[Work, ...]

    @property
    def message(self) -> str:
        named = " and ".join(f'"{one_line(work.title, 100)}" (@{work.key})' for work in self.works)
        return f"The key {self.key} is ambiguous: clones that were merged gave it to {named}."

    @property
    def hint(self) -> Hint:
        return Hint(
            "Correct the notes that mean one of them, then give the key to the other: ",
            Command("edit", "SOURCE", key=self.key),
            ".",
        )

    def error(self) -> WebspaceError:
        return WebspaceError("ambiguous_source", self.message, self.hint)
