"""Find the entry that a mark means: by its label, or by its authors and year."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from webspace.notes.references.entries import RAISED, Entry


def name_words(name: str) -> list[str]:
    """Without case or accents, so that Müller and MULLER are one name."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W\d_]+", "".join(char for char in letters if not unicodedata.combining(char)))


class References:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        #: By label, and by whether that is raised.
        self._labelled: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda entry: entry.line):
            for label in entry.labels:
                self._labelled[label, entry.bracket == RAISED].append(entry)
        self.has_numbers = any(label.isdecimal() for label, _ in self._labelled)
        #: The entries that some mark has been joined to.
        self.used: set[Entry] = set()

    @cached_property
    def has_authors(self) -> bool:
        """Whether there is a list that is ordered by author."""
        return any(
            not entry.labels and entry.reference.authors and entry.reference.year for entry in self.entries
        )

    def __contains__(self, label: str) -> bool:
        return (label, False) in self._labelled or (label, True) in self._labelled

    def labelled(self, label: str, line: int, *, is_raised: bool = False) -> Entry | None:
        """Sections may each have a list that starts at 1, so a mark takes the first entry below its line."""
        # A PDF may have both a footnote 1 and a reference [1].
        found = self._labelled.get((label, is_raised)) or self._labelled.get((label, not is_raised))
        if not found:
            return None
        entry = found[min(bisect_left(found, line, key=lambda entry: entry.line), len(found) - 1)]
        return None if label.isdecimal() and self._is_of_another_section(entry, line) else entry

    def _is_of_another_section(self, entry: Entry, line: int) -> bool:
        """Where lists differ on their number 1, only the first list below a mark is its own."""
        firsts = self._labelled.get(("1", entry.bracket == RAISED), [])
        below = bisect_left(firsts, line, key=lambda first: first.line)
        if len(firsts) < 2 or below == len(firsts) - 1:
            return len(firsts) > 1 and entry.line < line
        start = min(below, len(firsts) - 2)
        pair = firsts[start : start + 2]
        one, other = ({link.url for link in first.addresses} for first in pair)
        is_own = line <= entry.line < pair[1].line
        return bool(one and other) and one != other and not is_own

    def by_authors(self, names: Sequence[str], year: str, *, has_more: bool = False) -> list[Entry]:
        """The entries that "(names, year)" may mean. `has_more` stands for "et al."."""
        cited = [name_words(name) for name in names]
        if not cited or not all(cited):
            return []
        year = "".join(year.split())
        found = [
            entry
            for entry in self._by_first_author.get((cited[0][-1], year[:4]), ())
            if _has_authors(entry, cited)
        ]
        # Where a list has 2021a and 2021b, the letter decides. A bibliography has no such letters.
        if any(entry.reference.year[4:5].isalpha() for entry in found) and year[4:5].isalpha():
            found = [entry for entry in found if entry.reference.year == year]
        alike = [entry for entry in found if _has_as_many(entry, len(cited), has_more)]
        distinct = {tuple(link.url for link in entry.addresses) or entry: entry for entry in alike or found}
        return list(distinct.values())

    @cached_property
    def _by_first_author(self) -> dict[tuple[str, str], list[Entry]]:
        index = defaultdict(list)
        for entry in self.entries:
            reference = entry.reference
            if reference.authors and reference.year:
                for word in _called(reference.authors[0]):
                    index[word, reference.year.replace(" ", "")[:4]].append(entry)
        return index


def _called(author: str) -> set[str]:
    """The words by which a text may name an author. "WHO" stands for the World Health Organization."""
    initials = "".join(word[0] for word in author.split() if word[0].isupper())
    return {*name_words(author), *([initials.lower()] if len(initials) > 1 else [])}


def _has_authors(entry: Entry, cited: list[list[str]]) -> bool:
    authors = entry.reference.authors
    # "Food and Agriculture Organization" is cut at its "and" in both places.
    others = {word for author in authors for word in name_words(author)}
    return set(cited[0]) <= _called(authors[0]) and all(set(words) <= others for words in cited[1:])


def _has_as_many(entry: Entry, count: int, has_more: bool) -> bool:
    authors = len(entry.reference.authors)
    if has_more:
        return authors > count + 1 or "et al" in entry.reference.text
    return authors == count and "et al" not in entry.reference.text
