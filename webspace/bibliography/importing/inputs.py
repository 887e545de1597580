"""Open what the user names: a file, a folder, an identifier, or a feed with any feeds that it lists."""

from __future__ import annotations

import contextvars
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from webspace import clock, urls
from webspace.bibliography.formats import detection
from webspace.bibliography.formats.entries import Draft, Entry, Unreadable
from webspace.bibliography.formats.feeds import Subscription
from webspace.clock import Deadline
from webspace.context.context import Context
from webspace.context.paths import permitted
from webspace.errors import WebspaceError, file_errors, require
from webspace.extract.files.formats import SUFFIXES
from webspace.hints import Command, Hint
from webspace.settings import MEGABYTE
from webspace.store.layout import is_space
from webspace.text import identifiers

MAX_FILE_MB = 500
MAX_FEED_MB = 20

_FEED_SECONDS = 60.0
_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_LIBRARY_SUFFIXES = (".bib", ".bibtex", ".ris", ".nbib", ".enw", ".ciw", ".opml", ".json", ".rss", ".atom")
_PROSE_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".eml", ".mht", ".mhtml", ".ipynb")


@dataclass(frozen=True)
class Input:
    #: What messages call it.
    name: str
    #: Reads it from the start, each time that it is called.
    items: Callable[[], Iterable[detection.Item]] = tuple
    #: The folder that its attached files must lie under. None if it came from the web.
    folder: Path | None = None
    tags: tuple[str, ...] = ()
    #: Why it could not be opened.
    error: WebspaceError | None = None
    #: Whether it is an OPML list.
    lists_feeds: bool = False
    #: Whether its files are those that the user named, and not what a library says are its attachments.
    is_documents: bool = False


def open_inputs(ctx: Context, names: list[str], scratch: Path) -> list[Input]:
    """Feeds are downloaded now, to `scratch`. If none of `names` can be opened, that is an error."""
    named = _concurrently(ctx, [(name, partial(_open, ctx, name, scratch)) for name in names])
    if all(found.error for found in named) and named[0].error:
        raise named[0].error
    listed = (item for found in named if found.lists_feeds for item in found.items())
    feeds = [item for item in listed if isinstance(item, Subscription)]
    return named + _concurrently(ctx, [(feed.url, partial(_open_feed, ctx, feed, scratch)) for feed in feeds])


def read_ahead(found: Input, scratch: Path) -> Input:
    """Parse an input now and keep its items in `scratch`, from where they are quick to read again."""
    count = 0
    with NamedTemporaryFile(dir=scratch, delete=False) as spool:
        for item in found.items():
            clock.check_cancelled()
            pickle.dump(item, spool)
            count += 1

    def items() -> Iterator[detection.Item]:
        with open(spool.name, "rb") as file:
            yield from (pickle.load(file) for _ in range(count))

    return replace(found, items=items)


def _concurrently(ctx: Context, jobs: list[tuple[str, Callable[[], Input]]]) -> list[Input]:
    def attempt(name: str, job: Callable[[], Input]) -> Input:
        try:
            with file_errors():
                return job()
        except WebspaceError as error:
            return Input(urls.redact(name) if "://" in name else name, error=error)

    threads = ThreadPoolExecutor(ctx.settings.network.per_host)
    try:
        futures = [threads.submit(contextvars.copy_context().run, attempt, name, job) for name, job in jobs]
        return [future.result() for future in futures]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _open(ctx: Context, name: str, scratch: Path) -> Input:
    require(name.strip() and "\0" not in name, "This is not a file name or an address.")
    root, typed = ctx.require_store().root, Path(os.path.expanduser(name))
    in_space = ctx.confined or (not os.path.lexists(typed) and os.path.lexists(root / typed))
    path = root / typed if in_space else typed
    looks_remote = "://" in name or re.match(r"(?i)doi:|arxiv:|[\w-]+(?:\.[\w-]+)+(?::\d+)?/", name)
    if looks_remote and not os.path.lexists(path):
        address = name if identifiers.parse(name) else urls.parse(name)
        found = None if identifiers.parse(name) else _download(ctx, address, scratch)
        return found or Input(urls.redact(name), lambda: [Draft(None, {"URL": address}).finish()])
    path = permitted(ctx, path.resolve(strict=True), writing=False)
    return _open_folder(name, path) if path.is_dir() else _open_file(name, path)


