"""The tables of the full-text index, and what goes into them and comes out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from webspace.store.source_file import SourceText
from webspace.store.store import Store

#: A passage's key holds its file's number, then its place in the file, then its `Entry.traits`.
FILE_SHIFT = 30
PLACE_SHIFT = 8

# `words` has each passage's own terms, and `titles` those of the titles above it.
# The terms come ready-made with spaces between them, so the simplest tokenizer will do.
SCHEMA = """
CREATE TABLE IF NOT EXISTS state (fingerprint TEXT, passages INTEGER, words INTEGER);
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT UNIQUE, id TEXT, url TEXT, at REAL, title TEXT,
    stamp TEXT, checksum INTEGER, passages INTEGER, words INTEGER);
CREATE TABLE IF NOT EXISTS retired (number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS places (
    key INTEGER PRIMARY KEY, start INTEGER, stop INTEGER, heading TEXT, in_code INTEGER, digest INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#_'");
CREATE VIRTUAL TABLE IF NOT EXISTS titles USING fts5(
    terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#_'");
CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab(words, instance);
"""
TABLES_OF_TERMS = ("words", "titles")


class Listed(NamedTuple):
    #: Relative to the space.
    file: str
    id: str
    url: str
    at: float
    #: Changes when the file does; "" if the file is too new to tell.
    stamp: str


class Shelf(Protocol):
    """The texts that an index covers, as they are at the time of one search."""

    store: Store

    def fingerprint(self) -> str:
        """A summary of all the stamps. While it is the same and not "", the files need no listing."""

    def listing(self) -> list[Listed]: ...

    def text(self, file: str) -> SourceText:
        """Empty if the file cannot be read: one bad file must not stop every search."""

    def title(self, listed: Listed, body: str) -> str: ...

    def cache_file(self, name: str) -> Path: ...


class Entry(NamedTuple):
    start: int
    stop: int
    heading: str
    in_code: bool
    #: The same for two passages that read the same.
    digest: int
    #: A byte that the caller wants to find in the passage's key.
    traits: int
    words: int
    #: The terms of the titles above the passage, and of its own text.
    above: str
    text: str


class Place(NamedTuple):
    file: str
    id: str
    url: str
    title: str
    start: int
    stop: int
    heading: str
    in_code: bool
    digest: int


class IndexedFile(NamedTuple):
    number: int
    id: str
    url: str
    #: When its current version was captured.
    at: float


class TextToIndex(NamedTuple):
    listed: Listed
    title: str
    body: str
    checksum: int


#: Cuts each of some texts into passages. The results are in order, and may still be being worked out.
Splitter: TypeAlias = Callable[[list[TextToIndex]], Iterator[list[Entry]]]


def key_range(number: int) -> tuple[int, int]:
    """The first key that a passage of this file may have, and the first of the next file."""
    return number << FILE_SHIFT, (number + 1) << FILE_SHIFT
