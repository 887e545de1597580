"""Read a repository through GitPython: old versions, commits and trees.

GitPython is slow to import, so a plain fetch and `list` never come here. Its `Repo` is avoided, because it
leaks processes in a long-running server. Each reader keeps at most one git running, and `close` ends it.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webspace.store import objects
from webspace.store.layout import LEDGER
from webspace.store.repository import (
    NEUTRAL_ENVIRONMENT,
    NEUTRAL_SETTINGS,
    OBJECT_ID,
    Repository,
    git_failed,
    require_git,
)
from webspace.store.sha256 import Sha256Blobs

_RAW_OUTPUT = {"with_extended_output": True, "with_exceptions": False, "stdout_as_string": False}
_MISSES_PER_PROCESS = 50
# How many merged branches `versions_of` can follow at once without repeating itself.
_LINES_OF_DESCENT = 8


@dataclass(frozen=True)
class Commit:
    id: str
    time: str
    author: str
    subject: str


@dataclass(frozen=True)
class Reachable:
    """The objects that the repository's branches and tags lead to."""

    present: set[str]
    missing: set[str]
    #: Why git could not follow them all, or "".
    complaint: str


class Reader:
    """Paths are relative to the space at `root`, which may lie deep inside the repository.

    A file's content is named by its SHA-1 id, as in the ledger, even if the repository uses SHA-256.
    """

    def __init__(self, repository: Repository, root: Path) -> None:
        require_git()
        from git import Git

        self._prefix = "".join(f"{part}/" for part in root.relative_to(repository.work_tree).parts)
        self._repository = repository
        self._lock = threading.Lock()
        self._misses = 0
        self._git = Git(repository.work_tree)
        self._git.update_environment(**repository.environment(), **NEUTRAL_ENVIRONMENT)
        self._git.set_persistent_git_options(c=NEUTRAL_SETTINGS, literal_pathspecs=True)

    def blob(self, blob: str) -> bytes | None:
        """The content with this id. Whatever else git may have under that name counts as missing."""
        if not OBJECT_ID.fullmatch(blob):
            return None
        data: bytes | None
        if self._sha256:
            data = self._sha256.content(blob) if self.blobs_present([blob]) else None
        elif objects.is_damaged(objects.loose_path(self._repository.git_dir, blob)):
            # A pack may have it too. The running git is not asked, as a wrong size would leave both waiting.
            data = self._git.cat_file("blob", blob, **_RAW_OUTPUT, strip_newline_in_stdout=False)[1]
        else:
            data = self._from_running_git(blob)
        return data if data is not None and objects.blob_id(data) == blob else None

    def blobs_present(self, blobs: Iterable[str]) -> set[str]:
        if self._sha256 is None:
            return {blob for blob in blobs if self.blob(blob) is not None}
        wanted = set(blobs)
        if not all(blob in self._sha256 for blob in wanted):
            self._sha256.sha1_ids(self._sources_ever_committed())
        return {blob for blob in wanted if blob in self._sha256}

    def object_id(self, name: str) -> str | None:
        if not name.isprintable():
            return None
        return self._output("rev_parse", "--quiet", "--verify", "--end-of-options", name).strip() or None

    def blob_at(self, revision: str, file: str) -> str | None:
        found = self.object_id(f"{revision}:{self._prefix}{file}")
        return found and self._as_sha1([found])[0]

    def file_at(self, revision: str, file: str) -> bytes | None:
        return self.blob(self.blob_at(revision, file) or "")

    def files_at(self, commit: str, folder: str = ".") -> dict[str, str]:
        """The files under a folder in a commit, and their ids."""
        listing = self._output("ls_tree", "-r", "-z", commit, "--", self._prefix + folder)
        entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
        found = {path.removeprefix(self._prefix): about.split()[2] for about, _, path in entries}
        return dict(zip(found, self._as_sha1(list(found.values())), strict=True))

    def versions_of(self, file: str, *tips: str) -> Iterator[bytes]:
        """The versions of a file up to `tips`. One that a later version begins with is left out."""
        path = self._prefix + file
        options = ("--objects", "--full-history", "--ignore-missing", "--missing=allow-any")
        listing = os.fsdecode(self._run("rev_list", *options, *tips, "--", path)[1])
        longest: deque[bytes] = deque(maxlen=_LINES_OF_DESCENT)
        for blob, _, name in (line.partition(" ") for line in listing.split("\n")):
            data = self.blob(self._as_sha1([blob])[0]) if name == path else None
            if data and not any(later.startswith(data) for later in longest):
                longest.append(data)
                yield data

    def is_ancestor(self, commit: str) -> bool:
        return self._run("merge_base", "--is-ancestor", commit, "HEAD")[0] == 0

    def first_commit(self) -> str | None:
        return self._output("rev_list", "-1", "--first-parent", "--max-parents=0", "HEAD", "--") or None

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

    def reachable(self) -> Reachable:
        options = ("--objects", "--no-object-names", "--missing=print", "--all")
        status, output, complaints = self._run("rev_list", *options)
        listed = output.decode().split()
        missing = {name[1:] for name in listed if name.startswith("?")}
        # git stops at a commit that it cannot read, and names it only in its complaint.
        blamed = filter(OBJECT_ID.fullmatch, complaints.replace("'", " ").split()) if status else ()
        missing |= {name for name in blamed if self._run("cat_file", "-e", name)[0]}
        complaint = (complaints.strip().partition("\n")[0] or f"status {status}") if status else ""
        return Reachable({name for name in listed if not name.startswith("?")}, missing, complaint)

    def close(self) -> None:
        with self._lock:
            self._git.clear_cache()

    @cached_property
    def _sha256(self) -> Sha256Blobs | None:
        return Sha256Blobs(self._repository) if self._repository.uses_sha256() else None

    def _as_sha1(self, git_ids: list[str]) -> list[str]:
        return self._sha256.sha1_ids(git_ids) if self._sha256 else git_ids

    def _sources_ever_committed(self) -> list[str]:
        folder = f"{self._prefix}source/"
        tips = ("--all", "--ignore-missing", "MERGE_HEAD")
        listing = self._output("rev_list", "--objects", "--full-history", *tips, "--", folder)
        named = (line.partition(" ") for line in listing.split("\n"))
        return [
            git_id for git_id, _, path in named if path.startswith(folder) and path != self._prefix + LEDGER
        ]

    def _from_running_git(self, blob: str) -> bytes | None:
        with self._lock:
            # A git that has died gives no answer at all, so a new one is asked too.
            for _ in range(2):
                try:
                    _, _, size, data = self._git.get_object_data(blob)
                    if len(data) == size:
                        return data
                except (ValueError, OSError) as error:
                    # Nobody reads git's complaints, so it is restarted before they can fill their pipe.
                    self._misses += 1
                    if f"{blob} missing" in str(error) and self._misses % _MISSES_PER_PROCESS:
                        return None
                self._git.clear_cache()
        return None

    def _output(self, command: str, *arguments: str, check: bool = False) -> str:
        """What git printed. If it failed: an error with `check`, and otherwise nothing."""
        status, output, complaints = self._run(command, *arguments)
        if status and check:
            raise git_failed(command.replace("_", "-"), status, complaints)
        return "" if status else os.fsdecode(output)

    def _run(self, command: str, *arguments: str) -> tuple[int, bytes, str]:
        done: tuple[int, bytes, str] = getattr(self._git, command)(*arguments, **_RAW_OUTPUT)
        return done
