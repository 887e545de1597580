"""Citation keys. Papers depend on them, so the same ledger must give the same keys in every release."""

from __future__ import annotations

import re
import string
import unicodedata
from collections import Counter

from webspace.context.works.fields import Fields, first_creator
from webspace.text import dates

MAX_KEY_CHARS = 200

# Everything that would end a key in BibTeX, in RIS or between the braces of pandoc's `@{...}`.
_KEY = re.compile(rf"[^\s,{{}}\\\"#%~=@\x00-\x1f\x7f-\x9f\ud800-\udfff]{{1,{MAX_KEY_CHARS}}}")
_SMALL_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "by", "can", "do", "does", "for", "from", "how", "in", "is", "of"}
    | {
        "on",
        "the",
        "to",
        "what",
        "when",
        "why",
        "with",
        "das",
        "der",
        "die",
        "ein",
        "eine",
        "el",
        "la",
        "le",
        "les",
    }
)
# Letters that Unicode does not take apart into a base letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_MAX_PART_CHARS = 20


def is_key(text: object) -> bool:
    return isinstance(text, str) and bool(_KEY.fullmatch(text))


def id_key(source_id: str) -> str:
    """The key that every source has, such as `ws3f9c2a71b0de`."""
    return "ws" + re.sub(r"[^0-9A-Za-z]", "", source_id)


def readable_key(fields: Fields, site: str) -> str:
    """First author or else the site, year, and the title's first word, as in `lind2021terns`.

    It is ASCII, which classic BibTeX needs. "" if nothing is left of name and title.
    """
    first = first_creator(fields)
    who = (
        "".join(_words(first.get("family", ""))) or _first_word(first.get("literal", "")) or _first_word(site)
    )
    word = _first_word(fields.get("title", ""))
    year = dates.year_of(fields.get("issued", ""))
    return f"{who[:_MAX_PART_CHARS]}{year}{word[:_MAX_PART_CHARS]}" if who or word else ""


class KeyRegister:
    """Who has which key. Two keys may not differ in case alone, since BibTeX would call them one."""

    def __init__(self) -> None:
        self._claims: dict[str, tuple[str, str]] = {}
        self._suffixes_tried: Counter[str] = Counter()

    def owner(self, key: str) -> str | None:
        spelling, owner = self._claims.get(key.casefold(), (None, None))
        return owner if spelling == key else None

    def holder(self, key: str) -> str | None:
        """The owner of this key in any letter case."""
        return self._claims.get(key.casefold(), (None, None))[1]

    def claim(self, key: str, owner: str) -> None:
        """Give the key to `owner`, unless someone else has it."""
        if self.holder(key) in (None, owner):
            self._claims[key.casefold()] = (key, owner)

    def claim_like(self, wanted: str, owner: str) -> str:
        """Give `owner` the key `wanted`, or else the first free one of `wanted` + a, b, ... z, aa."""
        key = wanted
        while self.holder(key) not in (None, owner):
            self._suffixes_tried[wanted] += 1
            key = wanted + _letters(self._suffixes_tried[wanted])
        self.claim(key, owner)
        return key


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_LETTERS))
    return re.findall(r"[a-z0-9]+", re.sub(r"[\u0300-\u036f'’]", "", plain))


def _first_word(text: str) -> str:
    return next((word for word in _words(text) if word not in _SMALL_WORDS and not word.isdigit()), "")


def _letters(number: int) -> str:
    """1 is a, 26 is z, 27 is aa."""
    higher, last = divmod(number - 1, 26)
    return (_letters(higher) if higher else "") + string.ascii_lowercase[last]
