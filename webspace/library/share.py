"""Make a private source an ordinary one: committed, and part of reports and exports."""

from __future__ import annotations

import dataclasses

from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.library.sources import SourceEntry, entry_of, records_of, targets
from webspace.results import counted
from webspace.store import erasing, ledger, transfer, verdict_files
from webspace.store.layout import is_private_file, public_name
from webspace.store.ledger import Row
from webspace.store.store import Store


def share(ctx: Context, source: str) -> SourceEntry:
    """Commit a private source with all its versions, addresses, tags and notes, under their own dates."""
    store = ctx.require_store()
    with store.writer.locked():
        named = dict(targets(ctx, source))
        ids = list(dict.fromkeys([*named, *records_of(ctx, named)]))
        histories = store.index.rows_by_id(ids)
        private = [row for rows in histories.values() for row in rows if row.get("private")]
        versions = [row for row in private if ledger.stores_text(row)]
        copies = [_public_copies(rows) for rows in histories.values()]
        _require_versions(store, [row for rows in copies for row in rows if ledger.stores_text(row)])
        for file in filter(is_private_file, {file for row in versions for file in ledger.blobs(row)}):
            store.writer.keep_in_history([file])  # an edit by hand is set aside, neither shared nor lost
        try:
            transfer.write_histories(store, copies, lambda blob: store.private.read_version(blob) or b"")
            erasing.erase_private(store, ids)
            for source_id, url in named.items():
                if ledger.is_signed_in_unshared(store.index.rows(source_id)):
                    store.writer.write("shared", source_id, url)
        finally:
            store.writer.commit()
        verdict_files.share_verdicts(store, lambda source_id: _is_shared(store, source_id))
        advice = "It was in git already, and stays there."
        if private:
            advice = f"Shared, with {counted(len(versions), 'version')}. The next push takes it along."
        return dataclasses.replace(entry_of(ctx, next(iter(named))), advice=advice)


def _is_shared(store: Store, source_id: str) -> bool:
    rows = store.index.rows(source_id)
    return bool(rows) and not ledger.is_private(rows)


def _public_copies(rows: list[Row]) -> list[Row]:
    """An interrupted `share` has already copied some."""
    copied = set(map(transfer.identity, ledger.public_rows(rows)))
    copies = [
        transfer.with_files_named(row, public_name) for row in rows if transfer.identity(row) not in copied
    ]
    for row in copies:
        del row["private"]
    return copies


def _require_versions(store: Store, versions: list[Row]) -> None:
    for version in versions:
        if any(store.private.read_version(blob) is None for blob in ledger.blobs(version).values()):
            raise WebspaceError(
                "version_unavailable",
                f"The version of {version['fetched_at'][:19]} is missing from the private folder.",
                Hint("Nothing was shared. Run ", Command("check", repair=True), "."),
            )
