"""Fit another space's rows to this one, so that no id, key or file here comes to mean something else."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from webspace import clock, urls
from webspace.context.context import Context
from webspace.context.works import keys
from webspace.context.works.catalogue import Works
from webspace.context.works.standing import FULL_TEXT
from webspace.context.works.work import KEY, OTHER_KEYS, RELEASED_KEYS, TEXT_IN, Work
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.results import counted
from webspace.store import ledger, other_space, transfer
from webspace.store.layout import private_name
from webspace.store.ledger import Row
from webspace.store.store import Store
from webspace.terminal import one_line


class Copier:
    """The caller holds the space's lock, and writes the rows."""

    def __init__(self, ctx: Context, other: Store, *, private: bool, restore: bool) -> None:
        self._store = ctx.require_store()
        # Not the context's own, which must not keep the keys that a dry run claims.
        self._works = Works(self._store.index, ctx.settings.resolvers)
        self._other = other
        self._private = private
        self._restore = restore
        self._now = clock.timestamp()
        #: For their ids and keys that mean something else here: what they become.
        self._new_places: dict[str, tuple[str, str]] = {}
        self._new_keys: dict[str, str] = {}
        #: The file that each version has in the other space, by its git id.
        self._their_files: dict[str, str] = {}

    def id_here(self, their_id: str) -> str:
        return self._new_places[their_id][0] if their_id in self._new_places else their_id

    def key_here(self, their_key: str) -> str:
        return self._new_keys.get(their_key, their_key)

    def content(self, blob: str) -> bytes:
        data = other_space.content(self._other, self._their_files[blob], blob)
        if data is None:
            raise WebspaceError(
                "file_error", "The other space changed while it was read.", "Import it again."
            )
        return data

    def settle_ids(self, histories: list[list[Row]]) -> None:
        """Two spaces may each have added an input/report.pdf. Unless they share a version, those are two."""
        for theirs in filter(None, map(ledger.fold, histories)):
            ours = self._store.index.get(theirs.id)
            if ours is None:
                continue
            if ours.url != theirs.url:
                raise WebspaceError(
                    "unsafe_path", f"Its id {ours.id} is that of another address here.", "It was left out."
                )
            blobs = {version.get("blob") for version in ours.versions}
            if ours.url.startswith("file:") and not any(v.get("blob") in blobs for v in theirs.versions):
                folder = urls.name_id(str(theirs.versions[0].get("blob")))[:8]
                url = f"file:{folder}/{ours.url.removeprefix('file:').rpartition('/')[2]}"
                self._new_places[theirs.id] = (urls.name_id(url), url)

    def copy(self, work: Work, histories: list[list[Row]]) -> tuple[list[list[Row]], list[str]]:
        """The rows that this space lacks, by id, and what to tell the user."""
        notes = self._settle_keys(work)
        new = [self._copy_history(rows, notes) for rows in histories]
        return [rows for rows in new if rows], notes if any(new) else []

    def _copy_history(self, theirs: list[Row], notes: list[str]) -> list[Row]:
        ours = self._store.index.rows(self.id_here(theirs[0]["id"]))
        known = set(map(transfer.identity, ours))
        is_private = self._private or ledger.is_private(ours)
        # An earlier release committed signed-in captures. Nobody chose to share them.
        if ledger.is_signed_in_unshared(theirs):
            is_private = True
        # What they removed and brought back is no reason to remove anything here.
        theirs = [row for row in ledger.in_time_order(theirs) if row["event"] != "removed"]
        stem = self._stem(ours)
        pairs = [(row, self._fitted(row, stem, is_private)) for row in theirs]
        new = [(row, copy) for row, copy in pairs if transfer.identity(copy) not in known]
        if ours and any(clock.is_ahead(ledger.place_of(row)[0]) for row, _ in new):
            raise WebspaceError(
                "invalid_argument",
                "It is dated in the future, so it would outrank what is here.",
                "It was left out. Check both machines' clocks.",
            )
        if self._restore and ledger.is_removed(ours):
            new += _bringing_back(pairs, ours)
        lacking = [
            row for row, _ in new if ledger.stores_text(row) and not other_space.is_whole(self._other, row)
        ]
        if lacking and (source := ledger.fold(theirs)) and source.current in lacking:
            raise WebspaceError(
                "version_unavailable",
                "Its file is missing or is not what was captured, and that space's history lacks it.",
                Hint("Run ", Command("check"), " there."),
            )
        if lacking:
            notes.append(f"Left out {counted(len(lacking), 'old version')} that the other space lacks.")
        self._their_files |= {blob: file for row, _ in new for file, blob in ledger.blobs(row).items()}
        return [copy for row, copy in new if row not in lacking]

    def _stem(self, ours: list[Row]) -> str | None:
        """A source keeps its path for life, even if the other space knows it by another title."""
        source = ledger.fold(ours)
        parts = source and other_space.name_parts(source.file, source.id)
        return parts[0] if parts else None

    def _fitted(self, row: Row, stem: str | None, is_private: bool) -> Row:
        is_private = (
            is_private or bool(row.get("private")) or self._store.index.is_private_address(row["url"])
        )

        def file_here(file: str) -> str:
            parts = other_space.name_parts(file, row["id"])
            assert parts, "the names were checked"
            name = (stem or parts[0]) + self.id_here(row["id"]) + parts[1]
            return private_name(name) if is_private else name

        copy = transfer.with_files_named(row, file_here)
        if row["id"] in self._new_places:
            copy["id"], copy["url"] = self._new_places[row["id"]]
        if "work" in row:
            copy["work"] = self.id_here(row["work"])
        if "fields" in row:
            copy["fields"] = self._fitted_fields(row["fields"])
        if is_private:
            copy["private"] = True
        # With these, a refresh could pass the other space's text as unchanged without reading the page.
        copy.pop("etag", None)
        copy.pop("last_modified", None)
        copy["imported_at"], copy["imported_from"] = self._now, one_line(self._other.name, 80)
        return copy

    def _fitted_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        renaming: dict[str, Callable[[str], str]] = dict.fromkeys(
            (KEY, OTHER_KEYS, RELEASED_KEYS), self.key_here
        )
        renaming |= dict.fromkeys((TEXT_IN, FULL_TEXT), self.id_here)
        fitted = dict(fields)
        for name, rename in renaming.items():
            value = fields.get(name)
            if isinstance(value, str):
                fitted[name] = rename(value)
            elif isinstance(value, list):
                fitted[name] = [rename(item) for item in value if isinstance(item, str)]
        return fitted

    def _settle_keys(self, work: Work) -> list[str]:
        """A key that the notes here already use for another work stays with that one."""
        notes = []
        twin = self._same_work_here(work)
        home = twin.id if twin else self.id_here(work.id)
        for key in dict.fromkeys(filter(keys.is_key, _keys_given(work))):
            free = self._works.claim_key(key, home)
            if free != key:
                self._new_keys[key] = free
                notes.append(f"Its key {key} is another work's here, so it is {free}.")
        return notes

    def _same_work_here(self, work: Work) -> Work | None:
        by_id = (self._works.with_id(self.id_here(their_id)) for their_id in work.histories)
        by_doi = self._works.with_names([f"doi:{work.fields['DOI']}".lower()] if "DOI" in work.fields else [])
        return next(filter(None, (*by_id, *by_doi)), None)


def _keys_given(work: Work) -> list[Any]:
    given = []
    for fields in (row["fields"] for row in work.rows if "fields" in row):
        others = fields.get(OTHER_KEYS)
        given += [fields.get(KEY), *(others if isinstance(others, list) else ())]
    return [key for key in given if isinstance(key, str)]


def _bringing_back(pairs: list[tuple[Row, Row]], ours: list[Row]) -> list[tuple[Row, Row]]:
    """Their newest version or description once more, with its own date but placed after the removal."""
    versions = [pair for pair in pairs if ledger.stores_text(pair[0])]
    row, copy = (versions or [pair for pair in pairs if pair[0]["event"] == "described"])[-1]
    last = ledger.in_time_order(ours)[-1]
    again = copy.copy()
    again["after"], again["step"] = last.get("after", last["fetched_at"]), ledger.place_of(last)[1] + 1
    return [(row, again)]
