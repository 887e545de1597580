"""Bring the user's own files into the space."""

from __future__ import annotations

import dataclasses
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from webspace import clock, urls
from webspace.capture.files import documents
from webspace.capture.files.saved import SavedFile, log_saved, saved_source
from webspace.context.context import Context
from webspace.context.failures import log_failure
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, file_errors, require
from webspace.hints import Command, Hint
from webspace.results import Failure, Progress
from webspace.settings import MEGABYTE
from webspace.store.layout import PRIVATE_SOURCES
from webspace.store.store import Store
from webspace.terminal import one_line


def add(
    ctx: Context,
    files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    private: bool = False,
    stands_for: str | None = None,
    progress: Progress | None = None,
) -> list[SavedFile | Failure]:
    """Copy files to `source/`, each with a Markdown twin, in one commit. One failure does not stop the rest.

    Adding a file again after it has changed stores a new version of the same source.
    `stands_for` is a link or a citation key whose claims are to be checked against the file.
    """
    store = ctx.require_store()
    names = [os.fspath(name) for name in ([files] if isinstance(files, str | os.PathLike) else files)]
    fields: dict[str, Any] = {"private": private or None}
    if stands_for is not None:
        require(len(names) == 1, "Only one file can stand for a link.", "Add them one at a time.")
        fields |= _standing_for(ctx, stands_for.strip())
    results: list[SavedFile | Failure] = []

    def within_file(done: int, total: int | None, label: str) -> None:
        if progress:
            progress(len(results), len(names), label)

    try:
        for name in names:
            clock.check_cancelled()
            try:
                results.append(add_file(ctx, name, fields=fields, progress=within_file))
            except WebspaceError as error:
                label = urls.redact(name) if "://" in name else name
                log_failure(ctx, "add", error, {"url": label, "private": private})
                results.append(Failure(url=label, error=error))
            if progress:
                progress(len(results), len(names), os.path.basename(name))
    finally:
        store.writer.commit()
    return results


def add_file(
    ctx: Context, name: str, *, fields: Mapping[str, Any] | None = None, progress: Progress | None = None
) -> SavedFile:
    """Store one file, with extra `fields` in its ledger row. Safe in threads. The caller commits."""
    with file_errors():
        return log_saved(ctx, "add", _add_one(ctx, ctx.require_store(), name, fields or {}, progress))


def _add_one(
    ctx: Context, store: Store, name: str, fields: Mapping[str, Any], progress: Progress | None
) -> SavedFile:
    require(
        "://" not in name,
        "This is an address, not a file.",
        Hint("Use ", Command("download", "URL", section="source"), "."),
    )
    require("\0" not in name, "This is not a file name.")
    path = permitted(ctx, _located(ctx, store, name), writing=False)
    size, megabytes = path.stat().st_size, ctx.settings.download.max_source_mb
    if not path.is_file():
        what = "a folder" if path.is_dir() else "not an ordinary file"
        raise WebspaceError(
            "file_error", f"{name} is {what}.", "Name the files themselves, as in FOLDER/*.pdf."
        )
    if size > megabytes * MEGABYTE:
        raise documents.over_source_limit(path.name, megabytes)
    asked_private = bool(fields.get("private"))
    if path.parent in (store.root / "source", store.root / PRIVATE_SOURCES):
        source = store.index.with_file(f"source/{path.name}")
        if source and not source.removed and not fields.get("stands_for"):
            return saved_source(ctx, "same", source.url, source, asked_private)
    url = address_of(store, path)
    source_id = urls.name_id(url)
    if target := fields.get("stands_for"):
        source_id = urls.name_id(f"{target}\nstands for")
        url = url if target.startswith("@") else target
    with documents.scratch_in(store) as scratch:
        shutil.copyfile(path, scratch)
        with scratch.open("r+b") as copy:
            os.fsync(copy.fileno())
        label = os.fsencode(path.name).decode(errors="replace")
        is_private_copy = not asked_private and store.private.has_bytes_of(scratch)
        if is_private_copy:
            fields = {**fields, "private": True}
        arrival = documents.Arrival(scratch, label, source_id, url, "add", fields, progress=progress)
        status, source = documents.keep(ctx, arrival, accept=True)
    saved = saved_source(ctx, status, source.url if source.id == arrival.id else url, source, asked_private)
    if is_private_copy and source.private and status != "same":
        why = Hint("It is a copy of a private file. ", Command("share", source.id), " commits it.")
        saved = dataclasses.replace(saved, notes=[*saved.notes, why])
    if path.suffix.lower() in (".bib", ".ris", ".opml"):
        advice = Hint("To bring in its entries, use ", Command("import", name), ".")
        return dataclasses.replace(saved, notes=[*saved.notes, advice])
    return saved


def _standing_for(ctx: Context, name: str) -> dict[str, Any]:
    """The ledger's fields for a file that stands for this link, identifier or citation key."""
    address = ctx.address(name)
    work = ctx.works.named(name)
    if "://" not in address and work:
        address = work.address and ctx.address(work.address)
        return {"stands_for": urls.normalise(address) if address else f"@{work.key}", "work": work.id}
    if not re.search(r"://|\.\w+/|^www\.", address):
        raise WebspaceError(
            "unknown_source",
            f"{one_line(name, 100)!r} is neither a web address nor a citation key of this space.",
            Hint("Give the link as the report has it, or a key that ", Command("export"), " shows."),
        )
    return {"stands_for": urls.normalise(address), "work": work and work.id}


def _located(ctx: Context, store: Store, name: str) -> Path:
    """Look for a relative name in the working folder, then in the space; for a model, only in the space."""
    typed = Path(os.path.expanduser(name))
    in_space = store.root / typed
    use_space = ctx.confined or (not os.path.lexists(typed) and os.path.lexists(in_space))
    path = Path(os.path.abspath(in_space if use_space else typed))
    if path.is_relative_to(store.root) and path != store.root:
        return store.layout.path(path.relative_to(store.root).as_posix())
    return path.parent.resolve() / path.name


def address_of(store: Store, path: Path) -> str:
    """The file's identity. The ledger is shared, so a folder outside the space is named only by a digest."""
    if path.is_relative_to(store.root):
        place = path.relative_to(store.root).as_posix()
    else:
        place = f"{urls.name_id(str(path.parent))[:8]}/{path.name}"
    return f"file:{quote(os.fsencode(place))}"
