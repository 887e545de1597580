"""Bring the full-text index up to date with the files on a shelf."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from webspace import clock
from webspace.results import Progress
from webspace.store.database import transaction
from webspace.store.passages.model import (
    FILE_SHIFT,
    PLACE_SHIFT,
    TABLES_OF_TERMS,
    Entry,
    Listed,
    Shelf,
    Splitter,
    TextToIndex,
    key_range,
)

_FILES_PER_COMMIT = 500
_FILES_PER_REPORT = 50
# FTS5 has much less to merge if it holds more terms in memory, and lets more of its segments pile up.
_FTS_OPTIONS = {"hashsize": 32 * 1024 * 1024, "automerge": 32, "crisismerge": 64}
_LEAST_RETIRED_TO_REBUILD = 100


class _Batch(NamedTuple):
    """Files whose stamps differ from the index's."""

    unchanged: list[TextToIndex]
    changed: list[TextToIndex]
    #: The passages of each changed file.
    entries: Iterator[list[Entry]]


class Updater:
    def __init__(self, shelf: Shelf, split: Splitter, progress: Progress | None) -> None:
        self._shelf = shelf
        self._split = split
        self._progress = progress

    def catch_up(self, db: sqlite3.Connection) -> None:
        fingerprint = self._shelf.fingerprint()
        if fingerprint and (fingerprint,) == db.execute("SELECT fingerprint FROM state").fetchone():
            return
        wanted = self._shelf.listing()
        with transaction(db):
            for table in TABLES_OF_TERMS:
                db.executemany(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", _FTS_OPTIONS.items())
            _forget_all_but(db, {listed.file for listed in wanted})
            stamps = dict(db.execute("SELECT file, stamp FROM files"))
            checksums = dict(db.execute("SELECT file, checksum FROM files"))
        stale = [listed for listed in wanted if not listed.stamp or stamps.get(listed.file) != listed.stamp]
        batches = (self._begin(stale, first, checksums) for first in range(0, len(stale), _FILES_PER_COMMIT))
        batch = next(batches, None)
        while batch:
            following = next(batches, None)  # other processes split it while this one is written
            with transaction(db):
                _restamp(db, batch.unchanged)
                _add(db, batch.changed, batch.entries)
            batch = following
        if self._progress and stale:
            self._progress(len(stale), len(stale), stale[-1].url or stale[-1].file)
        db.execute(
            """REPLACE INTO state (rowid, fingerprint, passages, words)
               SELECT 1, ?, total(passages), total(words) FROM files""",
            (fingerprint,),
        )

    def _begin(self, stale: list[Listed], first: int, checksums: Mapping[str, int]) -> _Batch:
        """Read the batch that starts at `first`, and start to split the files whose text has changed."""
        files = [self._read(listed) for listed in stale[first : first + _FILES_PER_COMMIT]]
        unchanged = [file for file in files if checksums.get(file.listed.file) == file.checksum]
        changed = [file for file in files if checksums.get(file.listed.file) != file.checksum]
        split = zip(changed, self._split(changed), strict=True)
        return _Batch(unchanged, changed, self._reported(split, first, len(stale)))

    def _reported(
        self, split: Iterable[tuple[TextToIndex, list[Entry]]], before: int, total: int
    ) -> Iterator[list[Entry]]:
        for done, (file, entries) in enumerate(split, before + 1):
            clock.check_cancelled()
            if self._progress and done % _FILES_PER_REPORT == 0:
                self._progress(done, total, file.listed.url or file.listed.file)
            yield entries

    def _read(self, listed: Listed) -> TextToIndex:
        body = self._shelf.text(listed.file).body
        title = self._shelf.title(listed, body)[:500].encode(errors="replace").decode()
        checksum = zlib.crc32(f"{listed.id} {listed.url} {title} {body}".encode(errors="replace"))
        return TextToIndex(listed, title, body, checksum)


def _restamp(db: sqlite3.Connection, files: list[TextToIndex]) -> None:
    values = [(file.listed.at, file.listed.stamp, file.listed.file, file.checksum) for file in files]
    db.executemany("UPDATE files SET at = ?, stamp = ? WHERE file = ? AND checksum = ?", values)


def _add(db: sqlite3.Connection, files: list[TextToIndex], split: Iterator[list[Entry]]) -> None:
    """Record files and their passages.

    FTS5 writes out all that it holds whenever another table is written to, so the tables are filled one
    after the other. The slowest, `words`, is filled while other processes are still splitting the files.
    """
    numbers = [_add_file(db, file) for file in files]
    keyed: list[tuple[int, Entry]] = []
    sizes: list[tuple[int, int, int]] = []

    def words() -> Iterator[tuple[int, str]]:
        for number, entries in zip(numbers, split, strict=True):
            if number is None:
                continue
            sizes.append((len(entries), sum(entry.words for entry in entries), number))
            for place, entry in enumerate(entries):
                key = number << FILE_SHIFT | place << PLACE_SHIFT | entry.traits
                keyed.append((key, entry))
                yield key, entry.text

    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", words())
    db.executemany("INSERT INTO titles (rowid, terms) VALUES (?, ?)", [(key, e.above) for key, e in keyed])
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", [(key, *e[:5]) for key, e in keyed])
    db.executemany("UPDATE files SET passages = ?, words = ? WHERE number = ?", sizes)


def _add_file(db: sqlite3.Connection, file: TextToIndex) -> int | None:
    """Retire any earlier text of the file. Gives its number, or None if another process added it first."""
    listed = file.listed
    sql = "SELECT number, checksum FROM files WHERE file = ?"
    if earlier := db.execute(sql, (listed.file,)).fetchone():
        if earlier[1] == file.checksum:
            return None
        _retire(db, earlier[0])
    about = (listed.file, listed.id, listed.url, listed.at, file.title, listed.stamp, file.checksum)
    return db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, 0)", about).lastrowid


def _forget_all_but(db: sqlite3.Connection, wanted: set[str]) -> None:
    db.execute("UPDATE state SET fingerprint = ''")
    known = dict(db.execute("SELECT file, number FROM files"))
    for file in known.keys() - wanted:
        _retire(db, known.pop(file))
    if db.execute("SELECT count(*) FROM retired").fetchone()[0] > max(len(known), _LEAST_RETIRED_TO_REBUILD):
        for table in TABLES_OF_TERMS:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        for table in ("files", "retired", "places"):
            db.execute(f"DELETE FROM {table}")


def _retire(db: sqlite3.Connection, number: int) -> None:
    """Forget a file. FTS5 cannot delete terms without their text, so they stay until the next rebuild."""
    db.execute("DELETE FROM files WHERE number = ?", (number,))
    db.execute("DELETE FROM places WHERE key >= ? AND key < ?", key_range(number))
    db.execute("INSERT INTO retired VALUES (?)", (number,))
