"""Find what is wrong with a space, from its files alone and changing none of them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from webspace import clock
from webspace.errors import WebspaceError
from webspace.results import counted
from webspace.store import files, ledger, lost_rows
from webspace.store.git_damage import GitDamage
from webspace.store.history import unfinished
from webspace.store.layout import ATTRIBUTES, LEDGER, PRIVATE, PRIVATE_LEDGER, PRIVATE_SOURCES, is_special
from webspace.store.ledger import Source
from webspace.store.logs import CALLS, RAW, RESPONSES, SCREENSHOTS
from webspace.store.lost_rows import RowSet
from webspace.store.pending import UNCOMMITTED
from webspace.store.private import VERSIONS
from webspace.store.reading import Reader
from webspace.store.repository import Repository
from webspace.store.store import Store
from webspace.store.writer import SPACE_FILES

_MARKER = re.compile(rb"^(?:<{7}|>{7}|\|{7})(?: .*)?\r?$|^={7}\r?$")
_CONFLICT = re.compile(rb"^<{7} .*\n(?s:.*?)^={7}\r?$", re.MULTILINE)
_ROW_START = re.compile(rb'(?=\{"v": ?\d)')
_LITTER = ("index.jsonl", "thumbs.db", "desktop.ini")
_WORK_FOLDERS = tuple(f"{PRIVATE}/{name}" for name in ("staging", "incoming", "new-git"))
# Parents come before their children.
_OWN_FOLDERS = (
    PRIVATE,
    *_WORK_FOLDERS,
    "source",
    PRIVATE_SOURCES,
    VERSIONS,
    "logs",
    RAW,
    SCREENSHOTS,
    RESPONSES,
)
_OWN_FILES = (LEDGER, PRIVATE_LEDGER, ATTRIBUTES, UNCOMMITTED, f"{PRIVATE}/lock", f"logs/{CALLS}")


@dataclass(frozen=True)
class Damage:
    kind: str
    path: str
    message: str
    line: int | None = None


def unsafe_paths(store: Store) -> list[Damage]:
    """Links, pipes and the like in webspace's own folders. The rest of a check must not open them."""
    root = store.root
    found: dict[str, str] = {}
    for folder in (*_OWN_FOLDERS, "input"):
        path = root / folder
        if any(folder.startswith(f"{parent}/") for parent in found) or not os.path.lexists(path):
            continue
        if is_special(path) or not path.is_dir():
            found[folder] = "It is not a folder."
        elif folder != "input":
            for entry in os.scandir(path):
                name = f"{folder}/{entry.name}"
                is_file = entry.is_file(follow_symlinks=False)
                if not is_file and (name in _OWN_FILES or not entry.is_dir(follow_symlinks=False)):
                    found[name] = "It is not an ordinary file."
    links = {
        name: f"It is a link to {os.readlink(root / name)!r}." for name in found if (root / name).is_symlink()
    }
    return [Damage("unsafe_path", name, message) for name, message in (found | links).items()]


