"""Text, Markdown, JSON and XML files, which are kept as they are."""

from __future__ import annotations

import re

from webspace.extract import sniff
from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile
from webspace.terminal import one_line


def read(file: DocumentFile) -> Document:
    text = decode(file.path.read_bytes())
    heading = (
        re.match(r"\s*# (.{1,300})\n", text) if file.name.lower().endswith((".md", ".markdown")) else None
    )
    return Document(markdown=text, title=one_line(heading[1]) if heading else "")


def decode(data: bytes) -> str:
    return sniff.decode(data).replace("\r\n", "\n").replace("\r", "\n")
