"""Put the pictures that `fetch --images` kept into a report."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass

from webspace.review.reading.images import as_address, source_image
from webspace.store.ledger import Row, Source
from webspace.store.store import Store


@dataclass
class Pictures:
    store: Store
    #: The ids of the sources that have a private version. Their pictures may be those of that version.
    private: Container[str]
    #: How many more bytes of pictures the file may take.
    room: float
    left_out: int = 0

    def address(self, source: Source, version: Row, url: str) -> str | None:
        """An address that holds the picture itself. None if it was not kept, or does not fit."""
        kept = source_image(self.store, source, version, url)
        if kept is None or source.id in self.private:
            return None
        path, media_type = kept
        size = path.stat().st_size
        if size > self.room:
            self.left_out += 1
            return None
        self.room -= size
        return as_address(path.read_bytes(), media_type)
