"""What `find` gives back."""

from __future__ import annotations

from dataclasses import dataclass, field

from webspace.results import Listing, Result
from webspace.terminal import one_line, printable

_TITLE_CHARS = 80
_HEADING_CHARS = 60
_NOTE_CHARS = 300
_MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Hit(Result):
    #: Empty for a note, as `url` is.
    id: str
    title: str
    url: str
    #: Relative to `space`.
    file: str
    #: The line of the file on which the best sentence is, from 1.
    line: int
    #: Where the passage starts, as `read` counts.
    offset: int
    #: In a PDF.
    page: int | None
    heading: str
    #: Whole sentences, without markup. Table rows and code keep their lines.
    snippet: str
    #: Whether the passage, with the titles above it, lacks a word of the query.
    partial: bool
    space: str
    #: Whether the file differs from what was captured.
    edited: bool = False
    #: The ids of other sources that have nearly the same passage.
    also_in: list[str] = field(default_factory=list)
    #: The user's own tags on the source that have a word of the query, and their note if it has one.
    tags: list[str] = field(default_factory=list)
    note: str = ""
    #: What to know before citing it, such as "archived copy of 2019-03-04", "retracted" or "private".
    marks: list[str] = field(default_factory=list)
    #: Where the sentences of `snippet` start and end in the text. The best comes first.
    _sentences: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    #: Those of them that are not code, as Markdown.
    _prose: str = field(default="", repr=False)
    _names_space: bool = field(default=False, repr=False)
    _remark: str = field(default="", repr=False)
    #: False when an earlier hit of the same reply has given the title and the address.
    _gives_title: bool = field(default=True, repr=False, compare=False)

    def __str__(self) -> str:
        where = f"{self.id} @{self.offset}" if self.id else f"{one_line(self.file)}:{self.line}"
        names = [
            f"{self.space}:" * self._names_space,
            where,
            one_line(self.title, _TITLE_CHARS) * self._gives_title,
        ]
        # A page's first heading is often its title without the site's name.
        if not self.title.startswith(self.heading):
            names.append(f"> {one_line(self.heading, _HEADING_CHARS)}")
        others = len(self.also_in) - _MOST_NAMED
        also_in = f"also in {' '.join(self.also_in[:_MOST_NAMED])}" + f" and {others} more" * (others > 0)
        remarks = [
            f"p. {self.page}" if self.page else "",
            *self.marks,
            self._remark,
            also_in if self.also_in else "",
            "edited after capture" if self.edited else "",
            f"your tags: {one_line(', '.join(self.tags))}" if self.tags else "",
            f"your note: {one_line(self.note, _NOTE_CHARS)}" if self.note else "",
        ]
        remark = f"({'; '.join(filter(None, remarks))})" if any(remarks) else ""
        # A file of the user's has no address that a report could link to. `cite` takes its id.
        address = printable(self.url) if self._gives_title and not self.url.startswith("file:") else ""
        head = " ".join(filter(None, [*names, remark, address]))
        return "\n  ".join([head, *self.snippet.splitlines()])


class Hits(Listing[Hit]):
    """A list of hits, with what else the search has to say."""

    def __init__(self) -> None:
        super().__init__()
        #: The words and phrases of the query that occur nowhere in the space.
        self.missing: list[str] = []
        #: The `offset` for the next hits; None if there are no more.
        self.next_offset: int | None = None
