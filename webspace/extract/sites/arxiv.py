"""arXiv's abstract pages put a label such as "Title:" before each field, and a style sheet hides it."""

from __future__ import annotations

from turbohtml import Document


def rewrite(page: Document) -> None:
    for label in page.select("h1.title > span.descriptor, div.authors > span.descriptor"):
        label.extract()
