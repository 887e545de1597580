"""Text, Markdown, JSON and XML files, which are kept as they are."""

from __future__ import annotations

import re
from dataclasses import replace

from webspace.extract.document import Document, author_line
from webspace.extract.files.model import DocumentFile, with_origin
from webspace.terminal import one_line
from webspace.text.dates import read_date
from webspace.text.decoding import read_text

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{1,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"\s*# (.{1,300})\n")
# What the clippers of Obsidian, MarkDownload, Joplin and Omnivore call each field, best first.
_ADDRESS_FIELDS = ("source", "url", "source_url", "source-url", "original_url", "link")
_DATE_FIELDS = ("published", "date_published", "date")


def read(file: DocumentFile) -> Document:
    text = read_text(file.path)
    if not file.name.lower().endswith((".md", ".markdown")):
        return Document(text)
    front_matter = _FRONT_MATTER.match(text)
    heading = _HEADING.match(text, front_matter.end() if front_matter else 0)
    document = Document(text, title=one_line(heading[1]) if heading else "")
    return _as_clipped(document, _fields(front_matter[1])) if front_matter else document


def _as_clipped(document: Document, fields: dict[str, list[str]]) -> Document:
    def values(*names: str) -> list[str]:
        return [value for name in names for value in fields.get(name, ())]

    # Obsidian writes each name as a link to a note: [[Ann Lee]].
    authors = [name.strip("[]") for name in values("author", "authors")]
    document = replace(
        document,
        title=next(iter(values("title")), document.title),
        authors=tuple(authors),
        author=author_line(authors),
        published=next(filter(None, map(read_date, values(*_DATE_FIELDS))), None),
    )
    written = (value.strip("<>") for value in values(*_ADDRESS_FIELDS))
    addresses = (value for value in written if value.lower().startswith("http"))
    return with_origin(document, next(addresses, None), None)


def _fields(front_matter: str) -> dict[str, list[str]]:
    """The fields that hold text or a list of texts. Each is read alone, so that a bad one costs no other."""
    import yaml

    fields = {}
    for entry in re.split(r"\n(?=\w)", front_matter):
        name, _, written = entry.partition(":")
        try:
            value = yaml.load(written, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            value = written
        # Clippers leave a title with a colon unquoted, which YAML takes for a mapping.
        if isinstance(value, dict):
            value = written
        listed = value if isinstance(value, list) else [value]
        fields[name.strip().lower()] = [
            one_line(one) for one in listed if isinstance(one, str) and one.strip()
        ]
    return fields
