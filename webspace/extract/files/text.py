"""Text, Markdown, JSON and XML files, which are kept as they are."""

from __future__ import annotations

import re

from webspace.extract.document import Document
from webspace.extract.files.model import DocumentFile
from webspace.terminal import one_line
from webspace.text.decoding import read_text


def read(file: DocumentFile) -> Document:
    text = read_text(file.path)
    heading = (
        re.match(r"\s*# (.{1,300})\n", text) if file.name.lower().endswith((".md", ".markdown")) else None
    )
    return Document(markdown=text, title=one_line(heading[1]) if heading else "")
