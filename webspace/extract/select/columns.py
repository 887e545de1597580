"""A feature is a column with a value for each block. These functions make one column from others."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from webspace.extract.select.outline import Outline

Columns = dict[str, Sequence[float]]


def pick(values: Sequence[float], indexes: Sequence[int]) -> list[float]:
    return [values[index] for index in indexes]


def ratios(parts: Sequence[float], wholes: Sequence[float]) -> list[float]:
    return [part / (whole or 1) for part, whole in zip(parts, wholes, strict=True)]


def window(values: Sequence[float], before: int, after: int) -> list[float]:
    """The sum over each block's neighbours, without the block itself."""
    sums = [0.0] * (before + 1) + list(accumulate(values))
    sums += [sums[-1]] * after
    return [
        end - start - own for start, end, own in zip(sums, sums[before + after + 1 :], values, strict=False)
    ]


def nearness(outline: Outline, name: str, span: tuple[int, int]) -> Columns:
    """Each block's distance from the given blocks: up the tree to a common region, and along the page."""
    first, last = span
    holds = [start <= first and last <= end for start, end in outline.spans]
    meeting, depth = [0], [0]
    for region, parent in enumerate(outline.parent[1:], 1):
        meeting.append(region if holds[region] else meeting[parent])
        depth.append(depth[parent] + 1)
    deepest = max(pick(depth, meeting))
    met = [meeting[region] for region in outline.home]
    return {
        f"{name}_climb": [deepest - depth[region] for region in met],
        f"{name}_shared": pick(outline.share, met),
        f"{name}_offset": [*range(-first, 0), *[0] * (last - first), *range(1, len(met) - last + 1)],
    }
