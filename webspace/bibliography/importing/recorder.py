"""Find the work that an entry describes, and write to the ledger what the space does not yet know of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from webspace import urls
from webspace.bibliography.formats.entries import Entry
from webspace.bibliography.importing.matching import is_keyed_entry, is_same_entry, token
from webspace.bibliography.importing.moving import NewRow, has_moved, rows_to_move
from webspace.context.context import Context
from webspace.context.works import keys
from webspace.context.works.catalogue import Works
from webspace.context.works.fields import letters_of
from webspace.context.works.members import names_of
from webspace.context.works.work import (
    ENTRY,
    KEY,
    NEEDS_CREDENTIAL,
    OTHER_KEYS,
    RELEASED_KEYS,
    TEXT_IN,
    Work,
    addresses_of,
    site_of,
)
from webspace.hints import Hint
from webspace.library.sources import tag_names
from webspace.store import ledger
from webspace.store.ledger import Row

#: Fields that are about one id of a work, and are not copied to the others.
_OF_ONE_ID = (TEXT_IN, RELEASED_KEYS)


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
        self._waiting: list[NewRow] = []
        #: The ids whose rows stay on this machine.
        self._private: set[str] = set()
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

    def record(self, entry: Entry, work: Work | None, private: bool) -> Recorded:
        """Describe `work` by the entry. With no work, start a record that its text can join later."""
        record_id, url = (work.id, work.url) if work else self._new_record(entry)
        if work and self._unwritten.intersection(work.histories):
            self.flush()
            work = self.works.with_id(record_id)
        if private:
            self._private.add(record_id)
        rows, waiting_before = work.histories[record_id] if work else [], len(self._waiting)
        known = {
            name: value for name, value in (work.imported if work else {}).items() if name not in _OF_ONE_ID
        }
        said = entry.fields if entry.is_reference else _link_fields(entry, work)
        mark = hash(repr(entry))
        is_duplicate = any(
            self._described.get(known_id, mark) != mark for known_id in (work.histories if work else ())
        )
        wanted = said | known if is_duplicate else known | said
        if "URL" in said:
            wanted[NEEDS_CREDENTIAL] = bool(entry.address) or None
        warnings = []
        if entry.is_reference:
            wanted.setdefault(ENTRY, token(entry.fields))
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

    def has_moved(self, entry: Entry, work: Work) -> bool:
        """A second entry for one work, in one import, is no correction of the first."""
        return has_moved(entry, work) and not self.has_read(work)

    def move(self, moved: list[tuple[Entry, Work, bool]]) -> None:
        """Give each entry a record at its new address. Each comes with whether it is private."""
        self.flush()
        rows, done = [], set()
        for entry, work, private in moved:
            if work.id not in done and not self.has_read(work):
                record_id, url = self._new_record(entry)
                record_id = self._record_ids(entry)[-1] if record_id in done else record_id
                rows += rows_to_move(entry, work, record_id, url)
                done |= {work.id, record_id}
                if private or work.is_private:
                    self._private.add(record_id)
                if private:
                    self._private.update(work.histories)
        self._write(rows)
        # `update` only joins ids, and these have parted.
        self.works = Works(self._store.index, self._resolvers)

    def has_read(self, work: Work) -> bool:
        """Whether an entry of this import has described the work."""
        return any(member_id in self._described for member_id in work.histories)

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
            self._write(waiting)
            self.works.update([*captured, *(record_id for _, record_id, _, _ in waiting)])

    def _write(self, rows: list[NewRow]) -> None:
        writer = self._store.writer
        writer.write_rows(row for row in rows if row[1] not in self._private)
        if private := [row for row in rows if row[1] in self._private]:
            with writer.locked(private=True):
                writer.write_rows(private)

    def _match(self, entry: Entry, names: tuple[str, ...], record_ids: list[str]) -> Work | None:
        found = self.works.with_names(names) or self.works.captured_at(
            addresses_of(entry.fields, self._resolvers)
        )
        if not entry.is_reference:
            return min(found, key=lambda work: (work.removed, not work.sources), default=None)
        keyed = self.works.with_key(entry.key) if entry.key else None
        shares_a_name = bool(keyed and keyed.id in (work.id for work in found))
        found += filter(None, map(self.works.with_id, record_ids))
        same = [work for work in found if ENTRY in work.imported and is_same_entry(entry.fields, work)]
        # An entry whose key was taken is here under another, and is no correction of the key's work.
        unchanged = [work for work in same if work.imported[ENTRY] == token(entry.fields)]
        if keyed and (not unchanged or keyed.id in (work.id for work in unchanged)):
            is_new = self.has_read(keyed)
            if is_keyed_entry(entry.fields, keyed, shares_a_name=shares_a_name, is_in_this_import=is_new):
                return keyed
        return next(iter(unchanged or same or [work for work in found if ENTRY not in work.imported]), None)

    def _record_ids(self, entry: Entry) -> list[str]:
        """The ids that a reference has when it cannot have its page's: without an address, and with one."""
        if not entry.is_reference:
            return []
        name, address = token(entry.fields), next(iter(addresses_of(entry.fields, self._resolvers)), "")
        return [urls.name_id(f"entry:{name}{suffix}") for suffix in ("", address)]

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
        if clash := self.works.clash(entry.key):
            return [Hint(f"{clash.message} ", clash.hint)]
        if is_taken:
            own = work.key if work else wanted[KEY]
            return [f"The key {entry.key} belongs to another work, so this one is @{own}."]
        return []

    def _annotation(self, entry: Entry, work: Work | None, rows: list[Row]) -> dict[str, Any]:
        """The tags and notes to add. What the user has since taken off is not put back."""
        tags, _ = ledger.tags_and_note(rows)
        all_rows = work.rows if work else []
        records = (history for history in work.histories.values() if not ledger.fold(history)) if work else ()
        inherited = [ledger.tags_and_note(history) for history in records]
        taken_off = {name for row in all_rows for name in tag_names(map(str, row.get("remove_tags") or ()))}
        offered = [*tag_names(entry.tags), *(name for names, _ in inherited for name in names)]
        wanted = dict.fromkeys([*(name for name in offered if name not in taken_off), *self._tags])
        notes = ledger.new_paragraphs("\n\n".join(text for _, text in inherited), _notes_in(rows))
        notes += ledger.new_paragraphs(entry.note, _notes_in(all_rows))
        changes = {"add_tags": [name for name in wanted if name not in tags], "add_note": "\n\n".join(notes)}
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


def _notes_in(rows: list[Row]) -> list[str]:
    return [row.get("note") or row.get("add_note", "") for row in rows]
