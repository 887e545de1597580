"""Find what is damaged in the space's own repository. Nothing here changes it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from webspace.store import objects
from webspace.store.reading import Reachable, Reader
from webspace.store.repository import OBJECT_ID, REFTABLE, Repository

_REF = re.compile(rb"(?:[0-9a-f]{40}|ref: refs/\S+)\r?\n|[0-9a-f]{40}")
PACKED_REF = re.compile(rb"^(?:#.*|[0-9a-f]{40} refs/\S+|\^[0-9a-f]{40})\n", re.MULTILINE)


class GitDamage:
    def __init__(self, repository: Repository, reader: Reader, versions: Iterable[str] = ()) -> None:
        """`versions` are the ids of blobs that the ledger names, which git should have."""
        self._versions = versions
        self._repository = repository
        self._reader = reader
        self._git_dir = repository.git_dir

    def all(self) -> dict[Path, str]:
        """Each damaged or missing file of the git folder, and what is wrong with it."""
        found = dict.fromkeys(self.missing_folders(), "git needs this folder.")
        found |= dict.fromkeys(self.bad_settings(), "git's settings are empty or cut short.")
        found |= dict.fromkeys(self.bad_refs(), "git cannot tell which commit this names.")
        found |= dict.fromkeys(self.bad_index(), "git's index is missing or cut short.")
        found |= dict.fromkeys(self.bad_packs(), "This part of a pack is missing or damaged.")
        lost = [objects.loose_path(self._git_dir, object_id) for object_id in sorted(self.missing_objects())]
        found |= dict.fromkeys([*self.bad_objects(), *lost], "git cannot read this object.")
        if not found and self.reachable.complaint:
            found[self._git_dir] = f"git cannot walk its history: {self.reachable.complaint}"
        return found

    @cached_property
    def reachable(self) -> Reachable:
        return self._reader.reachable()

    def missing_folders(self) -> list[Path]:
        """An archive or a sync client may leave out an empty folder."""
        return [self._git_dir / name for name in ("objects", "refs") if not (self._git_dir / name).is_dir()]

    def bad_settings(self) -> list[Path]:
        path = self._git_dir / "config"
        status, _, complaints = self._repository.attempt("rev-parse", "--git-dir")
        is_empty = not (path.is_file() and path.stat().st_size)
        return [path] if is_empty or (status and "config" in complaints) else []

    def bad_refs(self) -> list[Path]:
        if self._repository.uses_reftable():
            return self._bad_reftable()
        named = [self._git_dir / "HEAD", *self.loose_refs()]
        found = [path for path in named if not (path.is_file() and _REF.fullmatch(path.read_bytes()))]
        packed = self._git_dir / "packed-refs"
        if packed.is_file() and PACKED_REF.sub(b"", packed.read_bytes()):
            found.append(packed)
        branch = self._repository.branch()
        if branch and not (found or self._repository.has_ref(branch) or self._repository.is_unborn()):
            found.append(self._git_dir / branch)
        return found

    def _bad_reftable(self) -> list[Path]:
        """Beside a reftable, HEAD is a file that only tells git that this is a repository."""
        head = self._git_dir / "HEAD"
        if not (head.is_file() and _REF.fullmatch(head.read_bytes())):
            return [head]
        if self.missing_folders() or self.bad_settings():
            return []
        has_head = self._repository.branch() or self._repository.has_ref("HEAD")
        return [] if has_head else [self._git_dir / REFTABLE]

    def loose_refs(self) -> list[Path]:
        if self._repository.uses_reftable():
            return []
        found = (self._git_dir / "refs").rglob("*")
        # git itself passes over these names.
        return sorted(p for p in found if p.is_file() and p.suffix != ".lock" and not p.name.startswith("."))

    def bad_index(self) -> list[Path]:
        path = self._git_dir / "index"
        if not path.is_file():
            return [path] if self._repository.head()[0] else []
        if not objects.fails_checksum(path):
            return []
        # These settings make git leave the checksum out, so only git can judge such an index.
        has_no_checksum = self._repository.attempt(
            "config", "--get-regexp", "index.skiphash|feature.manyfiles"
        )[1]
        return [] if has_no_checksum and self._repository.attempt("ls-files")[0] == 0 else [path]

    def bad_packs(self) -> list[Path]:
        found = []
        for pack in sorted(self._git_dir.glob("objects/pack/pack-*.pack")):
            found += [path for path in (pack, pack.with_suffix(".idx")) if objects.fails_checksum(path)]
        return found

    def bad_objects(self) -> list[Path]:
        return sorted(filter(objects.is_damaged, objects.loose_objects(self._git_dir)))

    def missing_objects(self) -> set[str]:
        """Those that a commit names. A partial clone leaves some out on purpose."""
        if any(self._git_dir.glob("objects/pack/*.promisor")):
            return set()
        # git cannot say what the commits behind a lost one name, but the ledger can.
        unseen = set(filter(OBJECT_ID.fullmatch, self._versions)) if self.reachable.complaint else set()
        if unseen and self._repository.attempt("rev-parse", "--git-dir")[0] == 0:
            return self.reachable.missing | (unseen - self._reader.blobs_present(unseen))
        return self.reachable.missing
