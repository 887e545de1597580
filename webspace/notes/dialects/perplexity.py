"""Perplexity's tags, and the hidden list of sources that it found and did not use."""

from __future__ import annotations

import re

from webspace.notes.dialects.dialect import Dialect, Draft, Example, Marks, with_lines_of
from webspace.notes.model import Link

_HIDDEN = re.compile(
    r"""<(?P<tag>span|div)\s[^<>]{0,200}?display:\s*none[^<>]*>
        (?:[^<]|<(?:/?(?:sup|a)\b[^<>]*)>)*+
        </(?P=tag)>""",
    re.VERBOSE | re.IGNORECASE,
)
_KINDS = """web|page|post|news|video|(?:generated_)?image|screenshot|(?:attached_|code_)?file|attachment
    |memory|conversation_history|code|execute_python|chart"""
_TAG = rf"(?:{_KINDS}):\ ?\d{{1,4}}"
_MARK = re.compile(rf"\[{_TAG}(?:,\ ?(?:{_TAG}|\d{{1,4}}))*\]", re.VERBOSE)
_ADVICE = (
    "Perplexity's mark has no address in this copy. "
    "Use Perplexity's own export, as Markdown or Word, and audit that file."
)


def _marks(draft: Draft) -> Marks:
    found = [
        (block, match.span(), kind or "web", number)
        for block, match in draft.find(_MARK)
        for kind, number in re.findall(r"(?:(\w+): ?)?(\d+)", match[0])
    ]
    # The tags count search results. A list that lacks some of their numbers counts in another way.
    list_agrees = all(number in draft.references for _, _, kind, number in found if kind == "web")
    for block, span, kind, number in found:
        label = f"{kind}:{number}"
        if kind == "web" and list_agrees and label not in draft.references:
            label = number
        yield block, Link(*span, "", label=label, problem=_ADVICE, covers_paragraph=False)


DIALECT = Dialect(
    "Perplexity",
    repair=lambda text: _HIDDEN.sub(lambda hidden: with_lines_of(hidden, ""), text),
    marks=_marks,
    examples=(
        Example(
            'Fish need depth.[^1_1]\n<span style="display:none">[^1_2]</span>\n\n'
            "[^1_1]: https://a.example/1\n\n[^1_2]: https://a.example/2",
            {"Fish need depth.": ["https://a.example/1"]},
        ),
        Example("Sales doubled.[web:1] Oil lost.[video:4][file:7]", {"Sales doubled.": [], "Oil lost.": []}),
        Example(
            "Sales doubled.[web:1] Oil lost.[web:40]\n\nSources\n[1] https://a.example/1",
            {"Sales doubled.": [], "Oil lost.": []},
        ),
    ),
)
