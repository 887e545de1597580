"""A feature is a column with a value for each block. These functions make one column from others."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

#: A column of one value stands for the whole page.
Columns = dict[str, Sequence[float]]


def pick(values: Sequence[float], indexes: Sequence[int]) -> list[float]:
    return [values[index] for index in indexes]


def ratios(parts: Sequence[float], wholes: Sequence[float]) -> list[float]:
    return [part / (whole or 1) for part, whole in zip(parts, wholes, strict=True)]


def window(values: Sequence[float], before: int, after: int) -> list[float]:
    """The sum over each block's neighbours, without the block itself."""
    sums = [0.0] * (before + 1) + list(accumulate(values))
    sums += [sums[-1]] * after
    ends = sums[before + after + 1 :]
    return [end - start - own for start, end, own in zip(sums, ends, values, strict=False)]
