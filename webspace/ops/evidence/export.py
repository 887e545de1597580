"""Write the bibliography."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from webspace import urls
from webspace.errors import require_choice
from webspace.ops.common.context import Context
from webspace.ops.evidence.captured import pin
from webspace.ops.evidence.output import output_path, write_output
from webspace.ops.library.sources import list_sources
from webspace.results import Result, counted
from webspace.store.ledger import Source
from webspace.terminal import one_line
from webspace.text.bibliography import WRITERS, Reference

ExportFormat = Literal["bibtex", "csl-json", "csv", "markdown"]


@dataclass(frozen=True, kw_only=True)
class Bibliography(Result):
    format: ExportFormat
    sources: int
    text: str
    #: Where it was written, if anywhere.
    path: str | None

    def __str__(self) -> str:
        return (
            f"Wrote {counted(self.sources, 'source')} to {self.path}" if self.path else self.text.rstrip("\n")
        )


def export(
    ctx: Context,
    *,
    format: ExportFormat = "bibtex",
    site: str | None = None,
    tags: Iterable[str] = (),
    output: str | os.PathLike[str] | None = None,
) -> Bibliography:
    """The sources, by title, each with the date on which its current version was captured."""
    require_choice("format", format, get_args(ExportFormat))
    path = None if output is None else output_path(ctx, output)
    chosen = {entry.id for entry in list_sources(ctx, site=site, tags=tags)}
    references = [_reference(source) for source in ctx.require_store().index.sources() if source.id in chosen]
    text = WRITERS[format](
        sorted(references, key=lambda reference: (reference.title.casefold(), reference.id))
    )
    if path:
        write_output(path, text)
    ctx.log("export", status="ok", results=len(references))
    return Bibliography(format=format, sources=len(references), text=text, path=str(path) if path else None)


def _reference(source: Source) -> Reference:
    row = source.current
    # A version made by extracting the stored body again does not change the access date.
    visit = next((v for v in reversed(source.versions) if v.get("reason") != "extractor"), row)
    fields = {
        "id": source.id,
        "title": source.title,
        "author": row.get("author"),
        "published": row.get("published"),
        "site": row.get("site_name") or (urls.site(source.url) if source.url.startswith("http") else ""),
        "url": source.url,
        "accessed": visit["fetched_at"][:10],
        "version": pin(row),
        "file": source.file,
        "tags": ", ".join(source.tags),
        "note": source.note,
    }
    return Reference(
        **{name: one_line(str(value or ""), urls.MAX_URL_CHARS) for name, value in fields.items()}
    )
