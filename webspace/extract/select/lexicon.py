"""Learnt weights for class words and for text words, summed into features."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from webspace.extract.select.columns import Columns, pick, ratios
from webspace.extract.select.outline import Outline

# A word of "post-title", "postTitle" or "RSSFeed".
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_LONGEST_NAMES = 300
_MOST_NAME_WORDS = 16
_MOST_BOXES = 8
# The names of a wrapper around this share of the page's text say nothing about any block.
_WHOLE_PAGE = 0.9
# The class of a span or link says something only about a short block that opens with it.
_LONGEST_LINE = 200
_OPENING_CHARACTERS = 120
_UNKNOWN = repeat(0)
_NO_WORDS: frozenset[str] = frozenset()


class Words(NamedTuple):
    """The words of one page: for each region, and for each block's inline names and text."""

    regions: Sequence[Collection[str]]
    inline: Sequence[Collection[str]]
    text: Sequence[Collection[str]]

    @classmethod
    def of(cls, outline: Outline) -> Words:
        inline = [
            _inline_words(block.runs[0].style.names) if block.runs and block.size < _LONGEST_LINE else ()
            for block in outline.blocks
        ]
        # How a text opens and ends tells a sentence from a label or a price, in any script.
        text = [
            (*text[:_OPENING_CHARACTERS].lower().split(), f"^{text[:2]}", f"{text[-2:]}$")
            for text in outline.texts
        ]
        return cls(_region_words(outline), inline, text)


def _region_words(outline: Outline) -> list[frozenset[str]]:
    """Each region's tags, roles and class words, without those that a region around it has."""
    own, inherited = [_NO_WORDS], [_NO_WORDS]
    # The items of a list all have the same words, so those are worked out once.
    known: dict[tuple[frozenset[str], frozenset[str]], tuple[frozenset[str], frozenset[str]]] = {}
    for region in range(1, len(outline.boxes)):
        found, outer = _NO_WORDS, inherited[outline.parent[region]]
        if outline.share[region] < _WHOLE_PAGE:
            for box in outline.boxes[region][-_MOST_BOXES:]:
                if box not in outline.misnamed:
                    words = _box_words(box.tag, box.role, box.names)
                    found = found | words if found else words
        if (found, outer) not in known:
            known[found, outer] = found - outer, found | outer
        new, every = known[found, outer]
        own.append(new)
        inherited.append(every)
    return own


@lru_cache(maxsize=2048)
def _box_words(tag: str, role: str, names: str) -> frozenset[str]:
    found = _name_words(names)
    if tag != "div":
        found.append(f"<{tag}")
    if role:
        found.append(f"={role}")
    return frozenset(found)


@lru_cache(maxsize=2048)
def _inline_words(names: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in _name_words(names))


def _name_words(names: str) -> list[str]:
    return " ".join(_NAME_WORD.findall(names[:_LONGEST_NAMES])[:_MOST_NAME_WORDS]).lower().split()


class Lexicon(NamedTuple):
    """Positive weights speak for content. Unknown words, such as another language's, weigh nothing.

    The weights are whole numbers, so that a sum does not depend on the order of a set.
    """

    names: dict[str, int]
    text: dict[str, int]

    def features(self, outline: Outline, words: Words) -> Columns:
        own = _scores(self.names, words.regions)
        inherited, worst, best = [0], [0], [0]
        for score, parent in zip(own[1:], outline.parent[1:], strict=True):
            inherited.append(inherited[parent] + score)
            worst.append(score if score < worst[parent] else worst[parent])
            best.append(score if score > best[parent] else best[parent])
        inline = _scores(self.names, words.inline)
        text = _scores(self.text, words.text)
        mean_text = ratios(outline.totals(text), outline.counts)
        # A heading such as "Related articles" also counts against the blocks under it.
        section, latest = [], 0
        for score, level in zip(text, outline.heading, strict=True):
            if level:
                latest = score
            section.append(latest)
        return {
            "names": [inherited[region] + score for region, score in zip(outline.home, inline, strict=True)],
            "own_names": pick(own, outline.home),
            "worst_names": pick(worst, outline.home),
            "best_names": pick(best, outline.home),
            "words": text,
            "heading_words": section,
            "group_words": pick(mean_text, outline.group),
            "part_words": pick(mean_text, outline.part),
        }


def _scores(weights: dict[str, int], lists: Sequence[Collection[str]]) -> list[int]:
    return [sum(map(weights.get, words, _UNKNOWN)) if words else 0 for words in lists]
