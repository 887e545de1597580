"""Bytes to a DOM, with the encoding that a browser would choose."""

from __future__ import annotations

import re

import turbohtml

from webspace.text.decoding import decode, is_mostly_utf8

_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)["']""")
_XHTML = re.compile(r"""\s*<\?xml|.{0,400}?xmlns=["']http://www\.w3\.org/1999/xhtml""", re.S)
# HTML ignores the slash in <script/>, and would read the rest of an XHTML page as the script.
_SELF_CLOSED = r"<(script|title|textarea|iframe|style|a)(\s[^<>]*)?(?<=[\"'\s])/>|<(title|script)/>"
# HTML reads a CDATA section as a comment. Those in scripts, styles and comments are passed over.
_CDATA = r"(?is)<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)"


def parse(html: bytes | str, encoding: str | None = None) -> turbohtml.Document:
    """Parse by the WHATWG rules: a BOM wins, then the server's label, then what the page declares."""
    page = _parse_text(html) if isinstance(html, str) else _parse_bytes(html, encoding)
    start = html[:500] if isinstance(html, str) else html[:500].decode("latin-1")
    is_xhtml = _XHTML.match(start)
    if not is_xhtml and not _is_swallowed_by_frame(page):
        return page
    text = html if isinstance(html, str) else decode(html, page.encoding)
    mended = re.sub(_SELF_CLOSED, _close_tag, text)
    if is_xhtml and "<![CDATA[" in mended:
        mended = re.sub(_CDATA, _as_text, mended)
    return page if mended == text else _parse_text(mended)


def _is_swallowed_by_frame(page: turbohtml.Document) -> bool:
    """Trackers write `<noscript><iframe/></noscript>`. Without scripts, that frame takes the rest."""
    return any("</noscript>" in frame.text for frame in page.select("iframe"))


def _as_text(match: re.Match[str]) -> str:
    return match[0] if match["text"] is None else turbohtml.escape(match["text"])


def _close_tag(match: re.Match[str]) -> str:
    tag = match[1] or match[3]
    return f"<{tag}{match[2] or ''}></{tag}>"


def _parse_text(text: str) -> turbohtml.Document:
    return turbohtml.parse(text.removeprefix("\ufeff"), positions=False)


def _parse_bytes(data: bytes, header: str | None) -> turbohtml.Document:
    declared = _XML_DECLARATION.match(data[:200])
    # A declaration that can be read as ASCII is wrong when it claims UTF-16.
    xml = declared[1].decode() if declared and b"16" not in declared[1][3:6] else None
    for label in (header, xml, _unmarked_utf16(data)):
        if not label:
            continue
        try:
            page = turbohtml.parse(data, encoding=label.strip("\"' "), positions=False)
        except (LookupError, ValueError):
            continue
        if page.encoding != "replacement":
            return page
    page = turbohtml.parse(data, detect_encoding=True, positions=False)
    guessed = page.encoding_confidence != "certain" and page.encoding != "UTF-8"
    if page.encoding == "replacement" or (guessed and is_mostly_utf8(data)):
        return turbohtml.parse(data, encoding="utf-8", positions=False)
    return page


def _unmarked_utf16(data: bytes) -> str | None:
    if data[:1] == b"<" and data[1:4:2] == b"\0\0":
        return "utf-16le"
    return "utf-16be" if data[:3] == b"\0<\0" else None
