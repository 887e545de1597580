"""WeChat sends an article hidden, and a script shows it."""

from __future__ import annotations

from turbohtml import Document


def rewrite(page: Document) -> None:
    if article := page.select_one("#js_content.rich_media_content"):
        article.attrs.pop("style", None)
