"""Answer a query with the best passages of the sources, or of the user's notes."""

from __future__ import annotations

import dataclasses
import functools
import heapq
import itertools
import logging
import math
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, closing
from typing import TypeAlias

from webspace import urls
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.processes import process_pool, usable_cores
from webspace.context.spaces import space_roots
from webspace.context.versions import require_moment
from webspace.context.works.standing import standing_of
from webspace.errors import WebspaceError, require
from webspace.find.best_passages import Found
from webspace.find.by_label import with_labelled
from webspace.find.hits import Hit, Hits
from webspace.find.labels import Labelled, labelled_sources, own_words
from webspace.find.passage_index import index_of, score_passages
from webspace.find.passages import heading_text
from webspace.find.query import MAX_QUERY_CHARS, Query, parse_query
from webspace.find.shelves import NoteShelf, RemovedShelf, SourceShelf
from webspace.find.snippets import best_sentence, snippet
from webspace.hints import Command, Hint, Option
from webspace.library.sources import tag_names
from webspace.results import Progress, counted
from webspace.store.ledger import Source
from webspace.store.passages.index import PassageIndex
from webspace.store.passages.model import IndexedFile
from webspace.store.store import Store
from webspace.terminal import one_line, printable
from webspace.text.pages import page_at
from webspace.text.terms import terms

log = logging.getLogger("webspace")

#: Says whether a file of a space is to be searched.
Scope: TypeAlias = Callable[[Store, IndexedFile], bool]

# Room that `max_chars` keeps for the line that says how to get more.
_MORE_CHARS = 50


def find(
    ctx: Context,
    query: str,
    *,
    site: str | None = None,
    since: str | None = None,
    until: str | None = None,
    tags: Iterable[str] = (),
    sources: Iterable[str] = (),
    notes: bool = False,
    removed: bool = False,
    all_spaces: bool = False,
    need: str | None = None,
    limit: int = 10,
    offset: int = 0,
    max_chars: int | None = None,
    progress: Progress | None = None,
) -> Hits:
    require(not (all_spaces and ctx.confined), "Only this space can be searched.", "Leave out all_spaces.")
    require(max_chars is None or max_chars > 0, "max_chars must be above 0.")
    names = [sources] if isinstance(sources, str) else list(sources)
    scope = _scope(ctx, site, since, until, set(tag_names(tags)), names, removed)
    require(
        not (notes and (scope or removed)),
        "Notes have no site, tag, source, date or removal to filter by.",
        "Leave those out.",
    )
    with ExitStack() as exits:
        stores = _every_store(ctx, exits) if all_spaces else [ctx.require_store()]
        shelves = [NoteShelf(ctx, store) if notes else _shelf(store, removed) for store in stores]
        get_pool = functools.cache(lambda: exits.enter_context(process_pool()))
        pool = get_pool if ctx.may_spawn and usable_cores() > 1 else None
        indexes = [exits.enter_context(closing(index_of(shelf, progress, pool))) for shelf in shelves]
        hits = _search(ctx, indexes, query, scope, limit, offset, names_space=all_spaces)
    page = list(hits)
    if need and need.strip():
        _drop_irrelevant(ctx, hits, need)
    if any(hit.edited for hit in hits):
        repair = Command("check", repair=True)
        hits.notes.append(Hint("A source was edited after it was captured. ", repair, " restores it."))
    if left_out := _fit(hits, max_chars or math.inf):
        hits.next_offset = offset + page.index(left_out)
    ctx.log("find", query=one_line(query), status="ok", results=len(hits))
    return hits


def find_hits(
    ctx: Context,
    query: str,
    *,
    only: Collection[str] | None = None,
    removed: bool = False,
    limit: int = 10,
    offset: int = 0,
) -> Hits:
    """Search the sources with these ids, or all of them, and log nothing."""
    ids = set(only or ())
    scope: Scope | None = None if only is None else lambda _, file: file.id in ids
    with closing(index_of(_shelf(ctx.require_store(), removed))) as index:
        return _search(ctx, [index], query, scope, limit, offset, names_space=False)


