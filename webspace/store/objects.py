"""git's object files, seen from outside git.

git trusts an object's file name: it serves content that does not match, and will not store an object
again while a damaged file has its name. So webspace checks the content itself, and can write over it.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterator
from pathlib import Path

from webspace.store import files

_CHUNK = 1 << 20
_CHECKSUM_BYTES = 20


def blob_id(data: bytes | memoryview) -> str:
    hashed = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    hashed.update(data)
    return hashed.hexdigest()


def loose_path(git_dir: Path, object_id: str) -> Path:
    return git_dir / "objects" / object_id[:2] / object_id[2:]


def write_blob(git_dir: Path, data: bytes) -> None:
    """Store a blob as a loose object, whatever git believes that it has."""
    path = loose_path(git_dir, blob_id(data))
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace(path, zlib.compress(b"blob %d\0" % len(data) + data))
    files.sync_folder(path.parent)


def loose_objects(git_dir: Path) -> Iterator[Path]:
    return git_dir.glob("objects/" + "[0-9a-f]" * 2 + "/" + "[0-9a-f]" * 38)


def is_damaged(path: Path) -> bool:
    """Whether a loose object is there, but does not hold what its name says."""
    hashed, inflater, size, header = hashlib.sha1(usedforsecurity=False), zlib.decompressobj(), 0, b""
    try:
        with path.open("rb") as file:
            while not inflater.eof and (packed := inflater.unconsumed_tail or file.read(_CHUNK)):
                chunk = inflater.decompress(packed, _CHUNK)
                header = header or chunk[:32].partition(b"\0")[0]
                hashed.update(chunk)
                size += len(chunk)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except (zlib.error, IsADirectoryError):
        return True
    is_complete = inflater.eof and header.endswith(b" %d" % (size - len(header) - 1))
    return not is_complete or hashed.hexdigest() != path.parent.name + path.name


def fails_checksum(path: Path) -> bool:
    """For a pack, its index or git's own index, each of which ends with the SHA-1 of the rest."""
    hashed = hashlib.sha1(usedforsecurity=False)
    try:
        with path.open("rb") as file:
            left = path.stat().st_size - _CHECKSUM_BYTES
            while left > 0 and (chunk := file.read(min(left, _CHUNK))):
                hashed.update(chunk)
                left -= len(chunk)
            checksum = file.read()
    except FileNotFoundError:
        return False  # packed again since it was listed
    return checksum != hashed.digest()
