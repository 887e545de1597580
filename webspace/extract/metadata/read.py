"""Gathers the metadata of one page."""

from __future__ import annotations

from turbohtml import Document as Page

from webspace.extract.document import Document, author_line
from webspace.extract.elements.links import Addresses
from webspace.extract.metadata.authors import read_authors, scholarly_authors
from webspace.extract.metadata.bylines import credit_lines
from webspace.extract.metadata.dates import parse_date, read_date, scholarly_date
from webspace.extract.metadata.declared import Declared
from webspace.extract.metadata.language import read_language
from webspace.extract.metadata.scholarly import read_publication
from webspace.extract.metadata.title import read_title
from webspace.extract.tree import Post, Tree


def read_metadata(
    page: Page,
    declared: Declared,
    addresses: Addresses,
    tree: Tree,
    headline: int | None,
    opening_post: Post | None,
) -> Document:
    """A Document with no text yet. A thread has the author and date of its `opening_post`."""
    blocks = tree.blocks
    site = declared.first("og:site_name", "application-name") or next(
        iter(declared.of_work("publisher")), None
    )
    title, site_in_title = read_title(
        declared.titles, "" if headline is None else blocks[headline].text, site
    )
    publication = read_publication(page, declared, addresses)
    lines = credit_lines(blocks, headline)
    authors = scholarly_authors(declared, is_paper=bool(publication.journal or publication.doi))
    published = scholarly_date(declared)
    if opening_post and not declared.of_work("author") and not declared.first("article:author"):
        authors = authors or [opening_post.author]
        published = published or parse_date(opening_post.date)
    authors = authors or read_authors(tree.classes, declared, lines, site or site_in_title)
    canonical = page.select_one("link[rel~=canonical i][href]")
    return Document(
        markdown="",
        title=declared.first("citation_title") or title,
        author=author_line(authors),
        authors=tuple(authors),
        published=published or read_date(tree.classes, declared, lines, addresses.url),
        language=read_language(page, declared, blocks),
        site_name=site or site_in_title,
        canonical=addresses.resolve(canonical.attr("href") or "") if canonical else None,
        **publication._asdict(),
    )
