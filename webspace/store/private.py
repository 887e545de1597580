"""`source/.private/`: the sources that stay on this machine, with a ledger and old versions of their own."""

from __future__ import annotations

import shutil
from pathlib import Path

from webspace.errors import WebspaceError
from webspace.store import files, objects
from webspace.store.layout import PRIVATE, PRIVATE_SOURCES, Layout
from webspace.store.repository import OBJECT_ID

VERSIONS = f"{PRIVATE_SOURCES}/versions"
#: Other data that git must never see, such as the verdicts on private sources.
DATA = f"{PRIVATE_SOURCES}/data"
#: An empty file for each private download that is no source, named by the git id of its bytes.
_DOWNLOADS = f"{DATA}/downloads"
#: The pictures that `fetch --images` keeps, in a folder for each source.
IMAGES = "input/images"

# Raw bodies, log lines, indexes and pictures show what is private too.
_NEVER_IN_GIT = (PRIVATE_SOURCES, PRIVATE, "logs", IMAGES)
_IGNORE_ALL = b"*\n"


class PrivateFolder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def exposed(self) -> list[str]:
        """The .gitignore files that are missing or changed, where nothing else keeps git out."""
        found = []
        for folder in _NEVER_IN_GIT:
            top = folder.partition("/")[0]
            is_ignored = any(_ignores_all(self._layout.path(f"{name}/.gitignore")) for name in (top, folder))
            if self._layout.path(folder).is_dir() and not (
                is_ignored or self._layout.is_named_in_gitignore(top)
            ):
                found.append(f"{folder}/.gitignore")
        return found

    def hide_from_git(self) -> None:
        """Each folder ignores itself, which overrides whatever a .gitignore above it says or lacks."""
        for folder in _NEVER_IN_GIT:
            path = self._layout.file_in(folder, ".gitignore")
            if not _ignores_all(path):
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
            files.rename(scratch, kept)
        files.sync_folder(kept.parent)

    def mark_download(self, path: Path) -> None:
        """Remember these bytes as private, whatever their file is called later."""
        files.replace(self._layout.file_in(_DOWNLOADS, files.digest(path).blob), b"")

    def has_bytes_of(self, path: Path) -> bool:
        """Whether this file is a copy of a private version or of a private download."""
        blob = files.digest(path).blob
        return any(self._layout.path(f"{folder}/{blob}").is_file() for folder in (VERSIONS, _DOWNLOADS))

    def read_version(self, blob: str) -> bytes | None:
        if not OBJECT_ID.fullmatch(blob):
            return None
        try:
            data = self._layout.path(f"{VERSIONS}/{blob}").read_bytes()
        except (OSError, WebspaceError):
            return None
        return data if objects.blob_id(data) == blob else None


def _ignores_all(path: Path) -> bool:
    return path.is_file() and path.read_bytes().split() == _IGNORE_ALL.split()
