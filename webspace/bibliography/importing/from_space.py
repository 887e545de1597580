"""Copy works from another space, with their versions, dates, tags and notes. No network is used."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from webspace import clock
from webspace.bibliography.importing.copied_rows import Copier
from webspace.bibliography.importing.results import ImportedEntry, ImportStatus
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.context.spaces import place_for
from webspace.context.works.catalogue import Works
from webspace.context.works.work import Work
from webspace.errors import WebspaceError
from webspace.hints import Hint, Option
from webspace.store import ledger, other_space, transfer
from webspace.store.layout import is_space
from webspace.store.ledger import Row
from webspace.store.store import Store
from webspace.terminal import one_line


def space_named(ctx: Context, name: str) -> Path | None:
    """The other space that this input names, by its path or by its bare name."""
    if not name.strip() or "://" in name or "\0" in name:
        return None
    root = Path(os.path.expanduser(name))
    if not os.path.lexists(root):
        root = place_for(name)
    if not (os.path.isdir(root) and is_space(root)) or root.resolve() == ctx.require_store().root:
        return None
    return permitted(ctx, root.resolve(), writing=False)


def import_space(
    ctx: Context,
    root: Path,
    sources: list[str],
    *,
    tags: list[str],
    dry_run: bool,
    restore: bool,
    private: bool,
) -> list[ImportedEntry]:
    """One result for each work. With no `sources`, all that the other space has not removed."""
    store = ctx.require_store()
    with closing(Store(root, visiting=True)) as other, store.writer.locked():
        chosen = _chosen(other, Works(other.index, ctx.settings.resolvers), sources)
        copier = Copier(ctx, other, private=private, restore=restore)
        results, histories = [], []
        for work in chosen:
            clock.check_cancelled()
            result, new = _plan(store, other, copier, work, restore)
            results.append(result)
            histories += new
        if not dry_run:
            transfer.write_histories(store, histories, copier.content)
            _add_tags(store, [result for result in results if result.id], tags)
    return results


def _chosen(other: Store, works: Works, names: list[str]) -> list[Work]:
    if not names:
        return list(works)
    other.by_other_name = works.source_named
    found: dict[str, Work] = {}
    for name in names:
        try:
            work = works.named(name) or works.of(other.source(name))
        except WebspaceError as error:
            if error.code != "unknown_source":
                raise
            message = f"The space {one_line(other.name, 80)} has no source called {one_line(name)!r}."
            raise WebspaceError(error.code, message, "List its sources there to find the id.") from None
        # Chapters of one book are works of their own that share its text.
        for each in (work, *map(works.of, work.sources)):
            found[each.id] = each
    return list(found.values())


def _plan(
    store: Store, other: Store, copier: Copier, work: Work, restore: bool
) -> tuple[ImportedEntry, list[list[Row]]]:
    """What becomes of a work, and the rows to write for it."""

    def result(
        status: ImportStatus, notes: Iterable[str] = (), error: WebspaceError | None = None
    ) -> ImportedEntry:
        is_here = status not in ("failed", "skipped")
        return ImportedEntry(
            origin=one_line(other.name, 80),
            status=status,
            title=one_line(work.title),
            url=work.address or None,
            id=copier.id_here(work.id) if is_here else None,
            key=copier.key_here(work.key) if is_here and "citation-key" in work.described else None,
            error=error,
            notes=list(notes),
        )

    histories = list(_not_removed(work))
    try:
        for rows in histories:
            other_space.require_sound_names(rows)
        copier.settle_ids(histories)
        here = [store.index.rows(copier.id_here(rows[0]["id"])) for rows in histories]
        if not restore and any(map(ledger.is_removed, here)):
            note = Hint("It was removed from the space. ", Option("restore", True), " brings it back.")
            return result("skipped", [note]), []
        new, notes = copier.copy(work, histories)
    except WebspaceError as error:
        return result("failed", error=error), []
    if not new:
        return result("same", notes), []
    return result("updated" if any(here) else "new", notes), new


def _not_removed(work: Work) -> Iterator[list[Row]]:
    return (rows for rows in work.histories.values() if not ledger.is_removed(rows))


def _add_tags(store: Store, results: list[ImportedEntry], tags: list[str]) -> None:
    events = []
    for source_id, rows in store.index.rows_by_id(str(result.id) for result in results).items():
        if rows and (new := [tag for tag in tags if tag not in ledger.tags_and_note(rows)[0]]):
            events.append(("annotated", source_id, ledger.in_time_order(rows)[0]["url"], {"add_tags": new}))
    store.writer.write_rows(events)
