"""The full-text index. It can be deleted: before each search it indexes what has changed in `source/`.

It holds no text, only where each passage is, so what a search shows always comes from the files.
"""

from __future__ import annotations

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from webspace import clock, config, urls
from webspace.errors import WebspaceError
from webspace.results import Progress
from webspace.store import source_file
from webspace.store.database import Database, transaction
from webspace.store.index import Index
from webspace.store.layout import PRIVATE, Layout

#: The most matches of one search that are ranked, which bounds its time in a space of any size.
MAX_RANKED = 5_000

_FILE = "passages-1.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (fingerprint TEXT, retired INTEGER);
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT UNIQUE, id TEXT, url TEXT, title TEXT,
    stamp TEXT, checksum INTEGER);
CREATE TABLE IF NOT EXISTS captures (number INTEGER PRIMARY KEY, site TEXT, at REAL);
CREATE TABLE IF NOT EXISTS places (
    key INTEGER PRIMARY KEY, start INTEGER, stop INTEGER, heading TEXT, in_code INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(above, titles, text, content = '', tokenize = "{}");
"""
# A passage's key is its file's number and then its place in the file.
_PLACE_BITS = 24
_FILES_PER_COMMIT = 250
# Two writes within one tick of the clock get the same time, so a file this new is read again next time.
_SETTLE_NS = 2 * 10**9


class Entry(NamedTuple):
    start: int
    stop: int
    heading: str
    in_code: bool
    #: The titles above the passage, the titles in it, and its text.
    columns: tuple[str, str, str]


class Place(NamedTuple):
    file: str
    id: str
    url: str
    title: str
    start: int
    stop: int
    heading: str
    in_code: bool


class Match(NamedTuple):
    #: Higher is better.
    score: float
    file_number: int
    key: int


@dataclass(frozen=True)
class Scope:
    """A site with its subdomains, and the times between which the current version was captured."""

    site: str = ""
    since: float = float("-inf")
    until: float = float("inf")


#: Cuts a text, given with its title, into passages.
Splitter: TypeAlias = Callable[[str, str], Iterable[Entry]]


class PassageIndex:
    def __init__(self, layout: Layout, index: Index, tokenizer: str, split: Splitter) -> None:
        self._layout = layout
        self._index = index
        self._split = split
        self._database = Database(self._locate, _SCHEMA.format(tokenizer))
        self._caught_up: sqlite3.Connection | None = None

    def search(self, expression: str, scope: Scope, progress: Progress | None = None) -> list[Match]:
        """The passages that match an FTS5 expression, in no order.

        Of more than MAX_RANKED, it gives the latest indexed, and those that match in a title or heading.
        """

        def work(db: sqlite3.Connection) -> list[Match]:
            if db is not self._caught_up:
                self._catch_up(db, progress)
                self._caught_up = db
            found = _ranked(db, expression, scope, MAX_RANKED)
            if len(found) == MAX_RANKED:
                in_titles = _ranked(db, f"titles : ({expression})", scope, MAX_RANKED // 2)
                # The two searches weigh words differently, so their scores cannot be compared.
                best = max(found.values())
                found |= {key: best + score for key, score in in_titles.items()}
            return [Match(score, key >> _PLACE_BITS, key) for key, score in found.items()]

        return self._database.run(work)

    def place(self, match: Match) -> Place | None:
        sql = """SELECT file, id, url, title, start, stop, heading, in_code FROM files, places
                 WHERE number = ? AND key = ?"""
        row = self._database.run(lambda db: db.execute(sql, (match.file_number, match.key)).fetchone())
        return Place(*row) if row else None

    def close(self) -> None:
        self._database.close()

    def _locate(self) -> Path:
        """Where the index is kept: in the space, or in the user's cache if the space is read-only."""
        with suppress(OSError):
            path = self._layout.file_in(PRIVATE, _FILE)
            if os.access(path.parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK)):
                return path
        folder = config.user_folder("cache")
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{urls.name_id(str(self._layout.root))}-{_FILE}"

    def _catch_up(self, db: sqlite3.Connection, progress: Progress | None) -> None:
        settled = time.time_ns() - _SETTLE_NS
        stamps = _stamps(self._layout.path("source"))
        # The ledger is in source/ too, so a new row also changes the fingerprint.
        fingerprint = str(hash(tuple(stamps.values())))
        if (fingerprint,) == db.execute("SELECT fingerprint FROM state").fetchone():
            return
        wanted = {
            file: about
            for file, about in self._index.text_files().items()
            if file.removeprefix("source/") in stamps
        }
        with transaction(db):
            known = _forget_all_but(db, wanted)
        stale = []
        for file, (source_id, url, at) in wanted.items():
            stamp = stamps[file.removeprefix("source/")]
            if known.get(file) != (text := f"{stamp} {source_id} {at}"):
                stale.append((file, source_id, url, at, text if stamp[-1] < settled else ""))
        stale.sort(key=lambda entry: entry[3])
        for done in range(0, len(stale), _FILES_PER_COMMIT):
            with transaction(db):
                for entry in stale[done : done + _FILES_PER_COMMIT]:
                    clock.check_cancelled()
                    self._update(db, *entry)
            if progress:
                progress(min(len(stale), done + _FILES_PER_COMMIT), len(stale), entry[2])
        if all(stamp[-1] < settled for stamp in stamps.values()):
            db.execute("UPDATE state SET fingerprint = ?", (fingerprint,))

    def _update(
        self, db: sqlite3.Connection, file: str, source_id: str, url: str, at: float, stamp: str
    ) -> None:
        try:
            data = self._layout.source_path(file).read_bytes()
        except (WebspaceError, OSError):
            data = b""  # `check` reports it; one bad file must not stop every search
        source = self._index.get(source_id)
        title = (source.title if source else "")[:500].encode(errors="replace").decode()
        checksum = zlib.crc32(f"{source_id} {url} {title}".encode(), zlib.crc32(data))
        number, before = db.execute(
            "SELECT number, checksum FROM files WHERE file = ?", (file,)
        ).fetchone() or (0, -1)
        if before == checksum:
            db.execute("UPDATE files SET stamp = ? WHERE number = ?", (stamp, number))
        else:
            if number:
                _retire(db, number)
            row = (file, source_id, url, title, stamp, checksum)
            number = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
            entries = list(enumerate(self._split(source_file.parse(data).body, title), number << _PLACE_BITS))
            db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", ((k, *e[:4]) for k, e in entries))
            db.executemany(
                "INSERT INTO words (rowid, above, titles, text) VALUES (?, ?, ?, ?)",
                ((key, *entry.columns) for key, entry in entries),
            )
        db.execute("REPLACE INTO captures VALUES (?, ?, ?)", (number, _site(url), at))


