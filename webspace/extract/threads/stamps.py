"""The date of a post. An age such as "3 days ago" is never used, since it changes while the post does not."""

from __future__ import annotations

import re
from collections.abc import Iterable

from turbohtml import Element

from webspace.extract.metadata.dates import parse_date
from webspace.extract.tree import PageBlock, collapse_spaces

_PRINTED = re.compile(
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d\b)"
    r"|\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,9}\.?,? \d{4}"
    r"|(?:[A-Z]|\b[a-z])[a-zäéû]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_OF_THE_PROFILE = re.compile(r"(?i)join|regist|since|edit|last|seit|注册|註冊|最后|登録")
_LONGEST_LINE = 150


def date_of_element(element: Element) -> str:
    if printed := _PRINTED.search(collapse_spaces(element.text[:_LONGEST_LINE])):
        return printed[0]
    stated = (element.attr(name) or "" for name in ("datetime", "title", "ts"))
    return next(filter(None, map(parse_date, stated)), "")


def date_among(blocks: Iterable[PageBlock]) -> str:
    """The post's date among the lines around its text, which may also say when its author joined."""
    previous = ""
    for block in blocks:
        label, previous = previous if len(previous) < 20 and not _PRINTED.search(previous) else "", block.text
        if not 0 < block.size < _LONGEST_LINE or _OF_THE_PROFILE.search(f"{label} {block.text[:25]}"):
            continue
        if printed := _PRINTED.search(block.text):
            return printed[0]
        holder = block.parent
        if holder.element is not None and holder.end - holder.start < 4:
            stamps = [holder.element, *holder.element.select("time, [title]")]
            if date := next(filter(None, map(date_of_element, stamps)), ""):
                return date
    return ""
