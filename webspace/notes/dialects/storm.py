"""STORM writes numbers in brackets, and keeps their addresses in a file beside the article."""

from __future__ import annotations

import json
from collections.abc import Iterator

from webspace.errors import WebspaceError
from webspace.notes.dialects.dialect import Dialect, Draft, Example
from webspace.notes.model import Link
from webspace.notes.references.entries import Entry

_FILE = "url_to_info.json"


def _entries(draft: Draft) -> Iterator[Entry]:
    if draft.path is None or draft.references.has_numbers or not draft.path.with_name(_FILE).is_file():
        return
    try:
        record = json.loads(draft.library.bibliography.read_file(draft.path.with_name(_FILE)))
        numbers = dict(record["url_to_unified_index"])
    except (WebspaceError, ValueError, KeyError, TypeError, RecursionError):
        draft.skip_file(
            f"{_FILE} cannot be read as STORM's list of addresses. Copy it from STORM's output again."
        )
        return
    for url, number in numbers.items():
        yield Entry([str(number)], str(url), [Link(0, 0, str(url))])


DIALECT = Dialect(
    "STORM",
    entries=_entries,
    examples=(
        Example(
            "# summary\n\nIt was finished in 1911[1]. It carried coal[2][3].",
            {
                "It was finished in 1911.": ["https://a.example/b"],
                "It carried coal.": ["https://a.example/a"],
            },
            files={_FILE: '{"url_to_unified_index": {"https://a.example/a": 2, "https://a.example/b": 1}}'},
        ),
    ),
)
