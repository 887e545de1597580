"""Read a SHA-256 repository by the SHA-1 ids that the ledger has. GitPython refuses the longer ids."""

from __future__ import annotations

import io
from collections.abc import Iterable

from webspace.store import objects
from webspace.store.repository import Repository

_BLOBS_AT_ONCE = 50


class Sha256Blobs:
    """git cannot translate between the two, so content is read once and hashed."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._sha1_of: dict[str, str] = {}
        self._git_id_of: dict[str, str] = {}

    def __contains__(self, sha1: str) -> bool:
        return sha1 in self._git_id_of

    def sha1_ids(self, git_ids: Iterable[str]) -> list[str]:
        """The SHA-1 id of each, or "" for one that is not a readable blob."""
        wanted = list(git_ids)
        new = [git_id for git_id in dict.fromkeys(wanted) if git_id not in self._sha1_of]
        for start in range(0, len(new), _BLOBS_AT_ONCE):
            self._learn(new[start : start + _BLOBS_AT_ONCE])
        return [self._sha1_of.get(git_id, "") for git_id in wanted]

    def content(self, sha1: str) -> bytes | None:
        """Only for an id that `sha1_ids` has given."""
        if sha1 not in self:
            return None
        return self._repository.attempt("cat-file", "blob", self._git_id_of[sha1])[1]

    def _learn(self, git_ids: list[str]) -> None:
        answer = io.BytesIO(
            self._repository.attempt("cat-file", "--batch", stdin="\n".join(git_ids).encode())[1]
        )
        for header in answer:
            # "ID TYPE SIZE" and the content, or "ID missing".
            git_id, kind, *size = header.decode().split()
            data = answer.read(int(size[0]) + 1)[:-1] if size else b""
            if kind == "blob":
                self._sha1_of[git_id] = objects.blob_id(data)
                self._git_id_of[self._sha1_of[git_id]] = git_id
