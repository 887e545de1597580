"""Group the ledger's ids into works, and find a work by DOI, arXiv id, address or citation key."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from webspace import urls
from webspace.context.works import keys
from webspace.context.works.clashes import KeyClash
from webspace.context.works.fields import clean, first_creator, letters_of
from webspace.context.works.members import Member, first_readable_key
from webspace.context.works.standing import FULL_TEXT
from webspace.context.works.work import KEY, Work, descriptions_in
from webspace.errors import WebspaceError
from webspace.hints import Command, Hint
from webspace.settings import Resolvers
from webspace.store import ledger
from webspace.store.index import Index
from webspace.store.ledger import Source
from webspace.text import dates, identifiers
from webspace.text.names import in_reading_order

# Many entries of a library may give one address, such as a publisher's home page.
_MAX_HOLDERS_OF_A_NAME = 20


@dataclass(slots=True, eq=False)
class _Group:
    ids: list[str]
    doi: str = ""
    entry: str = ""


class Works:
    """The works as the ledger had them when this was made. `update` follows later writes."""

    def __init__(self, index: Index, resolvers: Resolvers) -> None:
        self._index = index
        self._resolvers = resolvers
        self.stamp = index.stamp()
        self._members: dict[str, Member] = {}
        self._groups: dict[str, _Group] = {}
        self._holders: dict[str, list[str]] = {}
        self._captured_at: dict[str, list[str]] = {}
        self._keys = keys.KeyRegister()
        #: For a key that more than one id was given, those ids.
        self._rivals: dict[str, list[str]] = {}
        self._readable: dict[str, str] | None = None
        self._lock = threading.Lock()
        self._take(Member.of(rows, resolvers) for rows in index.histories())

    def __iter__(self) -> Iterator[Work]:
        """Every work that was not removed."""
        works = (self._work(group) for group in dict.fromkeys(self._groups.values()))
        return (work for work in works if not work.removed)

    def update(self, ids: Iterable[str]) -> None:
        self._take(Member.of(rows, self._resolvers) for rows in self._index.rows_by_id(ids).values())

    def __contains__(self, member_id: str) -> bool:
        return member_id in self._groups

    def with_id(self, member_id: str) -> Work | None:
        return self._work(self._groups[member_id]) if member_id in self._groups else None

    def of(self, source: Source) -> Work:
        if source.id not in self._groups:
            self.update([source.id])
        return self._work(self._groups[source.id])

    def with_key(self, key: str) -> Work | None:
        """The work that has this key now, or had it once. Letter case counts, as it does in pandoc.

        None if two works have it: see `clash`.
        """
        if self._claimants(key):
            return None
        owner = self._keys.owner(key) or (
            key[2:] if key.startswith("ws") and key[2:] in self._groups else None
        )
        if owner is None and keys.is_key(key):
            self._readable_keys()
            owner = self._keys.owner(key)
        return self.with_id(owner) if owner else None

    def clash(self, key: str) -> KeyClash | None:
        """The works that merged clones gave this key to, if there are several."""
        groups = self._claimants(key.removeprefix("@").removeprefix("{").removesuffix("}"))
        return KeyClash(key.strip("@{}"), tuple(map(self._work, groups))) if groups else None

    def contested(self) -> list[KeyClash]:
        return [clash for key in sorted(self._rivals) if (clash := self.clash(key))]

    def with_names(self, names: Iterable[str]) -> list[Work]:
        """The works that have any of these names, as `names_of` gives them. Removed ones come last."""
        groups = dict.fromkeys(
            self._groups[holder] for name in names for holder in self._holders.get(name, ())
        )
        return sorted(map(self._work, groups), key=lambda work: work.removed)

    def captured_at(self, addresses: Iterable[str]) -> list[Work]:
        """The works with a source that was captured at one of these addresses, or has it as an alias."""
        ids = (source_id for url in addresses for source_id in self._captured_at.get(urls.redact(url), ()))
        return [self._work(group) for group in dict.fromkeys(self._groups[source_id] for source_id in ids)]

    def named(self, reference: str, *, removed: bool = False) -> Work | None:
        """The work that `@key`, a bare key, an identifier, a URL or an id names."""
        reference = reference.strip()
        if reference.startswith("@"):
            work = self.with_key(reference[1:].removeprefix("{").removesuffix("}"))
        else:
            identifier = identifiers.parse(reference) or identifiers.in_address(reference, self._resolvers)
            found = self.with_names([identifier.name if identifier else urls.redact(reference)])
            work = next(iter(found), None) or self.with_id(reference)
            if work is None and "://" in reference:
                source = self._index.for_url(reference)
                work = self.of(source) if source else None
            elif work is None:
                work = self.with_key(reference)
        return work if work and (removed or not work.removed) else None

    def source_named(self, reference: str) -> Source | None:
        """The source that an identifier or key stands for, even if it was removed."""
        if clash := self.clash(reference):
            raise clash.error()
        identifier = identifiers.parse(reference)
        # What the resolver itself led to comes before a page that only claims the identifier.
        resolved = identifier and self._index.for_url(identifier.address(self._resolvers))
        if resolved and not resolved.removed:
            return self.full_text_of(resolved) or resolved
        work = self.named(reference, removed=True)
        if work is None:
            return None
        best_first = sorted(work.sources, key=lambda source: _rank(source, work))
        source = next(filter(None, (*best_first, *map(ledger.fold, work.histories.values()))), None)
        if source is None and not (work.removed or identifier or "://" in reference):
            attach = (Command("add", "FILE"), " and then ", Command("edit", "SOURCE", key=work.key))
            raise WebspaceError(
                "unknown_source",
                f"{reference!r} is in the bibliography, but its text was never captured.",
                Hint("Use ", *((Command("import", work.address),) if work.address else attach), "."),
            )
        return source

    def full_text_of(self, source: Source) -> Source | None:
        """The open copy that was taken because this source has only the abstract."""
        copy = self._index.get(str(source.described.get(FULL_TEXT) or ""))
        return copy if copy and not copy.removed else None

    def readable_key(self, work: Work) -> str:
        """Its own key if it was given one, or else one such as `lind2021terns`."""
        if (work.imported | work.edited).get(KEY):
            return work.key
        return self._readable_keys().get(next(iter(work.histories)), work.key)

    def key_holder(self, key: str) -> str | None:
        """The id that has this key in any letter case."""
        self._readable_keys()
        return self._keys.holder(key) or (
            key[2:] if key.startswith("ws") and key[2:] in self._groups else None
        )

    def claim_key(self, wanted: str, work_id: str) -> str:
        """`wanted`, with letters added if another work has it. The caller writes it to the ledger."""
        holder = self.key_holder(wanted)
        is_own = holder and self._groups.get(holder, holder) == self._groups.get(work_id, work_id)
        return self._keys.claim_like(wanted, holder if holder and is_own else work_id)

    def _take(self, found: Iterable[Member | None]) -> None:
        members = sorted(filter(None, found), key=lambda member: (member.since, member.id))
        for member in members:
            self._members[member.id] = member
            group = self._groups.setdefault(member.id, _Group([member.id]))
            group.doi, group.entry = member.doi or group.doi, member.entry or group.entry
            for address in member.addresses:
                if member.id not in self._captured_at.setdefault(address, []):
                    self._captured_at[address].append(member.id)
        for member in members:
            for source_id in self._sources_for(member):
                self._join(member.id, source_id, despite_dois=True)
        for member in members:
            for name in member.names:
                holders = self._holders.setdefault(name, [])
                for holder in holders:
                    self._join(holder, member.id)
                if member.id not in holders and len(holders) < _MAX_HOLDERS_OF_A_NAME:
                    holders.append(member.id)
        for _, key, owner in sorted((*claim, member.id) for member in members for claim in member.claims):
            self._keys.claim(key, owner)
            if (first := self._keys.owner(key)) and first != owner:
                self._rivals.setdefault(key, [first]).append(owner)

    def _claimants(self, key: str) -> list[_Group]:
        """The different works that have this key. Empty unless there are several."""
        works: list[_Group] = []
        for member_id in self._rivals.get(key, ()):
            group = self._groups[member_id]
            if not any(self._is_same_paper(group, other) for other in works):
                works.append(group)
        if len(works) > 1:
            return works
        return []

    def _is_same_paper(self, one: _Group, other: _Group) -> bool:
        """Two clones may each have imported one paper under one key, from libraries that differ a little."""
        if one is other or (one.doi and other.doi):
            return one.doi == other.doi
        first, second = (self._citation(group) for group in (one, other))
        return one.entry == other.entry != "" or (first == second and all(first))

    def _citation(self, group: _Group) -> tuple[str, str, str]:
        """The first author, the year and the title that its library gave."""
        rows = descriptions_in(map(self._index.rows, group.ids))
        fields = clean(ledger.description(rows, "import"))
        author = in_reading_order(first_creator(fields)).split()[-1:]
        year, title = dates.year_of(fields.get("issued", "")), letters_of(fields.get("title", ""))
        return "".join(author).casefold(), year, title

    def _sources_for(self, member: Member) -> list[str]:
        """The ids under which an imported record's text is stored."""
        names = () if member.has_text else member.names
        at_address = (source_id for name in names for source_id in self._captured_at.get(name, ()))
        return [source_id for source_id in (*member.text_in, *at_address) if source_id in self._groups]

    def _join(self, one_id: str, other_id: str, despite_dois: bool = False) -> None:
        """Make two ids one work, unless they are two entries of a library or have different DOIs."""
        one, other = self._groups[one_id], self._groups[other_id]
        if (
            one is other
            or _differ(one.entry, other.entry)
            or (_differ(one.doi, other.doi) and not despite_dois)
        ):
            return
        if len(one.ids) < len(other.ids):
            one, other = other, one
        one.ids += other.ids
        one.doi, one.entry = one.doi or other.doi, one.entry or other.entry
        self._groups.update(dict.fromkeys(other.ids, one))

    def _work(self, group: _Group) -> Work:
        members = sorted(
            (self._members[id_] for id_ in group.ids), key=lambda member: (member.since, member.id)
        )
        histories = {member.id: self._index.rows(member.id) for member in members}
        own = [source for rows in histories.values() if (source := ledger.fold(rows))]
        sources = [source for source in own if not source.removed]
        home = sources[0].id if sources else members[0].id
        if not own:
            # Two chapters of one book are two works with one text.
            shared = dict.fromkeys(source_id for member in members for source_id in self._sources_for(member))
            sources = [source for source in map(self._index.get, shared) if source and not source.removed]
        chosen = ledger.description(descriptions_in(histories.values())).get(KEY)
        claims = sorted(claim for member in members for claim in member.claims)
        given = [key for _, key in claims if self._keys.owner(key) in histories and not self._claimants(key)]
        if chosen in given:
            key = str(chosen)
        elif keys.is_key(chosen):
            # Two clones gave out one key. The later work gets a letter, and the earlier its id.
            claimant = next((m.id for m in members if chosen in [key for _, key in m.claims]), "")
            key = self._readable_keys().get(f"{claimant} {chosen}") or keys.id_key(home)
        else:
            key = keys.id_key(home if members[0].has_text else members[0].id)
        before_any_key = (member.id for member in members if not claims or member.since < claims[0][0])
        former = dict.fromkeys([*given, *map(keys.id_key, before_any_key)])
        removed = not sources if own else all(map(ledger.is_removed, histories.values()))
        others = tuple(other for other in former if other != key)
        return Work(home, histories, tuple(sources), key, others, removed, self._resolvers)

    def _readable_keys(self) -> dict[str, str]:
        """Keys are made in the order in which ids came, removed ones too, so a new source never moves one."""
        with self._lock:
            if self._readable is None:
                self._readable = {}
                for member in sorted(self._members.values(), key=lambda member: (member.since, member.id)):
                    group = self._groups[member.id]
                    lost = (key for _, key in member.claims if self._keys.owner(key) not in group.ids)
                    wanted = {f"{member.id} {key}": key for key in lost}
                    if not member.came_with_key:
                        wanted[member.id] = first_readable_key(self._index.rows(member.id))
                    for name, key in wanted.items():
                        holder = self._keys.holder(key)
                        owner = holder if holder and holder in group.ids else member.id
                        self._readable[name] = self._keys.claim_like(key, owner)
            return self._readable


def _rank(source: Source, work: Work) -> tuple[bool, ...]:
    """Which of a work's sources to read: the lowest."""
    is_own = source.current.get("tool") == "add" or work.imported.get("URL") in (source.url, *source.aliases)
    return not source.text_file, source.is_second_hand, FULL_TEXT in source.described, not is_own


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)
