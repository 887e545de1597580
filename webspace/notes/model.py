"""A note as plain text: its paragraphs and table rows, and the places of their links."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

#: Around the text of each link in `NoteBlock.text`.
LINK, LINK_END = "\x01", "\x02"
LINKS = re.compile(f"{LINK}[^{LINK}{LINK_END}]*+{LINK_END}")
#: Between the cells of a table row.
CELL_EDGE = " | "


@dataclass(frozen=True)
class Reference:
    """What an entry in a list of references says of its work. Any part may be empty."""

    #: The whole entry, as plain text.
    text: str = ""
    title: str = ""
    #: Family names, or the name of an organisation.
    authors: tuple[str, ...] = ()
    year: str = ""
    doi: str = ""


@dataclass(frozen=True)
class Mark:
    """One citation of a claim."""

    #: As the report shows it: "[3]", "(Marlow, 2021)", or the text of a link.
    written: str
    #: Empty if the report gives no address.
    url: str
    #: The entry that it was joined to. None for a plain link, and for a mark that no entry matches.
    reference: Reference | None = None
    #: With no address: a sentence that says so, and how to get one.
    problem: str = ""


@dataclass(frozen=True)
class Skipped:
    """A part of a report that may hold claims or citations, and was not read."""

    kind: Literal[
        "unread_marks", "unjoined_references", "unclosed_fence", "undefined_footnote", "missing_file"
    ]
    line: int
    #: Whole sentences: what was skipped, and what to do about it.
    message: str


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    #: An address, `@key`, `doi:…` or `arXiv:…`. For a footnote or a number, it is empty until resolved.
    url: str
    title: str = ""
    #: What a footnote or a numbered mark points at: "^name" or "3".
    label: str = ""

    @property
    def is_mark(self) -> bool:
        """Whether it is a footnote, a number or a key, and so no part of the sentence."""
        return bool(self.label) or self.url.startswith("@")


@dataclass(eq=False)
class NoteBlock:
    line: int
    kind: Literal["paragraph", "heading", "item", "row"] = "paragraph"
    #: The same for all paragraphs of one block quote; None outside block quotes.
    quote_id: int | None = None
    #: The same for all items of one list, or rows of one table.
    group_id: int | None = None
    #: The number of the item that it starts, in an ordered list.
    number: str = ""
    #: The label of the footnote that it defines.
    footnote: str = ""
    #: Whether it is a footnote's text, or is in a list of references.
    is_reference: bool = False
    #: Whether it holds numbered references, in which quotation marks are around titles.
    has_entries: bool = False
    text: str = ""
    #: A mark that stands for several addresses gives several links in one place.
    links: list[Link] = field(default_factory=list)
    #: Numbered marks whose reference is missing or has no address.
    dangling: list[Link] = field(default_factory=list)
    #: Line breaks that are not mere wrapping: hard breaks, and those after a label in bold.
    breaks: list[int] = field(default_factory=list)
    #: The cells of a row that are under a heading such as "Source".
    source_cells: list[tuple[int, int]] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)


def unlinked(text: str) -> str:
    """A piece of `NoteBlock.text` as one line of ordinary text."""
    return " ".join(text.replace(LINK, "").replace(LINK_END, "").split())
