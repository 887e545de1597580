"""Read a repository through GitPython: old versions, commits and trees.

GitPython is slow to import, so a plain fetch and `list` never come here. Its `Repo` is avoided, because it
leaks processes in a long-running server. Each reader keeps at most one git running, and `close` ends it.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webspace.store.repository import NEUTRAL_SETTINGS, OBJECT_ID, Repository, git_failed, require_git


@dataclass(frozen=True)
class Commit:
    id: str
    time: str
    author: str
    subject: str


class Reader:
    """Paths are relative to the space at `root`, which may lie deep inside the repository."""

    def __init__(self, repository: Repository, root: Path) -> None:
        require_git()
        from git import Git

        self._prefix = "".join(f"{part}/" for part in root.relative_to(repository.work_tree).parts)
        self._lock = threading.Lock()
        self._git = Git(repository.work_tree)
        self._git.update_environment(**repository.environment())
        self._git.set_persistent_git_options(c=NEUTRAL_SETTINGS, literal_pathspecs=True)

    def blob(self, blob: str) -> bytes | None:
        if not OBJECT_ID.fullmatch(blob):
            return None
        with self._lock:
            # A git that has died answers as if the object were missing, so ask a new one too.
            for _ in range(2 if self._git.cat_file_all else 1):
                with suppress(ValueError, OSError):
                    _, kind, size, data = self._git.get_object_data(blob)
                    if len(data) == size:
                        return data if kind in ("blob", b"blob") else None
                self._git.clear_cache()
        return None

    def blobs_present(self, blobs: Iterable[str]) -> set[str]:
        return {blob for blob in blobs if self.blob(blob) is not None}

    def object_id(self, name: str) -> str | None:
        if not name.isprintable():
            return None
        return self._output("rev_parse", "--quiet", "--verify", "--end-of-options", name).strip() or None

    def blob_at(self, revision: str, file: str) -> str | None:
        return self.object_id(f"{revision}:{self._prefix}{file}")

    def file_at(self, revision: str, file: str) -> bytes | None:
        return self.blob(self.blob_at(revision, file) or "")

    def sources_at(self, commit: str) -> dict[str, str]:
        """The files under `source/` in a commit, and their ids."""
        listing = self._output("ls_tree", "-r", "-z", commit, "--", f"{self._prefix}source")
        entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
        return {path.removeprefix(self._prefix): about.split()[2] for about, _, path in entries}

    def last_change(self, file: str) -> str | None:
        return self._output("rev_list", "-1", "HEAD", "--", self._prefix + file).strip() or None

    def commits(self, limit: int | None) -> list[Commit]:
        """The commits that touch the space, newest first."""
        if not self.object_id("HEAD"):
            return []
        options = (f"--max-count={-1 if limit is None else limit}", "--format=%H%x00%aI%x00%an%x00%s")
        listing = self._output("rev_list", *options, "HEAD", "--", *filter(None, [self._prefix]), check=True)
        return [Commit(*line.split("\0", 3)) for line in listing.split("\n") if "\0" in line]

    def unmerged(self) -> dict[str, str]:
        """Each path in conflict, and the id of the incoming side if it has one."""
        listing = self._output("ls_files", "--unmerged", "-z", check=True)
        entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
        return {path: about.split()[1] for about, _, path in entries}

    def is_whole(self) -> bool:
        return self._run("rev_list", "--objects", "--quiet", "--all")[0] == 0

    def close(self) -> None:
        with self._lock:
            self._git.clear_cache()

    def _output(self, command: str, *arguments: str, check: bool = False) -> str:
        """What git printed. If it failed: an error with `check`, and otherwise nothing."""
        status, output, complaints = self._run(command, *arguments)
        if status and check:
            raise git_failed(command.replace("_", "-"), status, complaints)
        return "" if status else os.fsdecode(output)

    def _run(self, command: str, *arguments: str) -> tuple[int, bytes, str]:
        done: tuple[int, bytes, str] = getattr(self._git, command)(
            *arguments, with_extended_output=True, with_exceptions=False, stdout_as_string=False
        )
        return done
