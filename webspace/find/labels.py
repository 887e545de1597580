"""Find sources by what they are known by: the title, and the user's own tags and note."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass

from webspace.find.query import Query, phrase_of
from webspace.find.shelves import SourceShelf
from webspace.store import ledger
from webspace.store.database import Database, transaction
from webspace.store.ledger import Source
from webspace.text.terms import folded_words, terms

# `title` has a title's words as they are spelled, and `terms` the stems of all three labels. Both have a
# space on either side of each word. `rows` is how many ledger rows the source had when it was read.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (ledger TEXT);
CREATE TABLE IF NOT EXISTS labels (
    id TEXT PRIMARY KEY, rows INTEGER, removed INTEGER, title TEXT, terms TEXT, own_terms TEXT, names TEXT);
"""
# A page's title often carries its site's, as in "Issues | GitLab Docs".
_SITE_SEPARATOR = re.compile(r" [|·•–—-] ")
_SHORTEST_START = 2


@dataclass(frozen=True)
class Labelled:
    """A source whose labels answer a query."""

    id: str
    #: 3 if the query is its title, 2 if that without the site's name, 1 if in other forms of the words.
    as_title: int
    #: The terms of the query that its tags or note have.
    own_terms: frozenset[str]
    #: The typed words that its labels have, or that start a word of its title.
    words: frozenset[str]
    #: Whether that is all of them.
    is_complete: bool


def labelled_sources(shelf: SourceShelf, query: Query) -> list[Labelled]:
    """Those whose title is the query, whose labels have all its words, or whose tags or note have any."""

    def work(db: sqlite3.Connection) -> list[Labelled]:
        _catch_up(db, shelf)
        return list(_matches(db, query, shelf.holds_removed))

    with closing(Database(lambda: shelf.cache_file("labels-1"), _SCHEMA)) as database:
        return database.run(work)


def own_words(source: Source, sought: Collection[str]) -> tuple[list[str], str]:
    """The source's tags that have one of these terms, and its note if that has."""
    tags = [tag for tag in source.tags if set(terms(tag)).intersection(sought)]
    return tags, source.note if set(terms(source.note)).intersection(sought) else ""


def _matches(db: sqlite3.Connection, query: Query, removed: bool) -> Iterator[Labelled]:
    spelled, stems = folded_words(query.text), phrase_of(query.text)
    telling = set(query.telling)
    starts = {}
    if query.is_keywords and not query.required:
        starts = {word.typed: f" {folded_words(word.typed)}" for word in query.words}
    sql = "SELECT id, title, terms, own_terms, names FROM labels WHERE removed = ?"
    # Whatever matches has the longest word, so SQLite can pass over nearly every row.
    longest = max(query.words, key=lambda word: (not word.is_alternative, len(word.typed)))
    sql += " AND (own_terms != '' OR ? OR instr(terms, ?) OR instr(title, ?))"
    values = (removed, longest.is_alternative, f" {longest.terms[0]} ", f" {folded_words(longest.typed)}")
    for source_id, title, has, own, names in db.execute(sql, values):
        words = {
            word.typed
            for word in query.words
            if all(f" {term} " in has for term in word.terms)
            or (len(word.typed) >= _SHORTEST_START and word.typed in starts and starts[word.typed] in title)
        }
        has_phrases = all(any(f" {phrase} " in has for phrase in group) for group in query.required)
        is_complete = all(word.typed in words or word.is_alternative for word in query.words)
        own_terms = telling.intersection(own.split())
        as_title = _as_title(title, names, spelled, stems) if is_complete else 0
        if as_title or (has_phrases and (is_complete or own_terms)):
            yield Labelled(source_id, as_title, frozenset(own_terms), frozenset(words), is_complete)


def _as_title(title: str, names: str, spelled: str, stems: str) -> int:
    spellings, in_stems = json.loads(names)
    if title.strip() == spelled:
        return 3
    if spelled in spellings:
        return 2
    return int(stems in in_stems)


def _catch_up(db: sqlite3.Connection, shelf: SourceShelf) -> None:
    """A source is read again only if it has gained rows, since folding them all takes a second."""
    index = shelf.store.index
    stamp = index.stamp()
    if (stamp,) == db.execute("SELECT ledger FROM state").fetchone():
        return
    counts, known = index.row_counts(), dict(db.execute("SELECT id, rows FROM labels"))
    stale = index.rows_by_id(name for name, count in counts.items() if known.get(name) != count)
    with transaction(db):
        db.executemany("DELETE FROM labels WHERE id = ?", [(name,) for name in known if name not in counts])
        for name, rows in stale.items():
            row = (name, counts[name], *_labels(ledger.fold(rows)))
            db.execute("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        db.execute("REPLACE INTO state (rowid, ledger) VALUES (1, ?)", (stamp,))


def _labels(source: Source | None) -> tuple[bool | None, str, str, str, str]:
    """An imported entry with no text is no source, and so is neither present nor removed."""
    if source is None:
        return None, "", "", "", ""
    title = source.title
    own = " ".join(term for text in (*source.tags, source.note) for term in terms(text))
    names = [title, _SITE_SEPARATOR.split(title)[0]]
    spellings = json.dumps([list(map(folded_words, names)), list(map(phrase_of, names))])
    return source.removed, f" {folded_words(title)} ", f" {' '.join(terms(title))} {own} ", own, spellings
