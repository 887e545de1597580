"""Look sources up without reading the whole ledger. The index is rebuilt from the ledger when need be."""

from __future__ import annotations

import io
import itertools
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from webspace import clock, urls
from webspace.clock import seconds_of
from webspace.errors import WebspaceError
from webspace.store import files, ledger
from webspace.store.database import Database, transaction
from webspace.store.layout import (
    LEDGER,
    PRIVATE,
    PRIVATE_LEDGER,
    Layout,
    is_private_file,
    private_name,
    public_name,
)
from webspace.store.ledger import Row, Source

_SCHEMA = """
CREATE TABLE IF NOT EXISTS progress (ledger TEXT PRIMARY KEY, stamp TEXT, offset INTEGER, checksum INTEGER);
CREATE TABLE IF NOT EXISTS rows (id TEXT, json TEXT);
CREATE INDEX IF NOT EXISTS rows_by_id ON rows (id);
CREATE TABLE IF NOT EXISTS sources (
    id TEXT PRIMARY KEY, live INTEGER, url TEXT, file TEXT, twin TEXT, content TEXT, at REAL, bytes INTEGER);
CREATE INDEX IF NOT EXISTS sources_by_url ON sources (url);
CREATE INDEX IF NOT EXISTS sources_by_file ON sources (file);
CREATE INDEX IF NOT EXISTS sources_by_twin ON sources (twin) WHERE twin IS NOT NULL;
CREATE INDEX IF NOT EXISTS sources_by_content ON sources (content);
CREATE TABLE IF NOT EXISTS aliases (url TEXT, id TEXT, at REAL);
CREATE INDEX IF NOT EXISTS aliases_by_url ON aliases (url);
"""
_PAGE = 500
# A date in the future is wrong, and must not stay the latest until it comes.
_LATEST_FIRST = "at > ?, at DESC"


