"""Claims that people labelled. evaluation/README.md says where each set comes from.

A set is NAME.json.xz, which holds
  documents: a list of {"text": Markdown}
  claims:    a list of {"claim": text, "document": its place in that list, "supported": true or false,
                        "group": a name shared by the claims that must stay in one fold}
"""

import functools
import json
import lzma
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Labelled:
    set: str
    #: Its place in the set's file.
    number: int
    group: str
    text: str
    document: str
    is_supported: bool

    def citing(self, url: str) -> str:
        """The claim as a paragraph of a report."""
        return f"{' '.join(self.text.split())} [source]({url})\n\n"


def names_in(folder: Path) -> list[str]:
    names = sorted(path.name.removesuffix(".json.xz") for path in folder.glob("*.json.xz"))
    if not names:
        raise SystemExit(f"{folder} has no NAME.json.xz files.")
    return names


@functools.cache
def load(folder: Path, name: str, each: int | None = None) -> list[Labelled]:
    """At most `each` claims of each label. A smaller sample is always a part of a larger one."""
    with lzma.open(folder / f"{name}.json.xz", "rt", encoding="utf-8") as file:
        data = json.load(file)
    texts = [document["text"] for document in data["documents"]]
    claims = [
        Labelled(name, number, claim["group"], claim["claim"], texts[claim["document"]], claim["supported"])
        for number, claim in enumerate(data["claims"])
    ]
    random.Random(1).shuffle(claims)
    seen: Counter[bool] = Counter()
    sample = []
    for claim in claims:
        seen[claim.is_supported] += 1
        if each is None or seen[claim.is_supported] <= each:
            sample.append(claim)
    return sample
