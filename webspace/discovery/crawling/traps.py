"""Detect link traps, which never run out of addresses: calendars, session ids, ever deeper paths."""

from __future__ import annotations

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

from webspace.extract.blocked import prose
from webspace.text.dates import ENGLISH_MONTHS, MONTHS

_MAX_SEGMENTS = 20
_MAX_REPEATS = 3
_MAX_URL_CHARS = 2000
_MAX_PARAMETERS = 8
# After this many repeats that were linked from other repeats, links on repeats are no longer followed.
_PATIENCE = 50
_SAME_TEXT_COST = 5
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERED = re.compile(r"\b[a-z-]{0,40}+\d[a-z\d-]*")
_CALENDAR_WORDS = re.compile(
    "|".join(
        (*ENGLISH_MONTHS, *MONTHS, "sept", "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?")
    )
)


def looks_endless(url: str) -> bool:
    parts = urlsplit(url)
    segments = Counter(filter(None, parts.path.split("/")))
    return (
        len(url) > _MAX_URL_CHARS
        or segments.total() > _MAX_SEGMENTS
        or any(count > _MAX_REPEATS for name, count in segments.items() if not name.isdecimal())
        or parts.query.count("&") >= _MAX_PARAMETERS
    )


class Repeats:
    """A page repeats another if they differ only in numbers, dates, links and their own addresses.

    Real sites have repeats too, but link to them from ordinary pages. In a trap, repeats link to repeats.
    """

    def __init__(self) -> None:
        self._wordings: set[int] = set()
        self._texts: set[int] = set()
        self.patience = _PATIENCE

    def is_repeat(self, url: str, markdown: str, came_from_repeat: bool) -> bool:
        text = prose(markdown).casefold()
        words = {*_WORD.findall(_NUMBERED.sub(" ", text))} - {*_WORD.findall(unquote(url).casefold())}
        wording = hash(frozenset(word for word in words if not _CALENDAR_WORDS.fullmatch(word)))
        repeats = wording in self._wordings
        if repeats and came_from_repeat:
            self.patience -= _SAME_TEXT_COST if hash(text) in self._texts else 1
        self._wordings.add(wording)
        self._texts.add(hash(text))
        return repeats
