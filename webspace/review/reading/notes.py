"""The notes of a space with their audited claims, for a front that asks again and again."""

from __future__ import annotations

import posixpath
import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from webspace.audit.cited_sources import is_web
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.notes.files import notes_under, read_note
from webspace.review.reading.holdings import HoldingsCache
from webspace.review.reading.tracing import TracedClaim, Tracer
from webspace.review.typeset.marks import Mark
from webspace.review.typeset.page import Resolver, Typeset, typeset
from webspace.terminal import one_line


class Notes:
    """A note is audited again only when it or a source has changed. Safe to share between threads."""

    def __init__(self, ctx: Context, cache: HoldingsCache, tracer: Tracer) -> None:
        self._root = ctx.require_store().root
        self._cache = cache
        self._tracer = tracer
        self._lock = threading.Lock()
        self._audited: dict[Path, tuple[tuple[int, ...], list[TracedClaim]]] = {}

    def files(self) -> list[str]:
        """Relative to the space."""
        return [path.relative_to(self._root).as_posix() for path in notes_under(self._root)]

    def claims(self, file: str) -> list[TracedClaim]:
        return self._claims_of(self._path(file))

    def missing_links(self, file: str) -> list[str]:
        """The web addresses of the note's claims that could not be checked for lack of a source."""
        unchecked = (traced.claim for traced in self.claims(file) if traced.claim.status == "uncaptured")
        return list(dict.fromkeys(url for claim in unchecked for url in claim.urls if is_web(url)))

    def claims_by_file(self) -> dict[str, list[TracedClaim]]:
        return {file: self._claims_of(self._root / file) for file in self.files()}

    def citing(self, source_id: str) -> list[TracedClaim]:
        every = (traced for claims in self.claims_by_file().values() for traced in claims)
        return [traced for traced in every if any(s.source.id == source_id for s in traced.backings)]

    def cited_ids(self) -> set[str]:
        every = (traced for claims in self.claims_by_file().values() for traced in claims)
        return {backing.source.id for traced in every for backing in traced.backings}

    def typeset(
        self, file: str, badge: Callable[[TracedClaim], str], local_address: Resolver, local_image: Resolver
    ) -> Typeset:
        """The note with each claim marked. `badge` gives the HTML to put after a claim."""
        marks = [
            Mark(f"claim-{t.key}", t.claim.text, t.claim.line, t.claim.end_line, t.claim.status, badge(t))
            for t in self.claims(file)
        ]
        text = read_note(self._path(file))
        return typeset(
            text,
            marks=marks,
            top_level=1,
            image_buttons=True,
            local_address=local_address,
            local_image=local_image,
        )

    def linked_file(self, file: str, address: str) -> str | None:
        """The file of the space that a relative link in a note leads to."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(address.partition("#")[0])))
        return None if ":" in address.partition("#")[0] or address.startswith("#") else path

    def _path(self, file: str) -> Path:
        if file not in self.files():
            message = f"The space has no note called {one_line(file, 200)!r}."
            raise WebspaceError("file_not_found", message, "A note is a Markdown file outside source/.")
        return self._root / file

    def _claims_of(self, path: Path) -> list[TracedClaim]:
        about = path.stat()
        stamp = (about.st_mtime_ns, about.st_ctime_ns, about.st_size, self._cache.current().texts_stamp)
        with self._lock:
            if path not in self._audited or self._audited[path][0] != stamp:
                self._audited[path] = stamp, self._tracer.claims([path])
            return self._audited[path][1]
