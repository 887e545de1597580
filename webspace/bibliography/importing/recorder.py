"""Find the work that an entry describes, and write to the ledger what the space does not yet know of it."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from webspace import urls
from webspace.bibliography.formats.entries import Entry
from webspace.context.context import Context
from webspace.context.works import keys
from webspace.context.works.catalogue import Works
from webspace.context.works.fields import Fields, clean, first_creator, letters_of
from webspace.context.works.members import names_of
from webspace.context.works.work import ENTRY, KEY, OTHER_KEYS, TEXT_IN, Work, addresses_of, site_of
from webspace.library.sources import tag_names
from webspace.store import ledger
from webspace.store.ledger import Row
from webspace.text import dates

_SIMILAR_TITLES = 0.9
# A title that is part of another, as in "Title | Site", is the same title only if it is this long.
_TELLING_TITLE_CHARS = 12


@dataclass
class Recorded:
    id: str
    key: str | None
    #: Whether anything had to be written.
    changed: bool
    warnings: list[str] = field(default_factory=list)


class Recorder:
    """Rows wait in memory until `flush`, which writes them all at once. In a dry run they are dropped."""

    def __init__(self, ctx: Context, tags: list[str], dry_run: bool) -> None:
        self._store = ctx.require_store()
        self._resolvers = ctx.settings.resolvers
        self._tags = tags
        self._dry_run = dry_run
        self.works = Works(self._store.index, self._resolvers)
        self._waiting: list[tuple[str, str, str, dict[str, Any]]] = []
        #: The ids, names and keys of the entries whose rows are waiting.
        self._unwritten: set[str] = set()
        #: For each id, a hash of the first entry of this import that described it. Later ones only fill gaps.
        self._described: dict[str, int] = {}

    def find(self, entry: Entry) -> Work | None:
        names, record_ids = names_of(entry.fields, self._resolvers), self._record_ids(entry)
        if self._unwritten.intersection([*names, entry.key, *record_ids]):
            self.flush()
        work = self._match(entry, names, record_ids)
        if work and self._unwritten.intersection(work.histories):
            self.flush()
            work = self._match(entry, names, record_ids)
        return work

    def record(self, entry: Entry, work: Work | None) -> Recorded:
        """Describe `work` by the entry. With no work, start a record that its text can join later."""
        record_id, url = (work.id, work.url) if work else self._new_record(entry)
        if work and self._unwritten.intersection(work.histories):
            self.flush()
            work = self.works.with_id(record_id)
        rows, waiting_before = work.histories[record_id] if work else [], len(self._waiting)
        known = {name: value for name, value in (work.imported if work else {}).items() if name != TEXT_IN}
        said = entry.fields if entry.is_reference else _link_fields(entry, work)
        mark = hash(repr(entry))
        is_duplicate = any(
            self._described.get(known_id, mark) != mark for known_id in (work.histories if work else ())
        )
        wanted = said | known if is_duplicate else known | said
        warnings = []
        if entry.is_reference:
            wanted.setdefault(ENTRY, _token(entry.fields))
            warnings = self._choose_keys(entry, work, record_id, wanted, is_duplicate)
        own = ledger.description(rows, "import")
        changes = {name: value for name, value in wanted.items() if own.get(name) != value}
        if changes or (work and work.removed):
            self._waiting.append(("described", record_id, url, {"by": "import", "fields": changes}))
        if annotation := self._annotation(entry, work, rows):
            self._waiting.append(("annotated", record_id, url, annotation))
        changed = len(self._waiting) > waiting_before
        if changed and not self._dry_run:
            self._unwritten.update(
                filter(None, [record_id, entry.key, *names_of(entry.fields, self._resolvers)])
            )
            self._unwritten.update(self._record_ids(entry))
        self._described.setdefault(record_id, mark)
        return Recorded(
            record_id, (work.edited if work else {}).get(KEY) or wanted.get(KEY), changed, warnings
        )

    def link(self, record_id: str, source_ids: Iterable[str]) -> None:
        """Note that a record's text is stored under other ids: a document's, or a redirect's target's."""
        if record_id in self._unwritten:
            self.flush()
        rows = self._store.index.rows(record_id)
        known = ledger.description(rows, "import").get(TEXT_IN)
        known = known if isinstance(known, list) else []
        if new := [
            source_id for source_id in source_ids if source_id != record_id and source_id not in known
        ]:
            fields = {"by": "import", "fields": {TEXT_IN: [*known, *new]}}
            self._waiting.append(("described", record_id, rows[0]["url"], fields))
            self._unwritten.add(record_id)

    def flush(self, captured: Iterable[str] = ()) -> None:
        """Write the waiting rows, and take in the sources that were `captured` meanwhile."""
        waiting, self._waiting, self._unwritten = self._waiting, [], set()
        if not self._dry_run:
            self._store.writer.write_rows(waiting)
            self.works.update([*captured, *(record_id for _, record_id, _, _ in waiting)])

    def _match(self, entry: Entry, names: tuple[str, ...], record_ids: list[str]) -> Work | None:
        found = self.works.with_names(names) or self.works.captured_at(
            addresses_of(entry.fields, self._resolvers)
        )
        if not entry.is_reference:
            return min(found, key=lambda work: (work.removed, not work.sources), default=None)
        if keyed := entry.key and self.works.with_key(entry.key):
            is_corrected = keyed.id in (work.id for work in found) and keyed.id not in self._described
            is_unchanged = keyed.imported.get(ENTRY) == _token(entry.fields)
            if (
                is_corrected
                or is_unchanged
                or _is_same_title(entry.fields, clean(keyed.imported) or keyed.fields)
            ):
                return keyed
        found += filter(None, map(self.works.with_id, record_ids))
        same = [work for work in found if ENTRY in work.imported and _is_same_entry(entry.fields, work)]
        return next(iter(same or [work for work in found if ENTRY not in work.imported]), None)

    def _record_ids(self, entry: Entry) -> list[str]:
        """The ids that a reference has when it cannot have its page's: without an address, and with one."""
        if not entry.is_reference:
            return []
        token, address = _token(entry.fields), next(iter(addresses_of(entry.fields, self._resolvers)), "")
        return [urls.name_id(f"entry:{token}{suffix}") for suffix in ("", address)]

    def _new_record(self, entry: Entry) -> tuple[str, str]:
        """It takes the id that its page will have, so that any later fetch of the page completes it."""
        if addresses := addresses_of(entry.fields, self._resolvers):
            page_id = urls.source_id(addresses[0])
            is_free = not (entry.is_reference and page_id in self.works)
            return page_id if is_free else self._record_ids(entry)[-1], urls.normalise(addresses[0])
        record_id = self._record_ids(entry)[0]
        return record_id, f"entry:{record_id}"

    def _choose_keys(
        self, entry: Entry, work: Work | None, record_id: str, wanted: dict[str, Any], is_duplicate: bool
    ) -> list[str]:
        """Put the entry's keys in `wanted`, and give any warning. A key is never taken from another work."""
        ids, had = ({*work.histories}, {work.key, *work.former_keys}) if work else ({record_id}, set())

        def is_free(key: str) -> bool:
            return self.works.key_holder(key) in (None, *ids)

        new_keys = [key for key in (entry.key, *entry.other_keys) if key and key not in had and is_free(key)]
        for key in new_keys:
            self.works.claim_key(key, record_id)
        is_taken = bool(entry.key) and entry.key not in (*had, *new_keys)
        if entry.key in new_keys and not (is_duplicate and KEY in wanted):
            wanted[KEY] = new_keys.pop(0)
        elif work is None:
            made = keys.readable_key(entry.fields, site_of(entry.fields.get("URL", ""))) or keys.id_key(
                record_id
            )
            wanted[KEY] = self.works.claim_key(entry.key or made, record_id)
        if new_keys:
            wanted[OTHER_KEYS] = new_keys
        return [f"The key {entry.key} belongs to another work."] if is_taken else []

    def _annotation(self, entry: Entry, work: Work | None, rows: list[Row]) -> dict[str, Any]:
        """The tags and notes to add. What the user has since taken off is not put back."""
        tags, note = ledger.tags_and_note(rows)
        all_rows = work.rows if work else []
        records = (history for history in work.histories.values() if not ledger.fold(history)) if work else ()
        inherited = [ledger.tags_and_note(history) for history in records]
        taken_off = {name for row in all_rows for name in tag_names(map(str, row.get("remove_tags") or ()))}
        offered = [*tag_names(entry.tags), *(name for names, _ in inherited for name in names)]
        wanted = dict.fromkeys([*(name for name in offered if name not in taken_off), *self._tags])
        notes = [text for _, text in inherited if not _was_noted(text, rows)]
        notes += [] if _was_noted(entry.note, all_rows) else [entry.note]
        changes = {
            "add_tags": [name for name in wanted if name not in tags],
            "note": notes and "\n\n".join(filter(None, [note, *notes])),
        }
        return {name: value for name, value in changes.items() if value}


