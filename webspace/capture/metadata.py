"""What a page or a document says of itself, as fields of a ledger row."""

from __future__ import annotations

from typing import Any

from webspace import urls
from webspace.extract.document import Document
from webspace.terminal import one_line

_TEXTS = (
    *("author", "published", "language", "site_name", "doi", "arxiv_id"),
    *("work_type", "journal", "volume", "issue", "page_range", "publisher"),
)


def metadata_fields(document: Document) -> dict[str, Any]:
    """A field that the document lacks is None, which the ledger leaves out."""
    fields: dict[str, Any] = {name: one_line(getattr(document, name) or "") or None for name in _TEXTS}
    return fields | {
        "authors": [one_line(name) for name in document.authors] or None,
        "canonical": document.canonical and urls.redact(document.canonical),
        "pdf_url": document.pdf_url and urls.redact(document.pdf_url),
    }
