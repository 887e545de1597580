"""A file as a source: its bytes unchanged, and a Markdown twin to search, quote and diff."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from webspace.capture.files.destination import incoming, split_name
from webspace.capture.holding import is_teaser_of
from webspace.capture.metadata import metadata_fields
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract import blocked
from webspace.extract.document import EXTRACTOR_VERSION, Document
from webspace.extract.files import read_file
from webspace.extract.files.formats import HTML, format_of
from webspace.extract.files.model import SavedPage
from webspace.hints import Command, Hint, Option
from webspace.results import Progress
from webspace.settings import MEGABYTE
from webspace.store import files, source_file
from webspace.store.layout import PRIVATE, source_name
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.terminal import one_line, printable
from webspace.text.pages import pages_in, select_pages

Status = Literal["new", "same", "changed", "duplicate"]

_SHRUNK_SHARE = 0.3
_TOO_SHORT_TO_SHRINK = 300
_FRONT_MATTER = ("title", "url", "author", "published", "saved_at", "archived_at")
# Not .xls or .doc: many programs export HTML under those names.
_NEVER_A_PAGE = (".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".zip")
_ROW_BASICS = ("v", "event", "id", "url", "fetched_at")


@dataclass(frozen=True)
class Arrival:
    """A complete file in a temporary place, ready to be stored as a source."""

    path: Path
    #: What the file was called where it came from.
    name: str
    id: str
    url: str
    tool: Literal["download", "add"]
    #: Extra fields for the ledger row.
    fields: Mapping[str, Any] = field(default_factory=dict)
    #: The text, if the caller has it already.
    document: Document | None = None
    #: Hears of each scanned page that is read.
    progress: Progress | None = None

    @property
    def is_private(self) -> bool:
        return bool(self.fields.get("private") or self.fields.get("signed_in"))


@dataclass(frozen=True)
class _Reading:
    document: Document | None
    is_html: bool = False
    #: Why there is no document.
    error: WebspaceError | None = None

    @property
    def notes(self) -> list[str]:
        if self.error:
            return [f"No text ({self.error.code}): {self.error.message} {self.error.hint}"]
        return list(self.document.notes if self.document else ())


@contextmanager
def scratch_in(store: Store) -> Iterator[Path]:
    with incoming(store.layout.folder(f"{PRIVATE}/incoming")) as scratch:
        yield scratch


def over_source_limit(what: str, megabytes: float) -> WebspaceError:
    return WebspaceError(
        "too_large",
        f"{what} is over {megabytes:g} MB, the limit for a source, which git keeps for ever.",
        Hint("Keep it in input/, where ", Command("read"), " reads it too, or raise download.max_source_mb."),
    )


def keep(ctx: Context, arrival: Arrival, accept: bool) -> tuple[Status, Source]:
    """Make the file a new source, a new version or an alias. The caller commits."""
    store, content = ctx.require_store(), _content_hash(arrival)
    # Bytes that are already stored are not read again. Reading is slow, so it happens outside the lock.
    with store.writer.locked(private=arrival.is_private):
        if known := _known(store, arrival, content):
            return known
    reading = _read(ctx, arrival)
    # A file's word about its origin is only a claim. A server's file could name any address, and gets none.
    if isinstance(reading.document, SavedPage) and arrival.url.startswith("file:"):
        arrival = dataclasses.replace(arrival, url=reading.document.saved_from)
    with store.writer.locked(private=arrival.is_private):
        if known := _known(store, arrival, content):
            return known
        earlier = store.index.get(arrival.id)
        present = earlier if earlier and not earlier.removed else None
        if arrival.tool == "download" and not accept:
            _refuse_stand_in(arrival, reading)
            if present:
                _refuse_worse(store, present, reading)
            _refuse_page_for_document(arrival, reading)
        stem, suffix = split_name(arrival.name)
        # Only twins end in .md, so every .md file in source/ is UTF-8 with front matter.
        suffix = ".markdown" if suffix.lower().endswith(".md") else suffix.lower()
        file = earlier.file if earlier else source_name(stem, arrival.id, suffix)
        fields = {"file": file, "name": arrival.name, "tool": arrival.tool, "content": content}
        event = "updated" if present else "added"
        _write(store, event, arrival, reading, fields | dict(arrival.fields), {file: arrival.path})
        return "changed" if present else "new", store.source(arrival.id)


def would_change(ctx: Context, arrival: Arrival, source: Source, accept: bool) -> bool:
    """Whether `keep` would store a new version of the source. Raises what it would, and writes nothing."""
    store = ctx.require_store()
    if source.current.get("content") == _content_hash(arrival) and store.has_files(source):
        return False
    if not accept:
        reading = _read(ctx, arrival)
        _refuse_stand_in(arrival, reading)
        _refuse_worse(store, source, reading)
    return True


def remake_twin(ctx: Context, source: Source, accept: bool, dry_run: bool) -> Literal["same", "changed"]:
    """Read the stored file again, as a newer webspace may read it better."""
    store = ctx.require_store()
    row, path = source.current, store.layout.source_path(source.file)
    if not path.is_file() or files.digest(path).blob != row.get("blob"):
        raise WebspaceError(
            "missing_file",
            f"{source.file} is missing, or is not the file that was stored.",
            Hint(Command("check", repair=True), " restores it."),
        )
    if row.get("render") in ("markdown", "json"):
        return "same"  # the file is itself extracted text
    kept = {key: value for key, value in row.items() if key not in _ROW_BASICS and not key.startswith("twin")}
    tool: Literal["download", "add"] = "add" if row["tool"] == "add" else "download"
    arrival = Arrival(path, str(row.get("name") or path.name), source.id, source.url, tool, kept)
    reading = _read(ctx, arrival)
    if reading.error and row.get("twin"):
        raise reading.error
    stored = store.version_text(row) if store.has_files(source) else None
    old, new = stored.body if stored else "", reading.document.markdown if reading.document else ""
    if not accept:
        _refuse_lost_scans(source, old, reading)
    is_described_alike = all(row.get(key) == value for key, value in _about(arrival, reading).items())
    with store.writer.locked():
        is_outdated = (store.index.get(source.id) or source).current != row
        if is_outdated or (old == new and is_described_alike):
            return "same"
        if not dry_run:
            _write(store, "updated", arrival, reading, kept | {"reason": "extractor"}, {})
    return "changed"


def notes_on(source: Source) -> list[str]:
    notes = source.current.get("notes")
    return [one_line(str(note), 500) for note in notes[:20]] if isinstance(notes, list) else []


def _content_hash(arrival: Arrival) -> str:
    # An archived copy, or a file that stands for a link, is never the alias of a source with its bytes.
    role = arrival.fields.get("archived_at") or arrival.fields.get("stands_for") or ""
    return hashlib.sha256(f"file\0{files.digest(arrival.path).sha256}{role}".encode()).hexdigest()


def _known(store: Store, arrival: Arrival, content: str) -> tuple[Status, Source] | None:
    own = store.index.get(arrival.id)
    if own and not own.removed:
        return ("same", own) if own.current.get("content") == content and store.has_files(own) else None
    copy = store.index.with_content(content, private=arrival.is_private)
    if copy is None or not store.has_files(copy):
        return None
    if arrival.url == copy.url or arrival.url in copy.aliases:
        return "same", copy
    store.writer.write("aliased", copy.id, arrival.url)
    return "duplicate", store.source(copy.id)


def _read(ctx: Context, arrival: Arrival) -> _Reading:
    try:
        is_html = arrival.document is None and format_of(arrival.path, arrival.name) is HTML
        base = arrival.fields.get("final_url")
        document = arrival.document or read_file(
            arrival.path, arrival.name, base, ctx.settings.ocr, arrival.progress
        )
    except WebspaceError as error:
        if error.code == "cancelled":
            raise
        return _Reading(None, error=error)
    text = printable(document.markdown).rstrip("\n") + "\n"
    return _Reading(dataclasses.replace(document, markdown=text), is_html)


def _refuse_stand_in(arrival: Arrival, reading: _Reading) -> None:
    if not (reading.is_html and reading.document):
        return
    with arrival.path.open("rb") as file:
        error = blocked.stand_in(reading.document, file.read(MEGABYTE))
    if error and error.code != "empty_page":
        raise error
    if blocked.is_login_form(reading.document):
        raise WebspaceError(
            "login_required",
            "The site sent a sign-in form instead of the file.",
            Hint(
                "Sign in with ",
                Command("login", "URL"),
                ", then add ",
                Option("render", True),
                ". ",
                Option("accept", True),
                " stores the form anyway.",
            ),
        )


def _refuse_page_for_document(arrival: Arrival, reading: _Reading) -> None:
    suffix = split_name(arrival.name)[1].lower()
    if reading.is_html and suffix in _NEVER_A_PAGE:
        title = one_line(reading.document.title if reading.document else "", 100)
        raise WebspaceError(
            "challenge",
            f"The site sent a web page, {title!r}, instead of the {suffix} file.",
            Hint(
                "Save the file in your own browser, and use ", Command("add", "FILE", stands_for="URL"), "."
            ),
        )


def _refuse_worse(store: Store, source: Source, reading: _Reading) -> None:
    stored = store.version_text(source.current)
    old = len(stored.body) if stored else 0
    if reading.is_html and not source.current.get("html"):
        why = "is a web page, and the stored one is not"
    elif reading.error and source.current.get("twin"):
        why = f"has no text, and the stored one has: {reading.error.message.rstrip('.')}"
    elif (
        reading.document
        and old >= _TOO_SHORT_TO_SHRINK
        and len(reading.document.markdown) < old * _SHRUNK_SHARE
    ):
        why = f"has shrunk from {old:,} to {len(reading.document.markdown):,} characters of text"
    elif reading.document and stored and is_teaser_of(stored.body, reading.document.markdown):
        why = "is only the opening of the stored one, as a paywall would give"
    elif reading.document and not source.current.get("twin") and len(reading.document.markdown) < 1000:
        why = f"is a short text, and the stored one is not: {one_line(reading.document.markdown, 100)!r}"
    else:
        return
    raise WebspaceError(
        "held_back",
        f"The new file {why}.",
        Hint(
            f"{source.file} is unchanged. If the new file is right, run this again with ",
            Option("accept", True),
            ".",
        ),
    )


def _refuse_lost_scans(source: Source, old: str, reading: _Reading) -> None:
    """A twin that was made with tesseract must not be replaced on a machine that lacks it."""
    new = reading.document.markdown if reading.document else ""
    pages = pages_in(new)
    scans = ",".join(
        str(page.number) for page in pages_in(old).values() if page.is_ocr and page.number in pages
    )
    if scans and len(select_pages(new, scans)) < 0.5 * len(select_pages(old, scans)):
        raise WebspaceError(
            "held_back",
            f"The stored text of scanned pages would be lost: {'; '.join(reading.notes)}.",
            Hint(f"{source.text_file} is unchanged. Install tesseract, or add ", Option("accept", True), "."),
        )


def _about(arrival: Arrival, reading: _Reading) -> dict[str, Any]:
    document = reading.document or Document("")
    about = metadata_fields(document) | {"title": one_line(document.title) or one_line(arrival.name)}
    if isinstance(document, SavedPage) and arrival.tool == "add":
        about |= {"saved_from": document.saved_from, "saved_at": document.saved_at}
    return about


def _write(
    store: Store,
    event: str,
    arrival: Arrival,
    reading: _Reading,
    fields: dict[str, Any],
    content: dict[str, bytes | Path],
) -> None:
    about = _about(arrival, reading) | {"url": arrival.url, "archived_at": fields.get("archived_at")}
    twin = f"{split_name(fields['file'])[0]}.md"
    if reading.document:
        content[twin] = source_file.render(
            {key: about.get(key) for key in _FRONT_MATTER}, reading.document.markdown
        )
    fields |= about | {
        "twin": twin if reading.document else None,
        "html": reading.is_html or None,
        "notes": reading.notes or None,
        "extractor": EXTRACTOR_VERSION,
    }
    is_left_over = not reading.document and twin != fields["file"] and store.index.with_file(twin)
    store.writer.write(event, arrival.id, arrival.url, fields, content, [twin] if is_left_over else [])
