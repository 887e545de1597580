"""A space's git history: where it lives, and committing to it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from webspace import clock
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.programs import find_program
from webspace.store import files, objects, ownership, packing, user_git, vetting
from webspace.store.layout import LEDGER, PRIVATE, PRIVATE_SOURCES, Layout
from webspace.store.private import PrivateFolder
from webspace.store.reading import Commit, Reader
from webspace.store.repository import REFTABLE, Repository

_NAME, _EMAIL = "webspace", ownership.COMMITTER_EMAIL
_COMMITTER = {"GIT_COMMITTER_NAME": _NAME, "GIT_COMMITTER_EMAIL": _EMAIL}
_FALLBACK_AUTHOR = {"GIT_AUTHOR_NAME": _NAME, "GIT_AUTHOR_EMAIL": _EMAIL}
# git never checks out a path named .git, so a repository smuggled into a clone cannot carry this.
_MADE_HERE = "webspace/.git"
_AT_WORK = "webspace/committing"
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
_LOCK_PATIENCE_SECONDS = 2
_STALE_LOCK_SECONDS = 600


class History:
    """Call the methods that write only while holding the space's lock."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._own = Repository(layout.root / ".git", layout.root)
        self._found: Repository | None = None
        #: Has the versions of private sources. None in a store's public view.
        self.private: PrivateFolder | None = PrivateFolder(layout)
        self._readers: dict[Repository, Reader] = {}

    def repository(self) -> Repository | None:
        """The repository that webspace may write to, if there is one yet."""
        if self._found is None or not self._found.git_dir.is_dir():
            self._found = self._find()
        return self._found

    def look_again(self) -> None:
        """Forget what `repository` found. A pull in the outer repository may have changed its folder."""
        self._found = None

    def outer(self) -> Repository | None:
        """The repository whose work tree holds the space. Only ever read, unless it is the space's own."""
        root = self._layout.root
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        return Repository(top / ".git", top) if top else None

    def readable(self) -> list[Repository]:
        return list(dict.fromkeys(filter(None, (self.repository(), self.outer()))))

    def reader(self, repository: Repository) -> Reader:
        if repository not in self._readers:
            self._readers.setdefault(repository, Reader(repository, self._layout.root))
        return self._readers[repository]

    def readers(self) -> list[Reader]:
        return [self.reader(repository) for repository in self.readable()]

    def create(self) -> Repository:
        # Built aside and renamed, so that a crash cannot leave half a repository.
        files.remove(self._layout.path(f"{PRIVATE}/new-git"))
        scratch = self._layout.folder(f"{PRIVATE}/new-git")
        new = Repository(scratch / ".git", scratch)
        new.init()
        configure(new)
        (new.git_dir / "info").mkdir()
        (new.git_dir / "info/attributes").write_bytes(ownership.LEDGER_ATTRIBUTE.encode())
        (new.git_dir / "hooks").mkdir()
        _touch(new.git_dir / _MADE_HERE)
        _touch(new.git_dir / ownership.OWNED)
        user_git.trust(self._layout, new.git_dir)
        home = self._layout.path(f"{PRIVATE}/git") if self.outer() else self._own.git_dir
        new.git_dir.rename(home)
        scratch.rmdir()
        return Repository(home, self._layout.root)

    def read_blob(self, blob: str) -> bytes | None:
        if self.private and (kept := self.private.read_version(blob)) is not None:
            return kept
        found = (reader.blob(blob) for reader in self.readers())
        return next((data for data in found if data is not None), None)

    def blobs_in(self, revision: str) -> set[str] | None:
        """The ids of the files under `source/` in a commit, or None if there is no such commit."""
        for reader in self.readers():
            if commit := reader.object_id(f"{revision}^{{commit}}"):
                return set(reader.files_at(commit, "source").values())
        return None

    def commits(self, limit: int | None = None) -> list[Commit]:
        repository = self.repository() or self.outer()
        return self.reader(repository).commits(limit) if repository else []

    def commit(
        self, repository: Repository, paths: Iterable[str], message: str, *, merging: bool = False
    ) -> None:
        """Commit these paths as they are on disk, and nothing else that the user may have staged."""
        if not merging and (state := unfinished(repository)):
            raise WebspaceError(
                "git_busy",
                f"The space's repository is in the middle of something ({state}).",
                Hint("Finish or abort it; ", Command("check", repair=True), " settles a merge."),
            )
        self.clear_locks(repository)
        head, old_tree = repository.head()
        if head is None and not repository.is_unborn():
            raise _damaged("git cannot read the newest commit of the space's history.")
        at_work = repository.git_dir / _AT_WORK
        _touch(repository.git_dir / ownership.OWNED)
        _touch(at_work)
        parents = ["-p", head] if head else []
        if merging:
            self.stage(repository, paths)
            parents += ["-p", repository.run("rev-parse", "MERGE_HEAD")]
            _advance(repository, head, [repository.run("write-tree"), *parents], message)
            repository.run("merge", "--quit")
        elif (tree := self._stage_and_build(repository, head, sorted(set(paths)))) != old_tree:
            _advance(repository, head, [tree, *parents], message)
        at_work.unlink()

    def store_again(self, repository: Repository, path: Path) -> None:
        """Make sure that git can give this file's content back, even if its own copy is damaged."""
        data = path.read_bytes()
        blob = objects.blob_id(data)
        if not repository.holds(blob, blob):
            objects.write_blob(repository.git_dir, data)
            if not repository.holds(blob, blob):
                raise _damaged(f"git cannot keep a copy of {path.name}, so the file was left as it is.")

    def clear_locks(self, repository: Repository) -> None:
        _wait_for_locks(repository, left_by_us=(repository.git_dir / _AT_WORK).exists())

    def commit_blobs(self, repository: Repository, blobs: Mapping[str, str], message: str) -> None:
        """Commit objects that git already has under these paths, leaving the index and the files alone."""
        head, at_work = repository.head()[0], repository.git_dir / _AT_WORK
        self.clear_locks(repository)
        _touch(at_work)
        tree = _tree_with(repository, head, _index_info(blobs))
        _advance(repository, head, [tree, *(["-p", head] if head else [])], message)
        at_work.unlink()

    def stage(self, repository: Repository, paths: Iterable[str]) -> dict[str, str]:
        """Store and stage these files. Gives each one's id, or "" if it is gone."""
        blobs = dict.fromkeys(paths, "")
        present = [path for path in blobs if self._layout.path(path).is_file()]
        listing = os.fsencode("".join(f"{path}\n" for path in present))
        effort = packing.loose_compression(self._layout.path(LEDGER))
        hashed = repository.run(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing, env=effort
        )
        blobs.update(zip(present, hashed.split(), strict=True))
        repository.run("update-index", "-z", "--index-info", stdin=_index_info(blobs))
        return blobs

    def tracked_private_files(self) -> list[str]:
        """The files of the private folder that a repository tracks, so that no .gitignore hides them."""
        folder = self._layout.root / PRIVATE_SOURCES
        tracked: list[str] = []
        for repository in self.readable() if find_program("git") else ():
            listing = repository.attempt("ls-files", "-z", "--", str(folder))[1]
            tracked += filter(None, os.fsdecode(listing).split("\0"))
        return tracked

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def _find(self) -> Repository | None:
        private = Repository(self._layout.path(f"{PRIVATE}/git"), self._layout.root)
        if private.git_dir.exists():
            if not (private.git_dir / _MADE_HERE).is_file():
                raise WebspaceError(
                    "unsafe_path",
                    f"{PRIVATE}/git came with this space, and its settings could run any program.",
                    f"Move {PRIVATE}/git out of the space; webspace then starts a history of its own.",
                )
            vetting.require_contained(private)
            return private
        if self._own.git_dir.is_symlink() or not self._own.git_dir.is_dir():
            return None
        if not (self._own.git_dir / ownership.OWNED).is_file():
            vetting.require_no_pipes(self._own)
            if not ownership.is_own(self._own):
                _require_readable(self._own)
                return None
        vetting.require_contained(self._own)
        return self._own

    def _stage_and_build(self, repository: Repository, head: str | None, paths: list[str]) -> str:
        """Stage the files and build the new tree. Each is slow in a large space, so both run at once."""
        with ThreadPoolExecutor(1) as aside:
            staging = aside.submit(self.stage, repository, paths)
            on_disk = {path: self._layout.path(path) for path in paths}
            expected = {
                path: files.digest(file).blob if file.is_file() else "" for path, file in on_disk.items()
            }
            tree = _tree_with(repository, head, _index_info(expected))
        staged = staging.result()
        return tree if staged == expected else _tree_with(repository, head, _index_info(staged))


