"""What kind of document a file is: by its content first, and by its name second."""

from __future__ import annotations

import mmap
import re
from pathlib import Path, PurePath
from typing import Literal

from webspace.extract.files.failures import broken, encrypted, unsupported

Kind = Literal["pdf", "spreadsheet", "docx", "html", "csv", "text"]

_HEAD_BYTES = 4096
_OTHER_FORMATS = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:avif|hei|mif)",
    "audio or video": rb"ID3[\2-\4]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1aE\xdf\xa3",
    "an archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
    "an RTF document": rb"\{\\rtf",
}
_BINARY_BYTE = re.compile(rb"[\x00-\x07\x0e-\x19]")
_HTML_START = re.compile(
    rb"(?:\s|<\?xml[^>]*+>|<!--(?:[^-]|-(?!->))*+-->)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE,
)
_BINARY_SUFFIXES = {".pdf": "a PDF", ".docx": "a Word document", ".xlsx": "a workbook", ".ods": "a workbook"}


def kind_of(path: Path, name: str) -> Kind:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    suffix = PurePath(name).suffix.lower()
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return "pdf"
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_kind(path, name)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_file_kind(path, name)
    if suffix == ".pdf" and b"%PDF-" in head[:1024]:  # readers accept that much junk before the header
        return "pdf"
    for what, signature in _OTHER_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            raise unsupported(name, what)
    is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if _HTML_START.match(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        return "html"
    if suffix in _BINARY_SUFFIXES:
        raise broken(
            name, f"its content is not that of {_BINARY_SUFFIXES[suffix]}" if head else "it is empty"
        )
    if not is_utf16 and len(_BINARY_BYTE.findall(head)) > 1 + len(head) // 50:
        raise unsupported(name, "binary data (or UTF-16 without a byte order mark)")
    # Many programs export an HTML table or tab-separated text under the name .xls.
    if suffix in (".html", ".htm", ".xhtml") or (suffix == ".xls" and b"<table" in head.lower()):
        return "html"
    return "csv" if suffix in (".csv", ".tsv", ".tab", ".xls") else "text"


def _zip_kind(path: Path, name: str) -> Kind:
    from webspace.extract.files.package import open_package

    with open_package(path, name) as package:
        parts = package.names
        if any(re.fullmatch(r"word/document\d*\.xml", part) for part in parts):
            return "docx"
        if parts & {"xl/workbook.xml", "xl/workbook.bin"}:
            return "spreadsheet"
        if b"opendocument.spreadsheet" in package.read("mimetype"):
            if b"encryption-data" in package.read("META-INF/manifest.xml"):
                raise encrypted(name)
            return "spreadsheet"
    if "ppt/presentation.xml" in parts:
        raise unsupported(name, "a presentation")
    raise unsupported(name, "an OpenDocument or EPUB file" if "mimetype" in parts else "an archive")


def _compound_file_kind(path: Path, name: str) -> Kind:
    """Old Office files, and new ones with a password, are told apart by the names of their streams."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def has(stream: str) -> bool:
            return data.find(f"{stream}\0".encode("utf-16-le")) >= 0

        if has("EncryptedPackage"):
            raise encrypted(name)
        is_xls = name.lower().endswith(".xls")
        if not is_xls and (has("WordDocument") or has("PowerPoint Document")):
            raise unsupported(name, "a Word or PowerPoint file in the format from before 2007")
        if is_xls or has("Workbook") or has("Book"):
            return "spreadsheet"
    raise unsupported(name, "binary data")
