"""A source file: YAML front matter, a blank line, and the text."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

_FRONT_MATTER = re.compile(r"---\n(?:.+\n){1,50}?---\n\n?")
_FIELD = re.compile(r'^(\w+): ("(?:[^"\\\x00-\x1f]|\\["\\nt])*")$', re.MULTILINE)
# What YAML forbids, or reads as a line break, even between double quotes.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class SourceText:
    #: Everything after the front matter. Offsets count from its start.
    body: str
    #: The line of the file on which `body` starts, from 1.
    first_line: int


def render(fields: Mapping[str, str | None], body: str) -> bytes:
    # A JSON string is a YAML string, and no title can end it or turn into another type.
    lines = (
        f"{key}: {json.dumps(_NOT_YAML.sub(' ', value), ensure_ascii=False)}\n"
        for key, value in fields.items()
        if value
    )
    return f"---\n{''.join(lines)}---\n\n{body}".encode(errors="replace")


def front_matter(data: bytes) -> dict[str, str]:
    """The fields that `render` wrote."""
    head = _FRONT_MATTER.match(data[:100_000].decode(errors="replace"))
    return {key: json.loads(value) for key, value in _FIELD.findall(head[0] if head else "")}


def parse(data: bytes) -> SourceText:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    head = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    return SourceText(text[len(head) :], head.count("\n") + 1)
