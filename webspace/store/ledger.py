"""Ledger rows, and how they fold into a source. docs/format.md describes them."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Required, TypedDict, TypeGuard, cast, get_args, get_origin, get_type_hints

from webspace import urls
from webspace.clock import DRIFT_SECONDS, seconds_of, timestamp
from webspace.store.layout import FORMAT


class Row(TypedDict, total=False):
    """One line of the ledger. It may also hold fields of a later release."""

    v: Required[int]
    event: Required[str]
    id: Required[str]
    url: Required[str]
    fetched_at: Required[str]
    # The row's place in the order, if a wrong clock means that `fetched_at` cannot give it.
    after: str
    step: int
    # The row is in the private ledger.
    private: bool
    # When `import` copied the row from another space, and that space's name.
    imported_at: str
    imported_from: str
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
    authors: list[str]
    doi: str
    arxiv_id: str
    work_type: str
    journal: str
    volume: str
    issue: str
    page_range: str
    publisher: str
    pdf_url: str
    next_page: str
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
    prose_left_out: int
    teaser: bool
    parts: list[dict[str, str]]
    unclosed: bool
    login_form: bool
    signed_in: bool
    saved_from: str
    saved_at: str
    credential: bool
    archived_at: str
    archive_url: str
    stands_for: str
    work: str
    notes: list[str]
    # An `annotated` row.
    add_tags: list[str]
    remove_tags: list[str]
    note: str
    add_note: str
    replaces: str
    # A `described` row.
    by: str
    fields: dict[str, Any]


#: The fields that `dating` gives.
DATING = ("fetched_at", "after", "step")

_TEXT_FIELDS = (
    *("title", "file", "sha256", "blob", "final_url", "tool", "raw", "content", "selector", "engine", "note"),
    *("twin", "twin_blob", "twin_sha256", "etag", "last_modified", "content_type", "author", "published"),
)


def is_row(record: Mapping[str, Any]) -> TypeGuard[Row]:
    """Whether a line has what every row has, and text in the fields that name and describe its files."""
    if record.get("v") != FORMAT or not all(
        isinstance(record.get(key), str) for key in ("event", "id", "url")
    ):
        return False
    has_text = all(isinstance(record.get(key) or "", str) for key in _TEXT_FIELDS)
    return has_text and _is_date(record.get("fetched_at"))


def well_typed(row: Row) -> Row:
    """The row without any known field whose value is not of the type that `Row` declares."""
    types = _field_types()
    return cast(Row, {k: v for k, v in row.items() if k not in types or _is_of_type(v, types[k])})


@functools.cache
def _field_types() -> dict[str, Any]:
    return get_type_hints(Row)


def _is_of_type(value: object, kind: Any) -> bool:
    if kind in (int, float):
        return isinstance(value, int | kind) and abs(value) < 2**62
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_is_of_type(item, *get_args(kind)) for item in value)
    if get_origin(kind) is dict:
        return isinstance(value, dict) and all(_is_of_type(v, get_args(kind)[1]) for v in value.values())
    if get_origin(kind) is Literal:
        return isinstance(value, str)  # a later release may have more choices
    return kind is Any or isinstance(value, kind)


def _is_date(stamp: Any) -> bool:
    try:
        seconds_of(stamp)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def stores_text(row: Row) -> bool:
    return row["event"] in ("added", "updated") and bool(row.get("file"))


def is_private(rows: list[Row]) -> bool:
    """Whether one id's rows are those of a private source, or of a private entry that has no text."""
    versions = [row for row in rows if stores_text(row)]
    return any(row.get("private") for row in versions or rows)


def is_removed(rows: list[Row]) -> bool:
    """Whether one id's rows leave it removed, be it a source or an entry that has no text."""
    if source := fold(rows):
        return source.removed
    events = [row["event"] for row in in_time_order(rows) if row["event"] in ("described", "removed")]
    return events[-1:] == ["removed"]


def is_signed_in_unshared(rows: list[Row]) -> bool:
    """Whether the public ledger has a version that was captured with a login, and `share` was never asked."""
    if not any(row.get("signed_in") for row in rows):
        return False  # as for nearly every source, so nothing is sorted
    unshared = False
    for row in in_time_order(public_rows(rows)):
        if row["event"] == "shared":
            unshared = False
        elif row.get("signed_in") and row.get("reason") != "extractor":
            unshared = True
    return unshared


def public_rows(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if not row.get("private")]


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
    #: What was imported or edited about it, as CSL variables. It overrides what the page says of itself.
    described: dict[str, Any] = field(default_factory=dict)
    #: An earlier release committed it while signed in, and nobody has said that it may be shared.
    signed_in_unshared: bool = False

    @property
    def private(self) -> bool:
        """Whether any of its versions stays on this machine. All that is written of it then does."""
        return any(version.get("private") for version in self.versions)

    @property
    def current(self) -> Row:
        return self.versions[-1]

    @property
    def url(self) -> str:
        return urls.as_stored_today(str(self.current["url"]))

    @property
    def is_second_hand(self) -> bool:
        """A file that only claims its address, or an archived copy of one date. A capture outranks it."""
        row = self.current
        is_dated_copy = row.get("archived_at") and row.get("state")
        return bool(
            is_dated_copy
            or (row.get("saved_from") and row.get("tool") == "add" and not row.get("stands_for"))
        )

    @property
    def title(self) -> str:
        return str(self.described.get("title") or self.current.get("title") or self.url)

    @property
    def author(self) -> str | None:
        people = self.described.get("author")
        names = map(_full_name, people if isinstance(people, list) else ())
        return self.current.get("author") if people is None else ", ".join(filter(None, names)) or None

    @property
    def published(self) -> str | None:
        issued = self.described.get("issued")
        return issued or None if isinstance(issued, str) else self.current.get("published")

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
    listed = list(rows)
    if len(listed) < 2:
        return listed
    # Only rows of the same moment need the slow comparison of their content.
    is_tied = len({seconds_of(row["fetched_at"]) for row in listed}) < len(listed)
    return sorted(
        listed,
        key=lambda row: (
            *place_of(row),
            seconds_of(row["fetched_at"]),
            is_tied and json.dumps(row, sort_keys=True),
        ),
    )


