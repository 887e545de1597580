"""Takes the more complete reading of a page when the first one looks like a loss.

A lost article is far worse than a kept menu.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from webspace.extract.select.landmarks import is_about_consent, names_comments
from webspace.extract.select.outline import Outline
from webspace.extract.tree import Box, ancestors, words

# A text comes back if it has this many bytes of running prose, this many times what was kept elsewhere,
# and has lost this share of itself.
_MUCH_PROSE = 1000
_TIMES_KEPT = 3
_LOST_SHARE = 0.25
_NEVER_THE_TEXT = words("nav footer dialog navigation contentinfo")
# On an unsure page, blocks come back, likeliest first, until this share of the possible content is kept.
_COVERED_SHARE = 0.85
_LEAST_CHANCE = 0.1


def keep_lost_prose(outline: Outline, keep: list[bool]) -> None:
    """Keeps the page's longest run of paragraphs if it dwarfs all that was kept, whatever box it is in."""
    prose: Counter[int] = Counter()
    lost: Counter[int] = Counter()
    for size, group, is_kept in zip(outline.running, outline.group, keep, strict=True):
        if size:
            prose[group] += size
            lost[group] += 0 if is_kept else size
    kept = sum(compress(outline.unlinked, keep))
    for group, size in prose.most_common():
        kept_elsewhere = kept - (size - lost[group])
        if size < max(_MUCH_PROSE, _TIMES_KEPT * kept_elsewhere) or lost[group] < _LOST_SHARE * size:
            return
        if not any(_is_never_the_text(box, outline) for box in ancestors(outline.boxes[group][-1])):
            start, end = outline.spans[group]
            for index in range(start, end):
                # A share bar or an advert inside the text stays out.
                is_intruder = outline.furniture[index] and outline.group[index] != group
                keep[index] = keep[index] or not is_intruder
            return


def _is_never_the_text(box: Box, outline: Outline) -> bool:
    if box.tag == "body":
        return False
    is_marked = box.tag in _NEVER_THE_TEXT or box.role in _NEVER_THE_TEXT
    return is_marked or names_comments(box) or is_about_consent(box, outline.blocks)


def lowered_bar(outline: Outline, chances: Sequence[float], bar: float) -> float:
    """The bar for a page with no story of its own, such as a shop's or a listing.

    There the model may put most of the text just under the bar. The square root of a chance counts such
    doubtful text for more than the model does.
    """
    possible = sorted(
        (chance, size * chance**0.5)
        for chance, size, is_furniture in zip(chances, outline.sizes, outline.furniture, strict=True)
        if size and (chance > bar or not is_furniture)
    )
    may_be_left = (1 - _COVERED_SHARE) * sum(amount for _, amount in possible)
    highest_left = 0.0
    for chance, amount in possible:
        may_be_left -= amount
        if may_be_left < 0:
            return min(bar, max(_LEAST_CHANCE, min(highest_left, chance - 1e-9)))
        highest_left = chance
    return bar
