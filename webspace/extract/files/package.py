"""The zip file around an Office document, read without trusting its sizes or its XML."""

from __future__ import annotations

import io
import posixpath
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from webspace.extract.files.failures import MAX_UNPACKED_BYTES, broken, check_size, encrypted

if TYPE_CHECKING:
    from lxml.etree import _Element

_ENCRYPTED_FLAG = 1
_NEVER_READ = re.compile(r"(?:.*/)?(?:media|embeddings|Pictures|fonts|pivotCache|ObjectReplacements)/")


class Package:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive = archive
        self._name = name
        self._unpacked = 0
        self._seen: set[str] = set()
        self.names = set(archive.namelist())

    def read(self, part: str) -> bytes:
        """A part's bytes, which are empty if it is missing. The parts that are read share one limit."""
        if part not in self.names:
            return b""
        info = self._archive.getinfo(part)
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise encrypted(self._name)
        self._unpacked += info.file_size * (part not in self._seen)
        self._seen.add(part)
        check_size(self._name, self._unpacked, MAX_UNPACKED_BYTES, "unpacks to at least")
        with self._archive.open(info) as file:
            # Asking for the stated size bounds the work; a part that holds more fails its checksum.
            return file.read(info.file_size + 1)

    def xml(self, part: str) -> _Element:
        """A part's root element, which is empty if the part is missing."""
        from lxml import etree

        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(self.read(part) if part in self.names else b"<missing/>", parser)
        except etree.XMLSyntaxError as error:
            raise broken(self._name, f"{part} is not valid XML ({error.msg})") from error
        if root.getroottree().docinfo.internalDTD is not None:
            raise broken(self._name, f"{part} has a DTD, which Office files may not have")
        return root

    def related(self, part: str) -> dict[str, str]:
        """The parts that a part refers to, by the ids that it uses for them."""
        folder, name = posixpath.split(part)
        return {
            entry.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, entry.get("Target", ""))
            ).lstrip("/")
            for entry in self.xml(f"{folder}/_rels/{name}.rels")
        }

    def as_edited(self, part: str, edited: Mapping[str, _Element | bytes]) -> bytes:
        from lxml import etree

        if part not in edited:
            return b"" if _NEVER_READ.match(part) else self.read(part)
        content = edited[part]
        return content if isinstance(content, bytes) else etree.tostring(content, encoding="utf-8")

    def copy_with(self, edited: Mapping[str, _Element | bytes]) -> bytes:
        """The zip file with some parts replaced or added, and with pictures and the like emptied."""
        copy = io.BytesIO()
        with ZipFile(copy, "w") as archive:
            added = [part for part, content in edited.items() if isinstance(content, bytes)]
            for part in dict.fromkeys([*self._archive.namelist(), *added]):
                archive.writestr(part, self.as_edited(part, edited))
        return copy.getvalue()


def attribute(element: _Element | None, name: str) -> str:
    """The value of an attribute in any namespace: those of the strict and the transitional formats differ."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).endswith("}" + name)), "")


def text_of(element: _Element) -> str:
    """The text of the runs in an element of Office Open XML, with a space between paragraphs."""
    pieces = (
        " " if str(node.tag).endswith(("}p", "}tab", "}br")) else node.text or ""
        for node in element.iter("{*}p", "{*}t", "{*}tab", "{*}br")
    )
    return " ".join("".join(pieces).split())


@contextmanager
def open_package(path: Path, name: str) -> Iterator[Package]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                yield Package(archive, name)
        # A damaged directory shows up as any of these, down to a seek before the start of the file.
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
            raise broken(name, f"its zip container is damaged ({error})") from error
