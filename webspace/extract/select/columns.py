"""A feature is a column with a value for each block. These functions make one column from others."""

from __future__ import annotations

from collections.abc import Sequence

#: A column of one value stands for the whole page.
Columns = dict[str, Sequence[float]]


def pick(values: Sequence[float], indexes: Sequence[int]) -> list[float]:
    return [values[index] for index in indexes]


def ratios(parts: Sequence[float], wholes: Sequence[float]) -> list[float]:
    return [part / (whole or 1) for part, whole in zip(parts, wholes, strict=True)]
