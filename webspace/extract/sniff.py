"""What kind of thing a body is. Its first bytes decide, and Content-Type is used where they cannot."""

from __future__ import annotations

import re
from typing import Literal

from webspace.text.decoding import decode

Kind = Literal["html", "markdown", "json", "xml", "text", "pdf", "binary"]

SNIFF_BYTES = 8192

ZIP = "a zip archive"
OLD_OFFICE = "an Office file in the format from before 2007"
# The first bytes of binary formats. One that is not listed is found by its share of control characters.
_SIGNATURES = {
    ZIP: rb"PK[\x03\x05\x07][\x04\x06\x08]",
    OLD_OFFICE: rb"\xd0\xcf\x11\xe0",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:avif|hei|mif)",
    "audio or video": rb"ID3[\2-\4]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1aE\xdf\xa3",
    "an archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar(?:\0|  \0)",
    "binary data": rb"\x7fELF|SQLite format 3\0|wOF[F2][\0Ot]",
}
# Made of text, but not to be read as it stands: an email message or a web archive.
_DOCUMENT_TYPES = ("message/rfc822", "multipart/related", "application/x-mimearchive")
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
# Tab, line ends, form feed and escape (ISO-2022-JP, terminal logs) are text.
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_MAX_NOT_TEXT = 0.05
_LAST_UTF8_CHARACTER = re.compile(rb"(?:[\xc0-\xff][\x80-\xbf]{0,3})?\Z")
_PROLOGUE = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*-->\s*)*"
HTML_DOCUMENT = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:title|meta|script|style|div|p|h[1-6]|table|a|b|br|font|article|main|ul)[\s>/]",
    re.I | re.S,
)


def binary_format(head: bytes) -> str | None:
    """What the first bytes say that a file is, such as "an image"."""
    return next((what for what, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def whole_characters(cut_body: bytes) -> bytes:
    """Drop the end of a cut body: half a character there would mislead the detection of its encoding."""
    tail = cut_body[-1024:]
    boundary = re.search(rb"[\n >][^\n >]*\Z", tail)
    unsure = len(boundary[0]) - 1 if boundary else len(_LAST_UTF8_CHARACTER.findall(tail)[0])
    return cut_body if b"\0" in tail else cut_body[: len(cut_body) - unsure]


def sniff(head: bytes, media_type: str = "", charset: str | None = None) -> Kind:
    if len(head) >= SNIFF_BYTES:
        head = whole_characters(head[:SNIFF_BYTES])
    if _PDF.match(head):
        return "pdf"
    if binary_format(head) or head.startswith(b"{\\rtf") or media_type in _DOCUMENT_TYPES:
        return "binary"
    # Most pages can be recognised in ASCII, without loading the decoder.
    if HTML_DOCUMENT.match(head.decode("latin-1")):
        return "html"
    text = decode(head, charset)
    is_page = bool(HTML_DOCUMENT.match(text))
    # A page may carry stray control characters or a wrong charset; browsers show it all the same.
    if not is_page and ("\0" in text or len(_NOT_TEXT.findall(text)) > max(2, len(text) * _MAX_NOT_TEXT)):
        return "binary"
    if media_type in ("text/markdown", "text/x-markdown") and not is_page:
        return "markdown"
    if media_type.endswith(("/json", "+json", "ndjson")) and not is_page:
        return "json"
    if is_page:
        return "html"
    if media_type in ("text/html", "application/xhtml+xml"):
        return "json" if re.match(r'\s*(?:\{\s*"|\[\s*[{"])', text) else "html"
    if media_type.endswith(("/xml", "+xml")) or text.lstrip().startswith("<?xml"):
        return "xml"
    return "html" if not media_type.startswith("text/") and _HTML_FRAGMENT.match(text) else "text"
