"""One version of a source, set for reading, with its cited passages marked."""

from __future__ import annotations

import mimetypes
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from webspace.audit.captured import captured_text
from webspace.errors import WebspaceError
from webspace.review.reading.tracing import Backing, TracedClaim, Tracer
from webspace.review.typeset.marks import Mark, letters
from webspace.review.typeset.page import OutlineEntry, Resolver, typeset
from webspace.store import files, ledger
from webspace.store.ledger import Row, Source
from webspace.store.store import Store

#: The id of the line that a search hit points at.
HIT = "hit"


@dataclass(frozen=True)
class SetText:
    source: Source
    version: Row
    html: str
    outline: list[OutlineEntry]
    language: str
    #: The keys of the backings that are marked in it.
    marked: set[str]


def set_text(
    store: Store,
    tracer: Tracer,
    source: Source,
    version: Row,
    backings: Iterable[tuple[TracedClaim, Backing]] = (),
    *,
    badge: Callable[[TracedClaim], str] | None = None,
    hit_line: int | None = None,
    id_prefix: str = "",
    top_level: int = 2,
    image_buttons: bool = False,
    local_address: Resolver | None = None,
) -> SetText | None:
    """The text as it was captured; None if the version has none, or this copy of the space lacks it.

    `badge` gives the HTML to put after a cited passage. `hit_line` is a line of the file to mark as well.
    `typeset` explains the other options.
    """
    text = captured_text(store, version)
    if text is None:
        return None
    marks = [Mark(HIT, "", hit_line - text.first_line + 1, css_class=HIT)] if hit_line else []
    for traced, backing in backings:
        line = tracer.line_in(version, backing)
        # A line above the text is the title, which the text may or may not start with.
        if line and (line >= text.first_line or letters(backing.text) in letters(text.body[:500])):
            after = badge(traced) if badge else ""
            in_body = max(1, line - text.first_line + 1)
            marks.append(Mark(backing.key, backing.text, in_body, None, traced.claim.status, after))
    done = typeset(
        text.body,
        marks=marks,
        title=version.get("title") or "",
        id_prefix=id_prefix,
        top_level=top_level,
        image_buttons=image_buttons,
        local_address=local_address,
    )
    return SetText(
        source, version, done.html, done.outline, _language(version, text.body), {m.id for m in marks}
    )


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
