"""Mend the space's own repository. No commit that git can still read is rewritten."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from webspace.store import files, objects
from webspace.store.git_damage import PACKED_REF, GitDamage
from webspace.store.history import History, configure
from webspace.store.layout import LEDGER, Layout
from webspace.store.recovered import Recovered
from webspace.store.repository import OBJECT_ID, REFTABLE, Repository

LOST = (
    "Nothing in this space can replace it. Copy it from a clone or a backup; "
    "`git fetch --refetch` does so from a remote."
)
_TAKEN_OUT = "Took the damaged file out."
_DROP_STALE_LOG_ENTRIES = (
    "reflog",
    "expire",
    "--stale-fix",
    "--expire=never",
    "--expire-unreachable=never",
    "--all",
)
_SETTINGS = b"[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
_REFTABLE_SETTINGS = (
    b"[core]\n\trepositoryformatversion = 1\n\tbare = false\n[extensions]\n\trefStorage = reftable\n"
)
# Hashing an earlier ledger takes as long as reading it, so only the latest are tried.
_LEDGER_BYTES_TRIED = 2**31


class GitRepair:
    """The caller holds the space's lock."""

    def __init__(
        self, layout: Layout, history: History, repository: Repository, recovered: Recovered
    ) -> None:
        self._layout = layout
        self._history = history
        self._repository = repository
        self._git_dir = repository.git_dir
        self._recovered = recovered
        #: What was done about each file of the git folder.
        self.actions: dict[Path, str] = {}

    def make_usable(self) -> None:
        """Leave git with a HEAD that it can read and an index, so that it can commit again."""
        damage = self._look()
        for folder in damage.missing_folders():
            folder.mkdir()
            self.actions[folder] = "Made it."
        if self._git_dir / "HEAD" in damage.bad_refs():
            self._mend_head()
        for path in damage.bad_settings():
            self._mend_settings(path)
        self._history.clear_locks(self._repository)
        for path in damage.bad_objects():
            self._recovered.move(path)
            self.actions[path] = _TAKEN_OUT
        for path in damage.bad_packs():
            self._mend_pack(path.with_suffix(".pack"))
        if (packed := self._git_dir / "packed-refs") in damage.bad_refs():
            self.actions[packed] = f"Kept its whole lines. The old file is {self._recovered.copy(packed)}."
            files.replace(packed, b"".join(PACKED_REF.findall(packed.read_bytes())))
        # An index that is whole can make the newest trees again.
        if self.actions and not damage.bad_index():
            self._repository.attempt("write-tree", "--missing-ok")
        mend_refs = self._mend_reftable if self._repository.uses_reftable() else self._mend_refs
        moved_back = mend_refs(damage)
        if moved_back or damage.bad_index():
            self._rebuild_index()
        if self.actions:
            self._history.close()

    def restore_objects(self, versions: Iterable[str]) -> None:
        """Store missing blobs again from wherever their content survives."""
        missing = self._look(versions).missing_objects()
        if not missing:
            return
        for data in self._surviving_content(missing):
            objects.write_blob(self._git_dir, data)
            missing.discard(blob := objects.blob_id(data))
            self.actions[objects.loose_path(self._git_dir, blob)] = "Stored it again from a whole copy."
        self.actions |= {objects.loose_path(self._git_dir, lost): LOST for lost in missing}

    def _look(self, versions: Iterable[str] = ()) -> GitDamage:
        return GitDamage(self._repository, self._history.reader(self._repository), versions)

    def _mend_head(self) -> None:
        """Point HEAD at the branch whose reflog ends where HEAD's does."""
        if self._repository.uses_reftable():
            files.replace(self._git_dir / "HEAD", b"ref: refs/heads/.invalid\n")  # as git writes it
            self.actions[self._git_dir / "HEAD"] = "Wrote it again."
            return
        logs = self._git_dir / "logs"
        logged = [path.relative_to(logs).as_posix() for path in (logs / "refs/heads").rglob("*")]
        loose = [path.relative_to(self._git_dir).as_posix() for path in self._look().loose_refs()]
        branches = {name for name in logged if (logs / name).is_file()}
        branches |= {name for name in loose if name.startswith("refs/heads/")}
        last = self._repository.reflog("HEAD")[:1]
        log = (logs / "HEAD").read_text("utf-8", "replace") if (logs / "HEAD").is_file() else ""
        switched = [f"refs/heads/{name}" for name in re.findall(r"\tcheckout: moving from \S+ to (\S+)", log)]

        def likelihood(name: str) -> tuple[bool, ...]:
            return self._repository.reflog(name)[:1] == last, [name] == switched[-1:], name.endswith("/main")

        branch = max(sorted(branches), key=likelihood, default="refs/heads/main")
        files.replace(self._git_dir / "HEAD", f"ref: {branch}\n".encode())
        self.actions[self._git_dir / "HEAD"] = f"Pointed it at {branch}."

    def _mend_settings(self, path: Path) -> None:
        kept = f" The old file is {self._recovered.copy(path)}." if path.is_file() else ""
        files.replace(path, _REFTABLE_SETTINGS if self._repository.uses_reftable() else _SETTINGS)
        configure(self._repository)
        self.actions[path] = f"Wrote webspace's settings. Add your remotes again.{kept}"

    def _mend_pack(self, pack: Path) -> None:
        if not pack.exists():
            return
        index = pack.with_suffix(".idx")
        for derived in (index, pack.with_suffix(".rev"), pack.with_suffix(".bitmap")):
            files.remove(derived)
        files.remove(pack.parent / "multi-pack-index")
        if self._repository.attempt("index-pack", str(pack))[0] == 0:
            self.actions[index] = "Built it again from the pack."
            return
        kept = self._recovered.move(pack)
        # In batch mode git would throw away what it had unpacked on reaching the damage.
        unpack = ("-c", "core.fsyncMethod=fsync", "unpack-objects", "-r", "-q")
        self._repository.attempt(*unpack, stdin=(self._layout.root / kept).read_bytes())
        self.actions[pack] = self.actions[index] = f"Kept the objects that could be read. The pack is {kept}."

    def _mend_refs(self, damage: GitDamage) -> bool:
        """Move each broken ref to the newest commit that can be read. Gives whether any commit was lost."""
        current = self._repository.branch() or "HEAD"
        loose = [path.relative_to(self._git_dir).as_posix() for path in damage.loose_refs()]
        bad, moved_back = damage.bad_refs(), False
        for name in dict.fromkeys([current, *loose]):
            path, reflog = self._git_dir / name, self._repository.reflog(name)
            # A remote's HEAD is only another name for one of its branches.
            is_symbolic = path.is_file() and path.read_bytes().startswith(b"ref: ")
            if path not in bad and (is_symbolic or self._is_readable(name) or not (path.exists() or reflog)):
                continue
            was = self._repository.object_id(name) or next(iter(reflog), None)
            candidates = [*reflog, *(self._commits_by_age() if name == current else ())]
            commit = next(filter(self._is_readable, dict.fromkeys(candidates)), None)
            self._move_ref(name, commit)
            if commit and was in (commit, None):
                self.actions[path] = f"Pointed it at commit {commit[:8]} again."
                continue
            moved_back = True
            back = f"went back to commit {commit[:8]}" if commit else "starts again"
            outcome = f"The newest commit cannot be read, so {name} {back}. Your files are as they were."
            self.actions = {p: outcome if a == _TAKEN_OUT else a for p, a in self.actions.items()}
            self.actions[path] = self.actions[objects.loose_path(self._git_dir, was or "0" * 40)] = outcome
        if moved_back:
            self._repository.attempt(*_DROP_STALE_LOG_ENTRIES)
        return moved_back

    def _mend_reftable(self, damage: GitDamage) -> bool:
        """Like `_mend_refs`. A damaged table cannot be read in part, so only one branch comes back."""
        repository, tables = self._repository, self._git_dir / REFTABLE
        done = ""
        if damage.bad_refs():
            kept = self._recovered.move(tables)
            done = f"Started it again without other branches and tags. The old one is {kept}. "
            tables.mkdir()
            repository.run("symbolic-ref", "HEAD", "refs/heads/main")
        elif repository.is_unborn() or self._is_readable("HEAD"):
            return False
        lost = repository.object_id("HEAD")
        commit = next(filter(self._is_readable, self._commits_by_age()), None)
        if commit:
            repository.run("update-ref", "HEAD", commit)
            done += f"Pointed the branch at commit {commit[:8]}, the newest that can be read."
        else:
            repository.run("update-ref", "-d", "HEAD")
            done += "No commit can be read, so the branch starts again."
        self.actions[tables] = self.actions[objects.loose_path(self._git_dir, lost or "0" * 40)] = done
        repository.attempt(*_DROP_STALE_LOG_ENTRIES)
        return True

    def _move_ref(self, name: str, commit: str | None) -> None:
        """By hand, because git refuses to update a ref that it cannot read."""
        path, packed = self._git_dir / name, self._git_dir / "packed-refs"
        if commit or name == "HEAD":
            path.parent.mkdir(parents=True, exist_ok=True)
            files.replace(path, f"{commit or 'ref: refs/heads/main'}\n".encode())
            return
        for leftover in filter(Path.exists, (path, self._git_dir / "logs" / name)):
            self._recovered.move(leftover)
        if packed.is_file() and not self._is_readable(name):
            lines = packed.read_bytes().splitlines(keepends=True)
            files.replace(
                packed, b"".join(line for line in lines if not line.endswith(f" {name}\n".encode()))
            )

    def _is_readable(self, revision: str) -> bool:
        """Whether git has this commit and all its trees. A tag may name something else."""
        if revision.startswith("refs/tags/"):
            return self._repository.attempt("cat-file", "-e", revision)[0] == 0
        return self._repository.attempt("ls-tree", "-r", "-d", f"{revision}^{{commit}}")[0] == 0

    def _commits_by_age(self) -> list[str]:
        """Every commit that git has, newest first, for when the reflog is damaged too."""
        listing = self._repository.attempt("cat-file", "--batch-all-objects", "--batch-check")[1].decode()
        commits = [line.split()[0] for line in listing.splitlines() if " commit " in line]
        shown = self._repository.attempt("cat-file", "--batch", stdin="\n".join(commits).encode())[1]
        header = (
            rb"^([0-9a-f]{40}) commit \d+\ntree \S+\n((?:parent \S+\n)*)author .*\ncommitter .* (\d+) \S+$"
        )
        found = [[part.decode() for part in match] for match in re.findall(header, shown, re.MULTILINE)]
        # Commits of the same second are told apart by which is the other's parent.
        parents = {parent for _, listed, _ in found for parent in OBJECT_ID.findall(listed)}
        return [one[0] for one in sorted(found, key=lambda c: (int(c[2]), c[0] not in parents), reverse=True)]

    def _rebuild_index(self) -> None:
        index, merge = self._git_dir / "index", self._git_dir / "MERGE_HEAD"
        if index.exists():
            self._recovered.move(index)
        self._repository.run("read-tree", self._repository.head()[0] or "--empty")
        self.actions[index] = "Built it again from the last commit. Stage again whatever you had staged."
        if merge.exists():
            # The merge's result was in the index. Committing now would drop the other side's changes.
            self._recovered.move(merge)
            self.actions[index] += " The merge was given up: start it again."

    def _surviving_content(self, missing: set[str]) -> Iterator[bytes]:
        """The content of missing blobs. The caller takes each one that it gets out of `missing`."""
        reader = self._history.reader(self._repository)
        sources = self._layout.path("source")
        for path in [*(self._layout.root / file for file in reader.files_at("HEAD")), *sources.iterdir()]:
            is_inside = path.resolve() == path and path.is_file()
            if is_inside and files.digest(path).blob in missing:
                yield path.read_bytes()
        yield from filter(None, map(self._history.read_blob, sorted(missing)))
        # An earlier ledger is the first part of the present one.
        data, tried = self._layout.path(LEDGER).read_bytes(), 0
        end = len(data)
        while missing and end and tried < _LEDGER_BYTES_TRIED:
            end = data.rfind(b"\n", 0, end - 1) + 1
            tried += end
            if objects.blob_id(memoryview(data)[:end]) in missing:
                yield data[:end]
