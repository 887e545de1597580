"""Every source of a space, held in memory so that a long-running front can filter them quickly."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass

from webspace import clock, urls
from webspace.audit.cited_sources import is_web
from webspace.context.versions import require_moment
from webspace.context.works.standing import standing_of
from webspace.errors import WebspaceError, require_choice
from webspace.find.snippets import with_bracketed_references
from webspace.review import changes
from webspace.review.typeset.excerpts import excerpt, formulas_of, shortened
from webspace.store import source_file
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.text.plain import plain_text, readable

OWN_FILES = "own files"
STATES = ("cited", "uncited", "changed", "gone", "document", "private", "retracted", "removed")


@dataclass(frozen=True)
class Filters:
    site: str = ""
    tag: str = ""
    #: Dates or ages. They go by when a source's current version was captured.
    since: str = ""
    until: str = ""
    #: One of `STATES`. Removed sources are left out unless they are asked for.
    state: str = ""


class Holdings:
    """The sources at one moment, most recently captured first."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources
        self.present = [source for source in sources if not source.removed]
        self.sites = Counter(map(site_of, self.present)).most_common()
        self.tags = sorted(Counter(tag for source in self.present for tag in source.tags).items())
        self.id_at = {url: source.id for source in self.present for url in (*source.aliases, source.url)}
        #: Stays the same when only tags and notes change.
        self.texts_stamp = hash(
            tuple(
                (
                    s.id,
                    s.title,
                    s.current.get("blob"),
                    len(s.versions),
                    s.aliases,
                    s.removed,
                    s.gone,
                    s.private,
                    str(s.described),
                )
                for s in sources
            )
        )

    def matching(self, filters: Filters, cited: Container[str]) -> list[Source]:
        """`cited` has the ids of the sources that notes cite. Only two of the states need it."""
        require_choice("state", filters.state or None, STATES)
        found = [s for s in self.sources if s.removed] if filters.state == "removed" else self.present
        if filters.site == OWN_FILES:
            found = [s for s in found if not is_web(s.url)]
        elif filters.site:
            is_on_site = urls.site_filter(filters.site)
            found = [s for s in found if is_on_site(s.url)]
        if filters.tag:
            found = [s for s in found if filters.tag in s.tags]
        if filters.since:
            start = require_moment("since", filters.since)
            found = [s for s in found if clock.seconds_of(s.current["fetched_at"]) >= start]
        if filters.until:
            end = require_moment("until", filters.until, end_of_day=True)
            found = [s for s in found if clock.seconds_of(s.current["fetched_at"]) <= end]
        if filters.state:
            found = [s for s in found if filters.state in states_of(s, s.id in cited)]
        return found


class HoldingsCache:
    """Reads the sources again when the ledger changes. Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._stamp: str | None = None
        self._holdings = Holdings([])

    def current(self) -> Holdings:
        with self._lock:
            if (stamp := self._store.index.stamp()) != self._stamp:
                self._holdings, self._stamp = Holdings(list(self._store.index.sources(removed=True))), stamp
            return self._holdings


def states_of(source: Source, is_cited: bool) -> list[str]:
    holds = (
        is_cited,
        not is_cited,
        changes.has_changed(source),
        source.gone,
        source.is_file,
        source.private,
        standing_of(source.described).is_retracted,
        source.removed,
    )
    return [state for state, is_so in zip(STATES, holds, strict=True) if is_so]


def site_of(source: Source) -> str:
    return (is_web(source.url) and urls.site(urls.redact(source.url))) or OWN_FILES


def opening_words(store: Store, source: Source) -> str:
    """The first words of the text that are not a heading or an image, as HTML."""
    with suppress(WebspaceError, OSError):
        with store.layout.source_path(source.text_file or "").open("rb") as file:
            lines = source_file.parse(file.read(4000)).body.split("\n")
        prose = [line for line in lines if not line.startswith(("#", "![", "[![", "|"))]
        start = "\n".join(prose)[:1200]
        words = readable(with_bracketed_references(plain_text(start)))
        return excerpt(shortened(words, 200), among=formulas_of(start))
    return ""
