"""Recognise passages that point to content and hold none: contents, indexes, link lists and references."""

from __future__ import annotations

import re

from webspace.find.passages import LINK_TARGET

_HEADING = re.compile(
    r"(?:[\dA-Z]{1,3}[.)] *)*(?:(?:table of )?contents|index|references|bibliography|works cited|see also"
    r"|literature cited|external links|further reading|related (?:articles|posts)|inhaltsverzeichnis"
    r"|literatur|[参參]考(?:文[献獻]|[资資]料)|目[次录錄]|索引|関連項目|外部(?:リンク|链接|連結)):?",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"\[([^\[\]\n]*+){LINK_TARGET.pattern}")
_ENTRY = re.compile(
    r"\.(?: ?\.){3} ?\d+$"  # Methods .... 12
    r"|,(?<=[a-z)],) \d{1,4}(?:[-–,] ?\d{1,4})*$"  # vacuum, 12, 40-42
    r"|[:,] ?(?:pp\. )?\d+[-–]\d+\."  # Nature 12(3):45-67.
    r"|doi(?::|\.org/) ?10\.",
    re.MULTILINE,
)
_NUMBER_AT_LINE_END = re.compile(r"\n(?:(?<=\d\n)|(?<=\d\.\n))")
_LEAST_ENTRIES = 3


def is_signpost(markdown: str, heading: str) -> bool:
    if _HEADING.fullmatch(heading):
        return True
    # The cells of a table may be links, and its rows still be facts.
    if "\n|" in markdown or "```" in markdown:
        return False
    return _is_mostly_links(markdown) or _is_mostly_entries(markdown)


def _is_mostly_links(markdown: str) -> bool:
    if markdown.count("](") < _LEAST_ENTRIES:
        return False
    pieces = _LABEL.split(markdown)
    linked, unlinked = "".join(pieces[1::2]), "".join(pieces[::2])
    return len(linked) > len(unlinked) - unlinked.count(" ") - unlinked.count("\n")


def _is_mostly_entries(markdown: str) -> bool:
    if len(_NUMBER_AT_LINE_END.findall(markdown)) < _LEAST_ENTRIES:
        return False
    lines = list(filter(None, markdown.split("\n")))
    entries = sum(map(bool, map(_ENTRY.search, lines)))
    return entries >= _LEAST_ENTRIES and 2 * entries >= len(lines)