def _link_fields(entry: Entry, work: Work | None) -> dict[str, Any]:
    """What to keep of a bookmark or a feed's item. None takes back what was kept before its page came."""
    if work and ENTRY in work.imported:
        return {}
    if not (work and work.sources):
        return entry.fields
    if "URL" not in entry.fields:
        return {}  # an identifier, which the source already answers to
    page = work.sources[0].current
    said: dict[str, Any] = {
        name: value for name, value in entry.fields.items() if name not in ("URL", "accessed")
    }
    title, own_title = letters_of(said.get("title", "")), letters_of(page.get("title") or "")
    if page.get("doi") or page.get("arxiv_id"):
        return dict.fromkeys(said)
    # A bookmark is usually called "Title | Site". Only a title that the user chose is worth keeping.
    if title and own_title and (title in own_title or own_title in title):
        said["title"] = None
    return said


def _token(fields: Fields) -> str:
    """Tells one entry of a library from another, whichever format it came in."""
    first = first_creator(fields)
    details = (
        fields.get(name, "") for name in ("type", "title", "container-title", "volume", "page", "edition")
    )
    name = first.get("family") or first.get("literal", "")
    return _digest(name, dates.year_of(fields.get("issued", "")), *details)


@functools.lru_cache(maxsize=16)
def _digest(*parts: str) -> str:
    return urls.name_id("\n".join(map(letters_of, parts)))


