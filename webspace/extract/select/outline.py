"""The page as nested regions: boxes that hold exactly the same blocks count as one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

from webspace.extract.select.landmarks import furniture
from webspace.extract.tree import HEADINGS, Box, Tree

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = re.compile(r"[^\W\d]+|\d|[©€$£%|»›→…?!@:]")
_DIGITS = re.compile(r"\d+")
_MOST_NAME_WORDS = 16
_OPENING = 160


@lru_cache(maxsize=4096)
def name_words(names: str) -> list[str]:
    return list(dict.fromkeys(map(str.lower, _NAME_WORD.findall(names[:300]))))[:_MOST_NAME_WORDS]


def text_words(text: str) -> list[str]:
    """The distinct words that a block opens with."""
    return list(dict.fromkeys(_WORD.findall(text[:_OPENING].lower())))


class Outline:
    """Regions are numbered in document order. Region 0 is the page, and is its own parent."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.blocks = tree.blocks
        #: Each region's boxes, outermost first.
        self.boxes: list[list[Box]] = [[tree.boxes[0]]]
        self.parent = [0]
        self.of_box = [0]
        for box in tree.boxes[1:]:
            assert box.parent is not None
            outer = self.of_box[box.parent.index]
            if box.start == box.end:
                self.of_box.append(outer)
            elif box.start == box.parent.start and box.end == box.parent.end:
                self.of_box.append(outer)
                self.boxes[outer].append(box)
            else:
                self.of_box.append(len(self.boxes))
                self.boxes.append([box])
                self.parent.append(outer)
        self.spans = [(boxes[0].start, boxes[0].end) for boxes in self.boxes]
        #: For each block, the innermost region around it, and the innermost that holds other blocks too.
        self.home = [self.of_box[block.parent.index] for block in tree.blocks]
        self.group = [self.parent[r] if self.spans[r][1] - self.spans[r][0] == 1 else r for r in self.home]
        self.sizes = [block.size for block in tree.blocks]
        self.unlinked = [block.size - block.linked - block.control for block in tree.blocks]
        self.unlinked_in = unlinked = self.totals(self.unlinked)
        #: Each region's share of the page's unlinked text.
        self.share = [amount / (unlinked[0] or 1) for amount in unlinked]
        marked = furniture(tree)
        #: For each block, whether the markup calls it navigation, a banner, a sidebar or a footer.
        self.furniture = [marked[block.parent.index] for block in tree.blocks]
        self.heading = self._heading_levels()

    def totals(self, values: Iterable[float]) -> list[float]:
        """Sum a value of the blocks over each region."""
        sums: list[float] = [0, *accumulate(values)]
        return [sums[end] - sums[start] for start, end in self.spans]

    def above(self, regions: Sequence[int]) -> list[int]:
        return [self.parent[region] for region in regions]

    def widest_under(self, share: float) -> list[int]:
        """For each block, the outermost region around it with less than this share of the page."""
        widest = [0]
        for region, parent in enumerate(self.parent[1:], 1):
            widest.append(widest[parent] if parent and self.share[parent] < share else region)
        return [widest[region] for region in self.home]

    def region_words(self) -> list[list[str]]:
        """Tags, roles and class words. Those of a wrapper around the whole page say nothing."""
        regions = []
        for boxes, share in zip(self.boxes, self.share, strict=True):
            found: list[str] = []
            for box in boxes[-8:] if share < 0.9 else ():
                found += name_words(box.names)
                if box.tag != "div":
                    found.append(f"<{box.tag}")
                if box.role:
                    found.append(f"={box.role}")
            regions.append(list(dict.fromkeys(found)) if len(boxes) > 1 else found)
        return regions

    def inline_words(self) -> list[list[str]]:
        """Class words of the span or link that a short block starts with."""
        return [
            [f".{word}" for word in name_words(block.runs[0].style.names)]
            if block.runs and block.runs[0].style.names and block.size < 200
            else []
            for block in self.blocks
        ]

    def _heading_levels(self) -> list[int]:
        levels = [0]
        for box in self.tree.boxes[1:]:
            assert box.parent is not None
            is_heading = box.tag in HEADINGS and box.end - box.start < 4
            levels.append(int(box.tag[1]) if is_heading else levels[box.parent.index])
        return [levels[block.parent.index] for block in self.blocks]

    @cached_property
    def paragraphs_in(self) -> list[float]:
        return self.totals(size > 70 for size in self.unlinked)

    @cached_property
    def summaries(self) -> list[int]:
        """For each block, the widest region around it with at most one paragraph, as a teaser has."""
        widest = [0]
        for region, parent in enumerate(self.parent[1:], 1):
            widest.append(widest[parent] if parent and self.paragraphs_in[parent] < 2 else region)
        return [widest[region] for region in self.home]

    @cached_property
    def shape(self) -> list[int]:
        """Regions that one template made get one number: the same tags and classes from the root down."""
        numbers: dict[tuple[int, str, str], int] = {}
        shapes = [0]
        for boxes, parent in zip(self.boxes[1:], self.parent[1:], strict=True):
            first_class = boxes[0].attr("class").lstrip().partition(" ")[0]
            key = (shapes[parent], boxes[0].tag, first_class and _DIGITS.sub("", first_class))
            shapes.append(numbers.setdefault(key, len(numbers) + 1))
        return shapes