class Index:
    def __init__(self, layout: Layout, *, with_private: bool = True, in_memory: bool = False) -> None:
        """`in_memory` neither reads nor writes a cache in the space."""
        self._layout = layout
        self._ledgers = (LEDGER, PRIVATE_LEDGER) if with_private else (LEDGER,)
        name = "index-2.sqlite" if with_private else "public-index-2.sqlite"
        self._database = Database(None if in_memory else lambda: layout.file_in(PRIVATE, name), _SCHEMA)

    def get(self, source_id: str) -> Source | None:
        """The source with this id, even if it was removed."""
        return ledger.fold(self.rows(source_id))

    def rows(self, source_id: str) -> list[Row]:
        return [json.loads(text) for (text,) in self._query("SELECT json FROM rows WHERE id = ?", source_id)]

    def rows_by_id(self, ids: Iterable[str]) -> dict[str, list[Row]]:
        """`rows` for many ids, at a fraction of the cost of asking for each."""
        found: dict[str, list[Row]] = {source_id: [] for source_id in ids}
        wanted = list(found)
        for start in range(0, len(wanted), _PAGE):
            page = {_storable(source_id): source_id for source_id in wanted[start : start + _PAGE]}
            sql = f"SELECT id, json FROM rows WHERE id IN ({', '.join('?' * len(page))})"
            for stored_id, text in self._query(sql, *page):
                found[page[stored_id]].append(json.loads(text))
        return found

    def at_url(self, url: str) -> list[Source]:
        """Every source captured from this normalised URL, removed ones and fragments included."""
        return self._sources("SELECT id FROM sources WHERE url = ? ORDER BY live DESC, at DESC", url)

    def aliased_by(self, url: str) -> list[Source]:
        """The sources for which this normalised URL is another name, the latest first."""
        return self._sources(
            f"SELECT id FROM aliases WHERE url = ? ORDER BY {_LATEST_FIRST}", url, _present()
        )

    def for_url(self, url: str) -> Source | None:
        """The source at an address. It prefers one that is not removed, a capture, and a whole page."""
        try:
            url = url if url.startswith("file:") else urls.normalise(url)  # `add` gives these
        except WebspaceError:
            return None
        found = self.at_url(url) + self.aliased_by(url)
        return min(
            found,
            key=lambda s: (s.removed, s.is_second_hand, bool({"selector", "state"} & set(s.current))),
            default=None,
        )

    def with_content(self, content: str, *, private: bool = False) -> Source | None:
        """The first source with this text. Public and private sources are never copies of each other."""
        found = self._sources("SELECT id FROM sources WHERE content = ? AND live ORDER BY at", content)
        return next((source for source in found if source.private == private), None)

    def with_file(self, file: str) -> Source | None:
        """The source that has this file. Its path while private and its path once shared both name it."""
        names = (public_name(file), private_name(file))
        found = self._sources("SELECT id FROM sources WHERE file IN (?, ?) OR twin IN (?, ?)", *names, *names)
        return found[0] if found else None

    def has_key(self, key: str) -> bool:
        """Whether a row ever gave this citation key. It is quicker than reading all the works."""
        for (text,) in self._query("SELECT json FROM rows WHERE instr(json, ?)", json.dumps(key)):
            fields = json.loads(text).get("fields", {})
            others = fields.get("other-keys")
            if fields.get("citation-key") == key or (isinstance(others, list) and key in others):
                return True
        return False

    def has_private_rows(self) -> bool:
        return PRIVATE_LEDGER in self._ledgers and bool(self.stamp_of(PRIVATE_LEDGER))

    def is_private_address(self, url: str) -> bool:
        """Whether only private rows give this normalised URL. It must then not leave the machine."""
        if not self.has_private_rows():
            return False
        sql = "SELECT id FROM sources WHERE url = ? UNION SELECT id FROM aliases WHERE url = ?"
        ids = {urls.name_id(url), *(source_id for (source_id,) in self._query(sql, url, url))}
        naming = [row for rows in self.rows_by_id(ids).values() for row in rows if row["url"] == url]
        return bool(naming) and not ledger.public_rows(naming)

    def with_prefix(self, prefix: str, limit: int = 5) -> list[Source]:
        sql = "SELECT id FROM sources WHERE id >= ? AND id < ? ORDER BY live DESC LIMIT ?"
        return self._sources(sql, prefix, prefix + "\U0010ffff", limit)

    def sources(self, *, removed: bool = False) -> Iterator[Source]:
        """The sources, most recently captured first, a page at a time."""
        listed = self._query(
            f"SELECT id FROM sources WHERE live OR ? ORDER BY {_LATEST_FIRST}, id", removed, _present()
        )
        for start in range(0, len(listed), _PAGE):
            ids = [source_id for (source_id,) in listed[start : start + _PAGE]]
            sql = f"SELECT id, json FROM rows WHERE id IN ({', '.join('?' * len(ids))}) ORDER BY id"
            rows = {
                source_id: [json.loads(text) for _, text in group]
                for source_id, group in itertools.groupby(self._query(sql, *ids), key=lambda pair: pair[0])
            }
            yield from filter(None, (ledger.fold(rows.get(source_id, [])) for source_id in ids))

    def histories(self) -> Iterator[list[Row]]:
        """The rows of every id, including the ids that never stored text."""
        ids = [source_id for (source_id,) in self._query("SELECT DISTINCT id FROM rows ORDER BY id")]
        for start in range(0, len(ids), _PAGE):
            page = ids[start : start + _PAGE]
            listed = self._query(
                "SELECT id, json FROM rows WHERE id BETWEEN ? AND ? ORDER BY id", page[0], page[-1]
            )
            for _, group in itertools.groupby(listed, key=lambda pair: pair[0]):
                yield [json.loads(text) for _, text in group]

    def text_files(self) -> dict[str, tuple[str, str, float]]:
        """The Markdown file of each present source that has one, with its id, URL and time of capture."""
        sql = "SELECT coalesce(twin, file) AS text, id, url, at FROM sources WHERE live AND text LIKE '%.md'"
        return {file: (source_id, url, at) for file, source_id, url, at in self._query(sql)}

    def row_counts(self) -> dict[str, int]:
        """How many rows each id has."""
        return dict(self._query("SELECT id, count(*) FROM rows GROUP BY id"))

    def totals(self) -> tuple[int, int]:
        """How many sources are present, and their size in bytes."""
        count, size = self._query("SELECT count(*), total(bytes) FROM sources WHERE live")[0]
        return count, int(size)

    def stamp(self) -> str:
        """Changes whenever a ledger does."""
        return " ".join(map(self.stamp_of, self._ledgers))

    def stamp_of(self, file: str) -> str:
        """Changes whenever this ledger does. "" if there is none."""
        # Most spaces have no private ledger, and every query asks, so the quickest test comes first.
        if file == PRIVATE_LEDGER and not os.path.lexists(f"{self._layout.root}/{file}"):
            return ""
        try:
            return _stamp(self._layout.path(file).stat())
        except FileNotFoundError:
            return ""

    def append(self, rows: list[Row], file: str = LEDGER) -> None:
        """Add rows to a ledger and to the index. The caller holds the space's lock."""
        before, lines = self.stamp_of(file), b"".join(map(files.json_line, rows))
        files.append_line(self._layout.path(file), lines, locked=True)

        def keep_up(db: sqlite3.Connection) -> None:
            with transaction(db):
                stamp, offset, checksum = _progress(db, file)
                if stamp == before and offset + len(lines) == self._layout.path(file).stat().st_size:
                    _add_rows(db, rows_in(file, io.BytesIO(lines)))
                    _set_progress(
                        db, file, self.stamp_of(file), offset + len(lines), zlib.crc32(lines, checksum)
                    )

        self._database.run(keep_up)

    def close(self) -> None:
        self._database.close()

    def _sources(self, sql: str, *values: Any) -> list[Source]:
        ids = dict.fromkeys(source_id for (source_id,) in self._query(sql, *values))
        return [source for source_id in ids if (source := self.get(source_id))]

    def _query(self, sql: str, *values: Any) -> list[Any]:
        def work(db: sqlite3.Connection) -> list[Any]:
            seen = dict(db.execute("SELECT ledger, stamp FROM progress").fetchall())
            if any(seen.get(file, "") != self.stamp_of(file) for file in self._ledgers):
                with transaction(db):
                    self._catch_up(db)
            return db.execute(sql, [_storable(value) for value in values]).fetchall()

        return self._database.run(work)

    def _catch_up(self, db: sqlite3.Connection) -> None:
        if all(self._read_on(db, file) for file in self._ledgers):
            return
        for table in ("progress", "rows", "sources", "aliases"):
            db.execute(f"DELETE FROM {table}")
        for file in self._ledgers:
            self._read_on(db, file)

    def _read_on(self, db: sqlite3.Connection, file: str) -> bool:
        """Take in a ledger's new rows. False if it is not just longer, as after a merge or a checkout."""
        seen, offset, checksum = _progress(db, file)
        if seen == (stamp := self.stamp_of(file)):
            return True
        data = self._layout.path(file).read_bytes() if stamp else b""
        if len(data) < offset or zlib.crc32(memoryview(data)[:offset]) != checksum:
            return False
        if offset < len(data):
            tail = io.BytesIO(data)
            tail.seek(offset)
            _add_rows(db, rows_in(file, tail))
        # A last line with no newline may still be being written, so it is read again next time.
        end = data.rfind(b"\n") + 1
        _set_progress(db, file, stamp, end, zlib.crc32(memoryview(data)[:end]))
        return True


