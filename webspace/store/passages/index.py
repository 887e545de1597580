"""Ask the full-text index where terms and phrases occur."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from webspace.results import Progress
from webspace.store.database import Database
from webspace.store.passages.model import (
    FILE_SHIFT,
    SCHEMA,
    TABLES_OF_TERMS,
    IndexedFile,
    Place,
    Shelf,
    Splitter,
    key_range,
)
from webspace.store.passages.updating import Updater


class PassageIndex:
    def __init__(self, shelf: Shelf, split: Splitter, progress: Progress | None = None) -> None:
        """`progress` is called while files are indexed, which happens at the first call of any method."""
        self.shelf = shelf
        self._updater = Updater(shelf, split, progress)
        self._database = Database(lambda: shelf.cache_file("passages-4"), SCHEMA)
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
        return any(self._rows(sql.format(table), _quoted(phrase)) for table in TABLES_OF_TERMS)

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
        return [key for (key,) in self._rows(sql, *key_range(number))]

    def close(self) -> None:
        self._database.close()

    def _rows(self, sql: str, *values: object) -> list[Any]:
        def work(db: sqlite3.Connection) -> list[Any]:
            if db is not self._caught_up:
                self._updater.catch_up(db)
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


def _quoted(phrase: str) -> str:
    """Terms hold no quotation marks, so nothing in them can be read as FTS5 syntax."""
    return f'"{phrase}"'
