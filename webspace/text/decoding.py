"""Bytes to text, for every file and body that is read as text."""

from __future__ import annotations

import codecs
from pathlib import Path

# What `surrogateescape` makes of each byte that is not UTF-8, and that byte in the Western code page.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode(data: bytes, charset: str | None = None) -> str:
    """Text as a browser reads it: by its byte-order mark, else by `charset`, else by its content."""
    import turbohtml.detect

    found = turbohtml.detect.detect(data)
    if found.bom:
        codec = found.codec
    elif known_charset(charset):
        codec = f"whatwg-{charset}"
    elif is_mostly_utf8(data):
        return data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)
    else:
        codec = found.codec
    return data.decode(codec or "utf-8").removeprefix("\ufeff")


def read_text(path: Path) -> str:
    """A file's text, with every line ended by a line feed."""
    return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")


def known_charset(label: str | None) -> str | None:
    """The label, if a browser knows it."""
    import turbohtml.detect  # noqa: F401  (it registers the codecs)

    try:
        return label if label and codecs.lookup(f"whatwg-{label}") else None
    except (LookupError, ValueError):
        return None


def is_mostly_utf8(data: bytes) -> bool:
    """Detectors rule UTF-8 out on one pasted Latin-1 byte, which would garble every quotation mark."""
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    whole = len(text) - len(text.encode("ascii", "ignore")) - stray
    return whole >= max(stray, 1)
