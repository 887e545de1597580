"""Write the bibliography."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from webspace import urls
from webspace.bibliography.cited_works import CitedWorks, cited_works
from webspace.bibliography.formats import bibtex_writer, csl, markdown, ris, table_writer
from webspace.bibliography.formats.entries import Reference
from webspace.context.context import Context
from webspace.context.output import output_path, signed, write_output
from webspace.context.versions import pin
from webspace.context.works.keys import id_key
from webspace.context.works.work import Work
from webspace.errors import require_choice
from webspace.library.sources import tag_names
from webspace.results import Result, counted

ExportFormat = Literal["bibtex", "biblatex", "csl-json", "ris", "csv", "markdown"]
KeyStyle = Literal["own", "readable", "id"]

WRITERS: dict[str, Callable[[Sequence[Reference]], str]] = {
    "bibtex": bibtex_writer.write_bibtex,
    "biblatex": bibtex_writer.write_biblatex,
    "csl-json": csl.write,
    "ris": ris.write,
    "csv": table_writer.write,
    "markdown": markdown.write,
}
# A program looks keys up in these, so they must have every key that the notes use.
_LOOKED_UP_BY_KEY = ("bibtex", "biblatex", "csl-json", "ris")


@dataclass(frozen=True, kw_only=True)
class Bibliography(Result):
    format: ExportFormat
    #: How many entries it has. A paper's page and its PDF are one.
    sources: int
    text: str
    #: Where it was written, if anywhere.
    path: str | None
    #: With `cited`: the keys in the notes that no entry has.
    unknown_keys: list[str] = field(default_factory=list)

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
    cited: bool = False,
    keys: KeyStyle = "own",
) -> Bibliography:
    """The works, by title, each with the date on which it was read."""
    require_choice("format", format, get_args(ExportFormat))
    require_choice("keys", keys, get_args(KeyStyle))
    wanted, is_on_site = set(tag_names(tags)), urls.site_filter(site) if site else None
    works, by_key = ctx.works, format in _LOOKED_UP_BY_KEY
    in_notes = cited_works(ctx, keys_only=not cited) if cited or by_key else CitedWorks()
    references = []
    for work in works:
        addresses = (work.fields.get("URL", ""), *(source.url for source in work.sources))
        is_left_out = (cited and work.id not in in_notes.keys) or (
            is_on_site and not any(map(is_on_site, addresses))
        )
        if is_left_out or not wanted <= set(work.tags_and_note[0]):
            continue
        own = [works.readable_key(work) if keys == "readable" else work.key]
        if keys == "id":
            own = [id_key(source.id) for source in work.sources if source.id in work.histories] or [
                id_key(work.id)
            ]
        used = in_notes.keys.get(work.id, []) if by_key else []
        references += _references(work, used if cited and used else list(dict.fromkeys(own + used)))
    references.sort(key=lambda reference: (reference.fields.get("title", "").casefold(), reference.key))
    text = WRITERS[format](references)
    if format == "markdown":
        text = signed(text)
    path = None if output is None else output_path(ctx, output, text)
    if path:
        write_output(ctx, path, text)
    ctx.log("export", status="ok", results=len(references))
    return Bibliography(
        format=format,
        sources=len(references),
        text=text,
        path=str(path) if path else None,
        unknown_keys=in_notes.unknown_keys if cited else [],
    )


def _references(work: Work, keys: list[str]) -> list[Reference]:
    """The work once under each key, since neither pandoc nor BibTeX knows aliases."""
    source, (tags, note) = next(iter(work.sources), None), work.tags_and_note
    aliases = tuple(sorted({work.key, *work.former_keys} - set(keys)))
    return [
        Reference(
            key,
            ({"pin": pin(source.current)} if source else {}) | work.fields,
            other_keys=aliases if key == keys[0] else (),
            tags=tags,
            note=note,
            id=work.id,
            file=source.file if source else "",
            local_address=source.url if source and source.url.startswith("file:") else "",
        )
        for key in keys
    ]
