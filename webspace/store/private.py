"""`source/.private/`: the sources that stay on this machine, with a ledger and old versions of their own."""

from __future__ import annotations

import shutil
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.store import files, objects
from webspace.store.layout import PRIVATE, PRIVATE_SOURCES, Layout
from webspace.store.repository import OBJECT_ID

VERSIONS = f"{PRIVATE_SOURCES}/versions"
DATA = f"{PRIVATE_SOURCES}/data"

# Raw bodies, log lines, indexes and displaced files hold private text too.
_NEVER_IN_GIT = (PRIVATE_SOURCES, PRIVATE, "logs")
_IGNORE_ALL = b"*\n"


class PrivateFolder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def data_file(self, name: str) -> Path:
        """Where to write other data that git must never see. To read it, `data_path` makes nothing."""
        self.hide_from_git()
        return self._layout.file_in(DATA, name)

    def data_path(self, name: str) -> Path:
        return self._layout.path(f"{DATA}/{name}")

    def hide_from_git(self) -> None:
        """Each folder ignores itself, which overrides whatever a .gitignore above it says or lacks."""
        for folder in _NEVER_IN_GIT:
            path = self._layout.file_in(folder, ".gitignore")
            if not path.is_file() or path.read_bytes() != _IGNORE_ALL:
                files.replace(path, _IGNORE_ALL)

    def keep_version(self, path: Path) -> None:
        """Keep what a file holds now under its git id, as history does for a public source."""
        blob = files.digest(path).blob
        kept = self._layout.file_in(VERSIONS, blob)
        if kept.is_file() and files.digest(kept).blob == blob:
            return
        with files.scratch_file(kept.parent) as scratch:
            shutil.copyfile(path, scratch)
            files.sync_file(scratch)
            scratch.replace(kept)
        files.sync_folder(kept.parent)

    def read_version(self, blob: str) -> bytes | None:
        if not OBJECT_ID.fullmatch(blob):
            return None
        try:
            data = self._layout.path(f"{VERSIONS}/{blob}").read_bytes()
        except (OSError, WebspaceError):
            return None
        return data if objects.blob_id(data) == blob else None
