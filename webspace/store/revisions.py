"""Read files as they were at a commit, from whichever repository holds them. Nothing is written."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from webspace.store.repository import Repository


@dataclass(frozen=True)
class Revision:
    repository: Repository
    commit: str

    @classmethod
    def around(cls, path: Path, name: str) -> Revision | None:
        """The commit of this name in the repository whose work tree has `path`, if there is one."""
        top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
        return cls.of(Repository(top / ".git", top), name) if top else None

    @classmethod
    def of(cls, repository: Repository, name: str) -> Revision | None:
        if not name.isprintable():
            return None
        asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        status, output, _ = repository.attempt(*asked)
        return None if status else cls(repository, output.decode().strip())

    def seconds(self) -> float:
        """When it was committed. git keeps only whole seconds."""
        return float(self.repository.run("rev-list", "-1", "--timestamp", self.commit, "--").split()[0])

    def read(self, path: Path) -> bytes | None:
        """The file as it was, or None if the commit does not have it."""
        if not path.is_relative_to(self.repository.work_tree):
            return None
        name = path.relative_to(self.repository.work_tree).as_posix()
        status, output, _ = self.repository.attempt("cat-file", "blob", f"{self.commit}:{name}")
        return None if status else output

    def files_under(self, folder: Path) -> list[Path]:
        top = self.repository.work_tree
        if not folder.is_relative_to(top):
            return []
        asked = ("ls-tree", "-r", "-z", "--name-only", "--full-tree", self.commit)
        names = os.fsdecode(self.repository.attempt(*asked)[1]).split("\0")
        paths = (top / name for name in names if name)
        return [path for path in paths if path.is_relative_to(folder) and ".." not in path.parts]
