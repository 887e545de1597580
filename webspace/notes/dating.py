"""When a report says that it was written, or that its sources were read."""

from __future__ import annotations

import re
from collections import Counter

from webspace.notes.dialects.dialect import Draft
from webspace.text.dates import find_date, read_date
from webspace.text.markdown import FRONT_MATTER

_DATE_FIELD = re.compile(r"^(?:date|created|published):(.*)", re.MULTILINE | re.IGNORECASE)
_DATE_LINE = re.compile(
    r"(?:date[d]?|written|generated|published|last updated|as of)(?: on)?:? ", re.IGNORECASE
)
_ACCESSED = re.compile(
    r"(?:accessed|retrieved|viewed|acceso|acessado|consulté|Zugriff|abgerufen)\b(.{4,40})", re.I
)
#: A date further down is part of what the report says.
_TITLE_BLOCKS = 4
_LONGEST_DATE_LINE = 50


def date_of(draft: Draft) -> str:
    """`2026`, `2026-05` or `2026-05-03`. Empty if it does not say."""
    front = FRONT_MATTER.match(draft.text)
    if front and (field := _DATE_FIELD.search(front[0])) and (date := read_date(field[1])):
        return date
    for line in (line for block in draft.blocks[:_TITLE_BLOCKS] for line in block.text.split("\n")):
        found = find_date(line) if len(line) <= _LONGEST_DATE_LINE else None
        if found and (_DATE_LINE.match(line) or (found.is_the_whole_text and "-" in found.value)):
            return found.value
    visits = Counter(
        match[1] for entry in draft.references.entries if (match := _ACCESSED.search(entry.text))
    )
    return max((read_date(visit.partition("http")[0]) for visit in visits), default="")
