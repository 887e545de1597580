"""The date of a post. An age such as "3 days ago" is never used, since it changes while the post does not."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element

from webspace.extract.metadata.dates import parse_date
from webspace.extract.tree import PageBlock, collapse_spaces

PRINTED_DATE = re.compile(
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?"
    # A time may follow a short year with no space, as in "28.09.1912:05".
    r"|\d\d?[-/.]\d\d?[-/.](?:\d{4}(?!:\d)|\d\d\b|\d\d(?=\d\d?:\d))"
    r"|\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,9}\.?,? \d{4}"
    r"|(?:[A-Z]|\b[a-z])[a-zäéû]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_OF_THE_PROFILE = re.compile(r"(?i)join|regist|since|edit|last|seit|注册|註冊|最后|登録")
_LONGEST_LINE = 150


def date_of_element(element: Element) -> str:
    if printed := PRINTED_DATE.search(collapse_spaces(element.text[:_LONGEST_LINE])):
        return printed[0]
    stated = (element.attr(name) or "" for name in ("datetime", "title", "ts"))
    return next(filter(None, map(parse_date, stated)), "")


def date_among(before: list[PageBlock], after: list[PageBlock]) -> str:
    """The date nearest to a post's text. One further up is often the day when its author joined."""
    return next(chain(reversed([*_dates(before)]), _dates(after)), "")


def _dates(lines: list[PageBlock]) -> Iterator[str]:
    previous = ""
    for line in lines:
        # A label such as "Joined" may be a line of its own.
        label = previous if len(previous) < 20 and not PRINTED_DATE.search(previous) else ""
        previous = line.text
        if not 0 < line.size < _LONGEST_LINE or _OF_THE_PROFILE.search(f"{label} {line.text[:25]}"):
            continue
        holder = line.parent
        if printed := PRINTED_DATE.search(line.text):
            yield printed[0]
        elif holder.element is not None and holder.end - holder.start < 4:
            stamps = [holder.element, *holder.element.select("time, [title]")]
            yield from islice(filter(None, map(date_of_element, stamps)), 1)
