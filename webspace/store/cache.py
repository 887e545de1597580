"""JSON values that expire, shared between processes."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from webspace import clock
from webspace.store.database import Database, transaction

CACHE_FILE = "cache-1.sqlite"

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT, expires REAL);"


class Cache:
    def __init__(self, locate: Callable[[], Path]) -> None:
        self._database = Database(locate, _SCHEMA)

    def get(self, key: str) -> Any:
        """The JSON value, or None if there is none or it has expired."""
        return self._database.run(lambda db: _get(db, key))

    def put(self, key: str, value: Any, seconds: float) -> None:
        self._database.run(lambda db: _put(db, key, value, seconds))

    def update(self, key: str, change: Callable[[Any], Any], seconds: float) -> Any:
        """Store and give `change(old value)`, with no other process in between."""

        def work(db: sqlite3.Connection) -> Any:
            with transaction(db):
                value = change(_get(db, key))
                _put(db, key, value, seconds)
            return value

        return self._database.run(work)

    def delete(self, key: str) -> None:
        self._database.run(lambda db: db.execute("DELETE FROM entries WHERE key = ?", (key,)))

    def prune(self) -> None:
        self._database.run(lambda db: db.execute("DELETE FROM entries WHERE expires <= ?", (clock.now(),)))
        self._database.run(lambda db: db.execute("VACUUM"))

    def close(self) -> None:
        self._database.close()


def _get(db: sqlite3.Connection, key: str) -> Any:
    found = db.execute(
        "SELECT value FROM entries WHERE key = ? AND expires > ?", (key, clock.now())
    ).fetchone()
    return json.loads(found[0]) if found else None


def _put(db: sqlite3.Connection, key: str, value: Any, seconds: float) -> None:
    db.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, json.dumps(value), clock.now() + seconds))
