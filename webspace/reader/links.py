"""The addresses of the reader's pages."""

from __future__ import annotations

from urllib.parse import quote, urlencode

from webspace.review.reading.tracing import Backing, TracedClaim, Tracer
from webspace.store.ledger import Row, Source


class Links:
    """The shared templates call `text`, `passage` and `live`, which the report answers in its own way."""

    def __init__(self, base: str, tracer: Tracer) -> None:
        self._base = base
        self.live = tracer.live_address

    def to(self, path: str, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
        return f"{self._base}/{quote(path, errors='surrogateescape')}{'?' if given else ''}{given}"

    def source(self, source: Source, part: str = "", **query: object) -> str:
        return self.to(f"sources/{source.id}{'/' if part else ''}{part}", **query)

    def text(self, source: Source, version: Row, part: str = "") -> str:
        is_current = version == source.current or version not in source.versions
        return self.source(source, part, version=None if is_current else source.versions.index(version) + 1)

    def passage(self, _traced: TracedClaim, backing: Backing) -> str:
        return self.text(backing.source, backing.version) + (f"#{backing.key}" if backing.line else "")

    def claim(self, traced: TracedClaim, passage: int | None = None) -> str:
        return self.claim_in(traced.claim.file, traced.key, passage)

    def claim_in(self, file: str, key: str, passage: int | None = None) -> str:
        return f"{self.to(f'notes/{file}', claim=key, passage=passage)}#claim-{quote(key)}"
