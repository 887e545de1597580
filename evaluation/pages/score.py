"""Score extraction on labelled pages, cross-validated by site.

    python -m evaluation.pages.score DATA/corpus [--trafilatura] [--save]

The folder holds NAME.jsonl.xz for each set in corpus.py: a line a page, with `id`, `url`, `html` and its
label, which is `text` and `type`, or `with` and `without`. A page is converted with a model that saw no page
of its site. `lost_half` is the share of pages that kept less than half of their label.
"""

import argparse
import json
import logging
from collections.abc import Sequence
from pathlib import Path

import trafilatura

from evaluation import scores
from evaluation.pages.corpus import SETS, TRAINING_SETS, Page, fold_of, read_pages, site_of
from evaluation.pages.measures import Result, measure, summary
from evaluation.pages.train import make_examples, train
from evaluation.split import is_set_aside
from webspace.extract.convert import convert_with_tree
from webspace.extract.select.model import Model

FOLDS = 5


def train_folds(pages: Sequence[Page]) -> list[Model]:
    """For each fold, a model that saw none of its sites."""
    examples = [one for page in pages if page["set"] in TRAINING_SETS for one in make_examples(page)]
    return [train([one for one in examples if fold_of(one.site, FOLDS) != fold]) for fold in range(FOLDS)]


def by_webspace(page: Page, models: Sequence[Model]) -> Result:
    model = models[fold_of(site_of(page), FOLDS)]
    document, _ = convert_with_tree(page["html"], page["url"] or None, model=model)
    return measure(page, document.markdown)


def by_trafilatura(page: Page) -> Result:
    options = {"output_format": "markdown", "include_links": True, "include_formatting": True}
    return measure(page, trafilatura.extract(page["html"], url=page["url"] or None, **options) or "")


def print_figures(engine: str, results: Sequence[Result]) -> None:
    for name in SETS:
        whole = [result for result in results if result.page["set"] == name]
        aside = [result for result in whole if is_set_aside(site_of(result.page))]
        for part, chosen in (("all", whole), ("set aside", aside)):
            if chosen:
                figures = {key: round(value, 3) for key, value in summary(chosen).items()}
                print(f"{engine}, {name}, {part} ({len(chosen)}):", json.dumps(figures), flush=True)


def score_of(result: Result) -> scores.Score:
    return scores.Score(f"{result.page['set']}/{result.page['id']}", site_of(result.page), result.f1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trafilatura", action="store_true", help="score that too")
    parser.add_argument("--save", action="store_true", help="keep each page's score as its last")
    options = parser.parse_args()
    logging.disable(logging.CRITICAL)
    pages = list(read_pages(options.folder, SETS))
    models = train_folds(pages)
    results = [by_webspace(page, models) for page in pages]
    print_figures("webspace", results)
    if options.trafilatura:
        print_figures("trafilatura", list(map(by_trafilatura, pages)))
    scores.compare("pages", map(score_of, results), save=options.save)


if __name__ == "__main__":
    main()
