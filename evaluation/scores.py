"""The last score of each item, so that a change shows which items it made worse."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from evaluation.split import is_set_aside

FOLDER = Path(__file__).parent / "last_scores"
DIGITS = 3


@dataclass(frozen=True)
class Score:
    item: str
    #: The site or document that the item belongs to. It decides whether the item is set aside.
    group: str
    #: Higher is better.
    value: float


def compare(name: str, scores: Iterable[Score], *, save: bool = False, folder: Path = FOLDER) -> None:
    """Print what changed since the scores saved under `name`. With `save`, these take their place.

    Items that are set aside are counted and never named, so that nobody tunes to them.
    """
    path = folder / f"{name}.tsv"
    last = _read(path)
    now = [Score(score.item, score.group, round(score.value, DIGITS)) for score in scores]
    known = [score for score in now if score.item in last]
    better = [score for score in known if score.value > last[score.item]]
    worse = [score for score in known if score.value < last[score.item]]
    print(f"{name}: {len(better)} better, {len(worse)} worse, {len(now) - len(known)} new, of {len(now)}")
    for score in sorted(worse, key=lambda score: score.value - last[score.item]):
        if not is_set_aside(score.group):
            print(f"  {score.item}: {last[score.item]} -> {score.value}")
    if save:
        # A run on a sample keeps the scores of the other items.
        _write(path, last | {score.item: score.value for score in now})


def _read(path: Path) -> dict[str, float]:
    if not path.exists():
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        return {item: float(value) for item, value in csv.reader(file, delimiter="\t")}


def _write(path: Path, values: dict[str, float]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(sorted(values.items()))
