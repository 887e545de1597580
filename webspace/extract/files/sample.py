"""The parts of a file that show which format it has."""

from __future__ import annotations

import mmap
import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from webspace.extract import sniff
from webspace.extract.files.failures import encrypted
from webspace.extract.files.package import open_package

_HEAD_BYTES = 4096
_STREAMS = ("EncryptedPackage", "WordDocument", "PowerPoint Document", "Workbook", "Book")


@dataclass(frozen=True)
class Sample:
    head: bytes
    #: In lower case, with its dot.
    suffix: str
    #: For a zip file, the names of its members and its media type. For an old Office file, its streams.
    parts: frozenset[str]

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, part) for part in self.parts)


def sample_of(path: Path, name: str) -> Sample:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    parts: set[str] = set()
    if sniff.binary_format(head) == sniff.ZIP:
        with open_package(path, name) as package:
            parts = package.names | {package.read("mimetype").decode("latin-1").strip()}
            if b"encryption-data" in package.read("META-INF/manifest.xml"):
                raise encrypted(name)
    elif sniff.binary_format(head) == sniff.OLD_OFFICE:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            parts = {stream for stream in _STREAMS if data.find(f"{stream}\0".encode("utf-16-le")) >= 0}
        # A new Office file with a password is wrapped in the old container.
        if "EncryptedPackage" in parts:
            raise encrypted(name)
    return Sample(head, PurePath(name).suffix.lower(), frozenset(parts))
