"""What extraction gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from webspace.escaping import escape_address

Engine = Literal["auto", "readability", "full"]

# Raise this whenever the same bytes would give different Markdown.
EXTRACTOR_VERSION = "3"
_MOST_AUTHORS_IN_LINE = 20


@dataclass(frozen=True)
class Document:
    """The clean text of a page or file, and what is known about it."""

    markdown: str
    title: str = ""
    #: The first twenty of `authors`, in one line.
    author: str | None = None
    #: YYYY-MM-DD, or YYYY-MM or YYYY when no more is known.
    published: str | None = None
    language: str | None = None
    site_name: str | None = None
    canonical: str | None = None
    #: Every http(s) link on the page as (text, absolute URL), navigation included, each URL once.
    links: tuple[tuple[str, str], ...] = ()
    #: None when no selector was given.
    selector_matched: bool | None = None
    #: Share of the page's visible text that is not in `markdown`, set only when much running text is lost.
    left_out: float | None = None
    #: Where a prompt `<meta http-equiv=refresh>` sends the reader.
    redirect: str | None = None
    has_password_field: bool = False
    #: Things the reader should know, such as "pages 3-4 are scans and have no text".
    notes: tuple[str, ...] = ()
    #: Every author in order, each name as it is printed.
    authors: tuple[str, ...] = ()
    #: With no prefix, such as "10.2196/14273".
    doi: str | None = None
    #: With no prefix or version, such as "2408.02509".
    arxiv_id: str | None = None
    #: The kind of work, as a CSL type such as "article-journal". A preprint is an "article".
    work_type: str | None = None
    #: The journal, proceedings or book that the work appeared in.
    journal: str | None = None
    volume: str | None = None
    issue: str | None = None
    #: Such as "201-209", or an article number such as "e14273".
    page_range: str | None = None
    publisher: str | None = None
    #: The address of the same work as a PDF.
    pdf_url: str | None = None
    #: The address of the next page of this same article or thread. `markdown` then ends with a link to it.
    next_page: str | None = None
    #: The address of a frame that seems to hold the text, when the page has little of its own.
    frame_url: str | None = None
    #: How many characters of running text are not in `markdown`. Menus and lists of links do not count.
    prose_left_out: int = 0


def author_line(names: Sequence[str]) -> str | None:
    """The value of `Document.author` for these authors."""
    separator = "; " if any("," in name for name in names) else ", "
    return separator.join(names[:_MOST_AUTHORS_IN_LINE]) or None


def next_page_link(url: str) -> str:
    """The last paragraph of a page whose text goes on at this address."""
    return f"[Next page]({escape_address(url)})"
