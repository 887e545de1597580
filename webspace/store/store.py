"""One space on disk: its parts, and reading sources back."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from webspace import config, urls
from webspace.errors import WebspaceError, file_errors
from webspace.hints import Command, Hint
from webspace.store import files, ledger, objects, source_file
from webspace.store.cache import CACHE_FILE, Cache
from webspace.store.history import History
from webspace.store.index import Index
from webspace.store.layout import FORMAT, MANIFEST, PRIVATE, PRIVATE_SOURCES, Layout, is_private_file
from webspace.store.ledger import Row, Source
from webspace.store.logs import Logs
from webspace.store.private import PrivateFolder
from webspace.store.source_file import SourceText
from webspace.store.writer import Writer


class Store:
    def __init__(self, root: Path, *, visiting: bool = False) -> None:
        """`visiting` is for reading another space, in which nothing is to be left behind."""
        self.layout = layout = Layout(root)
        self.root = layout.root
        manifest = config.read_toml(layout.path(MANIFEST))
        _check_format(manifest.pop("format", FORMAT), self.root)
        self.name = str(manifest.pop("name", "") or self.root.name)
        self.topic = str(manifest.pop("topic", ""))
        #: The rest of webspace.toml.
        self.settings = manifest
        self.index = Index(layout, in_memory=visiting)
        self.history = History(layout)
        self.writer = Writer(layout, self.index, self.history)
        self.logs = Logs(layout)
        self.private = PrivateFolder(layout)
        self._public_index = Index(layout, with_private=False)
        self.cache = Cache(lambda: layout.file_in(PRIVATE, CACHE_FILE))
        #: Tried last by `lookup`, for names that the store does not know, such as a DOI.
        self.by_other_name: Callable[[str], Source | None] = lambda _: None

    def public(self) -> Store:
        """The space as a clone has it: no private row, version or log line. Reports and exports read this."""
        view = copy.copy(self)
        if self.index.has_private_rows():
            view.index = self._public_index
        view.history = copy.copy(self.history)
        view.history.private = None
        view.logs = Logs(self.layout, lambda call: self._is_public_call(call) and self.logs.shows(call))
        view.by_other_name = lambda _: None
        return view

    def lookup(self, name: str) -> Source | None:
        """The source, present or removed, that an id, id prefix, URL or file path names."""
        name = name.strip()
        if source := self.index.get(name.lower()) or self._by_path(name) or self.index.for_url(name):
            return source
        # IEEE's citation keys are digits alone, as an id prefix may be. The key is meant.
        if not re.fullmatch(r"[0-9a-fA-F]+", name) or self.index.has_key(name):
            return self.by_other_name(name)
        matches = self.index.with_prefix(name.lower())
        matches = [source for source in matches if not source.removed] or matches
        if len(matches) > 1:
            raise WebspaceError(
                "ambiguous_source",
                f"{name!r} starts several ids: {', '.join(source.id for source in matches)}.",
                "Give more of the id.",
            )
        return matches[0] if matches else self.by_other_name(name)

    def source(self, name: str, *, removed: bool = False) -> Source:
        """Like `lookup`, but an error if there is none, or if it was removed and that is not allowed."""
        source = self.lookup(name)
        if source is None:
            raise WebspaceError(
                "unknown_source",
                f"No source in this space is called {urls.redact(name) if '://' in name else name!r}.",
                Hint(Command("list"), " shows the sources; ", Command("fetch", "URL"), " adds one."),
            )
        if source.removed and not removed:
            raise WebspaceError(
                "unknown_source",
                f"Source {source.id} was removed.",
                Hint("Its text is in history: ", Command("read", source.id, at=len(source.versions)), "."),
            )
        return source

    def text(self, source: Source) -> SourceText:
        """What the source's Markdown file holds now, hand edits included."""
        if source.text_file is None:
            raise WebspaceError(
                "unsupported_document", f"{source.file} has no text to show.", "Open the file itself."
            )
        path = self.layout.source_path(source.text_file)
        if not path.is_file():
            raise WebspaceError(
                "missing_file",
                f"{source.text_file} is missing.",
                Hint(Command("check", repair=True), " restores it."),
            )
        with file_errors():
            return source_file.parse(path.read_bytes())

    def version_text(self, version: Row) -> SourceText | None:
        """The text that a ledger row stored, or None if this copy of the space does not have it."""
        file, blob = ledger.text_file(version), ledger.text_blob(version)
        if file is None:
            return None
        with file_errors():
            path = self.layout.source_path(file)
            on_disk = path.is_file() and files.digest(path).blob == blob
            data = path.read_bytes() if on_disk else self.history.read_blob(blob)
        return None if data is None else source_file.parse(data)

    def is_edited(self, source: Source) -> bool:
        """Whether the source's Markdown file is there, but differs from what was captured."""
        if source.text_file is None:
            return False
        with file_errors():
            path = self.layout.source_path(source.text_file)
            return path.is_file() and files.digest(path).blob != ledger.text_blob(source.current)

    def has_files(self, source: Source) -> bool:
        """Whether the source's files are there. One that a power cut has emptied does not count."""
        for file, blob in ledger.blobs(source.current).items():
            path = self.layout.source_path(file)
            if not path.is_file() or (not path.stat().st_size and blob != objects.blob_id(b"")):
                return False
        return True

    def close(self) -> None:
        self.history.close()
        self.index.close()
        self._public_index.close()
        self.cache.close()

    def _by_path(self, name: str) -> Source | None:
        folder, base = os.path.split(name.replace("\\", "/"))
        if "://" in name or "\0" in name:
            return None
        homes = ("source", PRIVATE_SOURCES)
        is_relative = Path(os.path.normpath(folder)).as_posix() in (".", *homes)
        if is_relative or Path(folder).resolve() in [self.root / home for home in homes]:
            return self.index.with_file(f"source/{base}")
        return None

    def _is_public_call(self, call: dict[str, Any]) -> bool:
        if call.get("private") or is_private_file(str(call.get("file"))):
            return False
        if not self.index.has_private_rows():
            return True
        if ledger.is_private(self.index.rows(str(call.get("id")))):
            return False
        for url in filter(None, (call.get("url"), call.get("final_url"))):
            source = self.index.for_url(str(url))
            if (source and source.private) or self.index.is_private_address(str(url)):
                return False
        return True


def _check_format(version: object, root: Path) -> None:
    if version == FORMAT:
        return
    if isinstance(version, int) and version > FORMAT:
        raise WebspaceError(
            "newer_format",
            f"{root} is a format {version} space, and this webspace reads up to format {FORMAT}.",
            "Upgrade webspace.",
        )
    raise WebspaceError("invalid_config", f"format in {root / MANIFEST} is {version!r}.", "Set format = 1.")
