"""What a dialect is: one program's or one style's way of citing."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.notes.library import Library
from webspace.notes.model import FILLER, Link, NoteBlock, Skipped
from webspace.notes.references.entries import Entry
from webspace.notes.references.index import References

#: Marks, in the order in which they stand, each with its block.
Marks = Iterator[tuple[NoteBlock, Link]]


@dataclass
class Draft:
    """A report while it is being read."""

    text: str
    #: None if it is in no file.
    path: Path | None
    library: Library
    blocks: list[NoteBlock]
    references: References
    skipped: list[Skipped]

    @property
    def prose(self) -> list[NoteBlock]:
        return [block for block in self.blocks if not block.is_reference]

    def find(
        self, pattern: re.Pattern[str], *, in_footnotes: bool = False
    ) -> Iterator[tuple[NoteBlock, re.Match[str]]]:
        """Each match in the prose. Code, links and the marks of earlier dialects are masked."""
        for block in self.blocks:
            if not block.is_reference or (in_footnotes and block.footnote):
                yield from ((block, match) for match in pattern.finditer(block.masked()))

    def entries_in(self, name: str) -> list[Entry]:
        """The works of a bibliography file that the report names. If it is missing, each mark says so."""
        if self.path is None or not os.path.isfile(self.path.parent / name):
            return []
        try:
            return self.library.bibliography.entries_in(self.path.parent / name)
        except WebspaceError as error:
            self.skip_file(f"{name} was not read. {error.message} {error.hint}")
            return []

    def skip_file(self, message: str) -> None:
        self.skipped.append(Skipped("missing_file", 1, message))

    def count_numbered_marks(self) -> int:
        """How many marks that are numbers the earlier dialects have found."""
        return sum(link.label.isdecimal() for block in self.prose for link in block.links)


@dataclass(frozen=True)
class Example:
    report: str
    #: The text of every claim in it, with its addresses.
    claims: Mapping[str, list[str]]
    #: Other files in its folder, by name.
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Dialect:
    """Each step is optional. Every dialect sees every report, because reports are pasted together."""

    name: str
    #: The tests read each one back.
    examples: tuple[Example, ...]
    #: Mends the text before Markdown is parsed. It must keep every line in its place.
    repair: Callable[[str], str] = str
    #: Gives the address that a link really cites.
    address: Callable[[str], str] = str
    #: Gives references that are not in the report's own lists.
    entries: Callable[[Draft], Iterable[Entry]] = lambda draft: ()
    #: Finds its marks. One that has neither `url` nor `entry` is joined to the entry that has its `label`.
    marks: Callable[[Draft], Iterable[tuple[NoteBlock, Link]]] = lambda draft: ()


def with_lines_of(match: re.Match[str], replacement: str) -> str:
    """For `repair`: a replacement that has as many lines as what it replaces."""
    return replacement + f"\n{FILLER}" * match[0].count("\n")
