"""The text of a version as it was captured. Quotes are checked against this, never an edited file."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from webspace.audit.quotes.matching import Passage, QuoteFinder
from webspace.errors import WebspaceError
from webspace.store.ledger import Row
from webspace.store.source_file import SourceText
from webspace.store.store import Store


def captured_text(store: Store, version: Row) -> SourceText | None:
    """The file if it has the hash that the ledger gives, else the copy in git, else None."""
    try:
        return store.version_text(version)
    except WebspaceError as error:
        if error.code in ("git_missing", "git_error", "unsafe_path"):
            return None
        raise


@dataclass(frozen=True)
class Quotable:
    version: Row
    text: SourceText

    @functools.cached_property
    def finder(self) -> QuoteFinder:
        return QuoteFinder(self.text.body)

    def find(self, quote: str) -> Passage | None:
        """The passage with this quote. If only the page's title has it, its line is 0."""
        if passage := self.finder.find(quote):
            return passage
        in_title = QuoteFinder(self.version.get("title") or "").find(quote)
        return Passage(in_title.text, 0, 0, None, "") if in_title else None

    def line_of(self, passage: Passage) -> int:
        """The passage's line in the source file. The title is on line 2, in the front matter."""
        return self.text.first_line + passage.line - 1 if passage.line else 2


def quotable(store: Store, version: Row) -> Quotable | None:
    text = captured_text(store, version)
    return None if text is None else Quotable(version, text)
