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
from webspace.capture.outside import is_private
from webspace.capture.provenance import provenance
from webspace.context.context import Context
from webspace.context.output import output_path, signed, write_output
from webspace.context.versions import pin
from webspace.context.works.standing import standing_of
from webspace.context.works.work import Work
from webspace.errors import require_choice
from webspace.hints import Hint
from webspace.library.sources import tag_names
from webspace.results import Result, counted
from webspace.terminal import one_line

ExportFormat = Literal["bibtex", "biblatex", "csl-json", "ris", "csv", "markdown"]
KeyStyle = Literal["own", "readable"]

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
    #: Keys that merged clones gave to different works. No entry is written under them.
    ambiguous_keys: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _cites_ambiguous_key: bool = field(default=False, repr=False)

    @property
    def failed(self) -> bool:
        return self._cites_ambiguous_key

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
    """The works, by title, each with the date on which it was read. Nothing private is among them."""
    require_choice("format", format, get_args(ExportFormat))
    require_choice("keys", keys, get_args(KeyStyle))
    wanted, is_on_site = set(tag_names(tags)), urls.site_filter(site) if site else None
    public = ctx.public()
    works, by_key = public.works, format in _LOOKED_UP_BY_KEY
    in_notes = cited_works(public, keys_only=not cited) if cited or by_key else CitedWorks()
    references = []
    for work in works:
        addresses = (work.fields.get("URL", ""), *(source.url for source in work.sources))
        is_left_out = (cited and work.id not in in_notes.keys) or (
            is_on_site and not any(map(is_on_site, addresses))
        )
        # An earlier release committed what it read signed in, so the public ledger may hold that too.
        if is_left_out or any(map(is_private, work.sources)) or not wanted <= set(work.tags_and_note[0]):
            continue
        own = [works.readable_key(work) if keys == "readable" else work.key]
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
    clashes = works.contested()
    ambiguous = [clash.key for clash in clashes]
    return Bibliography(
        format=format,
        sources=len(references),
        text=text,
        path=str(path) if path else None,
        unknown_keys=[key for key in in_notes.unknown_keys if cited and key not in ambiguous],
        ambiguous_keys=ambiguous,
        warnings=[Hint(f"{clash.message} ", clash.hint) for clash in clashes],
        _cites_ambiguous_key=any(key in ambiguous for key in in_notes.unknown_keys),
    )


def _references(work: Work, keys: list[str]) -> list[Reference]:
    """The work once under each key, since neither pandoc nor BibTeX knows aliases."""
    source, (tags, note) = next(iter(work.sources), None), work.tags_and_note
    fields = ({"pin": pin(source.current)} if source else {}) | work.fields
    if remark := _remark(work):
        fields["note"] = ". ".join(
            filter(None, (fields.get("note", "").replace(remark, "").strip(". "), remark))
        )
    aliases = tuple(sorted({work.key, *work.former_keys} - set(keys)))
    return [
        Reference(
            key,
            fields,
            other_keys=aliases if key == keys[0] else (),
            tags=tags,
            note=note,
            remark=remark,
            id=work.id,
            file=source.file if source else "",
            local_address=source.url if source and source.url.startswith("file:") else "",
        )
        for key in keys
    ]


def _remark(work: Work) -> str:
    """What a reader of the bibliography must know: a retraction, or that the address itself was not read."""
    remarks = ["Retracted"] if standing_of(work.described).is_retracted and not work.has_wrong_doi else []
    versions = [source.current for source in work.sources]
    if versions and all(map(provenance, versions)):
        version = versions[0]
        if version.get("archived_at"):
            remarks.append(
                f"Read in an {provenance(version)}, {one_line(str(version.get('archive_url', '')))}"
            )
        elif version.get("stands_for"):
            remarks.append("Read in a file that stands for this address")
        else:
            remarks.append("Read in a file that claims to be saved from this address")
    return ". ".join(remark.rstrip(", ") for remark in remarks)
