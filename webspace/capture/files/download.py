"""Save a file unchanged, or a page as the browser sees it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, get_args

from webspace import urls
from webspace.capture import answers
from webspace.capture.echoes import Echoes
from webspace.capture.files import documents, receive
from webspace.capture.files.destination import destination, incoming, offered_name, place
from webspace.capture.files.fallback import Logins, receive_file
from webspace.capture.files.saved import SavedFile, log_saved, saved_file, saved_source
from webspace.capture.identity import address_to_ask
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.viewing import Format
from webspace.errors import WebspaceError, file_errors, require, require_choice
from webspace.hints import Command, Hint, Option
from webspace.results import Progress
from webspace.settings import MEGABYTE
from webspace.store.ledger import Source
from webspace.store.store import Store

Section = Literal["input", "source"]

DEFAULT_TIMEOUT = 120.0
MAX_TIMEOUT = 600.0

_HOLDS_CREDENTIAL = "The file repeats the credential in its address, so it is private."


def download(
    ctx: Context,
    url: str,
    output: str | os.PathLike[str] | None = None,
    *,
    section: Section = "input",
    timeout: float = DEFAULT_TIMEOUT,
    render: bool = False,
    type: Format | None = None,
    accept: bool = False,
    private: bool = False,
    progress: Progress | None = None,
) -> SavedFile:
    """Stream a file to `input/`, to `source/` as a source, or, with no space, to the output folder.

    `render` saves the page as the signed-in browser sees it, as `type`: by default what the suffix of
    `output` suggests, else Markdown. `accept` stores a source that would be held back.
    """
    require_choice("section", section, get_args(Section))
    require_choice("type", type, get_args(Format))
    require(0 < timeout <= MAX_TIMEOUT, f"timeout must be above 0 and at most {MAX_TIMEOUT:g} seconds.")
    add_render = Hint("Add ", Option("render", True), ", or leave it out.")
    require(render or type is None, "type is for a rendered page.", add_render)
    as_type = (type or _type_of(output)) if render else None
    address, deadline = urls.parse(url), Deadline(timeout)
    if section == "input":
        saved = _as_file(ctx, address, output, as_type, deadline, progress, private)
    else:
        name = _plain_name(output)
        arriving = _downloaded(ctx, address, name, as_type, deadline, progress, "in_browser")
        with answers.recording(ctx.store, address), arriving as (arrival, notes):
            saved = _keep(ctx, _with(arrival, {"private": private or None}), accept, notes)
        ctx.commit()
    return log_saved(ctx, "download", saved, private or ctx.browser.jar.is_signed_in(address))


def download_source(
    ctx: Context,
    url: str,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    accept: bool = False,
    fields: Mapping[str, Any] | None = None,
    logins: Logins = "never",
    progress: Progress | None = None,
) -> SavedFile:
    """Store one file, with extra `fields` in its ledger row. Safe in threads. The caller commits."""
    address, deadline = urls.parse(url), Deadline(timeout)
    with file_errors(), _downloaded(ctx, address, None, None, deadline, progress, logins) as (arrival, notes):
        saved = _keep(ctx, _with(arrival, fields or {}), accept, notes)
    return log_saved(ctx, "download", saved)


def revisit_document(
    ctx: Context, source: Source, offline: bool, accept: bool, timeout: float, *, dry_run: bool = False
) -> str:
    """Download a document again with the same options. Gives `same` or `changed`. The caller commits."""
    row = source.current
    if offline:
        status: str = documents.remake_twin(ctx, source, accept, dry_run)
    elif row.get("tool") == "add":
        raise WebspaceError(
            "not_refreshable",
            "This is one of your own files, and the space does not record where it lives.",
            Hint("Run ", Command("add", "FILE"), " again to store a new version."),
        )
    else:
        as_type = "markdown" if row.get("render") == "file" else row.get("render")
        require_choice("render", as_type, get_args(Format))
        deadline, name = Deadline(max(timeout, DEFAULT_TIMEOUT)), str(row.get("name") or "") or None
        logins: Logins = "always" if row.get("signed_in") else "never"
        with _downloaded(ctx, address_to_ask(source), name, as_type, deadline, None, logins) as (arrival, _):
            arrival = dataclasses.replace(arrival, id=source.id)
            if dry_run:
                status = "changed" if documents.would_change(ctx, arrival, source, accept) else "same"
            else:
                status = _keep(ctx, arrival, accept).status
    ctx.log("refresh", url=source.url, status=status, id=source.id)
    return status


def _as_file(
    ctx: Context,
    url: str,
    output: str | os.PathLike[str] | None,
    as_type: str | None,
    deadline: Deadline,
    progress: Progress | None,
    private: bool,
) -> SavedFile:
    where, megabytes = destination(ctx, output), ctx.settings.download.max_mb
    over = WebspaceError(
        "too_large", f"The file is over {megabytes:g} MB.", "Raise download.max_mb to get it."
    )
    with incoming(where.folder) as scratch:
        got = _receive(
            ctx, url, as_type, scratch, deadline, receive.Limit(megabytes, over), progress, "in_browser"
        )
        if ctx.store and (private or got.fields.get("signed_in") or _repeats_credential(scratch, url)):
            # It is no source yet. When `add` makes it one, that one is private.
            with ctx.store.writer.locked():
                ctx.store.writer.prepare_private_folder()
                ctx.store.private.mark_download(scratch)
        status, path = place(ctx, scratch, where, got.name)
    notes = list(got.notes)
    if got.media_type == "text/html" and not as_type and path.suffix.lower() not in (".html", ".htm"):
        notes.append("The server calls this a web page. It may be a sign-in or error page, not the file.")
    return saved_file(ctx, status, urls.normalise(url), got.final_url, path, got.media_type, notes)


@contextmanager
def _downloaded(
    ctx: Context,
    url: str,
    name: str | None,
    as_type: str | None,
    deadline: Deadline,
    progress: Progress | None,
    logins: Logins,
) -> Iterator[tuple[documents.Arrival, tuple[str, ...]]]:
    """The file in a temporary place in the space, and notes on how it was got."""
    store, identity, settings = ctx.require_store(), urls.normalise(url), ctx.settings.download
    megabytes = min(settings.max_source_mb, settings.max_mb)
    limit = receive.Limit(megabytes, documents.over_source_limit("The file", megabytes))
    with documents.scratch_in(store) as scratch:
        got = _receive(ctx, url, as_type, scratch, deadline, limit, progress, logins)
        size = scratch.stat().st_size

        def reading(done: int, total: int | None, label: str) -> None:
            if progress:
                progress(size, size, label)

        source_id = _stored_id(store, identity, got.fields.get("render"))
        fields = {"final_url": got.final_url, "content_type": got.media_type or None, **got.fields}
        fields["credential"] = urls.has_credential(url) or None
        notes = got.notes
        # A file is kept unchanged, so the credential cannot be taken out of it as it is out of a page.
        if _repeats_credential(scratch, url):
            fields["private"] = True
            notes += (_HOLDS_CREDENTIAL,)
        name = offered_name(url, name, got.media_type) if name else got.name
        arrival = documents.Arrival(
            scratch, name, source_id, identity, "download", fields, got.document, reading
        )
        yield arrival, notes


def _repeats_credential(file: Path, url: str) -> bool:
    echoes = Echoes(url)
    if not echoes:
        return False
    with file.open("rb") as data:
        end = b""
        # In pieces that overlap, since a download may be larger than memory.
        while piece := data.read(MEGABYTE):
            if echoes.hide_bytes(end + piece) != end + piece:
                return True
            end = piece[-urls.MAX_URL_CHARS :]
    return False


def download_id(url: str, kind: str) -> str:
    """It differs from the id of the page at this address, and from that of each other rendering."""
    return urls.name_id(f"{url}\ndownload\n{kind}")


def _stored_id(store: Store, url: str, render: str | None) -> str:
    """An address may be stored under the id that it had before a credential in it was known for one."""
    kind = render or "file"
    for source in store.index.at_url(url):
        if source.id == download_id(source.versions[0]["url"], kind):
            return source.id
    return download_id(url, kind)


def _with(arrival: documents.Arrival, fields: Mapping[str, Any]) -> documents.Arrival:
    given = {name: value for name, value in fields.items() if value is not None}
    return dataclasses.replace(arrival, fields={**arrival.fields, **given})


def _keep(ctx: Context, arrival: documents.Arrival, accept: bool, notes: tuple[str, ...] = ()) -> SavedFile:
    status, source = documents.keep(ctx, arrival, accept)
    answers.forget(ctx.require_store(), arrival.url)
    if source.gone and source.url == arrival.url:
        ctx.require_store().writer.write("returned", source.id, source.url)
    saved = saved_source(ctx, status, arrival.url, source, arrival.is_private)
    return dataclasses.replace(saved, final_url=arrival.fields["final_url"], notes=[*notes, *saved.notes])


def _receive(
    ctx: Context,
    url: str,
    as_type: str | None,
    scratch: Path,
    deadline: Deadline,
    limit: receive.Limit,
    progress: Progress | None,
    logins: Logins,
) -> receive.Received:
    if as_type:
        return receive.from_browser(ctx, url, as_type, scratch, deadline, limit, progress)
    return receive_file(ctx, url, scratch, deadline, limit, progress, logins)


def _type_of(output: str | os.PathLike[str] | None) -> str:
    suffix = Path(output or "").suffix.lower()
    return {".html": "html", ".htm": "html", ".json": "json"}.get(suffix, "markdown")


def _plain_name(output: str | os.PathLike[str] | None) -> str | None:
    name = os.fspath(output or "")
    require(
        name == os.path.basename(name),
        "A source lives directly in source/, so its output can be a name but not a path.",
        Hint("Give just a file name, or leave out ", Option("section", "source"), "."),
    )
    return name or None
