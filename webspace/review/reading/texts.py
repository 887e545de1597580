"""One version of a source, set for reading, with its cited passages marked."""

from __future__ import annotations

import mimetypes
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from webspace.audit.captured import captured_text
from webspace.errors import WebspaceError
from webspace.review.reading.backings import Backing
from webspace.review.reading.tracing import TracedClaim, Tracer
from webspace.review.typeset.marks import Mark, letters
from webspace.review.typeset.page import OutlineEntry, Setting, typeset
from webspace.store import files, ledger
from webspace.store.ledger import Row, Source
from webspace.store.source_file import SourceText
from webspace.store.store import Store
from webspace.text.pages import page_at

# From this version on, the extractor escapes any dollar sign of a page's prose that could open a formula.
_ESCAPES_DOLLARS = 3


@dataclass(frozen=True)
class SetText:
    source: Source
    version: Row
    html: str
    outline: list[OutlineEntry]
    language: str
    #: The passages that are marked in it, by their ids. In a PDF, the page of each.
    marked: dict[str, Mark]
    pages: dict[str, int]


def set_text(
    store: Store,
    tracer: Tracer,
    source: Source,
    version: Row,
    setting: Setting,
    backings: Iterable[tuple[TracedClaim, Backing]] = (),
    *,
    badge: Callable[[TracedClaim], str] | None = None,
    hits: Iterable[Mark] = (),
    edited: SourceText | None = None,
) -> SetText | None:
    """The text as it was captured; None if the version has none, or this copy of the space lacks it.

    `badge` gives the HTML to put after a cited passage. An `edited` text is set in place of the captured
    one, and nothing in it is marked as cited.
    """
    text = edited or captured_text(store, version)
    if text is None:
        return None
    marks = list(hits)
    for traced, backing in () if edited else backings:
        here = tracer.backings.in_version(version, backing)
        if here is None or here.line is None:
            continue
        # A line above the text is the title, which the text may or may not start with.
        if here.line >= text.first_line or letters(backing.text) in letters(text.body[:500]):
            line, after = max(1, here.line - text.first_line + 1), badge(traced) if badge else ""
            mark = Mark(backing.key, backing.text, line, None, traced.tone, after, here.nth)
            marks.append(replace(mark, pointer=backing.pointer, pointed_class="figure"))
    setting = replace(
        setting, title=version.get("title") or "", dollars_are_escaped=_escapes_dollars(version)
    )
    done = typeset(text.body, marks, setting)
    pages = {mark.id: page_at(text.body, mark.line) or 1 for mark in marks if is_pdf(version)}
    marked = {mark.id: mark for mark in marks}
    return SetText(source, version, done.html, done.outline, _language(version, text.body), marked, pages)


def is_pdf(version: Row) -> bool:
    return version["file"].lower().endswith(".pdf")


def _escapes_dollars(version: Row) -> bool:
    """Only for HTML. Markdown and plain text are stored as their writers left them."""
    extractor = str(version.get("extractor") or "")
    is_html = "html" in (version.get("content_type") or "") and not version.get("markdown_url")
    return is_html and extractor.isdecimal() and int(extractor) >= _ESCAPES_DOLLARS


def has_original(version: Row) -> bool:
    """Whether the version is a document, whose file is stored as it came."""
    return version["file"] != ledger.text_file(version)


def stored_file(store: Store, version: Row) -> tuple[bytes, str, str]:
    """A version's own file, which for a document is the original: its bytes, name and media type."""
    path, blob = store.layout.source_path(version["file"]), version.get("blob") or ""
    on_disk = path.is_file() and files.digest(path).blob == blob
    data = path.read_bytes() if on_disk else store.history.read_blob(blob)
    if data is None:
        message = f"This copy of the space lacks that version of {version['file']}."
        raise WebspaceError("version_unavailable", message, "Get the space's full history.")
    name = PurePosixPath(version["file"]).name
    return data, name, mimetypes.guess_type(name)[0] or "application/octet-stream"


def _language(version: Row, body: str) -> str:
    """Chinese and Japanese draw some characters differently, and many pages misstate their language."""
    sample = body[:3000]
    if len(re.findall("[\u3040-\u30ff]", sample)) > 20:
        return "ja"
    stated = str(version.get("language") or "")[:20]
    is_han = len(re.findall("[\u4e00-\u9fff]", sample)) > len(sample) / 5
    return "zh" if is_han and not stated.startswith(("zh", "ja", "ko")) else stated
