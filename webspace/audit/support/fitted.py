"""The two fitted logistic models: of words alone, and of words and meaning. evaluation/support makes them."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Fitted:
    bias: float
    weights: Mapping[str, float]
    #: A claim with a lower chance than this is doubted.
    threshold: float

    def log_odds(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())

    def chance(self, features: Mapping[str, float]) -> float:
        return (1 + math.tanh(self.log_odds(features) / 2)) / 2


@functools.cache
def fitted(name: Literal["words", "meaning"]) -> Fitted:
    return Fitted(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[name])