def _stamps(folder: Path) -> dict[str, tuple[int, int, int, int]]:
    """Each file's inode, size and times. Every search does this for every source, so it must be fast."""
    stamps = {}
    with suppress(FileNotFoundError), ExitStack() as exits:
        place: Path | int = folder
        if os.scandir in os.supports_fd:  # spares resolving the whole path for each file
            place = descriptor = os.open(folder, os.O_RDONLY)
            exits.callback(os.close, descriptor)
        for entry in exits.enter_context(os.scandir(place)):
            try:
                stat = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            stamps[entry.name] = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return stamps


def _forget_all_but(db: sqlite3.Connection, wanted: Iterable[str]) -> dict[str, str]:
    """Drop the files that are no longer wanted. Gives the stamps of the rest."""
    db.execute("INSERT OR IGNORE INTO state (rowid, retired) VALUES (1, 0)")
    db.execute("UPDATE state SET fingerprint = ''")
    known = {
        file: (number, stamp) for file, number, stamp in db.execute("SELECT file, number, stamp FROM files")
    }
    for file in known.keys() - wanted:
        _retire(db, known.pop(file)[0])
    if db.execute("SELECT retired FROM state").fetchone()[0] > max(len(known), 100):
        db.execute("INSERT INTO words (words) VALUES ('delete-all')")
        for table in ("files", "captures", "places"):
            db.execute(f"DELETE FROM {table}")
        db.execute("UPDATE state SET retired = 0")
        return {}
    return {file: stamp for file, (_, stamp) in known.items()}


def _retire(db: sqlite3.Connection, number: int) -> None:
    """Forget a file. FTS5 cannot delete words without their text, so they stay until the next rebuild."""
    for table in ("files", "captures"):
        db.execute(f"DELETE FROM {table} WHERE number = ?", (number,))
    db.execute(
        "DELETE FROM places WHERE key >= ? AND key < ?", (number << _PLACE_BITS, number + 1 << _PLACE_BITS)
    )
    db.execute("UPDATE state SET retired = retired + 1")


def _ranked(db: sqlite3.Connection, expression: str, scope: Scope, most: int) -> dict[int, float]:
    sql = f"""SELECT words.rowid, -bm25(words, 0.5, 3, 1) FROM words(:expression)
              CROSS JOIN captures ON number = words.rowid >> {_PLACE_BITS}
              WHERE at BETWEEN :since AND :until AND (:site = '.' OR substr(site, -length(:site)) = :site)
              ORDER BY words.rowid DESC LIMIT :most"""
    values = {"expression": expression, "most": most, "since": scope.since, "until": scope.until}
    return dict(db.execute(sql, values | {"site": f".{scope.site}"}))


def _site(url: str) -> str:
    try:
        return f".{urls.site(url)}"
    except ValueError:
        return "."
