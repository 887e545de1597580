"""The sources that a note's links stand for, and their captured texts."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from webspace import urls
from webspace.audit.captured import Quotable, quotable
from webspace.capture.aliases import first_hand, served_at
from webspace.capture.archive.links import stored_copies
from webspace.context.context import Context
from webspace.context.works.standing import FULL_TEXT
from webspace.context.works.work import addresses_of
from webspace.errors import WebspaceError
from webspace.store import ledger
from webspace.store.layout import PRIVATE_SOURCES
from webspace.store.ledger import Row, Source
from webspace.store.store import Store
from webspace.text import identifiers

if TYPE_CHECKING:
    from webspace.bibliography.for_reports import SpaceBibliography
    from webspace.context.works.catalogue import Works
    from webspace.store.passages.index import PassageIndex

_TEXTS_KEPT = 16
# A Markdown link has to percent-encode these, and a source's address may have them as they are.
_ENCODED_IN_LINKS = re.compile(r"%(?:28|29|5C|60|7C)", re.I)


class CitedSources:
    """Remembers what it has looked up, so it serves one operation. The caller closes it.

    It looks in `store`, which by default is the context's own.
    """

    def __init__(self, ctx: Context, store: Store | None = None) -> None:
        self._ctx = ctx
        self.store = store or ctx.require_store()
        self.resolvers = ctx.settings.resolvers
        self._sources: dict[str, list[Source] | None] = {}
        self._texts: dict[str, Quotable | None] = {}
        self._passages: PassageIndex | None = None

    def close(self) -> None:
        if self._passages:
            self._passages.close()

    def at(self, address: str) -> list[Source] | None:
        """Empty if it was never captured. None if it cannot be a source, as a link to another note cannot."""
        if address not in self._sources:
            found = self._look_up(address)
            self._sources[address] = found and self._with_open_copies(first_hand(found))
        return self._sources[address]

    def is_known(self, address: str) -> bool:
        """Whether it names a source, or a work that the bibliography lists."""
        if address.startswith("@") and (self.works.named(address) or self.works.clash(address)):
            return True
        return bool(self.at(address))

    @functools.cached_property
    def bibliography(self) -> SpaceBibliography:
        from webspace.bibliography.for_reports import SpaceBibliography

        return SpaceBibliography(self._ctx, lambda: self.works)

    def is_private_work(self, address: str) -> bool:
        """Whether it names an entry that was imported privately, which need not have a source."""
        work = self.works.named(address) if self.store.index.has_private_rows() else None
        return bool(work and work.is_private)

    def web_address(self, address: str) -> str:
        """Where to fetch what a link, an identifier or a key cites; empty if nothing says."""
        if address.startswith("@"):
            work = self.works.named(address)
            address = work.address if work else ""
        elif is_web(address):
            # A link to doi.org is asked for at the resolver in the settings, as a bare DOI is.
            address = addresses_of({"URL": address}, self.resolvers)[0]
        address = address and self._ctx.address(address)
        return address if is_web(address) else ""

    def text(self, version: Row) -> Quotable | None:
        key = f"{ledger.text_blob(version)} {version['file']}"
        if key not in self._texts:
            if len(self._texts) >= _TEXTS_KEPT:
                del self._texts[next(iter(self._texts))]
            self._texts[key] = quotable(self.store, version)
        return self._texts[key]

    def likely_to_have(self, text: str, limit: int) -> list[Source]:
        """The sources whose passages are most like this text, best first."""
        from webspace.find.passage_index import likely_sources, open_index

        self._passages = self._passages or open_index(self.store)
        found = map(self.store.index.get, likely_sources(self._passages, text, limit))
        return [source for source in found if source]

    def _look_up(self, address: str) -> list[Source] | None:
        index = self.store.index
        if is_web(address):
            with suppress(WebspaceError):
                is_resolver = identifiers.in_address(address, self._ctx.settings.resolvers)
                return (
                    self._at_url(urls.normalise(address))
                    or stored_copies(self.store, address, self._ctx.settings.archive.url)
                    or (self._of_work(address) if is_resolver else [])
                )
            return []
        if address.startswith("@"):
            return self._of_work(address)
        if re.match(r"doi:|arxiv:", address, re.I):
            return self._of_work(address) or (
                self.at(resolved) if is_web(resolved := self._ctx.address(address)) else []
            )
        path = PurePosixPath(address.replace("\\", "/").partition("#")[0])
        if path.parent.match("source") or path.parent.match(PRIVATE_SOURCES):
            return [source] if (source := index.with_file(f"source/{path.name}")) else []
        return index.at_url(address) or None

    def _with_open_copies(self, sources: list[Source]) -> list[Source]:
        """A link to a paper's abstract is checked against its full text too, if that was found."""
        copies = (self.works.full_text_of(source) for source in sources if FULL_TEXT in source.described)
        known = {source.id for source in sources}
        return sources + [copy for copy in copies if copy and copy.id not in known]

    def _of_work(self, reference: str) -> list[Source]:
        work = self.works.named(reference)
        return list(work.sources) if work else []

    @functools.cached_property
    def works(self) -> Works:
        from webspace.context.works.catalogue import Works

        is_own = self.store is self._ctx.store
        return self._ctx.works if is_own else Works(self.store.index, self._ctx.settings.resolvers)

    def _at_url(self, url: str) -> list[Source]:
        """The page, with only the versions that this address served, and any parts or download of it."""
        spellings = [url]
        if re.search(r"[()\\`|]", decoded := _decoded(url)):
            spellings += [decoded, *self._by_decoded_url[decoded]]
        sources: dict[str, Source] = {}
        for spelling in dict.fromkeys(spellings):
            served = served_at(self.store, spelling)
            sources |= {
                source.id: source for source in [*self.store.index.at_url(spelling), served] if source
            }
        return list(sources.values())

    @functools.cached_property
    def _by_decoded_url(self) -> dict[str, list[str]]:
        addresses = defaultdict(list)
        for source in self.store.index.sources():
            addresses[_decoded(source.url)].append(source.url)
        return addresses


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def shown_address(address: str) -> str:
    """Without credentials."""
    return urls.redact(address) if is_web(address) else address


def dated(source: Source, version: Row) -> str:
    """The day of a version, and its time if the source has another from that day."""
    moment = version["fetched_at"]
    same_day = sum(other["fetched_at"][:10] == moment[:10] for other in source.versions)
    return f"{moment[:10]} {moment[11:19]} UTC" if same_day > 1 else moment[:10]


def _decoded(url: str) -> str:
    return _ENCODED_IN_LINKS.sub(lambda match: chr(int(match[0][1:], 16)), url)
