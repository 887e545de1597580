"""An entry whose address was corrected leaves the page that it had, and takes along all that is its own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from webspace import urls
from webspace.bibliography.formats.entries import Entry
from webspace.context.works.fields import clean
from webspace.context.works.work import ENTRY, OTHER_KEYS, RELEASED_KEYS, TEXT_IN, Work, addresses_of
from webspace.library.sources import tag_names
from webspace.store import ledger
from webspace.store.ledger import Source

#: The event, id, url and fields of a row that is to be written.
NewRow = tuple[str, str, str, dict[str, Any]]


def has_moved(entry: Entry, work: Work) -> bool:
    """Whether the entry has a new address, and its text is, or would be, that of one which it has dropped."""
    if not (entry.is_reference and ENTRY in work.imported) or work.removed:
        return False
    old, new = _addresses(work.imported, work), _addresses(entry.fields, work)
    # An entry that only lost an address has not been corrected: its other export may lack the field.
    lost_a_field = any(name in work.imported and name not in entry.fields for name in ("URL", "DOI"))
    if not new - old or (lost_a_field and not {"URL", "DOI"} & set(entry.fields) & set(work.imported)):
        return False
    waits_at_old = not work.sources and urls.redact(work.url) in old - new
    return waits_at_old or bool(left_behind(entry, work))


def left_behind(entry: Entry, work: Work) -> list[Source]:
    new = _addresses(work.imported | entry.fields, work)
    dropped = _addresses(work.imported, work) - new
    return [
        source
        for source in work.sources
        if source.current.get("tool") != "add" and _names(source) & dropped and not _names(source) & new
    ]


def rows_to_move(entry: Entry, work: Work, record_id: str, url: str) -> list[NewRow]:
    """Take the entry off its ids and put it on `record_id`. The wrong page stays, as a plain source."""
    left = {source.id for source in left_behind(entry, work)}
    keys = [key for key in (work.key, *work.former_keys) if key.removeprefix("ws") not in work.histories]
    rows: list[NewRow] = []
    for member_id, history in work.histories.items():
        source, own_url = ledger.fold(history), history[0]["url"]
        for by in ("import", "edit") if source else ("registry", "import", "edit"):
            if said := ledger.description(history, by):
                undone = dict.fromkeys(said) | ({} if by == "registry" else {RELEASED_KEYS: keys})
                rows.append(("described", member_id, own_url, {"by": by, "fields": undone}))
        tags, note = ledger.tags_and_note(history)
        if source is None:
            rows.append(("annotated", member_id, own_url, {"remove_tags": list(tags), "note": ""}))
        elif member_id in left:
            # What the user wrote by hand may be about the page, so it stays there too.
            given = [name for name in tags if name in tag_names(entry.tags)]
            kept_note = "" if note == entry.note else note
            rows.append(("annotated", member_id, own_url, {"remove_tags": given, "note": kept_note}))
    kept = [source.id for source in work.sources if source.id not in left]
    fields = work.imported | entry.fields | {OTHER_KEYS: keys, TEXT_IN: kept or None, RELEASED_KEYS: None}
    rows.append(("described", record_id, url, {"by": "import", "fields": fields}))
    if work.edited:
        rows.append(
            ("described", record_id, url, {"by": "edit", "fields": work.edited | {RELEASED_KEYS: None}})
        )
    tags, note = work.tags_and_note
    rows.append(("annotated", record_id, url, {"add_tags": list(tags), "add_note": note or None}))
    return rows


def _addresses(fields: dict[str, Any], work: Work) -> set[str]:
    return _redacted(addresses_of(clean(fields), work.resolvers))


def _names(source: Source) -> set[str]:
    return _redacted((source.url, source.current.get("final_url") or source.url, *source.aliases))


def _redacted(addresses: Iterable[str]) -> set[str]:
    return set(map(urls.redact, addresses))
