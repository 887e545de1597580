"""The trained model: a lexicon and a forest that give each block its chance of being content."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from webspace.extract.select.columns import Columns
from webspace.extract.select.forest import Forest
from webspace.extract.select.lexicon import Lexicon, Words
from webspace.extract.select.outline import Outline

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    forest: Forest

    def predict(self, outline: Outline, features: Columns) -> list[float]:
        columns = features | self.lexicon.features(outline, Words.of(outline))
        return self.forest.predict(columns, len(outline.blocks))


@cache
def shipped_model() -> Model:
    data = json.loads(WEIGHTS.read_bytes())
    return Model(Lexicon(**data["lexicon"]), Forest(**data["forest"]))