def _shelf(store: Store, removed: bool) -> SourceShelf:
    return RemovedShelf(store) if removed else SourceShelf(store)


def _search(
    ctx: Context,
    indexes: list[PassageIndex],
    typed: str,
    scope: Scope | None,
    limit: int,
    offset: int,
    *,
    names_space: bool,
) -> Hits:
    require(limit > 0 and offset >= 0, "limit must be above 0, and offset cannot be negative.")
    query = parse_query(typed)
    if query is None:
        raise WebspaceError("invalid_argument", "The query has no words.", "Give letters or digits to find.")
    hits = Hits()
    if len(typed) > MAX_QUERY_CHARS:
        hits.notes.append(f"Only the first {MAX_QUERY_CHARS:,} characters of the query were used.")
    in_no_text = query.unknown_parts(lambda phrase: any(index.occurs(phrase) for index in indexes))
    by_label = [_in_scope(index, query, scope) for index in indexes]
    in_labels = {word for found in by_label for labelled in found for word in labelled.words}
    hits.missing = [part for part in in_no_text if not set(part.strip('"').split()) <= in_labels]
    if hits.missing:
        place = "any note" if isinstance(indexes[0].shelf, NoteShelf) else "any source"
        hits.notes.append(f"Not in {place}: {one_line(', '.join(hits.missing))}. Try other words.")
    query = query.without(in_no_text)
    streams = []
    for index, labelled in zip(indexes, by_label, strict=True):
        files = None if scope is None else {f.number for f in index.files() if scope(index.shelf.store, f)}
        if files == set() and len(indexes) == 1:
            hits.notes.append("No source passes the filters.")
        scored = score_passages(index, query, files)
        if ctx.settings.find.model:
            from webspace.find.meaning.blend import CATCH_UP_SECONDS, blend_in_meaning

            notes = blend_in_meaning(ctx, index, query, scored, CATCH_UP_SECONDS / len(indexes))
            hits.notes += [note for note in notes if note not in hits.notes]
        streams.append(with_labelled(index, query, scored, labelled, in_no_text))
    ranked = heapq.merge(*streams, key=lambda found: found.rank)
    page = list(itertools.islice(ranked, offset, offset + limit + 1))
    hits.extend(_hit(found, query, names_space) for found in page[:limit])
    hits.next_offset = offset + limit if len(page) > limit else None
    return hits


def _in_scope(index: PassageIndex, query: Query, scope: Scope | None) -> list[Labelled]:
    """The sources that the query finds by their labels, and that pass the filters."""
    if not isinstance(shelf := index.shelf, SourceShelf):
        return []
    found = labelled_sources(shelf, query)
    if scope is None or not found:
        return found
    wanted = {file.id for file in index.files() if scope(shelf.store, file)}
    return [labelled for labelled in found if labelled.id in wanted]


def _scope(
    ctx: Context,
    site: str | None,
    since: str | None,
    until: str | None,
    tags: set[str],
    names: list[str],
    removed: bool,
) -> Scope | None:
    """None if everything is searched."""
    if not (site or since or until or tags or names):
        return None
    is_on_site = urls.site_filter(site) if site else None
    earliest = require_moment("since", since) if since else -math.inf
    latest = require_moment("until", until, end_of_day=True) if until else math.inf
    ids = {ctx.require_store().source(str(name), removed=removed).id for name in names}
    tagged: dict[Store, set[str]] = {}

    def is_wanted(store: Store, file: IndexedFile) -> bool:
        if tags and store not in tagged:
            tagged[store] = {
                source.id for source in store.index.sources(removed=removed) if tags <= set(source.tags)
            }
        return (
            earliest <= file.at <= latest
            and (not ids or file.id in ids)
            and (not tags or file.id in tagged[store])
            and (not is_on_site or is_on_site(file.url))
        )

    return is_wanted