def dating(now: float, earlier: list[Row]) -> dict[str, Any]:
    """The fields that date a new row, and place it after the earlier rows of its source.

    If one of those is dated in the future, the new row keeps its true date and names that one in `after`.
    """
    if not earlier:
        return {"fetched_at": timestamp(now)}
    last = in_time_order(earlier)[-1]
    latest, step = place_of(last)
    if latest < now + DRIFT_SECONDS:
        return {"fetched_at": timestamp(max(now, latest + 1e-5))}
    # Rows of one step go by their own dates, so that two clones still merge by time.
    is_in_order = step and now > seconds_of(last["fetched_at"]) + 1e-5
    after = last["after"] if step else last["fetched_at"]
    return {"fetched_at": timestamp(now), "after": after, "step": step if is_in_order else step + 1}


def arrival_of(row: Row) -> float:
    """When the row came into this space. A row from another space keeps an earlier date."""
    copied = row.get("imported_at")
    return seconds_of(copied if copied and _is_date(copied) else row["fetched_at"])


def place_of(row: Row) -> tuple[float, int]:
    """The moment and the step by which a row is ordered."""
    step = row.get("step")
    if type(step) is int and 0 < step < 2**31 and _is_date(row.get("after")):
        return seconds_of(row["after"]), step
    return seconds_of(row["fetched_at"]), 0


def fold(rows: list[Row]) -> Source | None:
    """The source that one id's rows describe, or None if none of them stored text."""
    rows = in_time_order(rows)
    versions: list[Row] = []
    aliases: dict[str, None] = {}
    removed, gone = False, False
    for row in rows:
        if stores_text(row):
            versions.append(row)
            removed = gone = False
        elif row["event"] == "aliased":
            aliases[urls.as_stored_today(row["url"])] = None
        elif row["event"] == "unaliased":
            aliases.pop(urls.as_stored_today(row["url"]), None)
        elif row["event"] == "removed":
            removed = True
        elif row["event"] in ("gone", "returned"):
            gone = row["event"] == "gone"
    if not versions:
        return None
    tags, note = tags_and_note(rows)
    touched = seconds_of(rows[-1]["fetched_at"])
    return Source(
        *(rows[0]["id"], tuple(versions), tuple(aliases), tags, note, removed, gone, touched),
        described=description(rows),
        signed_in_unshared=is_signed_in_unshared(rows),
    )


def tags_and_note(rows: Iterable[Row]) -> tuple[tuple[str, ...], str]:
    """The tags and the note that one id's rows leave it with."""
    tags: set[str] = set()
    note = ""
    earlier: list[str] = []
    for row in in_time_order(row for row in rows if row["event"] == "annotated"):
        tags = (tags | _strings(row.get("add_tags"))) - _strings(row.get("remove_tags"))
        if "note" in row:
            note = _note_after(note, row)
        # Another clone's import of the same library neither repeats a note nor brings back a replaced one.
        note = "\n\n".join(filter(None, [note, *new_paragraphs(row.get("add_note", ""), earlier)]))
        earlier += [row.get("note") or "", row.get("add_note", "")]
    return tuple(sorted(tags)), note


def new_paragraphs(note: str, earlier: Iterable[str]) -> list[str]:
    """The paragraphs of a note that no earlier one had. An export may have joined their lines."""
    if not note:
        return []
    known = f" {' '.join(' '.join(earlier).split())} "
    paragraphs = dict.fromkeys(note.split("\n\n"))
    return [text for text in paragraphs if text.strip() and f" {' '.join(text.split())} " not in known]


def _note_after(note: str, row: Row) -> str:
    """A row replaces only what its writer had seen. What a co-author wrote meanwhile stays, before it."""
    new = row["note"] or ""
    seen = {*row.get("replaces", note).split("\n\n"), *new.split("\n\n")}
    unseen = [paragraph for paragraph in note.split("\n\n") if paragraph not in seen]
    return "\n\n".join(filter(None, [*unseen, new]))


def description(rows: Iterable[Row], by: str | None = None) -> dict[str, Any]:
    """The CSL variables that one id's `described` rows give: those of one layer, or else of all.

    An edit overrides an import, and that the registry, whichever came later. A null takes a variable out
    of its own layer.
    """
    layers: dict[str, dict[str, Any]] = {"registry": {}, "import": {}, "edit": {}}
    for row in in_time_order(row for row in rows if row["event"] == "described"):
        if row.get("by") in layers and isinstance(row.get("fields"), dict):
            layers[row["by"]] |= row["fields"]
    chosen = [layers[by]] if by else layers.values()
    return {key: value for layer in chosen for key, value in layer.items() if value is not None}


def _full_name(person: object) -> str:
    parts = (person.get(key) for key in ("literal", "given", "family", "suffix") if isinstance(person, dict))
    return " ".join(part for part in parts if part and isinstance(part, str))


def _strings(value: object) -> set[str]:
    return {item for item in value if isinstance(item, str)} if isinstance(value, list) else set()
