"""What `download` and `add` give back."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from webspace.capture.files.documents import notes_on
from webspace.capture.provenance import already_public, provenance
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.extract.files.formats import format_of
from webspace.hints import Call, Hint
from webspace.results import Result, counted
from webspace.store.ledger import Source
from webspace.terminal import one_line


@dataclass(frozen=True, kw_only=True)
class SavedFile(Result):
    #: `new`, `same`, `changed` or `duplicate`.
    status: str
    url: str
    final_url: str | None
    #: Absolute.
    path: str
    #: Relative to the space; None outside one.
    file: str | None
    bytes: int
    sha256: str
    content_type: str | None = None
    #: These four are set for a source, the last two only if it has text.
    id: str | None = None
    title: str | None = None
    twin: str | None = None
    chars: int | None = None
    #: The source stays on this machine until it is shared.
    private: bool = False
    notes: list[str] = field(default_factory=list)
    _read_with: str = field(default="", repr=False)

    def __str__(self) -> str:
        facts = [counted(self.bytes, "byte"), *filter(None, [self.content_type])]
        lines = [f"Title: {self.title}"] if self.title else []
        lines += [
            f"File: {self.file or self.path} ({', '.join(facts)})",
            f"Status: {self.status}{', private' * self.private}" + (f" | id {self.id}" if self.id else ""),
            *([f"Text: {self.twin} ({counted(self.chars or 0, 'character')})"] if self.twin else []),
            *(f"Note: {note}" for note in self.notes),
            *([f"Read it: {self._read_with}"] if self._read_with else []),
        ]
        return "\n".join(lines)


def saved_source(
    ctx: Context, status: str, url: str, source: Source, asked_private: bool = False
) -> SavedFile:
    store, row = ctx.require_store(), source.current
    notes = [f"{source.url}: {origin}."] if (origin := provenance(row)) else []
    if asked_private and not source.private:
        notes.append(already_public(source))
    return SavedFile(
        status=status,
        url=url,
        final_url=row.get("final_url"),
        path=str(store.layout.source_path(source.file)),
        file=source.file,
        bytes=row.get("bytes", 0),
        sha256=row.get("sha256", ""),
        content_type=row.get("content_type"),
        id=source.id,
        private=source.private,
        title=one_line(source.title),
        twin=row.get("twin"),
        chars=len(store.text(source).body) if row.get("twin") else None,
        notes=notes + notes_on(source),
        _read_with=Hint(Call("read", source.id)) if row.get("twin") else "",
    )


def saved_file(
    ctx: Context, status: str, url: str, final_url: str, path: Path, content_type: str, notes: list[str]
) -> SavedFile:
    inside = ctx.store is not None and path.is_relative_to(ctx.store.root)
    file = path.relative_to(ctx.store.root).as_posix() if ctx.store and inside else None
    with path.open("rb") as saved:
        sha256 = hashlib.file_digest(saved, "sha256").hexdigest()
    return SavedFile(
        status=status,
        url=url,
        final_url=final_url,
        path=str(path),
        file=file,
        bytes=path.stat().st_size,
        sha256=sha256,
        content_type=content_type or None,
        notes=notes,
        _read_with=Hint(Call("read", file or str(path))) if _is_document(path) else "",
    )


def log_saved(ctx: Context, tool: str, saved: SavedFile, private: bool = False) -> SavedFile:
    facts = {"status": saved.status, "id": saved.id, "file": saved.file, "bytes": saved.bytes}
    ctx.log(tool, url=saved.url, **facts, private=private or saved.private or None)
    return saved


def _is_document(path: Path) -> bool:
    try:
        return bool(format_of(path, path.name))
    except WebspaceError:
        return False
