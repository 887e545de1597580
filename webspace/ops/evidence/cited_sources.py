"""The sources that a note's links stand for, and their captured texts."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from webspace import urls
from webspace.errors import WebspaceError
from webspace.ops.evidence.captured import Quotable, quotable
from webspace.store import ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

if TYPE_CHECKING:
    from webspace.store.passages import PassageIndex

_TEXTS_KEPT = 16
# A Markdown link has to percent-encode these, and a source's address may have them as they are.
_ENCODED_IN_LINKS = re.compile(r"%(?:28|29|5C|60|7C)", re.I)


class CitedSources:
    """Remembers what it has looked up, so it serves one operation. The caller closes it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._sources: dict[str, list[Source] | None] = {}
        self._texts: dict[str, Quotable | None] = {}
        self._passages: PassageIndex | None = None

    def close(self) -> None:
        if self._passages:
            self._passages.close()

    def at(self, address: str) -> list[Source] | None:
        """Empty if it was never captured. None if it cannot be a source, as a link to another note cannot."""
        if address not in self._sources:
            self._sources[address] = self._look_up(address)
        return self._sources[address]

    def text(self, version: Row) -> Quotable | None:
        key = f"{ledger.text_blob(version)} {version['file']}"
        if key not in self._texts:
            if len(self._texts) >= _TEXTS_KEPT:
                del self._texts[next(iter(self._texts))]
            self._texts[key] = quotable(self.store, version)
        return self._texts[key]

    def likely_to_have(self, text: str, limit: int) -> list[Source]:
        """The sources whose passages are most like this text, best first."""
        from webspace.ops.library.passage_index import likely_sources, open_index

        self._passages = self._passages or open_index(self.store)
        found = map(self.store.index.get, likely_sources(self._passages, text, limit))
        return [source for source in found if source]

    def _look_up(self, address: str) -> list[Source] | None:
        index = self.store.index
        if is_web(address):
            with suppress(WebspaceError):
                return self._at_url(urls.normalise(address))
            return []
        if re.match(r"@|doi:|arxiv:", address, re.I):
            return []
        path = PurePosixPath(address.replace("\\", "/").partition("#")[0])
        if path.parent.name == "source":
            return [source] if (source := index.with_file(f"source/{path.name}")) else []
        return index.at_url(address) or None

    def _at_url(self, url: str) -> list[Source]:
        index = self.store.index
        own = index.at_url(url)
        if re.search(r"[()\\`|]", decoded := _decoded(url)):
            own = own + [source for source in self._by_decoded_url[decoded] if source.url != url]
        # Once an address has been captured itself, ignore the source that it used to be an alias of.
        has_page = any(not source.removed and not source.current.get("selector") for source in own)
        return own if has_page else own + (index.aliased_by(url) or index.aliased_by(decoded))

    @functools.cached_property
    def _by_decoded_url(self) -> dict[str, list[Source]]:
        sources = defaultdict(list)
        for source in self.store.index.sources():
            sources[_decoded(source.url)].append(source)
        return sources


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
