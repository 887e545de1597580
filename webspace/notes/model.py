"""A note as plain text: its paragraphs and table rows, and the places of their links."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from webspace.notes.fragments import with_fragment

if TYPE_CHECKING:
    from webspace.notes.references.entries import Entry

#: Around the text of each link in `NoteBlock.text`.
LINK, LINK_END = "\x01", "\x02"
LINKS = re.compile(f"{LINK}[^{LINK}{LINK_END}]*+{LINK_END}")
#: Between the cells of a table row.
CELL_EDGE = " | "
#: Stands for each hidden character in `NoteBlock.masked`.
MASK = "\ufffc"
#: Keeps a line from being blank, which would end its paragraph. It shows as nothing, and is read as nothing.
FILLER = "\u200b"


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
        "unread_marks", "unjoined_references", "unclosed_fence", "missing_file", "unread_pages", "indented"
    ]
    line: int
    #: Whole sentences: what was skipped, and what to do about it.
    message: str


@dataclass(frozen=True)
class Link:
    """A link or a citation mark, and its place in a block."""

    start: int
    end: int
    #: An address, `@key`, `doi:…` or `arXiv:…`. Empty for a mark that leads to no address.
    url: str
    title: str = ""
    #: What a mark calls its entry, such as "^name", "3" or "Marlow 2021". Empty for a plain link.
    label: str = ""
    #: As the report shows it.
    written: str = ""
    entry: Entry | None = None
    #: What to tell the user if it leads to no address.
    problem: str = ""
    #: The words of the sentence that name its source, as "Osei" in "Osei (2023) found".
    names: str = ""
    #: A footnote that reads as a remark. It counts only in a sentence that cites nothing else.
    is_remark: bool = False
    #: Whether it may cite for the sentences before it too, when it closes a paragraph.
    covers_paragraph: bool = True

    @property
    def is_mark(self) -> bool:
        """Whether it is a footnote, a number or a key, and so no part of the sentence."""
        return bool(self.label)


@dataclass(eq=False)
class NoteBlock:
    line: int
    kind: Literal["paragraph", "heading", "item", "row"] = "paragraph"
    #: Of a heading, from 1 to 6.
    level: int = 0
    #: The same for all paragraphs of one block quote; None outside block quotes.
    quote_id: int | None = None
    #: The same for all items of one list, or rows of one table.
    group_id: int | None = None
    #: Whether it is the first row of a table.
    is_header: bool = False
    #: The number of the item that it starts, in an ordered list.
    number: str = ""
    #: The label of the footnote that it defines.
    footnote: str = ""
    #: Whether it is a footnote's text, or is in a list of references.
    is_reference: bool = False
    #: Whether it names works, so that its quotation marks are around titles.
    has_entries: bool = False
    text: str = ""
    #: In order. A mark that stands for several addresses gives several links in one place.
    links: list[Link] = field(default_factory=list)
    #: Line breaks that are not mere wrapping: hard breaks, and those after a label in bold.
    breaks: list[int] = field(default_factory=list)
    #: The cells of a row that are under a heading such as "Source".
    source_cells: list[tuple[int, int]] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)

    def masked(self) -> str:
        """The text, with code and the words of links hidden behind `MASK`. Positions hold."""
        if not self.code and not self.links:
            return self.text
        chars = list(self.text)
        for start, end in [*self.code, *((link.start + 1, link.end - 1) for link in self.links)]:
            chars[start:end] = MASK * (end - start)
        return "".join(chars)

    def part(self, start: int, end: int) -> NoteBlock:
        """A stretch of the block, as a block of its own."""

        def inside(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
            return [(first - start, last - start) for first, last in spans if start <= first < end]

        return replace(
            self,
            line=self.line + self.text.count("\n", 0, start),
            number="" if start else self.number,
            text=self.text[start:end],
            links=[
                replace(link, start=link.start - start, end=link.end - start)
                for link in self.links
                if start <= link.start < end
            ],
            breaks=[position - start for position in self.breaks if start <= position < end],
            source_cells=inside(self.source_cells),
            code=inside(self.code),
        )

    def add_links(self, links: list[Link]) -> None:
        """Make links of stretches of plain text. Of two that overlap in part, the first counts."""
        spans: list[tuple[int, int]] = []
        for span in sorted({(link.start, link.end) for link in links}):
            if not spans or span[0] >= spans[-1][1]:
                spans.append(span)
        kept = set(spans)
        links = [link for link in links if (link.start, link.end) in kept]
        starts, ends = [start for start, _ in spans], [end for _, end in spans]

        def moved(start: int, end: int) -> tuple[int, int]:
            """Each new link adds a character at its start, and one at its end."""
            return start + 2 * bisect_right(ends, start), end + 2 * bisect_left(starts, end)

        pieces, position = [], 0
        for start, end in spans:
            pieces += [self.text[position:start], LINK, self.text[start:end], LINK_END]
            position = end
        self.text = "".join(pieces) + self.text[position:]
        placed = [(moved(link.start, link.end), link) for link in [*self.links, *links]]
        placed.sort(key=lambda pair: pair[0])
        self.links = [replace(link, start=start, end=end) for (start, end), link in placed]
        self.breaks = [
            position + bisect_right(starts, position) + bisect_right(ends, position)
            for position in self.breaks
        ]
        self.source_cells = [moved(*span) for span in self.source_cells]
        self.code = [moved(*span) for span in self.code]


def cited_address(link: Link) -> str:
    """What a link cites, without the part that points at a passage or a page."""
    url = re.sub(r"#page=\d{1,9}$", "", with_fragment(link.url, ""))
    return url if "://" in url else unquote(url)


def unlinked(text: str) -> str:
    """A piece of `NoteBlock.text` as one line of ordinary text."""
    return " ".join(text.replace(LINK, "").replace(LINK_END, "").split())
