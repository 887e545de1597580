"""Take sources out of every commit of the space's own repository.

The new history is made and checked in a repository aside. The old one is whole until the last step.
"""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint, shell_word
from webspace.store import erasing, files
from webspace.store.history import unfinished
from webspace.store.layout import LEDGER
from webspace.store.purge_filter import Traces
from webspace.store.repository import NEUTRAL_ENVIRONMENT, OBJECT_ID, Repository

# These say where a remote was. They hold the old commits, and the next fetch makes them again.
_REMOTE_REFS = "refs/remotes/"
_REFS_TO_OLD_COMMITS = ("ORIG_HEAD", "AUTO_MERGE")
_FILES_ON_OLD_COMMITS = (
    "FETCH_HEAD",
    "COMMIT_EDITMSG",
    "objects/info/commit-graph",
    "objects/info/commit-graphs",
)
# git-filter-repo's callback for one file. It is one line, so that it can be pasted into any shell.
_WITHOUT_ROWS = (
    "return (filename, mode, value.insert_file_with_contents(b''.join("
    "line for line in value.get_contents_by_identifier(blob_id).splitlines(True) "
    "if not any(name in line for name in {ids}))) if filename in {ledgers} else blob_id)"
)


def commands_for(outer: Repository, traces: Traces, space: Path) -> list[str]:
    """What the owner of the repository around a space runs to purge it. Empty if it has no trace."""
    inside = (space / "source").relative_to(outer.work_tree).as_posix()
    # A branch that keeps a copy of the space's history has the space at its top.
    folders = list(dict.fromkeys([inside, "source"]))
    ledgers = [f"{folder}/index.jsonl" for folder in folders]
    paths = [path for path in paths_with(outer, traces) if path.startswith(_holding_traces(folders))]
    search = (
        "--all",
        "--full-history",
        "--format=%H",
        "--no-patch",
        "--no-textconv",
        "--no-ext-diff",
        "--text",
    )
    if not (paths or outer.run("log", *search, f'-G"id": ?"({"|".join(traces.ids)})"', "--", *ledgers)):
        return []
    marks = erasing.row_marks(traces.ids)
    if outer.uses_sha256():
        return _with_filter_branch(paths, ledgers, marks)
    callback = _WITHOUT_ROWS.format(ids=marks, ledgers=[*map(os.fsencode, ledgers)])
    command = [sys.executable, "-m", "git_filter_repo", "--force", "--file-info-callback", callback]
    if paths:
        command += ["--invert-paths", *(part for path in paths for part in ("--path", path))]
    return [" ".join(map(shell_word, command))]


def _with_filter_branch(paths: list[str], ledgers: list[str], marks: list[bytes]) -> list[str]:
    """git-filter-repo fails on SHA-256. git's own tool is slower, and keeps the old commits until told."""
    rows = shlex.join(part for mark in marks for part in ("-e", mark.decode()))
    script = (
        f"rm -f -- {shlex.join(paths)}; for f in {shlex.join(ledgers)}; do "
        f'if test -f "$f"; then grep -a -v -F {rows} <"$f" >"$f.new"; mv -- "$f.new" "$f"; fi; done'
    )
    return [
        f"git filter-branch --force --tag-name-filter cat --tree-filter {shell_word(script)} -- --all",
        'git for-each-ref --format="delete %(refname)" refs/original | git update-ref --stdin',
        "git reflog expire --expire=now --all",
        "git gc --prune=now",
    ]


def _holding_traces(source_folders: list[str]) -> tuple[str, ...]:
    spaces = (folder.removesuffix("source") for folder in source_folders)
    return tuple(f"{space}{name}/" for space in spaces for name in ("source", "verdicts"))


def places_of(repository: Repository, blobs: set[str]) -> list[str]:
    """Where git still has any of these: a path in some commit, or else the object's id."""
    answers = repository.run(
        "cat-file", "--batch-check", stdin="\n".join(filter(OBJECT_ID.fullmatch, blobs)).encode()
    )
    left = {line.split()[0] for line in answers.splitlines() if not line.endswith(" missing")}
    if not left:
        return []
    listed = (line.partition(" ") for line in repository.run("rev-list", "--objects", "--all").splitlines())
    paths = {blob: path for blob, _, path in listed if blob in left}
    return sorted({paths.get(blob, f"the object {blob}") for blob in left})


def remotes(repository: Repository) -> list[str]:
    return repository.run("remote").split()


def paths_with(repository: Repository, traces: Traces) -> list[str]:
    """The paths of their files, in any commit or in the index."""
    committed = repository.run("log", "--all", "-m", "--format=", "--name-only", "--no-renames", "-z")
    listed = [*committed.split("\0"), *repository.run("ls-files", "-z").split("\0")]
    return sorted({path.lstrip("\n") for path in listed if traces.has_file(path)})


def require_rewritable(repository: Repository) -> None:
    if state := unfinished(repository):
        raise _busy(f"git is in the middle of something ({state}).", "Finish or abort it")
    if repository.branch() is None:
        raise _busy("No branch is checked out.", "Switch to one")
    if repository.object_id("refs/stash"):
        raise _busy("A stash holds on to the old commits.", "Run `git stash pop` or `git stash drop`")
    if any((repository.git_dir / "worktrees").glob("*")):
        raise _busy(
            "Another work tree holds on to the old commits.", "Take it out with `git worktree remove`"
        )
    if (repository.git_dir / "shallow").exists():
        raise _busy("This clone has only part of the history.", "Run `git fetch --unshallow`")