def _every_store(ctx: Context, exits: ExitStack) -> list[Store]:
    stores = [ctx.store] if ctx.store else []
    for root in space_roots():
        try:
            if ctx.store is None or root != ctx.store.root:
                stores.append(exits.enter_context(closing(Store(root))))
        except WebspaceError as error:
            log.warning("Not searched: %s", error.message)
    return stores or [ctx.require_store()]


def _hit(found: Found, query: Query, names_space: bool) -> Hit:
    place, store, body = found.place, found.shelf.store, found.text.body
    sentences = found.candidate.sentences
    best = best_sentence(found.candidate)
    shown = [sentences[n] for n in found.chosen]
    lines_before = body.count("\n", 0, sentences[best].start)
    source = store.index.get(place.id) if place.id else None
    tags, note = own_words(source, query.telling) if source and found.is_by_label else ([], "")
    return Hit(
        id=place.id,
        title=one_line(place.title),
        url=place.url,
        file=place.file,
        line=found.text.first_line + lines_before,
        offset=place.start,
        page=page_at(body, lines_before + 1) if "<!-- page " in body else None,
        heading=one_line(heading_text(place.heading)),
        snippet=printable(snippet(body, sentences, found.chosen)),
        partial=not found.is_complete,
        space=str(store.root),
        edited=bool(source and store.is_edited(source)),
        also_in=[other for other in dict.fromkeys(found.also_in) if other != place.id],
        tags=tags,
        note=printable(note),
        marks=_marks(source) if source else [],
        _sentences=tuple(
            (sentences[n].start, sentences[n].end) for n in dict.fromkeys([best, *found.chosen])
        ),
        _prose="\n\n".join(body[each.start : each.end] for each in shown if each.kind != "code"),
        _names_space=names_space,
        # No one expects every word of a question in its answer, so only keywords get the remark.
        _remark=_share_of_words(found, query)
        if query.is_keywords and not (found.is_complete or found.is_by_label)
        else "",
    )


def _marks(source: Source) -> list[str]:
    marks = [provenance(source.current), *standing_of(source.described).marks]
    if source.private:
        marks.append("private")
    return [mark for mark in marks if mark]


def _share_of_words(found: Found, query: Query) -> str:
    present = set(terms(f"{found.place.title} {heading_text(found.place.heading)}")).union(
        *found.candidate.terms
    )
    shared = len(present & query.expected)
    return f"has {'most' if 2 * shared > len(query.expected) else 'some' if shared else 'none'} of the words"


def _drop_irrelevant(ctx: Context, hits: Hits, need: str) -> None:
    from webspace.capture.relevance import has_model
    from webspace.context.judging import Judge, unfiltered_warning

    if not has_model(ctx):
        hits.notes.append(Hint(Option("need"), " filtered nothing: no decision model is set."))
        return
    try:
        verdicts = list(Judge(ctx).irrelevant_passages(need, [(hit.title, hit.snippet) for hit in hits]))
    except WebspaceError as error:
        hits.notes.append(unfiltered_warning(error))
        return
    hits[:] = [hit for hit, is_irrelevant in zip(hits, verdicts, strict=True) if not is_irrelevant]
    if dropped := sum(verdicts):
        hits.notes.append(f"The decision model left out {counted(dropped, 'hit')} as irrelevant.")


def _fit(hits: Hits, max_chars: float) -> Hit | None:
    """Give each title once, and keep the hits that fit. Returns the first hit that did not."""
    room = max_chars - _MORE_CHARS - sum(len(note) + 1 for note in hits.notes)
    titled: set[tuple[str, str]] = set()
    for position, hit in enumerate(hits):
        hits[position] = hit = dataclasses.replace(hit, _gives_title=(hit.space, hit.file) not in titled)
        titled.add((hit.space, hit.file))
        room -= len(str(hit)) + 1
        if room < 0 and position:
            del hits[position:]
            return hit
        if room < 0:
            hits[0] = dataclasses.replace(
                hit, snippet=one_line(hit.snippet, max(1, len(hit.snippet) + int(room)))
            )
    return None
