"""Take sources out of the space and out of its whole history, as if they had never been captured."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import PurePosixPath

from webspace.capture import answers
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint, joined, shell_word
from webspace.library.sources import SourceEntry, entry_of, records_of
from webspace.results import counted
from webspace.store import erasing, files, ledger, rewrite, verdict_files
from webspace.store.layout import LEDGER, PRIVATE, is_source_file
from webspace.store.ledger import Row
from webspace.store.purge_filter import Traces
from webspace.store.store import Store
from webspace.terminal import one_line

log = logging.getLogger("webspace")

_SCRATCH = f"{PRIVATE}/purge"
_MOST_NAMED = 10


def purge_ids(ctx: Context, ids: list[str], confirm: Callable[[str], bool] | None) -> list[SourceEntry]:
    """`confirm` is told what will be rewritten, and says whether to go on. The last entry has the advice."""
    store = ctx.require_store()
    with store.writer.locked(), ExitStack() as exits:
        entries = [dataclasses.replace(entry_of(ctx, id_), status="purged") for id_ in ids]
        ids = _with_their_records(ctx, ids)
        rows = [row for rows in store.index.rows_by_id(ids).values() for row in rows]
        verdicts = verdict_files.files_about(store, ids)
        traces = _traces(ids, rows, verdicts)
        rewriting = None
        if ledger.public_rows(rows):
            _refuse_if_in_outer_repository(store, traces)
            exits.callback(files.remove, store.layout.path(_SCRATCH))
            rewriting = _rewrite_aside(store, traces)
        plan = _plan(entries, verdicts, rewriting)
        if confirm is None:
            log.warning("%s", plan)
        elif not confirm(plan):
            raise WebspaceError("confirmation_declined", "Nothing was purged.", "Run it again to go on.")
        if rewriting:
            store.history.close()
            store.history.clear_locks(store.writer.repository())
            rewriting.put_in_place()
            rewriting.drop_old_history()
        # The rows go last, so that a purge that was interrupted can be run again.
        _erase_on_disk(store, ids, rows, verdicts)
        advice = joined("\n", [*_still_mentioned(store, traces, rows), _about_copies(store, rewriting)])
        return [*entries[:-1], dataclasses.replace(entries[-1], advice=advice)]


def _with_their_records(ctx: Context, ids: list[str]) -> list[str]:
    """A library's entry names the title and address too. It stays only if it has another source."""
    works = filter(None, map(ctx.works.with_id, ids))
    emptied = [work.id for work in works if all(source.id in ids for source in work.sources)]
    return list(dict.fromkeys([*ids, *records_of(ctx, emptied)]))


def _traces(ids: list[str], rows: list[Row], verdicts: Iterable[str]) -> Traces:
    paths = [*(file for row in rows for file in ledger.blobs(row)), *verdicts]
    described = [row.get("fields", {}) for row in rows]
    titles = [*(row.get("title") for row in rows), *(fields.get("title") for fields in described)]
    addresses = [url for row in rows for url in (row["url"], row.get("final_url"))]
    # An id comes from the ledger, and goes into patterns for git.
    if odd := [source_id for source_id in ids if not (source_id.isascii() and source_id.isalnum())]:
        raise WebspaceError(
            "unsafe_path", f"{odd[0]!r} is not an id that webspace gives.", "Purge it with git-filter-repo."
        )
    return Traces(
        ids=ids,
        names=sorted({PurePosixPath(path).name for path in paths}),
        addresses=sorted(set(filter(None, addresses))),
        titles=sorted({one_line(str(title)) for title in titles if title}),
    )


def _refuse_if_in_outer_repository(store: Store, traces: Traces) -> None:
    """webspace never rewrites a repository that it did not create."""
    outer = store.history.outer()
    if outer is None or outer == store.history.repository():
        return
    commands = rewrite.commands_for(outer, traces, store.root)
    if not commands:
        return
    steps = [
        f"1. In {outer.work_tree}, commit all your work, and copy the whole folder as a way back.",
        "2. There, rewrite its history:",
        *(f"     {command}" for command in commands),
        Hint("3. Run ", Command("remove", *traces.ids, purge=True), " again, for the space's own history."),
        Hint(
            "4. A branch called webspace-history-… still has the title and address in its commit messages. "
            "Delete it, and make it again as ",
            Command("status"),
            " says.",
        ),
        "5. If the remote `origin` has gone, add it again. Then run `git push --force --all`.",
        "6. Everyone with a copy must clone again. Treat what was pushed as seen.",
    ]
    raise WebspaceError(
        "outer_repository",
        f"The repository at {outer.work_tree} has this source, and is not webspace's to rewrite.",
        joined("\n", ["Nothing was changed. These are the steps:", *steps]),
    )