class Rewrite:
    """The caller holds the space's lock."""

    def __init__(self, repository: Repository, traces: Traces, scratch: Path) -> None:
        """Make the new history in the empty folder `scratch`. The repository is only read."""
        self._repository = repository
        self._traces = traces
        self._aside = Repository(scratch / ".git", scratch)
        self._old = _refs(repository)
        self._kept = {name: commit for name, commit in self._old.items() if not name.startswith(_REMOTE_REFS)}
        self._borrow_history()
        self._filter()
        self._new = _refs(self._aside)
        self._verify()

    def changed_refs(self) -> list[str]:
        return [name for name, commit in self._kept.items() if self._new.get(name) != commit]

    def changed_commits(self) -> int:
        tips = [*self._kept.values(), *(f"^{commit}" for commit in self._new.values())]
        return int(self._aside.run("rev-list", "--count", "--stdin", stdin="\n".join(tips).encode()))

    def put_in_place(self) -> None:
        """Move every ref at once. If the new history then does not read back, move them back."""
        repository = self._repository
        pack = repository.git_dir / "objects/pack/pack"
        pack.parent.mkdir(exist_ok=True)
        self._aside.run("pack-objects", "--all", "--local", "--quiet", "--non-empty", str(pack))
        _set_refs(repository, self._old, self._new)
        try:
            repository.run("rev-list", "--objects", "--all", "--quiet")
        except BaseException:
            _set_refs(repository, self._new, self._old)
            raise

    def drop_old_history(self) -> None:
        """After this there is no way back."""
        repository = self._repository
        # Whatever else the user has staged stays staged.
        staged = filter(self._traces.has_file, repository.run("ls-files", "-z").split("\0"))
        listing = "\0".join([LEDGER, *staged]).encode()
        repository.run(
            "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD", stdin=listing
        )
        repository.run("update-index", "--clear-resolve-undo")  # the sides of past conflicts
        for name in _REFS_TO_OLD_COMMITS:
            repository.run("update-ref", "-d", name)
        for name in _FILES_ON_OLD_COMMITS:
            files.remove(repository.git_dir / name)
        for remote in remotes(repository):
            repository.attempt("symbolic-ref", "--delete", f"{_REMOTE_REFS}{remote}/HEAD")
        repository.run("reflog", "expire", "--expire=now", "--expire-unreachable=now", "--all")
        repository.run("repack", "-a", "-d", "-q", "--pack-kept-objects")
        repository.run("prune", "--expire=now")
        # A reftable keeps its old records until its tables are merged.
        repository.run("pack-refs", "--all")

    def _borrow_history(self) -> None:
        aside = self._aside
        aside.init()
        (aside.git_dir / "objects/info").mkdir(exist_ok=True)
        (aside.git_dir / "objects/info/alternates").write_bytes(
            os.fsencode(self._repository.git_dir / "objects")
        )
        _set_refs(aside, {}, self._kept)
        aside.run("config", "core.bare", "true")

    def _filter(self) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        no_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            [sys.executable, "-P", "-m", "webspace.store.purge_filter"],
            cwd=self._aside.git_dir,
            env=inherited | no_settings | NEUTRAL_ENVIRONMENT,
            input=json.dumps(asdict(self._traces)).encode(),
            capture_output=True,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise _failed(f"git-filter-repo could not rewrite the history: {cause}")

    def _verify(self) -> None:
        """Each branch must have lost the sources' files, and no file may differ but the ledger."""
        if left := paths_with(self._aside, self._traces):
            raise _failed(f"The rewritten history still has {left[0]}.")
        for name, commit in self._kept.items():
            if name not in self._new:
                raise _failed(f"The rewritten history lacks {name}.")
            listing = self._aside.run("diff-tree", "-r", "--name-only", "-z", commit, self._new[name])
            for path in filter(None, listing.split("\0")):
                if not (self._traces.has_file(path) or "source/index" in path):
                    raise _failed(f"The rewritten history would change {path} too.")


def _refs(repository: Repository) -> dict[str, str]:
    """Each ref and its object. One that is only another name for a ref is left out."""
    listing = repository.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
    return {parts[0]: parts[1] for parts in map(str.split, listing.splitlines()) if len(parts) == 2}


def _set_refs(repository: Repository, old: dict[str, str], new: dict[str, str]) -> None:
    """One transaction, which fails if a ref is no longer where `old` says."""
    none = "0" * 40
    lines = [f"update {name} {new.get(name, none)} {old.get(name, none)}\n" for name in old | new]
    repository.run("update-ref", "-m", "webspace", "--stdin", stdin="".join(lines).encode())


def _busy(message: str, step: str) -> WebspaceError:
    return WebspaceError("git_busy", f"{message} Nothing was purged.", f"{step}, and try again.")


def _failed(message: str) -> WebspaceError:
    hint = Hint("Nothing was changed. ", Command("check"), " names any damage to git.")
    return WebspaceError("git_error", message, hint)
