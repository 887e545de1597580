"""The page as nested regions: boxes that hold exactly the same blocks count as one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate

from webspace.extract.select.landmarks import furniture, running_prose
from webspace.extract.tree import HEADINGS, Box, Tree

_DIGITS = re.compile(r"\d+")
# A part is a region of about the size of a sidebar or a section.
_SHARE_OF_PART = 0.1
# An unclosed heading swallows what follows it. One of more blocks than this is not taken for a heading.
_MOST_BLOCKS_IN_HEADING = 3
_SHORTEST_SUMMARY = 70


@lru_cache(maxsize=2048)
def first_class(classes: str) -> str:
    """Without its digits, which tell the copies of one template apart."""
    return _DIGITS.sub("", classes.lstrip().partition(" ")[0])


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
        self.counts = [end - start for start, end in self.spans]
        #: For each block, the innermost region around it, and the innermost that holds other blocks too.
        self.home = [self.of_box[block.parent.index] for block in tree.blocks]
        self.group = [self.parent[region] if self.counts[region] == 1 else region for region in self.home]
        self.texts = [block.text for block in tree.blocks]
        self.sizes = [block.size for block in tree.blocks]
        self.linked = [block.linked for block in tree.blocks]
        self.sizes_in = self.totals(self.sizes)
        self.unlinked = [block.size - block.linked - block.control for block in tree.blocks]
        self.unlinked_in = unlinked = self.totals(self.unlinked)
        #: Each region's share of the page's unlinked text.
        self.share = [amount / (unlinked[0] or 1) for amount in unlinked]
        #: For each block, its bytes if it is one of several paragraphs in a row.
        self.running = running_prose(tree.blocks)
        marked, self.misnamed = furniture(tree, self.running)
        #: For each block, whether the markup calls it navigation, a banner, a sidebar or a footer.
        self.furniture = [marked[block.parent.index] for block in tree.blocks]
        self.heading = self._heading_levels()

    def totals(self, values: Iterable[float]) -> list[float]:
        """Sum a value of the blocks over each region."""
        sums: list[float] = [0, *accumulate(values)]
        return [sums[end] - sums[start] for start, end in self.spans]

    def widest_under(self, share: float) -> list[int]:
        """For each block, the outermost region around it with less than this share of the page."""
        widest = [0]
        for region, parent in enumerate(self.parent[1:], 1):
            widest.append(widest[parent] if parent and self.share[parent] < share else region)
        return [widest[region] for region in self.home]

    def _heading_levels(self) -> list[int]:
        levels = [0]
        for box in self.tree.boxes[1:]:
            assert box.parent is not None
            is_heading = box.tag in HEADINGS and box.end - box.start <= _MOST_BLOCKS_IN_HEADING
            levels.append(int(box.tag[1]) if is_heading else levels[box.parent.index])
        return [levels[block.parent.index] for block in self.blocks]

    @cached_property
    def part(self) -> list[int]:
        return self.widest_under(_SHARE_OF_PART)

    @cached_property
    def paragraphs_in(self) -> list[float]:
        return self.totals(size > _SHORTEST_SUMMARY for size in self.unlinked)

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
            key = (shapes[parent], boxes[0].tag, first_class(boxes[0].classes))
            shapes.append(numbers.setdefault(key, len(numbers) + 1))
        return shapes
