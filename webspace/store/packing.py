"""Pack git's loose objects before they take much room: each commit leaves a whole copy of the ledger."""

from __future__ import annotations

import os
from pathlib import Path

from webspace import clock
from webspace.settings import MEGABYTE
from webspace.store.repository import Repository

_LEAST_BYTES = MEGABYTE // 2
# The room allowed for history, and the bounds on loose objects, as multiples of the sources' size.
_ALL_OF_HISTORY, _LEAST_LOOSE, _MOST_LOOSE = 1.7, 0.2, 0.75
# Long chains of deltas suit the ledger, which only grows.
_REPACK = ("repack", "-d", "-q", "-n", "--depth=1000", "--window=4", "--threads=1")
# Each pack holds a whole ledger, so a small history is kept in one pack. A large one packs only what is new.
_AS_ONE, _NEWEST = ("-a", "--keep-unreachable"), ("--geometric=2",)
_AS_ONE_BELOW_BYTES = 32 * MEGABYTE

# From this size of ledger, packing takes seconds. So it runs in the background, unless it falls behind.
LARGE_LEDGER_BYTES = 4 * MEGABYTE
_COPIES_WORTH_PACKING = 10
_COPIES_THAT_CANNOT_WAIT = 40
_BYTES_PACKED_A_SECOND = 20 * MEGABYTE
_BUSY_UNTIL = "webspace/packing"

_UNCOMPRESSED = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.looseCompression",
    "GIT_CONFIG_VALUE_0": "0",
}


def loose_compression(ledger: Path) -> dict[str, str]:
    """git's environment for storing files. Compressing a large ledger would be most of a commit's time."""
    return {} if _size(ledger) < LARGE_LEDGER_BYTES else _UNCOMPRESSED


def pack_if_due(repository: Repository, text_bytes: int, ledger: Path) -> None:
    sizes = dict(line.split(": ") for line in repository.run("count-objects", "-v").splitlines())
    loose, packed = 1024 * int(sizes["size"]), 1024 * int(sizes["size-pack"])
    # Where the pages are short, the commits alone take up much of the room.
    room = _ALL_OF_HISTORY * text_bytes - packed
    if loose <= max(_LEAST_BYTES, _LEAST_LOOSE * text_bytes, min(room, _MOST_LOOSE * text_bytes)):
        return
    repack = (*_REPACK, *(_AS_ONE if packed < _AS_ONE_BELOW_BYTES else _NEWEST))
    size, marker = _size(ledger), repository.git_dir / _BUSY_UNTIL
    if size < LARGE_LEDGER_BYTES or loose > _COPIES_THAT_CANNOT_WAIT * size:
        repository.attempt(*repack)
    # The marker is dated to when the last packing should end. Two at once would be safe, but wasteful.
    elif loose > _COPIES_WORTH_PACKING * size and not (
        marker.exists() and marker.stat().st_mtime > clock.now()
    ):
        until = clock.now() + loose / _BYTES_PACKED_A_SECOND
        marker.touch()
        os.utime(marker, (until, until))
        repository.start(*repack)


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
