"""Hash files, write them so that a crash leaves no half, and read and write JSON Lines."""

from __future__ import annotations

import errno
import hashlib
import io
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from webspace import clock
from webspace.config import is_deeper_than

# Legal inside a JSON string, but some readers end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
# No record needs more, and one that nests hundreds deep would overflow the stack wherever it went.
_MAX_DEPTH = 32
# A virus scanner or a sync client holds a new file for a moment.
_PAUSES_WHILE_IN_USE = (0.01, 0.05, 0.2, 0.5)


@dataclass(frozen=True)
class Digest:
    bytes: int
    sha256: str
    #: The id that git gives this content.
    blob: str


def digest(path: Path) -> Digest:
    size = path.stat().st_size
    sha256, blob = hashlib.sha256(), hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            sha256.update(chunk)
            blob.update(chunk)
    return Digest(size, sha256.hexdigest(), blob.hexdigest())


def temporary_name(folder: Path) -> Path:
    return folder / f".webspace-{os.urandom(8).hex()}.part"


def write_synced(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        sync_descriptor(file.fileno())


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """A name to write under and then rename. Whatever is left under it is removed."""
    path = temporary_name(folder)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def replace(path: Path, data: bytes, *, sync: bool = True) -> None:
    with scratch_file(path.parent) as scratch:
        write_synced(scratch, data) if sync else scratch.write_bytes(data)
        rename(scratch, path)


def rename(old: Path, new: Path) -> None:
    """Give a file a new name, in place of any file that has it."""
    _when_free(new, lambda: os.replace(old, new))


def require_free(path: Path) -> None:
    """Fail now if this file could not be replaced. Renaming it to its own name asks, and changes nothing."""
    if path.is_file():
        rename(path, path)


def remove(path: Path) -> None:
    """Delete whatever has this name. A link is not followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, onerror=lambda step, name, _: _when_free(Path(name), lambda: step(name)))
    else:
        _when_free(path, lambda: path.unlink(missing_ok=True))


def _when_free(path: Path, change: Callable[[], object]) -> None:
    """Windows neither replaces nor deletes a file that is read-only, or that another program has open."""
    for pause in _PAUSES_WHILE_IN_USE:
        try:
            change()
            return
        except PermissionError:
            if not os.access(path.parent, os.W_OK):
                raise
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWRITE)
        clock.sleep(pause)
    try:
        change()
    except PermissionError:
        raise OSError(errno.EBUSY, "Another program has this file open", str(path)) from None


def sync_descriptor(descriptor: int) -> None:
    """Wait until what was written is on the disk. On macOS, `fsync` leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # a network share may not offer it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        sync_descriptor(file.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_descriptor(descriptor)
        finally:
            os.close(descriptor)


def json_line(record: Mapping[str, Any]) -> bytes:
    import jsonlines

    line = io.StringIO()
    jsonlines.Writer(line).write(record)
    text = _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line.getvalue())
    return text.encode(errors="replace")


def fingerprint(record: Mapping[str, Any]) -> str:
    """The same for equal records, however they were written."""
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def append_line(path: Path, line: bytes, *, locked: bool = False) -> None:
    """Append, ending a torn last line first so that it cannot swallow this one.

    `locked` says that the file has no other writer. It is then synced, and if the torn line is the start of
    `line`, only the rest is added.
    """
    with path.open("a+b") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(line)))
        if torn := file.read().rpartition(b"\n")[2]:
            line = line[len(torn) :] if locked and line.startswith(torn) else b"\n" + line
        file.write(line)
        file.flush()
        if locked:
            sync_descriptor(file.fileno())


def parse_records(lines: IO[bytes] | Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The JSON objects among `lines`. Torn lines and conflict markers are skipped."""
    import jsonlines

    # Decoded here because the reader's own decoding error ends the iteration.
    text = (line.decode("utf-8-sig", errors="replace") for line in lines)
    return jsonlines.Reader(text, loads=_loads).iter(type=dict, skip_invalid=True, skip_empty=True)


def _loads(line: Any) -> Any:
    with suppress(RecursionError):
        value = json.loads(line)
        if line.count("{") + line.count("[") <= _MAX_DEPTH or not is_deeper_than(value, _MAX_DEPTH):
            return value
    raise ValueError("nested too deeply")


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    if path.is_file():
        with path.open("rb") as file:
            yield from parse_records(file)
