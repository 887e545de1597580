"""The files that a full-text index covers, and how it learns that they have changed."""

from __future__ import annotations

import functools
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from webspace import clock, config, urls
from webspace.context.context import Context
from webspace.errors import WebspaceError
from webspace.notes.files import notes_under, read_note, space_notes
from webspace.store import ledger, source_file
from webspace.store.layout import PRIVATE, PRIVATE_SOURCES
from webspace.store.ledger import Source
from webspace.store.passages.model import Listed
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.text.blocks import headings

#: A file's inode, size, and times of modification and of change.
Stamp: TypeAlias = tuple[int, int, int, int]

# Two writes within one tick of the clock get the same time, so a file this new is read again next time.
_SETTLE_NS = 2 * 10**9


class _InSpace:
    """What the shelves share. A shelf looks at its folder once, so make a new one for each search."""

    #: Starts the names of its cache files.
    prefix = ""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._settled = time.time_ns() - _SETTLE_NS

    def cache_file(self, name: str) -> Path:
        """In the space, or in the user's cache if the space is read-only."""
        name = f"{self.prefix}{name}.sqlite"
        with suppress(OSError):
            path = self.store.layout.file_in(PRIVATE, name)
            if os.access(path.parent, os.W_OK) and (not path.exists() or os.access(path, os.W_OK)):
                return path
        folder = config.user_folder("cache")
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{urls.name_id(str(self.store.root))}-{name}"

    def _if_settled(self, stamp: Stamp, *more: object) -> str:
        return " ".join(map(str, (*stamp, *more))) if stamp[-1] < self._settled else ""


class SourceShelf(_InSpace):
    """The current text of each source."""

    holds_removed = False

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._stamps = {
            f"{folder}/{name}": stamp
            for folder in ("source", PRIVATE_SOURCES)
            for name, stamp in _stamps(store.layout.path(folder)).items()
        }

    def fingerprint(self) -> str:
        # The ledger is in source/ too, so a new row also changes the fingerprint.
        is_settled = all(stamp[-1] < self._settled for stamp in self._stamps.values())
        return str(hash(tuple(self._stamps.values()))) if is_settled else ""

    def listing(self) -> list[Listed]:
        found = [
            Listed(file, source_id, url, at, self._if_settled(stamp, source_id, at))
            for file, (source_id, url, at) in self.store.index.text_files().items()
            if (stamp := self._stamps.get(file))
        ]
        return sorted(found, key=lambda listed: listed.at)

    def text(self, file: str) -> SourceText:
        try:
            return source_file.parse(self.store.layout.source_path(file).read_bytes())
        except (WebspaceError, OSError):
            return SourceText("", 1)  # `check` reports it

    def title(self, listed: Listed, body: str) -> str:
        source = self.store.index.get(listed.id)
        return source.title if source else ""


class RemovedShelf(SourceShelf):
    """The last text of each removed source, which only history has."""

    prefix = "removed-"
    holds_removed = True

    @functools.cached_property
    def _by_file(self) -> dict[str, Source]:
        sources = self.store.index.sources(removed=True)
        return {source.text_file: source for source in sources if source.removed and source.text_file}

    def listing(self) -> list[Listed]:
        return [
            Listed(file, s.id, s.url, clock.seconds_of(s.current["fetched_at"]), ledger.text_blob(s.current))
            for file, s in self._by_file.items()
        ]

    def text(self, file: str) -> SourceText:
        with suppress(WebspaceError, KeyError):
            if text := self.store.version_text(self._by_file[file].current):
                return text
        return SourceText("", 1)


class NoteShelf(_InSpace):
    """The user's own Markdown notes."""

    prefix = "notes-"

    def __init__(self, ctx: Context, store: Store) -> None:
        super().__init__(store)
        # `space_notes` leaves out what a confined caller may not read. Such a caller has only its own space.
        self._paths = list(space_notes(ctx) if store is ctx.store else notes_under(store.root))

    def fingerprint(self) -> str:
        return ""

    def listing(self) -> list[Listed]:
        found = []
        for path in self._paths:
            # A note may vanish meanwhile, or have a name that is not Unicode, which SQLite refuses.
            with suppress(OSError, UnicodeError):
                file, stat = path.relative_to(self.store.root).as_posix().encode().decode(), path.stat()
                found.append(Listed(file, "", "", stat.st_mtime, self._if_settled(_stamp_of(stat))))
        return found

    def text(self, file: str) -> SourceText:
        try:
            return source_file.parse(read_note(self.store.layout.path(file)).encode(errors="replace"))
        except (WebspaceError, OSError):
            return SourceText("", 1)

    def title(self, listed: Listed, body: str) -> str:
        return next((h.title for h in headings(body) if h.level == 1), PurePosixPath(listed.file).stem)


def _stamp_of(stat: os.stat_result) -> Stamp:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _stamps(folder: Path) -> dict[str, Stamp]:
    """The stamp of each file in a folder. Every search does this for every source, so it must be fast."""
    stamps = {}
    with suppress(FileNotFoundError), ExitStack() as exits:
        place: Path | int = folder
        if os.scandir in os.supports_fd:  # spares resolving the whole path for each file
            place = descriptor = os.open(folder, os.O_RDONLY)
            exits.callback(os.close, descriptor)
        for entry in exits.enter_context(os.scandir(place)):
            try:
                stamps[entry.name] = _stamp_of(entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                continue
    return stamps
