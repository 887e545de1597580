"""Recognise a passage that another source has too, as the versions of a manual do."""

from __future__ import annotations

import functools
import itertools
import re

from webspace.find.passages import LINK_TARGET
from webspace.find.ranking import Candidate
from webspace.find.snippets import best_sentence

_LEAST_SHARED = 0.75
_LINK = re.compile(rf"\[[^\[\]\n]*+{LINK_TARGET.pattern}")
_NUMBER = re.compile(r"\d+")
_NEGATIONS = frozenset({"no", "not", "never", "cannot", "不", "没", "未"})


class Likeness:
    """What two passages must share to count as one.

    They need most of their pairs of words, and the same terms of the query. Their best sentences must
    also agree in figures and negations, so that a default that changed between versions is seen.
    """

    def __init__(self, candidate: Candidate, telling: set[str], source_names: str) -> None:
        """A number in `source_names`, the source's title and address, is its version and not a figure."""
        self._words = candidate.words
        position = best_sentence(candidate)
        best = candidate.sentences[position]
        # The numbers in headings and links name sections, which move from version to version.
        stated = "" if best.kind == "heading" else _LINK.sub("", candidate.body[best.start : best.end])
        self._figures = set(_NUMBER.findall(stated))
        self._versions = set(_NUMBER.findall(source_names))
        #: Passages with different keys are never alike.
        self.key = (
            frozenset().union(*(terms & telling for terms in candidate.terms)),
            _NEGATIONS & candidate.terms[position],
        )

    @functools.cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        words = itertools.filterfalse(str.isdigit, itertools.chain([""], *self._words))
        return set(itertools.pairwise(words))

    def is_like(self, other: Likeness) -> bool:
        if self.key != other.key:
            return False
        if (
            self._figures - other._figures - self._versions
            or other._figures - self._figures - other._versions
        ):
            return False
        shared = len(self._pairs & other._pairs)
        return shared >= _LEAST_SHARED * max(len(self._pairs), len(other._pairs))
