"""Find what is wrong with a space, from its files alone and changing none of them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webspace.errors import WebspaceError
from webspace.results import counted
from webspace.store import files, ledger
from webspace.store.history import unfinished
from webspace.store.layout import ATTRIBUTES, FORMAT, LEDGER, PRIVATE, is_source_file
from webspace.store.ledger import Source
from webspace.store.logs import CALLS, RAW, SCREENSHOTS
from webspace.store.store import Store

_MARKER = re.compile(rb"^(?:<{7}|>{7}|\|{7})(?: .*)?\r?$|^={7}\r?$")
_CONFLICT = re.compile(rb"^<{7} .*\n(?s:.*?)^={7}\r?$", re.MULTILINE)
_ROW_START = re.compile(rb'(?=\{"v": ?\d)')
_FOLDERS = (PRIVATE, "source", "input", "logs")
_LITTER = ("index.jsonl", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Damage:
    kind: str
    path: str
    message: str
    line: int | None = None


def links(store: Store) -> list[Damage]:
    """The symbolic links in webspace's own folders. The rest of a check must not follow them."""
    root = store.root
    found = [name for name in _FOLDERS if (root / name).is_symlink()]
    inner = [RAW, SCREENSHOTS, f"logs/{CALLS}"] if "logs" not in found else []
    for folder in (PRIVATE, "source"):
        if folder not in found and (root / folder).is_dir():
            inner += [f"{folder}/{entry.name}" for entry in os.scandir(root / folder) if entry.is_symlink()]
    found += [name for name in inner if (root / name).is_symlink()]
    return [Damage("unsafe_path", name, f"It is a link to {os.readlink(root / name)!r}.") for name in found]


class Survey:
    """The space as it stands. It trusts no cache, so it reads every row and hashes every file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        #: Each sound row once, in order: its line and its fields.
        self.rows: dict[str, tuple[bytes, Mapping[str, Any]]] = {}
        #: Every file that one of them names.
        self.named: set[str] = set()
        self.ledger_damage = [*self._read_ledger(), *self._add_lost_rows()]
        by_id = defaultdict(list)
        for _, row in self.rows.values():
            if ledger.is_row(row):
                by_id[row["id"]].append(row)
        self.sources: list[Source] = [source for rows in by_id.values() if (source := ledger.fold(rows))]
        #: What should be in source/, and each file's git id.
        self.expected = {
            file: blob
            for s in self.sources
            if not s.removed
            for file, blob in ledger.blobs(s.current).items()
        }
        self.versions = {blob for s in self.sources for v in s.versions for blob in ledger.blobs(v).values()}

    def damage(self) -> list[Damage]:
        found = [*self.ledger_damage, *self.file_damage(), *self._history_damage()]
        if not (self._store.root / ATTRIBUTES).is_file():
            found.append(Damage("missing_file", ATTRIBUTES, "Without it git would mangle the sources."))
        return found

    @cached_property
    def on_disk(self) -> dict[str, str]:
        """Everything in source/ but the ledger, with its git id; "" for a folder."""
        folder = self._store.layout.path("source")
        return {
            f"source/{path.name}": files.digest(path).blob if path.is_file() else ""
            for path in (sorted(folder.iterdir()) if folder.is_dir() else ())
            if not (path.name.startswith(".") or path.name.lower() in _LITTER or path.is_symlink())
        }

    @cached_property
    def in_history(self) -> set[str]:
        """The versions that git can give back."""
        return {blob for r in self._store.history.readers() for blob in r.blobs_present(self.versions)}

    def unavailable(self) -> set[str]:
        return self.versions - self.in_history - set(self.on_disk.values())

    def file_damage(self) -> Iterator[Damage]:
        for file, blob in self.expected.items():
            if not self.on_disk.get(file):
                yield Damage("missing_file", file, "The ledger names it, but it is not there.")
            elif self.on_disk[file] == blob:
                continue
            elif file.endswith(".md") and _CONFLICT.search(self._store.layout.path(file).read_bytes()):
                yield Damage("conflict_markers", file, "A merge left two versions in it.")
            elif self.on_disk[file] in self.versions:
                yield Damage("edited_file", file, "It holds an older version than the ledger's newest.")
            else:
                yield Damage("edited_file", file, "It is not what was captured.")
        for file in sorted(self.on_disk.keys() - self.expected.keys()):
            yield Damage("unlisted_file", file, "No present source has this file.")

    def add_row(self, line: bytes) -> str | None:
        """Take a line of a ledger. Gives the kind of damage if it is not a sound, new row."""
        row = next(files.parse_records([line]), {})
        # A later format's rows are kept and skipped.
        if not (ledger.is_row(row) or _is_later_format(row)):
            return "torn_row"
        stored = ledger.blobs(row) if ledger.is_row(row) and ledger.stores_text(row) else {}
        if not all(map(is_source_file, stored)):
            return "unsafe_path"
        key = files.fingerprint(row)
        if key in self.rows:
            return "duplicate_row"
        self.named.update(stored)
        self.rows[key] = (line.strip().removeprefix(b"\xef\xbb\xbf") + b"\n", row)
        return None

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
                kind = "conflict_markers" if _MARKER.match(line) else line.strip() and self.add_row(line)
                if kind == "torn_row":
                    for piece in _ROW_START.split(line):  # whole rows may have run on to a torn one
                        self.add_row(piece)
                if isinstance(kind, str):
                    yield Damage(kind, LEDGER, messages[kind], number)

    def _add_lost_rows(self) -> Iterator[Damage]:
        """The ledger only grows, so a row that was committed belongs in it."""
        history, present = self._store.history, len(self.rows)
        # An outer repository goes first: on another of its branches the ledger is rightly different.
        for reader in reversed(history.readers()):
            committed = [reader.file_at(name, LEDGER) for name in ("HEAD", "MERGE_HEAD")]
            if any(data is not None for data in committed):
                known = {line for line, _ in self.rows.values()}
                for line in b"\n".join(filter(None, committed)).split(b"\n"):
                    if line + b"\n" not in known:
                        self.add_row(line)
                break
        if lost := len(self.rows) - present:
            yield Damage("lost_rows", LEDGER, f"It lacks {counted(lost, 'row')} that history has.")

    def _history_damage(self) -> Iterator[Damage]:
        history = self._store.history
        try:
            repository = history.repository()
        except WebspaceError as error:
            yield Damage("unsafe_path", f"{PRIVATE}/git", f"{error.message} {error.hint}")
            return
        if repository and (state := unfinished(repository)):
            yield Damage("unfinished_merge", ".git", f"Git is in the middle of something ({state}).")
            return
        whole = {file: blob for file, blob in self.expected.items() if self.on_disk.get(file) == blob}
        if repository and repository == history.outer():
            committed = history.reader(repository).sources_at("HEAD")
            ledger_path = self._store.layout.path(LEDGER)
            whole |= {LEDGER: files.digest(ledger_path).blob} if not self.ledger_damage else {}
            waiting = [file for file, blob in whole.items() if committed.get(file) != blob]
        else:
            waiting = [file for file, blob in whole.items() if blob not in self.in_history]
        for file in waiting:
            yield Damage("uncommitted", file, "It is not committed.")
        if not waiting and self._store.writer.has_unfinished_work():
            yield Damage("uncommitted", LEDGER, "A write was interrupted before its commit.")
        if repository and self.unavailable() and not history.reader(repository).is_whole():
            yield Damage(
                "damaged_history", repository.git_dir.name, "Git lacks objects that its commits name."
            )


def _is_later_format(row: Mapping[str, Any]) -> bool:
    return type(row.get("v")) is int and row["v"] > FORMAT
