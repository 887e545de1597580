"""Search the text of the sources."""

from __future__ import annotations

import functools
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from webspace import urls
from webspace.errors import WebspaceError, require
from webspace.ops.common.context import Context
from webspace.ops.common.spaces import space_roots
from webspace.ops.common.versions import require_moment
from webspace.ops.library.passage_index import open_index
from webspace.results import Progress, Result
from webspace.store import source_file
from webspace.store.passages import Match, PassageIndex, Place, Scope
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.terminal import one_line
from webspace.text.focus import Snippets
from webspace.text.pages import page_at
from webspace.text.passages import reader_text
from webspace.text.terms import Query, parse_query

log = logging.getLogger("webspace")

# Each further passage of a source counts for less, so that one long page does not fill the list.
_REPEAT_WEIGHT = 0.7


@dataclass(frozen=True, kw_only=True)
class Hit(Result):
    id: str
    title: str
    url: str
    #: Relative to `space`.
    file: str
    #: The line of the file on which the match is, from 1.
    line: int
    #: Where the passage starts, as `read` counts.
    offset: int
    #: In a PDF.
    page: int | None
    heading: str
    snippet: str
    #: True when no passage has all of the words, and this one has most.
    partial: bool
    space: str
    _names_space: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        heading = f" > {one_line(self.heading, 80)}" if self.heading not in ("", self.title) else ""
        where = [f"{self.space + '/' if self._names_space else ''}{self.file}:{self.line}"]
        where += [f"offset {self.offset}", *([f"p. {self.page}"] if self.page else [])]
        where += ["has most of the words"] if self.partial else []
        return f"{self.id}  {one_line(self.title, 80)}{heading}\n  {', '.join(where)}\n  {self.snippet}"


def find(
    ctx: Context,
    query: str,
    *,
    site: str | None = None,
    since: str | None = None,
    until: str | None = None,
    all_spaces: bool = False,
    limit: int = 10,
    offset: int = 0,
    progress: Progress | None = None,
) -> list[Hit]:
    """The passages that have all of the words and "phrases", best first.

    `since` and `until` are dates or ages, and go by when a source's current version was captured.
    """
    require(limit > 0 and offset >= 0, "limit must be above 0, and offset cannot be negative.")
    require(not (all_spaces and ctx.confined), "Only this space can be searched.", "Leave out all_spaces.")
    parsed = parse_query(query)
    if parsed is None:
        raise WebspaceError("invalid_argument", "The query has no words.", "Give letters or digits to find.")
    scope = Scope(
        urls.site(urls.parse(site)) if site else "",
        require_moment("since", since) if since else Scope.since,
        require_moment("until", until, end_of_day=True) if until else Scope.until,
    )
    with ExitStack() as exits:
        stores = _every_store(ctx, exits) if all_spaces else [ctx.require_store()]
        indexes = [exits.enter_context(closing(open_index(store))) for store in stores]
        ranked = _ranked(indexes, _strict(parsed), scope, progress)
        if partial := not ranked and bool(parsed.most):
            ranked = _ranked(indexes, _in_passage(parsed.most, parsed), scope, progress)
        snippets = exits.enter_context(closing(Snippets(parsed)))
        read = functools.lru_cache(8)(_read)
        hits = [
            _hit(stores[number], place, read(stores[number], place.file), snippets, partial, all_spaces)
            for number, match in ranked[offset : offset + limit]
            if (place := indexes[number].place(match))
        ]
    ctx.log("find", query=one_line(query), status="ok", results=len(hits))
    return hits


def _strict(query: Query) -> str:
    return f"{{titles text}} : ({query.every})" if query.single else _in_passage(query.every, query)


def _in_passage(expression: str, query: Query) -> str:
    """Require one of the words in the passage itself. The others may be in the titles above it."""
    return f"({expression}) AND {{titles text}} : ({query.some})"


def _ranked(
    indexes: list[PassageIndex], expression: str, scope: Scope, progress: Progress | None
) -> list[tuple[int, Match]]:
    def weighed() -> Iterator[tuple[float, int, Match]]:
        for number, index in enumerate(indexes):
            seen: Counter[int] = Counter()
            for match in sorted(index.search(expression, scope, progress), key=lambda m: (-m.score, m.key)):
                yield -match.score * _REPEAT_WEIGHT ** min(seen[match.file_number], 4), number, match
                seen[match.file_number] += 1

    return [(number, match) for _, number, match in sorted(weighed(), key=lambda entry: entry[0])]


def _every_store(ctx: Context, exits: ExitStack) -> list[Store]:
    stores = [ctx.store] if ctx.store else []
    for root in space_roots():
        try:
            if ctx.store is None or root != ctx.store.root:
                stores.append(exits.enter_context(closing(Store(root))))
        except WebspaceError as error:
            log.warning("Not searched: %s", error.message)
    return stores or [ctx.require_store()]


def _read(store: Store, file: str) -> SourceText:
    return source_file.parse(store.layout.source_path(file).read_bytes())


def _hit(
    store: Store, place: Place, text: SourceText, snippets: Snippets, partial: bool, names_space: bool
) -> Hit:
    snippet, lines_in = snippets.of(reader_text(text.body[place.start : place.stop], place.in_code))
    lines_before = text.body.count("\n", 0, place.start) + lines_in
    return Hit(
        id=place.id,
        title=one_line(place.title),
        url=place.url,
        file=place.file,
        line=text.first_line + lines_before,
        offset=place.start,
        page=page_at(text.body, lines_before + 1) if "<!-- page " in text.body else None,
        heading=one_line(place.heading),
        snippet=one_line(snippet, 400),
        partial=partial,
        space=str(store.root),
        _names_space=names_space,
    )
