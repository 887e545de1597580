"""Text, Markdown, JSON and XML files, which are kept as they are."""

from __future__ import annotations

import re
from pathlib import Path

from turbohtml.detect import detect

from webspace.extract.document import Document
from webspace.extract.files.markup import one_line


def read_text(path: Path, name: str) -> Document:
    text = decode(path.read_bytes())
    heading = re.match(r"\s*# (.{1,300})\n", text) if name.lower().endswith((".md", ".markdown")) else None
    return Document(markdown=text, title=one_line(heading[1]) if heading else "")


def decode(data: bytes) -> str:
    text = data.decode(detect(data).codec or "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
