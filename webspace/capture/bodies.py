"""Turn a response's body into a capture, within the size limits. It may come from HTTP, a browser or disk."""

from __future__ import annotations

import dataclasses
import re
from itertools import islice

from webspace import urls
from webspace.capture.echoes import Echoes
from webspace.capture.model import Capture, Job
from webspace.extract import blocked, body, sniff
from webspace.settings import MEGABYTE
from webspace.store.logs import RawBody
from webspace.terminal import one_line, printable
from webspace.text.views import window

_NOTE_ROOM = 2048
_END_TAG = re.compile(rb"</(?:body|html)", re.IGNORECASE)
_PAGE_TAG = re.compile(rb"<(?:body|html)", re.IGNORECASE)
_EDGE_BYTES = 200_000
# Memory use follows the number of elements. This many fit in 500 MB, and hold a table of 50,000 rows.
MAX_ELEMENTS = 310_000
_START_TAG = re.compile(rb"<\x00?[A-Za-z]")


def capture_of(job: Job, final_url: str, raw: bytes, content_type: str, body_cut: bool = False) -> Capture:
    """The text of a body, however it was obtained. Raises if it is binary or a stand-in for the page."""
    echoes = Echoes(job.url, final_url)
    final_url = urls.normalise(final_url)
    media_type, charset = parse_content_type(content_type)
    kind = sniff.sniff(raw, media_type, charset)
    body.refuse_binary(kind, final_url)
    readable = sniff.whole_characters(raw) if body_cut else raw
    excess = next(islice(_START_TAG.finditer(raw), MAX_ELEMENTS, None), None) if kind == "html" else None
    readable = readable[: excess.start()] if excess else readable
    document = body.extract(readable, kind, final_url, charset, job.selector, job.engine)
    if kind == "html" and not document.redirect and (error := blocked.stand_in(document, raw)):
        # An honest page may be titled "Not found", so the user has the last word on that one.
        is_accepted = job.accepts_error_page and error.code == "error_page"
        if not is_accepted:
            raise error
    text, raw = echoes.hide(printable(document.markdown)), echoes.hide_bytes(raw)
    if not text.strip() and not document.redirect:
        raise blocked.empty_error()
    text, source_cut = cut_to_size(text.rstrip("\n") + "\n", job.limits.max_source_mb)
    if excess:
        text += f"\n[truncated: page exceeded {MAX_ELEMENTS:,} elements]\n"
    if body_cut:
        text += f"\n[truncated: body exceeded {job.limits.max_body_mb:g}MB]\n"
    title = one_line(echoes.hide(document.title)) or final_url.partition("://")[2].rstrip("/")[:200]
    document = dataclasses.replace(document, markdown=text, title=title)
    cut = "body" if body_cut else "elements" if excess else "source" if source_cut else None
    start, end = (part.replace(b"\0", b"") for part in (raw[:_EDGE_BYTES], raw[-_EDGE_BYTES:]))
    unclosed = kind == "html" and bool(_PAGE_TAG.search(start)) and not _END_TAG.search(end)
    return Capture(
        *(final_url, document, RawBody.of(raw), content_type, kind == "html", cut, unclosed),
        is_teaser=kind == "html" and blocked.is_teaser(document, raw),
        asks_for_name=kind == "html" and blocked.has_name_field(document, raw),
        needs_credential=urls.has_credential(job.url),
    )


def cut_to_size(text: str, megabytes: float) -> tuple[str, bool]:
    """`text`, cut so that its file, front matter and notes included, is no larger than the limit."""
    limit = int(megabytes * MEGABYTE)
    room = max(limit - _NOTE_ROOM, limit // 2, 1)
    if len(text) * 4 <= room or len(data := text.encode()) <= room:
        return text, False
    kept = window(text, 0, max(1, len(data[:room].decode(errors="ignore")))).standalone(text)
    return f"{kept.rstrip()}\n\n[truncated: source exceeded {megabytes:g}MB]\n", True


def parse_content_type(value: str) -> tuple[str, str | None]:
    """The media type, and the charset if one is named."""
    charset = re.search(r";\s*charset\s*=\s*[\"']?([\w.:-]+)", value, re.IGNORECASE | re.ASCII)
    return value.partition(";")[0].strip().lower(), charset[1].lower() if charset else None
