"""Scores the engine on sites that its model has not seen, beside trafilatura.

    python benchmarks/extraction/cross_validate.py CORPUS_FOLDER SCORER.py

The scorer is a module with `SCORERS`, which maps each set's name to a function of its pages and
their Markdown, and `engine(name)`, which gives a converter. Needs what train.py needs, and trafilatura.
"""

from __future__ import annotations

import argparse
import json
import logging
import runpy
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from corpus import SETS, TRAINING_SETS, Page, fold_of, read_pages, site_of
from train import make_examples, train

import webspace
from webspace.extract.select import content
from webspace.extract.select.model import Model

FOLDS = 5
Converter = Callable[[str, str | None], str]


def train_folds(pages: list[Page]) -> list[Model]:
    """For each fold, a model that saw none of its sites."""
    examples = [one for page in pages if page["set"] in TRAINING_SETS for one in make_examples(page)]
    return [train([one for one in examples if fold_of(one.site, FOLDS) != fold]) for fold in range(FOLDS)]


def convert_all(pages: list[Page], models: list[Model], engines: dict[str, Converter]) -> None:
    """Engines take turns on each page, so that a busy machine slows all of them alike."""
    for page in pages:
        content.shipped_model = partial(models.__getitem__, fold_of(site_of(page), FOLDS))
        for name, convert in engines.items():
            started = time.process_time()
            page[name] = convert(page["html"], page["url"] or None)
            page[f"{name} seconds"] = time.process_time() - started


def report(pages: list[Page], engines: list[str], scorers: dict[str, Callable]) -> None:
    for set_name in SETS:
        chosen = [page for page in pages if page["set"] == set_name]
        for name in engines:
            figures = scorers[set_name](chosen, [page[name] for page in chosen])
            figures["cpu_ms"] = 1000 * sum(page[f"{name} seconds"] for page in chosen) / len(chosen)
            rounded = {key: round(value, 3) for key, value in figures.items() if value is not None}
            print(set_name, name, json.dumps(rounded))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer")
    arguments = parser.parse_args()
    scorer = runpy.run_path(arguments.scorer)
    engines = {name: scorer["engine"](name) for name in ("webspace", "trafilatura")}
    engines["full"] = lambda html, url: webspace.convert(html, url, engine="full").markdown
    logging.disable(logging.CRITICAL)
    pages = list(read_pages(arguments.corpus, SETS))
    convert_all(pages, train_folds(pages), engines)
    report(pages, list(engines), scorer["SCORERS"])


if __name__ == "__main__":
    main()