def _rewrite_aside(store: Store, traces: Traces) -> rewrite.Rewrite:
    repository = store.writer.repository()
    rewrite.require_rewritable(repository)
    store.writer.commit_paths(())
    files.remove(store.layout.path(_SCRATCH))
    return rewrite.Rewrite(repository, traces, store.layout.folder(_SCRATCH))


def _plan(entries: list[SourceEntry], verdicts: list[str], rewriting: rewrite.Rewrite | None) -> str:
    lines = ["This deletes for good, with tags, notes, bibliographic details and log lines:"]
    lines += [f"  {e.id}  {one_line(e.title, 70)}  ({counted(e.versions, 'version')})" for e in entries]
    if verdicts:
        lines.append(f"  {counted(len(verdicts), 'verdict')} on claims that cite it")
    if rewriting and rewriting.changed_refs():
        refs = ", ".join(name.split("/", 2)[-1] for name in rewriting.changed_refs())
        lines.append(
            f"{counted(rewriting.changed_commits(), 'commit')} on {refs} will be rewritten, with new ids and "
            "without signatures. The old history is kept until the new one has been checked. "
            "Then it is deleted, with git's reflog."
        )
    else:
        lines.append("No commit has it, so none will be rewritten.")
    return "\n".join(lines)


def _erase_on_disk(store: Store, ids: list[str], rows: list[Row], verdicts: list[str]) -> None:
    erasing.erase_logs(store, rows)
    for url in {row["url"] for row in rows if row["url"].startswith("http")}:
        answers.forget(store, url)
    for file in verdicts:
        files.remove(store.layout.path(file))
    for file in filter(is_source_file, {file for row in rows for file in ledger.blobs(row)}):
        files.remove(store.layout.source_path(file))
    erasing.erase_private(store, ids)
    if ledger.public_rows(rows):
        erasing.erase_rows(store, LEDGER, ids)
        store.writer.guard.accept()
        store.writer.commit_paths([LEDGER], "Commit what was waiting")
    erasing.erase_caches(store)


def _still_mentioned(store: Store, traces: Traces, rows: list[Row]) -> list[str]:
    """Notes, reports and copies are the user's own, so they are named and left alone."""
    marks = [text.encode(errors="replace") for text in (*traces.ids, *traces.names)]
    marks += erasing.address_marks(traces.addresses)
    lines: list[str] = []
    if others := sorted({source.id for url in traces.addresses for source in store.index.at_url(url)}):
        step = Command("remove", *others, purge=True)
        lines.append(Hint("The space has other captures of the same address. ", step, " takes them out."))
    if found := erasing.files_that_mention(store, marks):
        lines.append(f"Left as they are, though they name it: {_some(found)}.")
    repository = store.history.repository()
    blobs = {blob for row in ledger.public_rows(rows) for blob in ledger.blobs(row).values()}
    if repository and blobs and (copies := rewrite.places_of(repository, blobs)):
        lines.append(f"git still has the same content: {_some(copies)}.")
    return lines


def _about_copies(store: Store, rewriting: rewrite.Rewrite | None) -> str:
    if rewriting is None:
        return "It was private, so git never had it."
    repository = store.writer.repository()
    remote = shell_word(next(iter(rewrite.remotes(repository)), "REMOTE"))
    lines = [
        "Copies that were pushed or cloned still have it, and a pull from one brings it back.",
        f"Do not pull. Run `webspace git push --force --all {remote}`, and again with --tags. That "
        "overwrites what others have pushed since your last pull. Then have everyone clone again.",
        "A host may keep old commits, as GitHub does for pull requests and forks: ask it to drop them. "
        "Treat what was pushed as seen, and change any password or token in it.",
    ]
    if store.history.outer() not in (None, repository):
        lines.insert(0, "The repository around the space does not have it, and was not touched.")
    return "\n".join(lines)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(one_line(name) for name in names[:_MOST_NAMED]) + more
