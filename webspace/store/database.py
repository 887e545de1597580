"""A SQLite file that may be deleted, damaged, forged or unwritable at any time without harm.

A file that this user's webspace did not make in this very folder is replaced by an empty one, unread.
"""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from webspace.store import files
from webspace.store.seals import Seals

T = TypeVar("T")

_BUSY_SECONDS = 120
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# SQLite copies pages from these files into the database when it opens it.
_JOURNALS = ("-journal", "-wal", "-shm")
# SQLite gives its journals the database's mode. git cannot check a file out with this one.
_MODE = 0o600
_REPLACING = "databases.lock"


class Database:
    """Safe across threads and processes. Put the schema's version in the file name."""

    def __init__(self, locate: Callable[[], Path] | None, schema: str) -> None:
        """With no `locate`, it is kept in memory."""
        self._locate = locate
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Call `work`. If the file is damaged or unwritable, call it again on an empty database."""
        with self._lock:
            if self._locate is None:
                return work(self._connection or self._use(_connect(":memory:")))
            try:
                return work(self._connection or self._use(_open_or_replace(self._locate())))
            except (sqlite3.DatabaseError, OSError) as error:
                self.close()
                if _is_damage(error):
                    with suppress(sqlite3.DatabaseError, OSError):
                        self._locate().unlink(missing_ok=True)
                        return work(self._use(_open_or_replace(self._locate())))
                    self.close()
                return work(self._use(_connect(":memory:")))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _use(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        self._connection = connection
        connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF; {self._schema}")
        return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _open_or_replace(path: Path) -> sqlite3.Connection:
    if connection := _open_if_ours(path):
        return connection
    from filelock import FileLock

    lock = path.with_name(_REPLACING)
    if lock.is_symlink() or (lock.exists() and not lock.is_file()):
        files.remove(lock)
    with FileLock(lock, timeout=_BUSY_SECONDS):
        return _open_if_ours(path) or _replace(path)


def _open_if_ours(path: Path) -> sqlite3.Connection | None:
    seals = Seals(path.parent)
    if not (path.is_file() and seals.holds(path.name, _identity(path))) or _has_foreign_journal(path):
        return None
    # A file that was written over ours may have the same inode, but it lacks the number in the header.
    connection = _connect(path)
    try:
        if connection.execute("PRAGMA application_id").fetchone() == (_header_number(path),):
            return connection
    except sqlite3.DatabaseError:
        connection.close()
        raise
    connection.close()
    return None


def _replace(path: Path) -> sqlite3.Connection:
    for suffix in ("", *_JOURNALS, ".seal"):
        files.remove(path.with_name(path.name + suffix))
    path.touch(_MODE, exist_ok=False)
    with closing(_connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA application_id = {_header_number(path)}")
    Seals(path.parent).put(path.name, _identity(path))
    return _connect(path)


def _identity(path: Path) -> str:
    found = path.lstat()
    return f"{found.st_ino}:{found.st_mode}:{found.st_uid}"


def _header_number(path: Path) -> int:
    return int(Seals(path.parent).of(f"header of {path.name}")[:8], 16) >> 1


def _has_foreign_journal(path: Path) -> bool:
    for suffix in _JOURNALS:
        with suppress(FileNotFoundError):
            if os.lstat(f"{path}{suffix}").st_mode != path.lstat().st_mode:
                return True
    return False


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED
