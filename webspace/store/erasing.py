"""Take ids out of the files that git does not hold: a ledger on disk, the private folder, logs and caches."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from webspace import urls
from webspace.settings import MEGABYTE
from webspace.store import files, ledger
from webspace.store.layout import PRIVATE, PRIVATE_LEDGER, is_private_file, is_special
from webspace.store.ledger import Row
from webspace.store.logs import CALLS, RAW, SCREENSHOTS
from webspace.store.private import IMAGES, VERSIONS
from webspace.store.store import Store

_MOST_BYTES_SEARCHED = 100 * MEGABYTE


def row_marks(ids: Collection[str]) -> list[bytes]:
    """A line of a ledger is a row of one of these ids if it holds one of these."""
    return [f'"id":{space}"{source_id}"'.encode() for source_id in ids for space in ("", " ")]


def without_ids(data: bytes, ids: Collection[str]) -> bytes:
    """A ledger without the rows of these ids, torn ones included. Every other line stays as it is."""
    return _without_lines(data, row_marks(ids))


def erase_rows(store: Store, file: str, ids: Collection[str]) -> None:
    path = store.layout.path(file)
    if path.is_file():
        files.replace(path, without_ids(path.read_bytes(), ids))


def erase_private(store: Store, ids: Collection[str]) -> None:
    """Delete these ids' private rows, files and versions."""
    rows = [row for rows in store.index.rows_by_id(ids).values() for row in rows if row.get("private")]
    if not rows:
        return
    stored = {(file, blob) for row in rows for file, blob in ledger.blobs(row).items()}
    needed = {
        blob for row in _other_rows(store, ids) if row.get("private") for blob in ledger.blobs(row).values()
    }
    for file, blob in stored:
        if is_private_file(file):
            files.remove(store.layout.source_path(file))
        if blob.isalnum() and blob not in needed:
            files.remove(store.layout.path(f"{VERSIONS}/{blob}"))
    # Last, so that after an interruption the rows still say what is left to delete.
    erase_rows(store, PRIVATE_LEDGER, ids)


def erase_logs(store: Store, rows: list[Row]) -> None:
    """Delete the raw bodies, pictures, screenshots and log lines that go with these rows."""
    ids = {row["id"] for row in rows}
    addresses = {url for row in rows for url in (row["url"], row.get("final_url")) if url}
    for raw in _raw_bodies(rows) - _raw_bodies(_other_rows(store, ids)):
        if raw.isalnum():
            files.remove(store.layout.path(f"{RAW}/{raw}.gz"))
    for source_id in ids:
        files.remove(store.layout.path(f"{IMAGES}/{source_id}"))
    endings = tuple(f"-{name}.png" for name in (*ids, *map(urls.name_id, addresses)))
    for path in store.layout.path(SCREENSHOTS).glob("*.png"):
        if path.name.endswith(endings):
            files.remove(path)
    marks = [*(source_id.encode() for source_id in ids), *address_marks(addresses)]
    if (calls := store.layout.path(f"logs/{CALLS}")).is_file():
        files.replace(calls, _without_lines(calls.read_bytes(), marks))


def address_marks(addresses: Iterable[str]) -> list[bytes]:
    """Each address with what may follow it in a text, so that none matches the start of a longer one."""
    return [f"{url}{end}".encode(errors="replace") for url in addresses for end in ')"#> \n']


def erase_caches(store: Store) -> None:
    """SQLite leaves deleted text in its file, so each file goes whole. All are built again when needed."""
    store.close()
    for path in store.layout.path(PRIVATE).glob("*.sqlite*"):
        files.remove(path)


def files_that_mention(store: Store, marks: list[bytes]) -> list[str]:
    """The files of the space, outside git's and webspace's working folders, that hold one of `marks`."""
    found = []
    for folder, inner, names in os.walk(store.root):
        inner[:] = [name for name in inner if name not in (".git", PRIVATE)]
        for path in (Path(folder, name) for name in names):
            if is_special(path) or not os.access(path, os.R_OK) or path.stat().st_size > _MOST_BYTES_SEARCHED:
                continue
            data = path.read_bytes()
            if any(mark in data for mark in marks):
                found.append(path.relative_to(store.root).as_posix())
    return sorted(found)


def _without_lines(data: bytes, marks: list[bytes]) -> bytes:
    held = [mark for mark in marks if mark in data]
    if not held:
        return data
    any_mark = re.compile(b"|".join(map(re.escape, held)))
    return b"".join(line for line in data.splitlines(keepends=True) if not any_mark.search(line))


def _other_rows(store: Store, ids: Collection[str]) -> list[Row]:
    return [row for rows in store.index.histories() for row in rows if row["id"] not in ids]


def _raw_bodies(rows: list[Row]) -> set[str]:
    own = {row.get("raw") or "" for row in rows}
    return own | {part.get("raw", "") for row in rows for part in row.get("parts", ())}
