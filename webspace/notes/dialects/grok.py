"""Grok's citation tags. Their ids count the chat's search results, and are in no list."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks, with_lines_of
from webspace.notes.model import Link

_TAG = re.compile(
    r"""\\?<grok[:-](?:render|card)\b(?P<attributes>[^<>]*)>
        (?: (?:\s*\\?<argument\b[^<>]*>(?P<id>[^<>]*?)\\?</argument\\?>)*
            \s*\\?</grok[:-](?:render|card)\\?> )?""",
    re.VERBOSE,
)
_MARK = re.compile(r"\[(grok:\w*)\]")
_ADVICE = (
    "Grok's tag has no address outside the chat. "
    "Ask Grok to write each source as a Markdown link, and audit that answer."
)


def _as_mark(tag: re.Match[str]) -> str:
    """Markdown would drop the tags and leave the id in the sentence. Other cards are pictures."""
    if "citation" not in tag["attributes"]:
        return with_lines_of(tag, "")
    number = re.sub(r"\W", "", tag["id"] or "")
    return with_lines_of(tag, rf"\[grok:{number}\]")


def _marks(draft: Draft) -> Marks:
    for block, match in draft.find(_MARK):
        yield block, Link(*match.span(), "", label=match[1], problem=_ADVICE, covers_paragraph=False)


DIALECT = Dialect(
    "Grok",
    repair=lambda text: _TAG.sub(_as_mark, text),
    marks=_marks,
    examples=(
        Example(
            'The line opens in May.<grok:render card_id="4be1c0" type="render_inline_citation">\n'
            '<argument name="citation_id">3</argument>\n</grok:render> It costs more.[](https://a.example/1)',
            {"The line opens in May.": [], "It costs more.": ["https://a.example/1"]},
        ),
    ),
)
