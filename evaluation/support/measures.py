"""The figures that say how well a set of claims was judged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import NamedTuple

from sklearn.metrics import roc_auc_score

from evaluation.support.sets import Labelled

BANDS = 5


class Judged(NamedTuple):
    claim: Labelled
    #: That of its worst sentence.
    support: float
    is_flagged: bool
    #: Whether it was told that the source has another figure in the place of its own.
    is_corrected: bool


def by_set(judged: Iterable[Judged]) -> dict[str, list[Judged]]:
    found = defaultdict(list)
    for each in judged:
        found[each.claim.set].append(each)
    return found


def figures_of(judged: Sequence[Judged]) -> dict[str, float]:
    supported = [each for each in judged if each.claim.is_supported]
    false_alarms = mean(each.is_flagged for each in supported)
    caught = mean(each.is_flagged for each in judged if not each.claim.is_supported)
    return {
        "balanced": (caught + 1 - false_alarms) / 2,
        "false alarms": false_alarms,
        "caught": caught,
        "ranked": roc_auc_score([each.claim.is_supported for each in judged], [e.support for e in judged]),
        "corrected": mean(each.is_corrected for each in supported),
    }


def print_figures(title: str, judged: Iterable[Judged]) -> None:
    sets = by_set(judged)
    rows = {f"{name} ({len(each)})": figures_of(each) for name, each in sets.items()}
    columns = list(next(iter(rows.values())))
    rows["mean"] = {column: mean(row[column] for row in rows.values()) for column in columns}
    print(f"\n{title}\n{'':18}", *(f"{column:>12}" for column in columns))
    for name, row in rows.items():
        print(f"{name:18}", *(f"{value:12.3f}" for value in row.values()), flush=True)


def print_calibration(judged: Sequence[Judged], weights: Sequence[float]) -> None:
    """For each fifth of the scale, the mean `support` and the share of claims that are supported."""
    bands = defaultdict(list)
    for each, weight in zip(judged, weights, strict=True):
        bands[min(int(each.support * BANDS), BANDS - 1)].append((each, weight))
    for _, band in sorted(bands.items()):
        total = sum(weight for _, weight in band)
        said = sum(each.support * weight for each, weight in band) / total
        supported = sum(each.claim.is_supported * weight for each, weight in band) / total
        print(f"  at {said:.2f}, {supported:.2f} are supported ({len(band)} claims)")
