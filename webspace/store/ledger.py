"""Ledger rows, and how they fold into a source. docs/format.md describes them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Required, TypedDict, TypeGuard

from webspace.clock import seconds_of
from webspace.store.layout import FORMAT


class Row(TypedDict, total=False):
    """One line of the ledger. It may also hold fields of a later release."""

    v: Required[int]
    event: Required[str]
    id: Required[str]
    url: Required[str]
    fetched_at: Required[str]
    # A version's files.
    file: str
    bytes: int
    sha256: str
    blob: str
    twin: str
    twin_bytes: int
    twin_sha256: str
    twin_blob: str
    # What the page says of itself.
    title: str
    author: str
    published: str
    language: str
    site_name: str
    canonical: str
    # How it was captured.
    tool: str
    selector: str
    engine: Literal["auto", "readability", "full"]
    scroll: int
    markdown_url: str
    state: str
    name: str
    render: str
    html: bool
    query: str
    reason: str
    # The response, and its extraction.
    final_url: str
    content_type: str
    etag: str
    last_modified: str
    raw: str
    content: str
    extractor: str
    truncated: str
    left_out: float
    unclosed: bool
    login_form: bool
    signed_in: bool
    notes: list[str]
    # An `annotated` row.
    add_tags: list[str]
    remove_tags: list[str]
    note: str


_TEXT_FIELDS = (
    *("title", "file", "sha256", "blob", "final_url", "tool", "raw", "content", "selector", "engine", "note"),
    *("twin", "twin_blob", "twin_sha256", "etag", "last_modified", "content_type", "author", "published"),
)


def is_row(record: Mapping[str, Any]) -> TypeGuard[Row]:
    """Whether a line has what every row has, and no known field of the wrong type."""
    if record.get("v") != FORMAT or not all(
        isinstance(record.get(key), str) for key in ("event", "id", "url")
    ):
        return False
    try:
        seconds_of(record.get("fetched_at", ""))
    except (TypeError, ValueError, OverflowError):
        return False
    return all(isinstance(record.get(key) or "", str) for key in _TEXT_FIELDS)


def stores_text(row: Row) -> bool:
    return row["event"] in ("added", "updated") and bool(row.get("file"))


def text_file(version: Row) -> str | None:
    """The Markdown of a version: its twin if it is a document. None for a file with no text."""
    file: str = version.get("twin") or version["file"]
    return file if file.endswith(".md") else None


def text_blob(version: Row) -> str:
    return str(version.get("twin_blob" if version.get("twin") else "blob") or "")


def blobs(version: Row) -> dict[str, str]:
    """Each file of a version, and its git id."""
    pairs = ((version.get("file"), version.get("blob")), (version.get("twin"), version.get("twin_blob")))
    return {file: blob or "" for file, blob in pairs if file}


@dataclass(frozen=True)
class Source:
    id: str
    #: The rows that stored text, oldest first.
    versions: tuple[Row, ...]
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    note: str
    removed: bool
    #: The page answered 404 or 410 when last visited.
    gone: bool
    #: The time of the newest row of any kind, in seconds.
    touched: float

    @property
    def current(self) -> Row:
        return self.versions[-1]

    @property
    def url(self) -> str:
        return str(self.current["url"])

    @property
    def title(self) -> str:
        return str(self.current.get("title") or self.url)

    @property
    def file(self) -> str:
        return str(self.current["file"])

    @property
    def text_file(self) -> str | None:
        return text_file(self.current)

    @property
    def is_file(self) -> bool:
        """A download or one of the user's files, rather than the text of a page."""
        return self.current.get("tool") in ("download", "add")


def in_time_order(rows: Iterable[Row]) -> list[Row]:
    # Never by position: a union merge leaves the two sides' rows in either order.
    return sorted(rows, key=lambda row: (seconds_of(row["fetched_at"]), json.dumps(row, sort_keys=True)))


def fold(rows: list[Row]) -> Source | None:
    """The source that one id's rows describe, or None if none of them stored text."""
    rows = in_time_order(rows) if len(rows) > 1 else rows
    versions: list[Row] = []
    aliases: dict[str, None] = {}
    tags: set[str] = set()
    note, removed, gone = "", False, False
    for row in rows:
        if stores_text(row):
            versions.append(row)
            removed = gone = False
        elif row["event"] == "aliased":
            aliases[row["url"]] = None
        elif row["event"] == "removed":
            removed = True
        elif row["event"] in ("gone", "returned"):
            gone = row["event"] == "gone"
        elif row["event"] == "annotated":
            tags = (tags | _strings(row.get("add_tags"))) - _strings(row.get("remove_tags"))
            note = row.get("note", note) or ""
    if not versions:
        return None
    touched = seconds_of(rows[-1]["fetched_at"])
    return Source(
        rows[0]["id"], tuple(versions), tuple(aliases), tuple(sorted(tags)), note, removed, gone, touched
    )


def _strings(value: object) -> set[str]:
    return {item for item in value if isinstance(item, str)} if isinstance(value, list) else set()
