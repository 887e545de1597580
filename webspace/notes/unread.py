"""Notice what reading has missed, so that a report never passes on what was skipped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from webspace.notes.dialects.dialect import Draft
from webspace.notes.model import Skipped, cited_address, unlinked
from webspace.results import counted
from webspace.terminal import one_line

_SURELY_A_CITATION = r"""
    \]\((?:https?:|\x01) | \\[a-zA-Z]*cite[a-zA-Z]*[\[{]  # a broken link, a LaTeX command
    | [\ue200-\ue202] | \bturn\d+[a-z]+\d+ | \d†          # a piece of a chat's token
"""
_LIKE_A_MARK = re.compile(
    rf"""(?P<sure>{_SURELY_A_CITATION})
    | (?<=[^\W_]|[.\ %)]) (?:                             # after a word or a stop,
        # a number in any brackets,
        [\[【〔⟦<{{]{{1,2}} (?:[^\W\d]{{1,12}}[:_\#-]?\ ?|[\#^*])? \d{{1,3}}[a-z]? [\]】〕⟧>}}]{{1,2}}
        | \((?i:ref|source|src|cite)\.?:?\ ?\d{{1,3}}\) | [①-⑳]
      ) (?=[.,;。，]|\s*$|\ [A-Z]|\[)                      # and at the end of a clause
    | [a-z]{{4}}[1-9]\d?\.(?=\ [A-Z]|$)                    # Gemini's digits, with no list
    """,
    re.VERBOSE,
)
#: Fewer things that only look like marks are taken for ordinary text.
_MANY = 3


def unjoined_lists(draft: Draft) -> Iterator[Skipped]:
    """Lists of references of which no sentence cites any entry, by a mark or by the same address."""
    cited = {_page(cited_address(link)) for block in draft.prose for link in block.links if link.url}
    listed = sorted(
        (e for e in draft.references.entries if e.list_line), key=lambda entry: entry.list_line or 0
    )
    for line, group in groupby(listed, lambda entry: entry.list_line):
        entries = list(group)
        pages = {_page(cited_address(link)) for entry in entries for link in entry.addresses}
        if draft.references.used.isdisjoint(entries) and cited.isdisjoint(pages):
            message = (
                f"No sentence could be joined to this list of {counted(len(entries), 'reference')}. "
                "Export the report with its links, or cite each source by a link or a number such as [1]."
            )
            yield Skipped("unjoined_references", line or 1, message)


def unread_marks(draft: Draft) -> Iterator[Skipped]:
    # A quoted passage keeps its source's own marks.
    found = [(block, match) for block, match in draft.find(_LIKE_A_MARK) if block.quote_id is None]
    if len(found) < _MANY:
        found = [(block, match) for block, match in found if match["sure"]]
    if found:
        block, first = found[0]
        example = one_line(unlinked(block.text[max(0, first.start() - 20) : first.end() + 10]), 60)
        message = (
            f'{counted(len(found), "mark")} that may cite a source could not be read, as in "{example}". '
            "Export the report with its links, as Word or Markdown."
        )
        yield Skipped("unread_marks", block.line + block.text.count("\n", 0, first.start()), message)


def _page(address: str) -> str:
    return re.split(r"[?#]", address)[0].rstrip("/")
