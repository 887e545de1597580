"""Cut up the formats in which each line starts with a tag, and an untagged line continues the last."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from webspace.terminal import printable

# Web of Science ends each record with it.
_END_TAG = "ER"


@dataclass
class Record:
    #: Where it starts, from 1.
    line: int | None
    #: Each tag with its lines, in the order written.
    fields: list[tuple[str, list[str]]] = field(default_factory=list)

    def every(self, *tags: str) -> list[str]:
        """The values of these tags in the order written, each with its lines joined."""
        return [" ".join(lines).strip() for tag, lines in self.fields if tag in tags and any(lines)]

    def first(self, *tags: str) -> str:
        """The value of the first of these tags that the record has."""
        return next((value for tag in tags for value in self.every(tag)), "")

    def lines(self, *tags: str) -> list[str]:
        return [line for tag, lines in self.fields if tag in tags for line in lines if line]


def records(file: TextIO, tag_pattern: re.Pattern[str], first_tag: str) -> Iterator[Record]:
    """A record ends where `first_tag` comes a second time, or at the empty line before that tag's block.

    `tag_pattern` matches the start of a line, and its first group is the tag.
    """
    record, has_first_tag, follows_gap = Record(None), False, False
    # The line and the index of the first field after an empty line.
    block: tuple[int, int] | None = None
    for number, written in enumerate(file, 1):
        # Text that was copied from a web page has no-break spaces.
        line = printable(written).replace("\xa0", " ")
        tag = tag_pattern.match(line)
        if tag and follows_gap and has_first_tag:
            block = number, len(record.fields)
        if tag and tag[1] == _END_TAG:
            block = None
        if tag and has_first_tag and tag[1] == first_tag:
            start, cut = block or (number, len(record.fields))
            yield Record(record.line, record.fields[:cut])
            record, block = Record(start, record.fields[cut:]), None
        if tag:
            record.line = record.line or number
            record.fields.append((tag[1], [line[tag.end() :].strip()]))
            has_first_tag = has_first_tag or tag[1] == first_tag
        elif record.fields and line.strip() and not line.startswith("```"):
            record.fields[-1][1].append(line.strip())
        follows_gap = not line.strip()
    if record.fields:
        yield record
