"""The notes of a space and any other reports, with their audited claims, for a front that asks often."""

from __future__ import annotations

import posixpath
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from webspace.capture import answers
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.notes.files import notes_under
from webspace.notes.report import ReadReport
from webspace.review.reading.holdings import HoldingsCache
from webspace.review.reading.tracing import TracedClaim, Tracer
from webspace.store.verdict_files import read_verdicts
from webspace.terminal import one_line


@dataclass(frozen=True)
class AuditedNote:
    report: ReadReport
    claims: list[TracedClaim]
    #: What they were made from: the file, the sources and the links' answers; and the verdicts.
    stamp: object
    verdicts: object = None

    def claim(self, key: str) -> TracedClaim | None:
        return next((traced for traced in self.claims if traced.key == key), None)


class Notes:
    """A note is audited again only when it or a source has changed. Safe to share between threads."""

    def __init__(self, ctx: Context, cache: HoldingsCache, tracer: Tracer, named: Mapping[str, Path]) -> None:
        """`named` are the reports that the user gave. They may be in any format, and anywhere."""
        self._store = ctx.require_store()
        self._cache = cache
        self._tracer = tracer
        self._named = named
        self._lock = threading.Lock()
        self._audited: dict[Path, AuditedNote] = {}

    def own_files(self) -> list[str]:
        """The space's Markdown notes, relative to it."""
        return [path.relative_to(self._store.root).as_posix() for path in notes_under(self._store.root)]

    def paths(self) -> dict[str, Path]:
        return {**self._named, **{file: self._store.root / file for file in self.own_files()}}

    def audited(self, file: str) -> AuditedNote:
        if (path := self.paths().get(file)) is None:
            message = f"The space has no note called {one_line(file, 200)!r}."
            raise WebspaceError("file_not_found", message, "A note is a Markdown file outside source/.")
        return self._audit(file, path, self._verdict_files())

    def claims_by_file(self) -> dict[str, list[TracedClaim]]:
        """A note that cannot be read has none. Its own page says why."""
        verdicts = self._verdict_files()
        found: dict[str, list[TracedClaim]] = {}
        for file, path in self.paths().items():
            found[file] = []
            with suppress(WebspaceError, OSError):
                found[file] = self._audit(file, path, verdicts).claims
        return found

    def citing(self, source_id: str) -> list[TracedClaim]:
        every = (traced for claims in self.claims_by_file().values() for traced in claims)
        return [traced for traced in every if any(s.source.id == source_id for s in traced.backings)]

    def cited_ids(self) -> set[str]:
        every = (traced for claims in self.claims_by_file().values() for traced in claims)
        return {backing.source.id for traced in every for backing in traced.backings}

    def linked_file(self, file: str, address: str) -> str | None:
        """The file of the space that a relative link in a note leads to."""
        target = address.partition("#")[0]
        if not target or ":" in target or not (self._store.root / file).exists():
            return None
        return posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(target)))

    def _verdict_files(self) -> list[str]:
        """A verdict's file is never changed, so their names tell whether there is news."""
        return [file for file, _ in read_verdicts(self._store)]

    def _audit(self, file: str, path: Path, verdicts: list[str]) -> AuditedNote:
        about, asked = path.stat(), self._store.root / answers.FOLDER
        last_answer = asked.stat().st_mtime_ns if asked.is_dir() else 0
        stamp = (
            about.st_mtime_ns,
            about.st_ctime_ns,
            about.st_size,
            self._cache.current().texts_stamp,
            last_answer,
        )
        with self._lock:
            note = self._audited.get(path)
            if note is None or note.stamp != stamp:
                report = self._tracer.read(path)
                note = AuditedNote(report, self._tracer.audit({file: report}), stamp, verdicts)
            elif note.verdicts != verdicts:
                note = replace(note, claims=self._tracer.with_verdicts(note.claims), verdicts=verdicts)
            self._audited[path] = note
            return note
