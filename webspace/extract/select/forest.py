"""Gradient-boosted trees, evaluated for all of a page's blocks at once with no numerical library.

Each block is a 16-bit lane of one big integer, so `&` sends every block down a branch in one step
and one multiplication adds a leaf's value to all the blocks that reach it.
"""

from __future__ import annotations

import math
import struct
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat


@dataclass(frozen=True)
class Forest:
    #: Each feature with its sorted thresholds. Tests are numbered through these, in order.
    thresholds: dict[str, list[float]]
    #: All trees in preorder. A branch is `~test`, then the length of its left side; a leaf is its value.
    nodes: list[int]
    roots: list[int]
    #: Log-odds are `offset + sum of leaves / scale`. No sum reaches 2**16.
    offset: float
    scale: float

    def predict(self, columns: Mapping[str, Sequence[float]], count: int) -> list[float]:
        """Each block's chance. A column of one value stands for the whole page."""
        everyone = int.from_bytes(b"\1\0" * count, "little")
        exceeds = self._tests(columns, count, everyone)
        nodes, total = self.nodes, 0
        pending = [(root, everyone) for root in self.roots]
        while pending:
            at, reached = pending.pop()
            while (node := nodes[at]) < 0:
                right = reached & exceeds[~node]
                if right == reached:
                    at += nodes[at + 1]
                elif right:
                    pending.append((at + 2 + nodes[at + 1], right))
                    reached ^= right
                at += 2
            total += reached * node
        sums = struct.unpack(f"<{count}H", total.to_bytes(2 * count, "little"))
        return [1 / (1 + math.exp(-self.offset - value / self.scale)) for value in sums]

    def _tests(self, columns: Mapping[str, Sequence[float]], count: int, everyone: int) -> list[int]:
        """For each test, the lanes whose value is above its threshold."""
        results: list[int] = []
        lanes = bytearray(2 * count)
        for name, thresholds in self.thresholds.items():
            values = columns[name]
            if len(values) == 1:
                passed = bisect_left(thresholds, values[0])
                results += [everyone] * passed + [0] * (len(thresholds) - passed)
                continue
            if type(values[0]) is bool and len(thresholds) == 1:
                lanes[::2] = bytes(map(bool, values))
                results.append(int.from_bytes(lanes, "little"))
                continue
            lanes[::2] = bytes(map(bisect_left, repeat(thresholds), values))
            # A lane holds 255 plus how many thresholds it exceeds, so bit 8 is set while any remain.
            ranks = int.from_bytes(lanes, "little") + 255 * everyone
            for _ in thresholds:
                results.append(ranks >> 8 & everyone)
                ranks -= everyone
        return results
