"""HTML to Markdown: parse and normalise, select, render."""

from __future__ import annotations

import turbohtml

from webspace.extract.document import Document, Engine


def convert(
    html: bytes | str,
    url: str | None = None,
    *,
    selector: str | None = None,
    engine: Engine = "auto",
    encoding: str | None = None,
) -> Document:
    """Turn a page into clean Markdown. `encoding` is the charset that the server named, if any."""
    page = turbohtml.parse(html, encoding=encoding, detect_encoding=True)
    if url:
        page.resolve_links(url)
    match = page.select_one(selector) if selector else None
    main = page.main_content() if engine != "full" else None
    refresh = page.meta_refresh(url or "")
    return Document(
        markdown=(match or main or page).to_markdown().strip() + "\n",
        title=page.article().title or "",
        links=tuple((a.text, a.attr("href") or "") for a in page.select("a[href^=http]")),
        selector_matched=match is not None if selector else None,
        redirect=refresh[1] if refresh and refresh[0] <= 10 and refresh[1] != url else None,
        has_password_field=page.select_one("input[type=password]") is not None,
    )
