"""Count the planted errors that are flagged, and their true twins that are.

    python -m evaluation.support.planted [--model NAME]

It names no miss, so that planted.toml stays unseen.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from evaluation.support.cases import cases_of, model_answers
from evaluation.support.sets import Labelled
from webspace.audit.support import Judge


def planted() -> list[Labelled]:
    """Each claim's `set` is its kind."""
    sources = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["source"]
    return [
        Labelled(kind, number, kind, text, source["text"], is_supported=text == twin)
        for source in sources
        for number, (kind, twin, error) in enumerate(source["claims"])
        for text in (twin, error)
    ]


def flagged(claims: list[Labelled], model: str | None) -> list[Labelled]:
    weighed = [(claim, support) for claim in claims for support in Judge().weigh_all(cases_of(claim))]
    if model:
        answers = model_answers(model, [support.pair for _, support in weighed if support.pair])
        weighed = [(claim, s.with_meaning(answers[s.pair], model) if s.pair else s) for claim, s in weighed]
    return list(dict.fromkeys(claim for claim, support in weighed if not support.is_found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", help="an entailment model, as audit.model names it")
    claims = planted()
    counts = Counter((claim.set, claim.is_supported) for claim in flagged(claims, parser.parse_args().model))
    for kind, pairs in Counter(claim.set for claim in claims if claim.is_supported).items():
        print(f"{kind}: of {pairs}, {counts[kind, False]} errors and {counts[kind, True]} twins are flagged")


if __name__ == "__main__":
    main()
