"""Find the rows that belong in the ledger but are not in it.

The ledger only grows, so every row that it ever had belongs in it. A power cut, a sync client or a
careless merge can still take rows out.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from webspace.store import files, ledger
from webspace.store.history import History
from webspace.store.layout import FORMAT, LEDGER, Layout, is_source_file
from webspace.store.pending import Pending
from webspace.store.reading import Reader

# Sync clients put their own words before or after the extension: "index (conflicted copy).jsonl",
# "index.sync-conflict-DATE.jsonl", "index-LAPTOP.jsonl", "index 2.jsonl", "index.jsonl.conflict1".
_COPY_NAME = re.compile(r"index\W.*\.jsonl|index_conflict.*\.jsonl|index\.jsonl.+", re.I)
# A source's own name ends with its id.
_SOURCE_NAME = re.compile(r".*-[0-9a-f]{12}\.jsonl")


class RowSet:
    """Each sound row once, in the order of its first appearance."""

    def __init__(self) -> None:
        #: By fingerprint: the row's line and its fields.
        self.rows: dict[str, tuple[bytes, Mapping[str, Any]]] = {}
        #: Every file that one of them names.
        self.named: set[str] = set()

    def add(self, line: bytes) -> str | None:
        """Take a line of a ledger. Gives the kind of damage if it is not a sound, new row."""
        row = next(files.parse_records([line]), {})
        # A later format's rows are kept and skipped.
        if not (ledger.is_row(row) or (type(row.get("v")) is int and row["v"] > FORMAT)):
            return "torn_row"
        stored = ledger.blobs(row) if ledger.is_row(row) and ledger.stores_text(row) else {}
        if not all(map(is_source_file, stored)):
            return "unsafe_path"
        key = files.fingerprint(row)
        if key in self.rows:
            return "duplicate_row"
        self.named.update(stored)
        self.rows[key] = (line.strip().removeprefix(b"\xef\xbb\xbf") + b"\n", row)
        return None

    def add_all(self, lines: Iterable[bytes]) -> list[bytes]:
        """Take these lines. Gives those that were sound and new."""
        known = len(self.rows)
        for line in lines:
            self.add(line)
        return self.lines()[known:]

    def lines(self) -> list[bytes]:
        return [line for line, _ in self.rows.values()]


def conflict_copies(layout: Layout) -> list[str]:
    """The files in `source/` that are a sync client's copies of the ledger."""
    folder = layout.path("source")
    names = filter(_COPY_NAME.fullmatch, os.listdir(folder) if folder.is_dir() else ())
    paths = (folder / name for name in sorted(names) if not _SOURCE_NAME.fullmatch(name))
    return [
        f"source/{path.name}"
        for path in paths
        if not path.is_symlink() and any(map(ledger.is_row, files.read_records(path)))
    ]


def lines_of(layout: Layout, file: str) -> list[bytes]:
    path = layout.root / file
    return path.read_bytes().splitlines() if path.is_file() else []


def in_history(layout: Layout, history: History, complete: str | None = None) -> list[bytes]:
    """The lines of all the ledgers that were ever committed, which the present one lacks.

    `complete` is a commit whose ledger is known to have had every row, so that the search can end there.
    """
    own, outer = history.repository(), history.outer()
    present = set(lines_of(layout, LEDGER))

    def lacking(lines: Iterable[bytes]) -> list[bytes]:
        return [line for line in dict.fromkeys(lines) if line.strip() and line not in present]

    lost = lacking(_lines(_ledgers(history.reader(own), complete))) if own else []
    if outer is None or outer == own:
        return lost
    reader = history.reader(outer)
    on_this_branch = _ledgers(reader)
    if lost:
        # After a change of branch in the outer repository, the ledger is rightly different.
        elsewhere = set(_lines(reader.versions_of(LEDGER, "--all"))) - set(_lines(on_this_branch))
        lost = [line for line in lost if line not in elsewhere]
    # The outer history may also hold an earlier space that was in this same folder.
    related = (data for data in on_this_branch if _names_a_present_file(layout, data))
    return lacking([*lost, *_lines([*_at_tips(reader), *related])])


def uncommitted(layout: Layout) -> list[bytes]:
    return [files.json_line(row).rstrip() for row in Pending(layout).rows()]


def _ledgers(reader: Reader, complete: str | None = None) -> list[bytes]:
    if complete and reader.is_ancestor(complete) and (data := reader.file_at(complete, LEDGER)):
        return [*_at_tips(reader), data, *reader.versions_of(LEDGER, "HEAD", "MERGE_HEAD", f"^{complete}")]
    # The tips are read by themselves too, since a damaged history cannot be walked.
    return [*_at_tips(reader), *reader.versions_of(LEDGER, "HEAD", "MERGE_HEAD")]


def _at_tips(reader: Reader) -> list[bytes]:
    return [data for name in ("HEAD", "MERGE_HEAD") if (data := reader.file_at(name, LEDGER))]


def _lines(ledgers: Iterable[bytes]) -> Iterator[bytes]:
    return (line for data in ledgers for line in data.splitlines())


def _names_a_present_file(layout: Layout, data: bytes) -> bool:
    rows = filter(ledger.is_row, files.parse_records(data.splitlines()))
    named = filter(is_source_file, (row.get("file") or "" for row in rows))
    return any(os.path.lexists(layout.root / file) for file in named)
