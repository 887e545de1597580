"""Tell whether two sentences are one claim, or one a rewording of the other."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import unquote

from webspace import urls
from webspace.audit.cited_sources import is_web, shown_address
from webspace.notes.claims import NoteClaim
from webspace.text import identifiers
from webspace.text.folding import UNSPACED, Folded

#: The share of their words, in order, from which one sentence counts as a rewording of another.
_REWORDED = 0.5

_TOKEN = re.compile(
    rf"""
    \d+ (?: [.,:/^-] \d+ )*         # a figure whole, since 3.5, 3-5 and 35 differ
    | [{UNSPACED}]                  # one character of a script that has no spaces
    | [^\W\d_{UNSPACED}]+           # a word
    | \S                            # a mark, which `words_of` may drop
    """,
    re.VERBOSE,
)
#: Formats add and lose these: the edge of a table cell, and the marks of code and of raised text.
_LAYOUT_SYMBOLS = "|`^"
_MAX_WORDS_COMPARED = 300


class Wording(NamedTuple):
    id: str
    text: str
    addresses: list[str]

    @classmethod
    def of(cls, note: NoteClaim) -> Wording:
        return cls(claim_id(note.text, note.urls), note.text, note.urls)


def claim_id(text: str, addresses: Iterable[str]) -> str:
    """Verdicts are stored under this, so it must never change for a claim that has not."""
    words = words_of(urls.without_credentials(text))
    return urls.name_id("\n".join([" ".join(words), *sorted(address_names(addresses))]))


def words_of(text: str) -> list[str]:
    """Its words, figures and signs, without the punctuation and hyphens in which file formats differ."""
    return [token for token in _TOKEN.findall(Folded(text, hyphens=False).key) if _has_meaning(token)]


def address_names(addresses: Iterable[str]) -> set[str]:
    """One spelling of each address."""
    return {_address_name(address) for address in addresses}


def rewordings(new: list[Wording], old: list[Wording]) -> dict[str, str]:
    """For each new claim that is an old one changed, the old one's id. Each old claim is given once.

    The two have an address in common and most of their words, or else all of their words.
    """
    by_key: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
    for wording in old:
        words = words_of(wording.text)
        for key in _keys(words, wording):
            by_key[key].append((wording.id, words))
    pairs = []
    for wording in new if old else ():
        words = words_of(wording.text)
        candidates = dict(each for key in _keys(words, wording) for each in by_key.get(key, ()))
        pairs += [(_likeness(words, others), wording.id, key) for key, others in candidates.items()]
    earlier: dict[str, str] = {}
    taken = set()
    for likeness, new_id, old_id in sorted(pairs, reverse=True):
        if likeness >= _REWORDED and new_id not in earlier and old_id not in taken:
            earlier[new_id] = old_id
            taken.add(old_id)
    return earlier


def _keys(words: list[str], wording: Wording) -> list[str]:
    return [" ".join(words), *address_names(wording.addresses)]


def _likeness(words: list[str], others: list[str]) -> float:
    if len(set(words).intersection(others)) < _REWORDED * min(len(set(words)), len(set(others))):
        return 0.0
    first, second = words[:_MAX_WORDS_COMPARED], others[:_MAX_WORDS_COMPARED]
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _has_meaning(token: str) -> bool:
    if token in _LAYOUT_SYMBOLS:
        return False
    return token in "%‰" or unicodedata.category(token[0])[0] in "LMNS"


def _address_name(address: str) -> str:
    # Word and PDF turn `doi:10.1/x` into a link to doi.org.
    if doi := identifiers.doi_of(address):
        return f"doi:{doi.lower()}"
    if is_web(address):
        return unquote(shown_address(address))
    # The path to a source's file depends on the folder that the note is in.
    return re.sub(r"^.*[/\\](?=source[/\\])", "", address).replace("\\", "/")
