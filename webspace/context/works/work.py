"""One entry of the bibliography, put together from the ledger rows of the ids that belong to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webspace import urls
from webspace.context.works.fields import Fields, clean, default_type, letters_of, of_version
from webspace.context.works.standing import ASKED, COPY_FROM
from webspace.context.works.titles import is_another_paper
from webspace.settings import Resolvers
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.text import identifiers
from webspace.text.dates import read_date
from webspace.text.identifiers import Identifier
from webspace.text.names import in_reading_order

#: Fields of a `described` row that are about the entry and are not printed. docs/format.md explains them.
KEY, OTHER_KEYS, ENTRY, TEXT_IN = "citation-key", "other-keys", "entry", "text-in"
RELEASED_KEYS, NEEDS_CREDENTIAL = "released-keys", "needs-credential"

_IN_A_VOLUME = ("article-journal", "paper-conference", "chapter")
_WHERE_PUBLISHED = ("DOI", "container-title", "volume", "issue", "page")
_ON_A_SITE = ("webpage", "post", "post-weblog", "article-newspaper", "article-magazine")


@dataclass(frozen=True)
class Work:
    #: The id that takes its descriptions, tags and note: its first source, or else its imported record.
    id: str
    #: The rows of every id that belongs to it, the oldest id first.
    histories: dict[str, list[Row]]
    #: Its present sources, the oldest first. Empty if it was imported and never captured.
    sources: tuple[Source, ...]
    #: The key that `export` gives it by default.
    key: str
    #: Keys that it had before.
    former_keys: tuple[str, ...]
    removed: bool
    resolvers: Resolvers

    @property
    def url(self) -> str:
        """The `url` of the rows of `id`."""
        own = next((source.url for source in self.sources if source.id == self.id), None)
        return own or self.histories[self.id][0]["url"]

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.histories.values() for row in rows]

    @property
    def is_private(self) -> bool:
        """Whether any of it stays on this machine."""
        return any(row.get("private") for row in self.rows)

    @cached_property
    def _descriptions(self) -> list[Row]:
        return descriptions_in(self.histories.values())

    @cached_property
    def imported(self) -> dict[str, Any]:
        return ledger.description(self._descriptions, "import")

    @cached_property
    def edited(self) -> dict[str, Any]:
        return ledger.description(self._descriptions, "edit")

    @cached_property
    def described(self) -> dict[str, Any]:
        return ledger.description(self._descriptions)

    @cached_property
    def record(self) -> Fields:
        """What the registry has under its DOI. That may be another paper than a library's entry names."""
        registered = ledger.description(self._descriptions, "registry")
        is_current = str(self.described.get("DOI")).lower() == str(registered.get(ASKED)).lower()
        return clean(registered) if is_current else {}

    @property
    def has_wrong_doi(self) -> bool:
        """Whether its library's entry names another paper than its DOI does."""
        return ENTRY in self.imported and is_another_paper(clean(self.imported | self.edited), self.record)

    @cached_property
    def fields(self) -> Fields:
        """What was edited, over what was imported, over its DOI's record, over what its sources say."""
        imported = clean(self.imported)
        # A page may be an abstract, a review or a shop's, so it adds little to a library's finished entry.
        is_finished = {"type", "title", "issued"} <= set(imported) and {"author", "editor"} & set(imported)
        captured = self._captured() | ({} if self.has_wrong_doi else self.record)
        if is_finished:
            captured = _where_published(captured, imported)
        fields = clean(captured | imported | self.edited)
        if "URL" not in fields and "arxiv" in fields and "DOI" not in fields:
            fields["URL"] = Identifier("arxiv", fields["arxiv"]).address(Resolvers())
        fields.setdefault("type", default_type(fields))
        fields.setdefault("title", fields.get("URL") or (self.sources[0].title if self.sources else ""))
        if self.sources and not is_finished and fields["type"] in _ON_A_SITE:
            fields.setdefault("container-title", self._site())
        visits = self._visits()
        # A library's access date stands until the text changes.
        if len(visits) > (1 if {"type", "accessed"} <= set(imported) else 0):
            fields["accessed"] = read_date(str(visits[-1].get("saved_at"))) or visits[-1]["fetched_at"][:10]
            fields.pop("pin", None)
        return {name: value for name, value in fields.items() if value}

    @property
    def title(self) -> str:
        return str(self.fields.get("title", self.key))

    @property
    def authors(self) -> list[str]:
        return [in_reading_order(name) for name in self.fields.get("author", ())]

    @property
    def address(self) -> str:
        """Where its text can be asked for. "" if it has no address."""
        fields = self.fields
        # Without the credential that its library gave, the URL would serve a visitor's page.
        if self.imported.get(NEEDS_CREDENTIAL) and "URL" not in self.edited:
            fields = fields | {"URL": ""}
        return next(iter(addresses_of(fields, self.resolvers)), "")

    @cached_property
    def tags_and_note(self) -> tuple[tuple[str, ...], str]:
        own = [(source.tags, source.note) for source in self.sources if source.id in self.histories]
        found = own or [ledger.tags_and_note(rows) for rows in self.histories.values()]
        notes = dict.fromkeys(note for _, note in found if note)
        return tuple(sorted({tag for tags, _ in found for tag in tags})), "\n\n".join(notes)

    def _captured(self) -> Fields:
        """The fullest description among the sources wins, and the others fill its gaps."""
        fields: Fields = {}
        for said in sorted((of_version(source.current) for source in reversed(self.sources)), key=len):
            fields |= said
        for source in sorted(self.sources, key=lambda source: source.is_file):
            # A citation gives the paper's own address, not that of the open copy which was read.
            if source.url.startswith("http") and COPY_FROM not in source.described:
                fields.setdefault("URL", source.url)
            for url in (source.url, *source.aliases):
                if found := identifiers.in_address(url, self.resolvers):
                    fields.setdefault("DOI" if found.scheme == "doi" else "arxiv", found.value)
        return fields

    def _site(self) -> str:
        source = min(self.sources, key=lambda source: source.is_file)
        is_at_resolver = identifiers.in_address(source.url, self.resolvers)
        url = (is_at_resolver and source.current.get("final_url")) or source.url
        return str(clean({"title": source.current.get("site_name")}).get("title") or site_of(url))

    def _visits(self) -> list[Row]:
        """A version made by extracting the stored body again does not change the access date."""
        versions = self.sources[0].versions if self.sources else ()
        return [row for row in versions if row.get("reason") != "extractor"] or list(versions[:1])


