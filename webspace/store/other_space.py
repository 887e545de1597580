"""Read a source from another space, believing no more of it than of a clone."""

from __future__ import annotations

import re
from contextlib import suppress

from webspace.errors import WebspaceError
from webspace.store import ledger, objects
from webspace.store.layout import is_source_file, public_name
from webspace.store.ledger import Row
from webspace.store.store import Store

_ID = re.compile(r"[0-9a-f]{12}")


def require_sound_names(rows: list[Row]) -> None:
    """A file's name must carry its source's id, or it could take the place of another source's file."""
    source_id = rows[0]["id"]
    if not _ID.fullmatch(source_id):
        raise _refused(f"{source_id[:40]!r} is not an id that webspace gives.")
    for file in (public_name(file) for row in rows for file in ledger.blobs(row)):
        if not (is_source_file(file) and name_parts(file, source_id)):
            raise _refused(f"Its ledger names {file[:200]!r}, which cannot be this source's file.")


def name_parts(file: str, source_id: str) -> tuple[str, str] | None:
    """What comes before and after the id in a file's path, such as "source/tides-" and ".md"."""
    named = re.fullmatch(rf"(.*-){source_id}((?:\.[^.-]+)*)", public_name(file))
    return (named[1], named[2]) if named else None


def content(store: Store, file: str, blob: str) -> bytes | None:
    """What the other space has under this git id: in the file, or else in its history."""
    with suppress(WebspaceError, OSError):
        data = store.layout.source_path(file).read_bytes()
        if objects.blob_id(data) == blob:
            return data
    # A git folder that could lead out of the space is refused, and so has no versions to give.
    with suppress(WebspaceError, OSError):
        return store.history.read_blob(blob)
    return None


def is_whole(store: Store, version: Row) -> bool:
    return all(content(store, file, blob) is not None for file, blob in ledger.blobs(version).items())


def _refused(message: str) -> WebspaceError:
    return WebspaceError("unsafe_path", message, "It was left out. Capture it here yourself.")
