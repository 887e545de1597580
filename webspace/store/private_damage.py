"""Find and mend what is wrong in `source/.private/`. It has no git, so its kept versions are its history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.store import files, ledger, lost_rows
from webspace.store.damage import Damage
from webspace.store.index import rows_in
from webspace.store.layout import (
    PRIVATE_LEDGER,
    PRIVATE_SOURCES,
    is_private_file,
    is_source_file,
    public_name,
)
from webspace.store.recovered import Recovered
from webspace.store.store import Store


class PrivateSurvey:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines = lost_rows.lines_of(store.layout, PRIVATE_LEDGER)
        by_id = defaultdict(list)
        for row in rows_in(PRIVATE_LEDGER, self._lines):
            by_id[row["id"]].append(row)
        self.sources = [source for rows in by_id.values() if (source := ledger.fold(rows))]
        #: What should be in the folder, and each file's git id.
        self._expected = {
            file: blob
            for source in self.sources
            if not source.removed
            for file, blob in ledger.blobs(source.current).items()
            if is_private_file(file) and is_source_file(public_name(file))
        }

    def damage(self) -> list[Damage]:
        if not self._store.layout.path(PRIVATE_SOURCES).is_dir():
            return []
        return [*self._exposure(), *self._torn_rows(), *self._file_damage()]

    def unavailable(self) -> set[str]:
        """The versions that are neither kept nor current."""
        named = {
            blob for s in self.sources for version in s.versions for blob in ledger.blobs(version).values()
        }
        lacking = {blob for blob in named if self._store.private.read_version(blob) is None}
        return lacking - {self._blob_on_disk(file) for file in self._expected}

    def mend(self) -> dict[str, str]:
        """Gives what was done about each path. The caller holds the space's lock."""
        recovered, actions = Recovered(self._store.layout), {}
        for damage in self.damage():
            path = self._store.root / damage.path
            if damage.path in actions or damage.kind == "private_in_git":
                continue
            if damage.kind == "not_ignored":
                self._store.private.hide_from_git()
                actions[damage.path] = "Wrote it again."
            elif damage.kind == "torn_row":
                actions[damage.path] = f"Rewrote the ledger. The old one is {recovered.copy(path)}."
                files.replace(path, b"".join(line + b"\n" for line in self._lines if _is_whole(line)))
            elif damage.kind == "unlisted_file":
                actions[damage.path] = f"Moved it to {recovered.move(path)}."
            else:
                actions[damage.path] = self._restore(damage.path, recovered)
        return actions

    def _exposure(self) -> Iterator[Damage]:
        for file in self._store.private.exposed():
            yield Damage("not_ignored", file, "Without it, `git add` could take in what is private.")
        with suppress(WebspaceError):  # a git folder that is refused is reported by itself
            if tracked := self._store.history.tracked_private_files():
                advice = f"Run `git rm -r --cached {PRIVATE_SOURCES}`. Commits that have it keep it."
                yield Damage("private_in_git", PRIVATE_SOURCES, f"git tracks {tracked[0]!r}. {advice}")

    def _torn_rows(self) -> Iterator[Damage]:
        for number, line in enumerate(self._lines, 1):
            if line.strip() and not _is_whole(line):
                yield Damage("torn_row", PRIVATE_LEDGER, "The line is not a whole row.", number)

    def _file_damage(self) -> Iterator[Damage]:
        for file, blob in self._expected.items():
            present = self._blob_on_disk(file)
            if present is None:
                yield Damage("missing_file", file, "The ledger names it, but it is not there.")
            elif present != blob:
                yield Damage("edited_file", file, "It is not what was captured.")
        for path in sorted(self._store.layout.path(PRIVATE_SOURCES).iterdir()):
            file = f"{PRIVATE_SOURCES}/{path.name}"
            if file not in self._expected and is_source_file(public_name(file)) and self._blob_on_disk(file):
                yield Damage("unlisted_file", file, "No present source has this file.")

    def _blob_on_disk(self, file: str) -> str | None:
        path = self._store.root / file
        return files.digest(path).blob if path.is_file() and not path.is_symlink() else None

    def _restore(self, file: str, recovered: Recovered) -> str:
        data = self._store.private.read_version(self._expected[file])
        if data is None:
            return Hint("No copy of it was kept. ", Command("remove"), " the source and capture it again.")
        path = self._store.layout.source_path(file)
        kept = f" What it held is in {recovered.move(path)}." if path.exists() else ""
        files.replace(path, data)
        return f"Restored it.{kept}"


def _is_whole(line: bytes) -> bool:
    return lost_rows.RowSet().add(line) != "torn_row"