def descriptions_in(histories: Iterable[list[Row]]) -> list[Row]:
    """The `described` rows of a work's ids, without those of an entry that has moved away from its id.

    The row that takes such an entry off has nulls, which must not undo the entry that took its place.
    """
    standing: list[Row] = []
    for history in histories:
        own: list[Row] = []
        for row in ledger.in_time_order(row for row in history if row["event"] == "described"):
            if _takes_entry_off(row):
                own = [earlier for earlier in own if earlier.get("by") != row.get("by")]
            else:
                own.append(row)
        standing += own
    return standing


def _takes_entry_off(row: Row) -> bool:
    fields = row.get("fields")
    if not (isinstance(fields, dict) and isinstance(fields.get(RELEASED_KEYS), list)):
        return False
    return all(value is None for name, value in fields.items() if name != RELEASED_KEYS)


def _where_published(captured: Fields, entry: Fields) -> Fields:
    """The DOI, journal, volume, issue and pages of a source that is plainly the entry's own work."""

    def agree(name: str) -> bool:
        return name in captured and letters_of(captured[name]) == letters_of(entry.get(name, ""))

    if any(name in captured and name in entry and not agree(name) for name in ("DOI", "volume")):
        return {}
    if not (agree("DOI") or agree("title")):
        return {}
    # A preprint has the title of its article, and a DOI and a "journal" of its own.
    is_same_kind = captured.get("type", default_type(captured)) == entry["type"]
    names = _WHERE_PUBLISHED if is_same_kind and entry["type"] in _IN_A_VOLUME else ()
    return {name: captured[name] for name in names if name in captured}


def addresses_of(fields: Fields, resolvers: Resolvers) -> list[str]:
    """Where to ask for a work's text, in order: its URL, its DOI and its arXiv id."""
    url = fields.get("URL", "")
    named = identifiers.in_address(url, Resolvers()) if url else None
    # An address at the public resolver is asked for at the one in the settings.
    is_public = named and ("doi.org/" in url or url == named.address(Resolvers()))
    found = [
        named.address(resolvers) if named and is_public else url,
        Identifier("doi", fields["DOI"]).address(resolvers) if "DOI" in fields else "",
        Identifier("arxiv", fields["arxiv"]).address(resolvers) if "arxiv" in fields else "",
    ]
    return list(dict.fromkeys(filter(None, found)))


def site_of(url: str) -> str:
    try:
        return urls.site(url) if url.startswith("http") else ""
    except ValueError:
        return ""
