"""Keep what the registry says of each DOI in the ledger, as a layer under the user's library and edits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from webspace.capture.outside import is_private
from webspace.capture.papers.records import Record, look_up
from webspace.capture.papers.services import Services, Unanswered
from webspace.context.context import Context
from webspace.context.works.fields import clean, of_version
from webspace.context.works.standing import ASKED, COPY_FROM, COPY_VERSION, FULL_TEXT, NOTICES, UNREGISTERED
from webspace.context.works.titles import is_another_paper
from webspace.context.works.work import ENTRY, Work
from webspace.errors import WebspaceError
from webspace.store import ledger
from webspace.store.ledger import Source
from webspace.terminal import one_line
from webspace.text import identifiers

_ABOUT_THE_COPY = (COPY_FROM, COPY_VERSION, FULL_TEXT)


class Registry:
    """Serves one operation, in which each DOI is asked for once. The caller commits."""

    def __init__(self, ctx: Context) -> None:
        self.services = Services(ctx)
        self._store = ctx.require_store()
        self._resolvers = ctx.settings.resolvers
        self._records: dict[str, Record | None] = {}

    def record_of(self, doi: str) -> Record | None:
        """None if the services could not say."""
        if doi.lower() not in self._records:
            try:
                self._records[doi.lower()] = look_up(self.services, doi)
            except Unanswered:
                self._records[doi.lower()] = None
        return self._records[doi.lower()]

    def doi_of(self, source: Source) -> tuple[str, bool]:
        """A source's DOI, and whether that is more than the word of its own page."""
        if "DOI" in source.described:
            return identifiers.doi_of(str(source.described["DOI"])) or "", True
        for url in (source.url, *source.aliases):
            if (named := identifiers.in_address(url, self._resolvers)) and named.scheme == "doi":
                return named.value, True
        return identifiers.doi_of(source.current.get("doi", "")) or "", False

    def describe_source(self, source: Source) -> Record | None:
        doi, is_vouched_for = self.doi_of(source)
        record = self.record_of(doi) if doi else None
        if record:
            rows = self._store.index.rows(source.id)
            self.write(source.id, source.url, _layer(record, rows, None if is_vouched_for else source))
        return record

    def describe_work(self, work: Work, *, again: bool = False) -> Record | None:
        """Ask about a work that nobody has asked about, or with `again` any. Nothing private is sent."""
        doi = work.fields.get("DOI", "")
        own = {source.id: source for source in work.sources if source.id in work.histories}
        if not doi or work.is_private or any(map(is_withheld, work.sources)):
            return None
        targets = {work.id: work.url} | {source.id: source.url for source in own.values()}
        asked = (ledger.description(work.histories[member_id]).get(ASKED) for member_id in targets)
        if not again and all(str(name).lower() == doi.lower() for name in asked):
            return None
        if record := self.record_of(doi):
            is_vouched_for = "DOI" in work.described or any(self.doi_of(source)[1] for source in own.values())
            for member_id, url in targets.items():
                self.write(
                    member_id, url, _layer(record, work.rows, None if is_vouched_for else own.get(member_id))
                )
        return record

    def write(self, member_id: str, url: str, layer: Mapping[str, Any]) -> None:
        """Make this the registry's word on the id. What has not changed makes no row."""
        with self._store.writer.locked():
            known = ledger.description(self._store.index.rows(member_id), "registry")
            is_same_doi = ASKED in layer and str(known.get(ASKED)).lower() == layer[ASKED].lower()
            is_bare = layer.keys() <= {ASKED, UNREGISTERED, "DOI"}
            if is_same_doi and is_bare and known.keys() & {"title", NOTICES}:
                return  # a DOI is never deleted, so a reply that knows nothing of it undoes no retraction
            outdated = known.keys() - layer.keys() - set(_ABOUT_THE_COPY) if ASKED in layer else ()
            changes = {name: value for name, value in layer.items() if known.get(name) != value}
            if changes := dict.fromkeys(sorted(outdated)) | changes:
                self._store.writer.write("described", member_id, url, {"by": "registry", "fields": changes})

    def write_record(self, member_id: str, url: str, record: Record) -> None:
        self.write(member_id, url, _layer(record, self._store.index.rows(member_id), None))


def is_withheld(source: Source) -> bool:
    """Whether no service may learn that it was read, not even by its DOI."""
    return is_private(source) or bool(source.current.get("credential"))


def unknown_doi(doi: str) -> WebspaceError:
    return WebspaceError(
        "unknown_doi",
        f"The DOI {doi} does not exist: neither Crossref nor the resolver knows it.",
        "Check it against the paper. If nobody has seen the paper, the reference may be invented.",
        404,
    )


def wrong_paper(doi: str, title: str) -> WebspaceError:
    return WebspaceError(
        "wrong_paper",
        f'The DOI {doi} is of another paper than the entry names: "{one_line(title, 200)}".',
        "Correct the DOI or the title in the library, and import it again.",
    )


def _layer(record: Record, rows: list[ledger.Row], claimant: Source | None) -> dict[str, Any]:
    """`claimant` is the source, if only its own page says that it has this DOI."""
    layer: dict[str, Any] = {ASKED: record.doi}
    given = ledger.description(rows, "import") | ledger.description(rows, "edit")
    if not record.exists:
        # A new paper's page is often up before its DOI is, so only a DOI that a person wrote is at fault.
        if given.get("DOI"):
            layer[UNREGISTERED] = True
        return layer
    entry = clean(given) if ENTRY in given else {}
    if is_another_paper(entry, record.fields):
        # Enough to say which paper the DOI is of. Its notices are not against the entry's.
        return layer | {name: record.fields[name] for name in ("title", "author") if name in record.fields}
    if record.notices:
        layer[NOTICES] = [asdict(notice) for notice in record.notices]
    # A page about a paper may give the paper's DOI as its own.
    if claimant and is_another_paper(of_version(claimant.current), record.fields):
        return layer
    return layer | record.fields | {"DOI": record.doi}
