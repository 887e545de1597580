"""A SQLite file that may be deleted, damaged or unwritable at any time without harm."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_BUSY_SECONDS = 120
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """Safe across threads and processes. Put the schema's version in the file name."""

    def __init__(self, locate: Callable[[], Path], schema: str) -> None:
        self._locate = locate
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Call `work`. If the file is damaged or unwritable, call it again on an empty database."""
        with self._lock:
            try:
                return work(self._connection or self._connect(self._locate()))
            except (sqlite3.DatabaseError, OSError) as error:
                self.close()
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                    with suppress(sqlite3.DatabaseError, OSError):
                        self._locate().unlink(missing_ok=True)
                        return work(self._connect(self._locate()))
                    self.close()
                return work(self._connect(":memory:"))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        self._connection = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connection.executescript(
            f"PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF; {self._schema}"
        )
        return self._connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
