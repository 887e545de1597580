"""Tell what this user's webspace wrote in a folder from what arrived there in a clone or an archive.

A seal is a keyed hash. It depends on a secret in the user's data folder, and on the inode and change time
of an empty file beside the sealed one. No clone or archive can set those, so a seal never survives a copy.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from webspace import config
from webspace.store import files

_ORIGIN = "origin"
_KEY = "seal.key"


class Seals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, text: str) -> str:
        """The seal for this text in this folder."""
        origin = self._folder / _ORIGIN
        if not os.path.lexists(origin):
            with suppress(FileExistsError):
                origin.touch(exist_ok=False)
        made = origin.lstat()
        message = f"{made.st_ino}:{made.st_ctime_ns}:{text}".encode(errors="replace")
        return hashlib.blake2b(message, key=_user_key(), digest_size=16).hexdigest()

    def put(self, name: str, text: str) -> None:
        """Record that `text` describes the thing called `name`, as webspace left it."""
        files.replace(self._folder / f"{name}.seal", self.of(f"{name}:{text}").encode(), sync=False)

    def holds(self, name: str, text: str) -> bool:
        """Whether `put` last recorded this very text."""
        path = self._folder / f"{name}.seal"
        if path.is_symlink() or not path.is_file():
            return False
        with suppress(OSError), path.open("rb") as file:
            return file.read(100) == self.of(f"{name}:{text}").encode()
        return False

    def sealed(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The record with its seal as one more field."""
        return {**record, "seal": self.of(files.json_line(record).decode())}

    def is_sealed(self, record: Mapping[str, Any]) -> bool:
        rest = {key: value for key, value in record.items() if key != "seal"}
        return "seal" in record and record["seal"] == self.sealed(rest)["seal"]


def _user_key() -> bytes:
    path = config.user_folder("data") / _KEY
    # Without a writable home there is no key, and a seal rests on the folder alone.
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with files.scratch_file(path.parent) as scratch, suppress(FileExistsError):
                scratch.touch(0o600)
                scratch.write_bytes(os.urandom(32))
                os.link(scratch, path)  # unlike a rename, this cannot replace another process's key
        return path.read_bytes()[:32]
    return b""