def _open_file(name: str, path: Path) -> Input:
    if not path.is_file():
        raise WebspaceError("file_error", f"{name} is not an ordinary file.", "Save it as a file first.")
    if path.stat().st_size > MAX_FILE_MB * MEGABYTE:
        raise WebspaceError("too_large", f"{name} is over {MAX_FILE_MB} MB.", "Export the library in parts.")
    reader = detection.reader_for(path) or (
        detection.read_addresses if detection.is_list_of_addresses(path) else None
    )
    if reader:
        return replace(_readable(name, path, reader, ""), folder=path.parent)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        raise WebspaceError(
            "unsupported_document",
            f"{name} is not a CSV file with a column called URL or DOI, or with Title and Authors.",
            Hint("Save it as one, or store the table itself with ", Command("add", name), "."),
        )
    if path.suffix.lower() not in _PROSE_SUFFIXES and detection.is_list_of_works(path):
        raise WebspaceError(
            "unsupported_document",
            f"{name} looks like a list of works, in a format that cannot be read.",
            Hint("Export it as RIS or BibTeX, or store it as one document with ", Command("add", name), "."),
        )
    if path.suffix.lower() not in SUFFIXES or not path.stat().st_size:
        raise WebspaceError(
            "unsupported_document",
            f"{name} has no entries that can be read.",
            "Export BibTeX, RIS, CSL JSON, CSV or bookmarks HTML, and unpack any archive.",
        )
    return Input(name, lambda: [Entry(None, {}, files=(path.name,))], path.parent, is_documents=True)


def _open_folder(name: str, folder: Path) -> Input:
    # Zotero's "Export Files" writes NAME/NAME.bib, with the attachments below it.
    for export in (folder / f"{folder.name}{suffix}" for suffix in (".bib", ".ris")):
        if export.is_file() and not export.is_symlink():
            return _open_file(os.path.join(name, export.name), export)
    return Input(name, lambda: _documents_under(folder), folder, is_documents=True)


def _documents_under(top: Path) -> Iterator[Entry | Unreadable]:
    """Each folder on the way is a tag. Hidden files, links and what webspace itself wrote are left out."""
    faults: list[OSError] = []
    for name, folders, files in os.walk(top, onerror=faults.append):
        here = Path(name)
        own = ("source", "logs", "AGENTS.md", "webspace.toml") if is_space(here) else ()
        folders[:] = sorted(child for child in folders if child[0] != "." and child not in own)
        for file in sorted(files):
            path = (here / file).relative_to(top)
            if file.startswith((".", "~$")) or file in own or file.lower() in ("thumbs.db", "desktop.ini"):
                continue
            if (here / file).is_symlink():
                yield Unreadable(None, f"{path} is a link.", is_fault=False)
            elif _is_library(here / file):
                yield Unreadable(
                    None, f"{path} is not a document. Name it to import its entries.", is_fault=False
                )
            elif path.suffix.lower() in SUFFIXES:
                yield Entry(None, {}, tags=path.parts[:-1], files=(str(path),))
            else:
                yield Unreadable(None, f"{path} is not a kind of document that is read.", is_fault=False)
    yield from (Unreadable(None, f"{fault.filename} cannot be read: {fault.strerror}.") for fault in faults)


def _is_library(path: Path) -> bool:
    """PubMed and Web of Science call their exports .txt."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return path.suffix.lower() in _LIBRARY_SUFFIXES
    try:
        return bool(detection.reader_for(path)) or detection.is_list_of_works(path)
    except OSError:
        return False  # adding it will say why


def _open_feed(ctx: Context, feed: Subscription, scratch: Path) -> Input:
    found = _download(ctx, urls.parse(feed.url), scratch)
    if found is None or found.lists_feeds:
        raise WebspaceError(
            "unsupported_document", "This address does not give a feed.", "Correct it in the list."
        )
    return replace(found, tags=feed.tags)


def _download(ctx: Context, url: str, scratch: Path) -> Input | None:
    """None if the address gives an ordinary page or document."""
    with ctx.http.open(
        "GET", url, Deadline(_FEED_SECONDS), headers={"Accept": _ACCEPT}, retries=2
    ) as response:
        response.raise_for_status()
        if response.media_type == "application/pdf":
            return None
        response.read(MAX_FEED_MB * MEGABYTE)
    with NamedTemporaryFile(dir=scratch, delete=False) as file:
        file.write(response.body)
    reader = detection.reader_for(Path(file.name))
    # Any page may have a list of links, so HTML counts only with the doctype of a bookmark file.
    is_page = response.media_type == "text/html" and b"<html" in response.body[:2000].lower()
    if reader is None or is_page:
        return None
    if response.cut:
        raise WebspaceError(
            "too_large",
            f"The feed is over {MAX_FEED_MB} MB.",
            Hint("Get it with ", Command("download", "URL"), ", and import the file."),
        )
    return _readable(urls.redact(url), Path(file.name), reader, response.url)


def _readable(name: str, path: Path, reader: detection.Reader, base: str) -> Input:
    def items() -> Iterator[detection.Item]:
        with detection.open_text(path) as file:
            yield from reader(file, base)

    return Input(name, items, lists_feeds=reader is detection.read_opml)
