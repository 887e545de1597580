"""The text of a version as it was captured, which is the only text that can bear out a quote."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import dataclass

from webspace.errors import WebspaceError
from webspace.store import ledger, source_file
from webspace.store.ledger import Row
from webspace.store.repository import OBJECT_ID
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.text.quotes import Passage, QuoteFinder

_PIN_LENGTH = 12


def pin(version: Row) -> str:
    """How a citation names a version: by its content, so that every clone agrees."""
    return str(version.get("blob") or "")[:_PIN_LENGTH]


def captured_text(store: Store, version: Row) -> SourceText | None:
    """The file if it has the hash that the ledger gives, else the copy in git, else None."""
    try:
        return store.version_text(version)
    except WebspaceError as error:
        if error.code in ("git_missing", "unsafe_path"):
            return None
        raise


def old_texts(store: Store, versions: Iterable[Row]) -> dict[str, SourceText]:
    """The texts that git has of these versions, by `ledger.text_blob`, without a process for each."""
    wanted = {blob for blob in map(ledger.text_blob, versions) if OBJECT_ID.fullmatch(blob)}
    texts: dict[str, SourceText] = {}
    for repository in store.history.readable() if wanted else ():
        asked = "".join(f"{blob}\n" for blob in wanted - texts.keys())
        output = repository.attempt("cat-file", "--batch", stdin=asked.encode())[1] if asked else b""
        position = 0
        while (end := output.find(b"\n", position)) >= 0:
            blob, kind, *size = output[position:end].split()
            position = end + 1 + (int(size[0]) + 1 if size else 0)
            if kind == b"blob":
                texts[blob.decode()] = source_file.parse(output[end + 1 : position - 1])
    return texts


@dataclass(frozen=True)
class Quotable:
    version: Row
    text: SourceText

    @functools.cached_property
    def finder(self) -> QuoteFinder:
        return QuoteFinder(self.text.body)

    def find(self, quote: str) -> Passage | None:
        """The passage. A quote of the page's title, which the text need not repeat, is on line 0."""
        if passage := self.finder.find(quote):
            return passage
        in_title = QuoteFinder(self.version.get("title") or "").find(quote)
        return Passage(in_title.text, 0, 0, None, "") if in_title else None

    def line_of(self, passage: Passage) -> int:
        """In the file, whose second line is the title."""
        return self.text.first_line + passage.line - 1 if passage.line else 2


def quotable(store: Store, version: Row) -> Quotable | None:
    text = captured_text(store, version)
    return None if text is None else Quotable(version, text)