class Survey:
    """The space as it stands. It trusts no cache: it reads every row, file and version."""

    def __init__(self, store: Store) -> None:
        self._store = store
        #: Why webspace will not use the space's repository.
        self.refusal: WebspaceError | None = None
        self.repository: Repository | None = None
        try:
            self.repository = store.history.repository()
        except WebspaceError as error:
            if error.code not in ("unsafe_path", "git_error"):
                raise
            self.refusal = error
        self.conflict_copies = lost_rows.conflict_copies(store.layout)
        #: The ledger as it should be, with the rows that it has lost.
        self.rows = RowSet()
        self.ledger_damage = [*self._read_ledger(), *self._add_lost_rows()]
        by_id = defaultdict(list)
        for _, row in self.rows.rows.values():
            if ledger.is_row(row):
                by_id[row["id"]].append(ledger.well_typed(row))
        dates = (clock.seconds_of(row["fetched_at"]) for rows in by_id.values() for row in rows)
        self.future_rows = sum(map(clock.is_ahead, dates))
        self.sources: list[Source] = [source for rows in by_id.values() if (source := ledger.fold(rows))]
        #: Those that were captured with a login and committed, though nobody asked to share them.
        self.signed_in = [source for source in self.sources if source.signed_in_unshared]
        self.has_descriptions = any(row["event"] == "described" for rows in by_id.values() for row in rows)
        #: What should be in source/, and each file's git id.
        self.expected = {
            file: blob
            for s in self.sources
            if not s.removed
            for file, blob in ledger.blobs(s.current).items()
        }
        #: The git id of each file of every version, oldest first, and the file's name.
        self.versions = {
            blob: file for s in self.sources for v in s.versions for file, blob in ledger.blobs(v).items()
        }

    def damage(self) -> list[Damage]:
        return [*self.ledger_damage, *self.file_damage(), *self.skeleton_damage(), *self._history_damage()]

    @cached_property
    def on_disk(self) -> dict[str, str]:
        """Everything in source/ but the ledger and its copies, with its git id; "" for a folder."""
        folder = self._store.layout.path("source")
        return {
            f"source/{path.name}": files.digest(path).blob if path.is_file() else ""
            for path in (sorted(folder.iterdir()) if folder.is_dir() else ())
            if not (path.name.startswith(".") or path.name.lower() in _LITTER or is_special(path))
            and f"source/{path.name}" not in self.conflict_copies
        }

    @cached_property
    def in_history(self) -> set[str]:
        """The versions that git gives back whole."""
        found: set[str] = set()
        for reader in self._readers():
            found |= reader.blobs_present(self.versions.keys() - found)
        return found

    def unavailable(self) -> set[str]:
        return self.versions.keys() - self.in_history - set(self.on_disk.values())

    def in_no_commit(self) -> list[str]:
        """The versions that the space's own git has, but will delete one day because no commit names them."""
        if self.repository is None or self._git is None or self._git.reachable.complaint:
            return []
        loose = [blob for blob in self.versions if blob not in self._git.reachable.present]
        reader = self._store.history.reader(self.repository)
        return [blob for blob in loose if blob in self.in_history and reader.blob(blob) is not None]

    def file_damage(self) -> Iterator[Damage]:
        for file, blob in self.expected.items():
            path = self._store.root / file
            if not self.on_disk.get(file):
                yield Damage("missing_file", file, "The ledger names it, but it is not there.")
            elif self.on_disk[file] == blob:
                continue
            elif not path.stat().st_size:
                yield Damage("edited_file", file, "It is empty.")
            elif file.endswith(".md") and _CONFLICT.search(path.read_bytes()):
                yield Damage("conflict_markers", file, "A merge left two versions in it.")
            elif self.on_disk[file] in self.versions:
                yield Damage("edited_file", file, "It holds an older version than the ledger's newest.")
            else:
                yield Damage("edited_file", file, "It is not what was captured.")
        for file in sorted(self.on_disk.keys() - self.expected.keys()):
            yield Damage("unlisted_file", file, "No present source has this file.")

    def skeleton_damage(self) -> Iterator[Damage]:
        if not (self._store.root / ATTRIBUTES).is_file():
            yield Damage("missing_file", ATTRIBUTES, "Without it git would mangle the sources.")
        for file in SPACE_FILES:
            path = self._store.root / file
            is_empty = file != LEDGER and not is_special(path) and path.is_file() and not path.stat().st_size
            if is_empty and (file == ATTRIBUTES or self.last_committed(file)):
                yield Damage("edited_file", file, "It is empty.")

    def last_committed(self, file: str) -> bytes | None:
        return next(filter(None, (reader.file_at("HEAD", file) for reader in self._readers())), None)

    def _readers(self) -> list[Reader]:
        return [] if self.refusal else self._store.history.readers()

    @cached_property
    def _git(self) -> GitDamage | None:
        if self.repository is None:
            return None
        only_in_git = self.versions.keys() - set(self.on_disk.values())
        return GitDamage(self.repository, self._store.history.reader(self.repository), only_in_git)

    def _read_ledger(self) -> Iterator[Damage]:
        path = self._store.layout.path(LEDGER)
        if not path.is_file():
            yield Damage("missing_file", LEDGER, "The ledger is not there.")
            return
        messages = {
            "torn_row": "The line is not a whole row.",
            "duplicate_row": "The row repeats an earlier one.",
            "unsafe_path": "The row names a file outside source/.",
            "conflict_markers": "A merge left a marker here.",
        }
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                kind = "conflict_markers" if _MARKER.match(line) else line.strip() and self.rows.add(line)
                if kind == "torn_row":
                    for piece in _ROW_START.split(line):  # whole rows may have run on to a torn one
                        self.rows.add(piece)
                if isinstance(kind, str):
                    yield Damage(kind, LEDGER, messages[kind], number)

    def _add_lost_rows(self) -> Iterator[Damage]:
        layout = self._store.layout
        committed = [] if self.refusal else lost_rows.in_history(layout, self._store.history)
        if lost := self.rows.add_all([*committed, *lost_rows.uncommitted(layout)]):
            yield Damage("lost_rows", LEDGER, f"It lacks {counted(len(lost), 'row')} that it once had.")
        for file in self.conflict_copies:
            new = counted(len(self.rows.add_all(lost_rows.lines_of(layout, file))), "row")
            yield Damage(
                "conflict_copy", file, f"It is a copy of the ledger, with {new} that the ledger lacks."
            )

    def _history_damage(self) -> Iterator[Damage]:
        if self.refusal:
            folder = f"{PRIVATE}/git" if os.path.lexists(self._store.root / PRIVATE / "git") else ".git"
            kind = "unsafe_path" if self.refusal.code == "unsafe_path" else "damaged_history"
            yield Damage(kind, folder, f"{self.refusal.message} {self.refusal.hint}")
            return
        broken = self._git.all() if self._git else {}
        for path, message in broken.items():
            held = self.versions.get(path.parent.name + path.name)
            name = path.relative_to(self._store.root).as_posix()
            yield Damage(
                "damaged_history", name, f"{message} It is a version of {held}." if held else message
            )
        if self.repository and (state := unfinished(self.repository)):
            yield Damage("unfinished_merge", ".git", f"Git is in the middle of something ({state}).")
        elif not broken:
            yield from self._uncommitted()

    def _uncommitted(self) -> Iterator[Damage]:
        history = self._store.history
        whole = {file: blob for file, blob in self.expected.items() if self.on_disk.get(file) == blob}
        if self.repository and self.repository == history.outer():
            committed = history.reader(self.repository).files_at("HEAD", "source")
            if not self.ledger_damage:
                whole[LEDGER] = files.digest(self._store.layout.path(LEDGER)).blob
            waiting = [file for file, blob in whole.items() if committed.get(file) != blob]
        else:
            waiting = [file for file, blob in whole.items() if blob not in self.in_history]
        for file in waiting:
            yield Damage("uncommitted", file, "It is not committed.")
        for blob in self.in_no_commit():
            if self.versions[blob] not in waiting:
                yield Damage("uncommitted", self.versions[blob], f"No commit has its version {blob[:12]}.")
        if not waiting and self._store.writer.has_unfinished_work():
            yield Damage("uncommitted", LEDGER, "A write was interrupted before its commit.")
