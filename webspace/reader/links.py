"""The addresses of the reader's pages."""

from __future__ import annotations

from urllib.parse import quote, urlencode

from webspace.find.hits import Hit
from webspace.review.reading.backings import Backing
from webspace.review.reading.landing import mark_id
from webspace.review.reading.texts import SetText
from webspace.review.reading.tracing import TracedClaim, Tracer
from webspace.store.ledger import Row, Source

# The words go into an address, whose length the server limits.
_MOST_MARKED_CHARS = 1000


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

    def text(self, source: Source, version: Row, part: str = "", **query: object) -> str:
        is_current = version == source.current or version not in source.versions
        number = None if is_current else source.versions.index(version) + 1
        return self.source(source, part, version=number, **query)

    def hit(self, source: Source, hit: Hit, search: dict[str, str]) -> str:
        start = hit._sentences[0][0]
        return f"{self.source(source, at=start, **search)}#{mark_id(start)}"

    def printed(self, text: SetText) -> dict[str, str]:
        """For each passage that is marked in a PDF's text, where to get its page as printed."""
        addresses = {}
        for name, page in text.pages.items():
            mark = text.marked[name]
            passage = {"words": mark.text[:_MOST_MARKED_CHARS], "line": mark.line, "nth": mark.nth}
            addresses[name] = self.text(text.source, text.version, "printed", page=page, **passage)
        return addresses

    def passage(self, _traced: TracedClaim, backing: Backing) -> str:
        return self.text(backing.source, backing.version) + (f"#{backing.key}" if backing.line else "")

    def claim(self, traced: TracedClaim, passage: int | None = None) -> str:
        return self.claim_in(traced.report, traced.key, passage)

    def claim_in(self, file: str, key: str, passage: int | None = None) -> str:
        return f"{self.to(f'notes/{file}', claim=key, passage=passage)}#claim-{quote(key)}"
