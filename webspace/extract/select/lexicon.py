"""Learnt weights for class words and for text words, summed into features."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import repeat

from webspace.extract.select.columns import Columns, pick, ratios
from webspace.extract.select.outline import Outline, text_words

_UNKNOWN = repeat(0.0)


@dataclass(frozen=True)
class Words:
    """The words of one page: for each region, and for each block's inline names and text."""

    regions: list[list[str]]
    inline: list[list[str]]
    text: list[list[str]]

    @classmethod
    def of(cls, outline: Outline) -> Words:
        return cls(
            outline.region_words(), outline.inline_words(), [text_words(b.text) for b in outline.blocks]
        )


@dataclass(frozen=True)
class Lexicon:
    """Positive weights speak for content. Unknown words, such as another language's, weigh nothing."""

    names: dict[str, float]
    text: dict[str, float]

    def features(self, outline: Outline, words: Words) -> Columns:
        own = _scores(self.names, words.regions)
        inherited, worst, best = [own[0]], [0.0], [0.0]
        for score, parent in zip(own[1:], outline.parent[1:], strict=True):
            inherited.append(inherited[parent] + score)
            worst.append(score if score < worst[parent] else worst[parent])
            best.append(score if score > best[parent] else best[parent])
        inline = _scores(self.names, words.inline)
        names = [inherited[region] + score for region, score in zip(outline.home, inline, strict=True)]
        text = _scores(self.text, words.text)
        mean_text = ratios(outline.totals(text), [end - start for start, end in outline.spans])
        # A heading such as "Related articles" also counts against the blocks under it.
        section, latest = [], 0.0
        for score, level in zip(text, outline.heading, strict=True):
            latest = score if level else latest
            section.append(latest)
        opening = [text[start] for start, _ in outline.spans]
        part = outline.widest_under(0.1)
        return {
            "names": names,
            "own_names": pick(own, outline.home),
            "group_names": pick(own, outline.group),
            "worst_names": pick(worst, outline.home),
            "best_names": pick(best, outline.home),
            "words": text,
            "heading_words": section,
            "group_words": pick(mean_text, outline.group),
            "parent_words": pick(mean_text, outline.above(outline.group)),
            "part_words": pick(mean_text, part),
            "part_opening_words": pick(opening, part),
        }


def _scores(weights: dict[str, float], lists: list[list[str]]) -> list[float]:
    return [sum(map(weights.get, words, _UNKNOWN)) if words else 0.0 for words in lists]
