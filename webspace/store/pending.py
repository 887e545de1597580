"""The record of writes that are in the ledger but not yet committed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from webspace import urls
from webspace.store import files
from webspace.store.layout import PRIVATE, Layout
from webspace.store.ledger import Row
from webspace.store.messages import Change
from webspace.store.seals import Seals

UNCOMMITTED = f"{PRIVATE}/uncommitted.jsonl"


class Pending:
    """The file may have come with the space, so only the entries that bear this user's seal are believed."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._seals = Seals(layout.root / PRIVATE)

    def exists(self) -> bool:
        return self._layout.path(UNCOMMITTED).exists()

    def add(self, rows: list[Row], titles: list[str], paths: Iterable[str]) -> None:
        entry = self._seals.sealed({"paths": [*paths], "rows": rows, "titles": titles})
        files.append_line(self._layout.path(UNCOMMITTED), files.json_line(entry))

    def clear(self) -> None:
        self._layout.path(UNCOMMITTED).unlink(missing_ok=True)

    def claimed_paths(self) -> set[str]:
        """The paths in all entries, sealed or not. Commit only those that the ledger names."""
        lists = (entry.get("paths") for entry in files.read_records(self._layout.path(UNCOMMITTED)))
        return {path for paths in lists if isinstance(paths, list) for path in paths if isinstance(path, str)}

    def rows(self) -> list[Row]:
        return [row for entry in self._own_entries() for row in entry["rows"]]

    def changes(self) -> list[Change]:
        return [
            Change(_event(row), title, row["url"], urls.host(row["url"]))
            for entry in self._own_entries()
            for row, title in zip(entry["rows"], entry["titles"], strict=True)
        ]

    def _own_entries(self) -> Iterator[dict[str, Any]]:
        """One at a time, since a large import leaves megabytes of them."""
        seen: set[str] = set()
        for entry in filter(self._seals.is_sealed, files.read_records(self._layout.path(UNCOMMITTED))):
            # Finishing an interrupted write may have recorded it a second time.
            if (fingerprint := files.fingerprint({"rows": entry["rows"]})) not in seen:
                seen.add(fingerprint)
                yield entry


def _event(row: Row) -> str:
    return "extracted" if row.get("reason") == "extractor" else row["event"]
