"""One embedding model's vectors for the passages of a shelf. A cache: it can be deleted at any time."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from webspace.store.database import Database, transaction
from webspace.store.passages.model import Shelf

T = TypeVar("T")

# A row is a run of a text's passages, from the one numbered `first`, so a long text can be done in steps.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    content TEXT, first INTEGER, count INTEGER, places BLOB, vectors BLOB, PRIMARY KEY (content, first));
CREATE INDEX IF NOT EXISTS progress ON runs (content, first, count);
"""


class Vectors:
    """`content` names one text of one file, as `PassageIndex.contents` gives it."""

    def __init__(self, shelf: Shelf, model_id: str) -> None:
        self._database = Database(lambda: shelf.cache_file(f"vectors-1-{model_id}"), _SCHEMA)

    def keep_only(self, contents: Collection[str]) -> dict[str, int]:
        """Drop the vectors of other texts. Gives how many passages of each remaining text are done."""

        def work(db: sqlite3.Connection) -> dict[str, int]:
            done = dict(db.execute("SELECT content, max(first + count) FROM runs GROUP BY content"))
            if outdated := [(content,) for content in done if content not in contents]:
                with transaction(db):
                    db.executemany("DELETE FROM runs WHERE content = ?", outdated)
            return done

        return self._database.run(work)

    def add(self, content: str, first: int, count: int, places: bytes, vectors: bytes) -> None:
        row = (content, first, count, places, vectors)
        self._database.run(lambda db: db.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", row))

    def read(self, use: Callable[[Iterable[tuple[str, bytes, bytes]]], T]) -> T:
        """Call `use` on the content, places and vectors of every run, which are read one at a time."""
        return self._database.run(lambda db: use(db.execute("SELECT content, places, vectors FROM runs")))

    def close(self) -> None:
        self._database.close()
