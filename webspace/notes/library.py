"""What reading a report needs to know of the space."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from webspace.notes.files import read_note
from webspace.notes.references.entries import Entry
from webspace.notes.references.index import References


class Library(Protocol):
    def is_known(self, address: str) -> bool:
        """Whether a relative path or an `@key` names a source or a work."""

    @property
    def bibliography(self) -> Bibliography: ...


class Bibliography(Protocol):
    @property
    def references(self) -> References:
        """The space's works, each labelled `@key`."""

    def entries_in(self, path: Path) -> list[Entry]:
        """The works of a bibliography file, each labelled `@key`."""

    def read_file(self, path: Path) -> str:
        """The text of a file that a report names, if the caller may read it."""


class NoBibliography:
    references = References([])

    def entries_in(self, path: Path) -> list[Entry]:
        return []

    def read_file(self, path: Path) -> str:
        return read_note(path)


class NoLibrary:
    """For reading outside a space. It knows no source and no work."""

    bibliography = NoBibliography()

    def is_known(self, address: str) -> bool:
        return False
