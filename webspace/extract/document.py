"""What extraction gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Engine = Literal["auto", "readability", "full"]

# Raise this whenever the same bytes would give different Markdown.
EXTRACTOR_VERSION = "1"


@dataclass(frozen=True)
class Document:
    """The clean text of a page or file, and what is known about it."""

    markdown: str
    title: str = ""
    author: str | None = None
    published: str | None = None
    language: str | None = None
    site_name: str | None = None
    canonical: str | None = None
    #: Every http(s) link on the page as (text, absolute URL), navigation included, each URL once.
    links: tuple[tuple[str, str], ...] = ()
    #: None when no selector was given.
    selector_matched: bool | None = None
    #: Share of the page's visible text that is not in `markdown`, set only when it is unusually large.
    left_out: float | None = None
    #: Where a prompt `<meta http-equiv=refresh>` sends the reader.
    redirect: str | None = None
    has_password_field: bool = False
    #: Things the reader should know, such as "pages 3-4 are scans and have no text".
    notes: tuple[str, ...] = ()
