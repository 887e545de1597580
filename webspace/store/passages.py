"""The full-text index. It can be deleted: before a search it indexes the files that have changed.

It holds terms, and where each passage is, but no text. What a search shows always comes from the files.
FTS5 keeps the terms and matches phrases. Ranking is left to the caller, who gets every match of a term.
"""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from webspace import clock
from webspace.results import Progress
from webspace.store.database import Database, transaction
from webspace.store.source_file import SourceText
from webspace.store.store import Store

#: A passage's key holds its file's number, then its place in the file, then its `Entry.traits`.
FILE_SHIFT = 30
PLACE_SHIFT = 8

# `words` has each passage's own terms, and `titles` those of the titles above it.
# The terms come ready-made with spaces between them, so the simplest tokenizer will do.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (fingerprint TEXT, passages INTEGER, words INTEGER);
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT UNIQUE, id TEXT, url TEXT, at REAL, title TEXT,
    stamp TEXT, checksum INTEGER, passages INTEGER, words INTEGER);
CREATE TABLE IF NOT EXISTS retired (number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS places (
    key INTEGER PRIMARY KEY, start INTEGER, stop INTEGER, heading TEXT, in_code INTEGER, digest INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#_'");
CREATE VIRTUAL TABLE IF NOT EXISTS titles USING fts5(
    terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#_'");
CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab(words, instance);
"""
_TABLES_OF_TERMS = ("words", "titles")
_FILES_PER_COMMIT = 500
_FILES_PER_REPORT = 50
_PENDING_BYTES = 32 * 1024 * 1024
_LEAST_RETIRED_TO_REBUILD = 100


class Listed(NamedTuple):
    #: Relative to the space.
    file: str
    id: str
    url: str
    at: float
    #: Changes when the file does; "" if the file is too new to tell.
    stamp: str


class Shelf(Protocol):
    """The texts that an index covers, as they are at the time of one search."""

    store: Store

    def fingerprint(self) -> str:
        """A summary of all the stamps. While it is the same and not "", the files need no listing."""

    def listing(self) -> list[Listed]: ...

    def text(self, file: str) -> SourceText:
        """Empty if the file cannot be read: one bad file must not stop every search."""

    def title(self, listed: Listed, body: str) -> str: ...

    def cache_file(self, name: str) -> Path: ...


class Entry(NamedTuple):
    start: int
    stop: int
    heading: str
    in_code: bool
    #: The same for two passages that read the same.
    digest: int
    #: A byte that the caller wants to find in the passage's key.
    traits: int
    words: int
    #: The terms of the titles above the passage, and of its own text.
    above: str
    text: str


class Place(NamedTuple):
    file: str
    id: str
    url: str
    title: str
    start: int
    stop: int
    heading: str
    in_code: bool
    digest: int


class IndexedFile(NamedTuple):
    number: int
    id: str
    url: str
    #: When its current version was captured.
    at: float


class ChangedFile(NamedTuple):
    listed: Listed
    title: str
    body: str
    checksum: int


#: Cuts each of some texts into passages. The results are in order, and may still be being worked out.
Splitter: TypeAlias = Callable[[list[ChangedFile]], Iterator[list[Entry]]]


class PassageIndex:
    def __init__(self, shelf: Shelf, split: Splitter, progress: Progress | None = None) -> None:
        """`progress` is called while files are indexed, which happens at the first call of any method."""
        self.shelf = shelf
        self._split = split
        self._progress = progress
        self._database = Database(lambda: shelf.cache_file("passages-4"), _SCHEMA)
        self._caught_up: sqlite3.Connection | None = None
        self._retired: set[int] = set()

    def totals(self) -> tuple[int, int]:
        """How many passages there are, and how many words in them."""
        passages, words = self._rows("SELECT passages, words FROM state")[0]
        return passages, words

    def files(self) -> list[IndexedFile]:
        return [IndexedFile(*row) for row in self._rows("SELECT number, id, url, at FROM files")]

    def matches(self, term: str) -> tuple[Counter[int], set[int]]:
        """How often each passage has a term in its text, and which passages have it in the titles above."""
        in_text = self._keys("SELECT json_group_array(doc) FROM occurrences WHERE term = ?", term)
        return Counter(in_text), self._matching("titles", [term])

    def with_any(self, phrases: Collection[str], *, in_text: bool) -> set[int]:
        """The passages that have one of the phrases. Unless `in_text`, it may be in the titles above."""
        return self._matching("words", phrases) | (set() if in_text else self._matching("titles", phrases))

    def occurs(self, phrase: str) -> bool:
        sql = f"SELECT 1 FROM {{}}(?) WHERE rowid >> {FILE_SHIFT} NOT IN retired LIMIT 1"
        return any(self._rows(sql.format(table), _quoted(phrase)) for table in _TABLES_OF_TERMS)

    def place(self, key: int) -> Place | None:
        """None if another process has indexed the file again since the key was given."""
        sql = """SELECT file, id, url, title, start, stop, heading, in_code, digest FROM files, places
                 WHERE number = ? AND key = ?"""
        return next((Place(*row) for row in self._rows(sql, key >> FILE_SHIFT, key)), None)

    def contents(self) -> Iterator[tuple[int, str, int]]:
        """Each file's number, a name that changes when its text does, and how many passages it has."""
        yield from self._rows("SELECT number, file || ' ' || checksum, passages FROM files ORDER BY at DESC")

    def keys(self, number: int) -> list[int]:
        """The keys of a file's passages, in order."""
        sql = "SELECT key FROM places WHERE key >= ? AND key < ?"
        return [key for (key,) in self._rows(sql, number << FILE_SHIFT, number + 1 << FILE_SHIFT)]

    def close(self) -> None:
        self._database.close()

    def _rows(self, sql: str, *values: object) -> list[Any]:
        def work(db: sqlite3.Connection) -> list[Any]:
            if db is not self._caught_up:
                self._catch_up(db)
                self._retired = {number for (number,) in db.execute("SELECT number FROM retired")}
                self._caught_up = db
            return db.execute(sql, values).fetchall()

        return self._database.run(work)

    def _matching(self, table: str, phrases: Iterable[str]) -> set[int]:
        expression = " OR ".join(map(_quoted, phrases))
        return set(self._keys(f"SELECT json_group_array(rowid) FROM {table}(?)", expression))

    def _keys(self, sql: str, value: str) -> list[int]:
        """The keys that `sql` gives as one JSON array, which is much faster than as rows."""
        keys: list[int] = json.loads(self._rows(sql, value)[0][0])
        return [key for key in keys if key >> FILE_SHIFT not in self._retired] if self._retired else keys

    def _catch_up(self, db: sqlite3.Connection) -> None:
        fingerprint = self.shelf.fingerprint()
        if fingerprint and (fingerprint,) == db.execute("SELECT fingerprint FROM state").fetchone():
            return
        wanted = self.shelf.listing()
        with transaction(db):
            # With more terms held in memory before they are written, FTS5 has less to merge.
            for table in _TABLES_OF_TERMS:
                db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('hashsize', ?)", (_PENDING_BYTES,))
            stamps = _forget_all_but(db, {listed.file for listed in wanted})
        stale = [listed for listed in wanted if not listed.stamp or stamps.get(listed.file) != listed.stamp]
        for first in range(0, len(stale), _FILES_PER_COMMIT):
            batch = stale[first : first + _FILES_PER_COMMIT]
            with transaction(db):
                changed = [file for listed in batch if (file := self._if_changed(db, listed))]
                _add(db, changed, self._entries(changed, first, len(stale)))
        if self._progress and stale:
            self._progress(len(stale), len(stale), stale[-1].url or stale[-1].file)
        db.execute(
            """REPLACE INTO state (rowid, fingerprint, passages, words)
               SELECT 1, ?, total(passages), total(words) FROM files""",
            (fingerprint,),
        )

    def _entries(self, files: list[ChangedFile], before: int, total: int) -> Iterator[list[Entry]]:
        """Each file's passages. `before` and `total` count files, for the progress bar."""
        for done, (file, entries) in enumerate(zip(files, self._split(files), strict=True), before + 1):
            clock.check_cancelled()
            if self._progress and done % _FILES_PER_REPORT == 0:
                self._progress(done, total, file.listed.url or file.listed.file)
            yield entries

    def _if_changed(self, db: sqlite3.Connection, listed: Listed) -> ChangedFile | None:
        """Read a file whose stamp differs. If its text does too, forget the old one and give the new."""
        body = self.shelf.text(listed.file).body
        title = self.shelf.title(listed, body)[:500].encode(errors="replace").decode()
        checksum = zlib.crc32(f"{listed.id} {listed.url} {title} {body}".encode(errors="replace"))
        sql = "SELECT number, checksum FROM files WHERE file = ?"
        number, before = db.execute(sql, (listed.file,)).fetchone() or (0, -1)
        if before == checksum:
            db.execute(
                "UPDATE files SET at = ?, stamp = ? WHERE number = ?", (listed.at, listed.stamp, number)
            )
            return None
        if number:
            _retire(db, number)
        return ChangedFile(listed, title, body, checksum)


def _add(db: sqlite3.Connection, files: list[ChangedFile], split: Iterator[list[Entry]]) -> None:
    """Record files and their passages.

    FTS5 writes out all that it holds whenever another table is written to, so the tables are filled one
    after the other. The slowest, `words`, is filled while other processes are still splitting the files.
    """
    numbers = [_add_file(db, file) for file in files]
    keyed: list[tuple[int, Entry]] = []
    sizes: list[tuple[int, int, int]] = []

    def words() -> Iterator[tuple[int, str]]:
        for number, entries in zip(numbers, split, strict=True):
            sizes.append((len(entries), sum(entry.words for entry in entries), number))
            for place, entry in enumerate(entries):
                key = number << FILE_SHIFT | place << PLACE_SHIFT | entry.traits
                keyed.append((key, entry))
                yield key, entry.text

    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", words())
    db.executemany("INSERT INTO titles (rowid, terms) VALUES (?, ?)", [(key, e.above) for key, e in keyed])
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", [(key, *e[:5]) for key, e in keyed])
    db.executemany("UPDATE files SET passages = ?, words = ? WHERE number = ?", sizes)


def _add_file(db: sqlite3.Connection, file: ChangedFile) -> int:
    listed = file.listed
    about = (listed.file, listed.id, listed.url, listed.at, file.title, listed.stamp, file.checksum)
    return db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, 0)", about).lastrowid or 0


def _quoted(phrase: str) -> str:
    """Terms hold no quotation marks, so nothing in them can be read as FTS5 syntax."""
    return f'"{phrase}"'


def _forget_all_but(db: sqlite3.Connection, wanted: set[str]) -> dict[str, str]:
    """Drop the files that are no longer wanted. Gives the stamps of the rest."""
    db.execute("UPDATE state SET fingerprint = ''")
    known = {
        file: (number, stamp) for file, number, stamp in db.execute("SELECT file, number, stamp FROM files")
    }
    for file in known.keys() - wanted:
        _retire(db, known.pop(file)[0])
    if db.execute("SELECT count(*) FROM retired").fetchone()[0] > max(len(known), _LEAST_RETIRED_TO_REBUILD):
        for table in _TABLES_OF_TERMS:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        for table in ("files", "retired", "places"):
            db.execute(f"DELETE FROM {table}")
        return {}
    return {file: stamp for file, (_, stamp) in known.items()}


def _retire(db: sqlite3.Connection, number: int) -> None:
    """Forget a file. FTS5 cannot delete terms without their text, so they stay until the next rebuild."""
    db.execute("DELETE FROM files WHERE number = ?", (number,))
    db.execute(
        "DELETE FROM places WHERE key >= ? AND key < ?", (number << FILE_SHIFT, number + 1 << FILE_SHIFT)
    )
    db.execute("INSERT INTO retired VALUES (?)", (number,))
