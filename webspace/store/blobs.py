"""Read old versions through one running git, since a report or a diff may want thousands."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from webspace.store.repository import NEUTRAL_SETTINGS, OBJECT_ID, Repository, require_git

if TYPE_CHECKING:
    from git import Git


class BlobReader:
    def __init__(self) -> None:
        self._readers: dict[Repository, Git] = {}
        self._lock = threading.Lock()

    def read(self, repository: Repository, blob: str) -> bytes | None:
        if not OBJECT_ID.fullmatch(blob):
            return None
        with self._lock:
            # A git that has died looks like a missing object, so only a new one is believed.
            for _ in range(2 if repository in self._readers else 1):
                reader = self._readers.pop(repository, None) or _start(repository)
                with suppress(ValueError, OSError):
                    _, kind, size, data = reader.get_object_data(blob)
                    if len(data) == size:
                        self._readers[repository] = reader
                        return data if kind in ("blob", b"blob") else None
                reader.clear_cache()
        return None

    def close(self) -> None:
        with self._lock:
            while self._readers:
                self._readers.popitem()[1].clear_cache()


def _start(repository: Repository) -> Git:
    require_git()
    from git import Git

    reader = Git(repository.work_tree)
    reader.update_environment(**repository.environment())
    reader.set_persistent_git_options(c=NEUTRAL_SETTINGS)
    return reader
