"""Write rows that were first written elsewhere, with their dates and all their versions.

`share` takes them from the private ledger, and `import` from another space.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping

from webspace.settings import MEGABYTE
from webspace.store import files, ledger
from webspace.store.ledger import Row
from webspace.store.store import Store

_BYTES_AT_ONCE = 20 * MEGABYTE


def identity(row: Row) -> tuple[str, ...]:
    """The same for a row and its copy, which may be in the other ledger and name its files differently."""
    return row["id"], row["event"], row["url"], row["fetched_at"], row.get("blob") or "", row.get("after", "")


def write_histories(store: Store, histories: list[list[Row]], content_of: Callable[[str], bytes]) -> None:
    """Write each list, which holds new rows of one id. The caller holds the lock, and commits.

    `content_of` gives the bytes that have a git id. A version that a later one replaces is committed first.
    """
    versions = [ledger.in_time_order(filter(ledger.stores_text, rows)) for rows in histories]
    for number, layer in enumerate(itertools.zip_longest(*versions)):
        if number:
            store.writer.commit()
        _write_versions(store, filter(None, layer), content_of)
    if others := [row for rows in histories for row in rows if not ledger.stores_text(row)]:
        store.writer.write_as_dated(others, {})
    ids = [row["id"] for history in histories for row in history]
    for rows in store.index.rows_by_id(ids).values():
        _settle(store, ledger.public_rows(rows))
        _settle(store, [row for row in rows if row.get("private")])


def with_files_named(row: Row, name: Callable[[str], str]) -> Row:
    """A copy of the row, with `name` applied to the path of each of its files."""
    renamed = row.copy()
    if row.get("file"):
        renamed["file"] = name(row["file"])
    if row.get("twin"):
        renamed["twin"] = name(row["twin"])
    return renamed


def _write_versions(store: Store, versions: Iterable[Row], content_of: Callable[[str], bytes]) -> None:
    rows: list[Row] = []
    content: dict[str, bytes] = {}
    size = 0
    for version in versions:
        rows.append(version)
        for file, blob in ledger.blobs(version).items():
            content[file] = content_of(blob)
            size += len(content[file])
        if size > _BYTES_AT_ONCE:
            store.writer.write_as_dated(rows, content)
            rows, content, size = [], {}, 0
    if rows:
        store.writer.write_as_dated(rows, content)


def _settle(store: Store, rows: list[Row]) -> None:
    """Leave the files as one ledger's rows say. The version that was written last may not be the newest."""
    source = ledger.fold(rows)
    if source is None:
        return
    wanted: Mapping[str, str] = {} if source.removed else ledger.blobs(source.current)
    known: dict[str, set[str]] = {}
    for version in source.versions:
        for file, blob in ledger.blobs(version).items():
            known.setdefault(file, set()).add(blob)
    content, delete = {}, []
    for file, blobs in known.items():
        path = store.layout.source_path(file)
        present = files.digest(path).blob if path.is_file() else None
        # A file that was edited by hand is left for `check` to name.
        if present == wanted.get(file) or present not in blobs:
            continue
        if file not in wanted:
            delete.append(file)
        elif (data := store.history.read_blob(wanted[file])) is not None:
            content[file] = data
    if content or delete:
        store.writer.write_as_dated([], content, delete)