def rows_in(file: str, lines: Iterable[bytes]) -> Iterator[Row]:
    """The rows among a ledger's lines. The ledger that a row is in, not its own word, makes it private."""
    for row in map(ledger.well_typed, filter(ledger.is_row, files.parse_records(lines))):
        if file == PRIVATE_LEDGER:
            row["private"] = True
            yield row
        # A co-author's row that named a private file would carry its text into a report.
        elif not any(map(is_private_file, ledger.blobs(row))):
            row.pop("private", None)
            yield row


def _add_rows(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    for row in rows:
        source_id, text = _storable(row["id"]), json.dumps(row)
        earlier = [found for (found,) in db.execute("SELECT json FROM rows WHERE id = ?", (source_id,))]
        if text in earlier:
            continue
        db.execute("INSERT INTO rows VALUES (?, ?)", (source_id, text))
        if row["event"] == "aliased":
            alias = (_storable(urls.as_stored_today(row["url"])), source_id, seconds_of(row["fetched_at"]))
            db.execute("INSERT INTO aliases VALUES (?, ?, ?)", alias)
        elif source := ledger.fold([*map(json.loads, earlier), row]):
            now = source.current
            summary = (source.id, not source.removed, source.url, source.file, now.get("twin") or None)
            values = (
                *summary,
                now.get("content") or None,
                seconds_of(now["fetched_at"]),
                now.get("bytes", 0),
            )
            db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*map(_storable, values)])


def _present() -> float:
    return clock.now() + clock.DRIFT_SECONDS


def _storable(value: Any) -> Any:
    """SQLite refuses the lone surrogates that JSON and file names allow."""
    return (
        value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value
    )


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


def _progress(db: sqlite3.Connection, file: str) -> tuple[str, int, int]:
    sql = "SELECT stamp, offset, checksum FROM progress WHERE ledger = ?"
    found: tuple[str, int, int] | None = db.execute(sql, (file,)).fetchone()
    return found or ("", 0, 0)


def _set_progress(db: sqlite3.Connection, file: str, stamp: str, offset: int, checksum: int) -> None:
    db.execute("REPLACE INTO progress VALUES (?, ?, ?, ?)", (file, stamp, offset, checksum))
