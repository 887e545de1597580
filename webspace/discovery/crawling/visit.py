"""What a crawl needs of a page, whether it has just come or was in the space already."""

from __future__ import annotations

import gzip
import re
from contextlib import suppress
from dataclasses import dataclass

from webspace.capture.bodies import parse_content_type
from webspace.capture.llms_txt import absolute
from webspace.capture.model import Outcome
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract.convert import read_page
from webspace.extract.elements.links import Addresses
from webspace.extract.sniff import sniff
from webspace.store.ledger import Source
from webspace.store.store import Store
from webspace.terminal import one_line
from webspace.text.decoding import known_charset
from webspace.text.links import links_in


@dataclass(frozen=True)
class VisitedPage:
    #: A fetch's status, or `kept` for a page that the space had.
    status: str
    source: Source | None
    final_url: str
    title: str
    text: str
    #: Normalised.
    links: list[str]
    is_html: bool


def held(ctx: Context, url: str) -> VisitedPage | None:
    """The stored page, if any. Its links are read from the raw body, so a crawl saves no queue to resume."""
    source = ctx.store and ctx.store.index.for_url(url)
    if not (ctx.store and source) or source.removed or source.is_file or source.current.get("selector"):
        return None
    return _stored(ctx.store, source, "kept") if ctx.store.has_files(source) else None


def fetched(ctx: Context, outcome: Outcome) -> VisitedPage:
    capture = outcome.capture
    if capture is None:
        assert ctx.store and outcome.source
        return _stored(ctx.store, outcome.source, outcome.status)
    text, raw = capture.document.markdown, gzip.decompress(capture.raw.compressed)
    links = html_links(raw, capture.final_url, capture.content_type) if capture.is_html else None
    return VisitedPage(
        outcome.status,
        outcome.source,
        capture.final_url,
        capture.document.title,
        text,
        _markdown_links(text, capture.markdown_url or capture.final_url) if links is None else links,
        capture.is_html,
    )


def html_links(raw: bytes, url: str, content_type: str) -> list[str]:
    page = read_page(raw, known_charset(parse_content_type(content_type)[1]))
    written = (
        link.attr("href") or link.attr("src") or ""
        for link in page.select("a[href], area[href], frame[src], link[rel~=next i][href]")
    )
    base = Addresses(page, url).base or ""
    return _absolute(base if base.startswith(("http://", "https://")) else url, list(written))


def _stored(store: Store, source: Source, status: str) -> VisitedPage:
    row, text = source.current, store.text(source).body
    final_url, content_type = row.get("final_url") or source.url, row.get("content_type") or ""
    raw = store.logs.load_raw(row.get("raw") or "")
    if raw and sniff(raw, *parse_content_type(content_type)) == "html":
        links, is_html = html_links(raw, final_url, content_type), True
    else:
        links, is_html = _markdown_links(text, str(row.get("markdown_url") or final_url)), False
    return VisitedPage(status, source, final_url, one_line(source.title), text, links, is_html)


def _markdown_links(text: str, url: str) -> list[str]:
    return _absolute(url, [address for _, address in links_in(text)])


def _absolute(base: str, addresses: list[str]) -> list[str]:
    found: dict[str, None] = {}
    # An index links to thousands of anchors on a few pages, so fragments go before the costly part.
    for address in dict.fromkeys(re.sub(r"#(?![/!]).*", "", address) for address in addresses):
        with suppress(WebspaceError):
            found[absolute(base, address)] = None
    return list(found)
