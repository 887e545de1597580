"""`logs/`: the record of calls, raw bodies and screenshots."""

from __future__ import annotations

import gzip
import hashlib
import logging
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from webspace import clock
from webspace.store import files
from webspace.store.layout import Layout

CALLS = "webfetch-history.jsonl"
RAW = "logs/raw"
SCREENSHOTS = "logs/webfetch-screenshots"
RESPONSES = "logs/responses"

log = logging.getLogger("webspace")


@dataclass(frozen=True)
class RawBody:
    sha256: str
    compressed: bytes

    @classmethod
    def of(cls, body: bytes) -> RawBody:
        return cls(hashlib.sha256(body).hexdigest(), gzip.compress(body, compresslevel=1, mtime=0))


class Logs:
    def __init__(self, layout: Layout, shows: Callable[[dict[str, Any]], bool] = bool) -> None:
        self._layout = layout
        self.shows = shows

    def record(self, tool: str, **fields: Any) -> None:
        record = {"timestamp": clock.timestamp(), "tool": tool} | {
            k: v for k, v in fields.items() if v is not None
        }
        try:
            files.append_line(self._layout.file_in("logs", CALLS), files.json_line(record))
        except OSError as error:
            # A read-only or full disk must not stop the user from reading what is there.
            log.warning("The call was not logged: %s.", error.strerror)

    def calls(self) -> Iterator[dict[str, Any]]:
        return filter(self.shows, files.read_records(self._layout.path(f"logs/{CALLS}")))

    def save_raw(self, raw: RawBody) -> None:
        path = self._layout.file_in(RAW, f"{raw.sha256}.gz")
        if not path.exists() or path.stat().st_size != len(raw.compressed):  # a power cut can empty it
            files.replace(path, raw.compressed, sync=False)

    def load_raw(self, sha256: str) -> bytes | None:
        """The body with this hash, if it is here and whole."""
        if not re.fullmatch(r"[0-9a-f]{64}", sha256):
            return None
        try:
            with gzip.open(self._layout.path(f"{RAW}/{sha256}.gz")) as file:
                # Hashed piece by piece first, so that a file that inflates without end takes no memory.
                if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                    return None
                file.seek(0)
                return file.read()
        except (OSError, EOFError, zlib.error):
            return None

    def save_screenshot(self, url_hash: str, png: bytes) -> str:
        name = f"{re.sub(r'[-:.]', '', clock.timestamp())}-{url_hash}.png"
        files.replace(self._layout.file_in(SCREENSHOTS, name), png, sync=False)
        return f"{SCREENSHOTS}/{name}"