def _is_same_entry(fields: Fields, work: Work) -> bool:
    """Sharing an address is not enough: the chapters of a book may all give the book's."""
    known = clean(work.imported)
    years = {dates.year_of(side.get("issued", "")) for side in (fields, known)} - {""}
    dois = {side.get("DOI", "").lower() for side in (fields, known)} - {""}
    if (
        {side.get("type") for side in (fields, known)} == {"article-journal"}
        and "DOI" in fields
        and "DOI" in known
    ):
        return len(dois) == 1
    is_untitled = "title" not in fields or "title" not in known
    return len(years) < 2 and len(dois) < 2 and (is_untitled or _is_same_title(fields, known, exactly=True))


def _is_same_title(fields: Fields, known: Fields, exactly: bool = False) -> bool:
    """`exactly` allows for a typing error, and no more: "Part I" and "Part II" are different titles."""
    titles = [side.get("title", "") for side in (fields, known)]
    short, long = sorted(map(letters_of, titles), key=len)
    numbers = [re.findall(r"\d+|\b[IVXA-D]+\b(?!\s+[a-zA-Z])", title) for title in titles]
    if short == long or (not exactly and len(short) >= _TELLING_TITLE_CHARS and short in long):
        return short == long or numbers[0] == numbers[1]
    return (
        numbers[0] == numbers[1] and SequenceMatcher(None, short[:300], long[:300]).ratio() >= _SIMILAR_TITLES
    )


def _was_noted(text: str, rows: list[Row]) -> bool:
    words = " ".join(text.split())
    return not words or any(words in " ".join((row.get("note") or "").split()) for row in rows)