def try_a_commit() -> None:
    """Commit a file in a scratch folder and read it back. A git that runs may still be unable to."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="webspace-") as folder:
        history = History(Layout(Path(folder)))
        Path(folder, "probe").write_bytes(b"probe")
        repository = history.create()
        history.commit(repository, ["probe"], "Try a commit")
        if not repository.holds("HEAD:probe", objects.blob_id(b"probe")):
            raise WebspaceError(
                "git_error", "git does not give back what was committed.", "Install it again."
            )


def configure(repository: Repository) -> None:
    repository.run("config", "core.quotepath", "false")
    repository.run("config", "diff.ledger.textconv", user_git.LEDGER_IN_BRIEF)


def _require_readable(repository: Repository) -> None:
    """Starting a second history beside a damaged one would hide the damage."""
    # A reftable's log is read by git, which gives nothing if the commits are damaged.
    had_commits = repository.uses_reftable() or repository.reflog("HEAD")
    if had_commits and not repository.is_unborn() and repository.head()[0] is None:
        raise WebspaceError(
            "git_error",
            ".git is damaged. webspace cannot tell whether it is this space's own, so it leaves it alone.",
            "`git fsck` names the damage. Mend it with git, or replace .git with that of a new clone.",
        )


def _damaged(message: str) -> WebspaceError:
    return WebspaceError("git_error", message, Hint("Run ", Command("check", repair=True), "."))


def unfinished(repository: Repository) -> str | None:
    return next((name for name in _UNFINISHED if repository.has_state(name)), None)


def _index_info(blobs: Mapping[str, str]) -> bytes:
    """What `update-index --index-info` reads. A path with no blob is deleted."""
    entries = {path: f"100644 {blob}" if blob else f"0 {'0' * 40}" for path, blob in blobs.items()}
    return os.fsencode("".join(f"{entry}\t{path}\0" for path, entry in entries.items()))


def _advance(repository: Repository, head: str | None, tree_and_parents: list[str], message: str) -> None:
    commit = _commit_tree(repository, tree_and_parents, message)
    repository.run("update-ref", "-m", "webspace", "HEAD", commit, head or "", env=_COMMITTER)


def _tree_with(repository: Repository, head: str | None, entries: bytes) -> str:
    index = repository.git_dir / "webspace" / f"index-{os.getpid()}"
    for leftover in index.parent.glob("index-*"):
        leftover.unlink(missing_ok=True)
    aside = {"GIT_INDEX_FILE": str(index)}
    if head:
        repository.run("read-tree", head, env=aside)
    repository.run("update-index", "-z", "--index-info", stdin=entries, env=aside)
    tree = repository.run("write-tree", "--missing-ok", env=aside)
    index.unlink()
    return tree


def _commit_tree(repository: Repository, arguments: list[str], message: str) -> str:
    text = message.encode(errors="replace") + b"\n"
    with suppress(WebspaceError):
        return repository.run("commit-tree", *arguments, stdin=text, env=_COMMITTER)
    return repository.run("commit-tree", *arguments, stdin=text, env=_COMMITTER | _FALLBACK_AUTHOR)


def _wait_for_locks(repository: Repository, left_by_us: bool) -> None:
    """Wait for git's lock files to go. Remove those that are old, or that our own killed git left."""
    git_dir = repository.git_dir
    locks = [git_dir / "index.lock", git_dir / "HEAD.lock", *(git_dir / "refs/heads").rglob("*.lock")]
    locks += (git_dir / REFTABLE).glob("*.lock")
    give_up = clock.monotonic() + _LOCK_PATIENCE_SECONDS
    while (held := [lock for lock in locks if lock.exists()]) and clock.monotonic() < give_up:
        clock.sleep(0.05)
    for lock in held:
        with suppress(FileNotFoundError):
            if not left_by_us and abs(clock.now() - lock.stat().st_mtime) < _STALE_LOCK_SECONDS:
                raise WebspaceError(
                    "git_busy",
                    f"Another git process holds {lock}.",
                    "Let it finish, or delete that file if none is running.",
                )
            lock.unlink()


def _touch(path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.touch()
