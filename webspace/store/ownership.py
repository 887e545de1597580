"""Whether the `.git` beside webspace.toml is the space's own repository, or the user's project."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from webspace.store.layout import MANIFEST
from webspace.store.repository import Repository

#: The committer of all that webspace commits. A clone of a space is recognised by it.
COMMITTER_EMAIL = "webspace@localhost"
#: A file in the git folder, which records that webspace made the repository or has recognised it.
OWNED = "webspace/owned"
#: The line of `info/attributes` that every release has written in the repositories that it made.
LEDGER_ATTRIBUTE = "/source/index.jsonl diff=ledger\n"

_BY_WEBSPACE = ("-F", f"--committer=<{COMMITTER_EMAIL}>")
_TIPS_TRIED = 3


def is_own(repository: Repository) -> bool:
    """For a repository that has no `OWNED` file yet."""
    # The ledger names versions by SHA-1, so a space that was converted is read like any outer repository.
    if repository.uses_sha256():
        return False
    attributes = repository.git_dir / "info/attributes"
    if attributes.is_file() and LEDGER_ATTRIBUTE.strip().encode() in attributes.read_bytes():
        return True
    if repository.head()[0]:
        return _is_clone_of_a_space(repository)
    # HEAD is damaged, or there is no commit yet. Look from a stand-in HEAD at where the real one last was.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "commondir").write_bytes(os.fsencode(f"{repository.git_dir}\n"))
        stand_in = Repository(Path(folder), repository.work_tree)
        for tip in repository.reflog("HEAD")[:_TIPS_TRIED]:
            Path(folder, "HEAD").write_bytes(f"{tip}\n".encode())
            if stand_in.head()[0]:
                return _is_clone_of_a_space(stand_in)
    return False


def _is_clone_of_a_space(repository: Repository) -> bool:
    """A project that merged a space in has webspace's commits too, but not on its line of first parents."""

    def has_commit(*options: str) -> bool:
        return bool(repository.attempt("rev-list", "-1", *_BY_WEBSPACE, *options, "HEAD", "--")[1])

    if not (repository.object_id(f"HEAD:{MANIFEST}") and has_commit("--first-parent")):
        return False
    if has_commit("--first-parent", "--max-parents=0") or (repository.git_dir / "shallow").exists():
        return True
    # The first commit is someone else's. Either the space was rebased onto it, which leaves no first
    # commit by webspace anywhere, or this is a project that release 0.1.0 mistook for its own.
    return not has_commit("--max-parents=0")
