"""Train the extractor's model, and write the shipped weights.

    python -m evaluation.pages.train DATA/corpus

The forest learns from scores that a lexicon gave to sites it had not seen, so it trusts them only as far as
they hold on new sites.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from turbohtml import Document

from evaluation.pages.corpus import TRAINING_SETS, Page, fold_of, label_blocks, read_pages, site_of
from webspace.extract.convert import read_page
from webspace.extract.elements.links import Addresses
from webspace.extract.metadata.declared import Declared
from webspace.extract.normalise import normalise
from webspace.extract.select.columns import Columns
from webspace.extract.select.features import block_features
from webspace.extract.select.forest import Forest
from webspace.extract.select.headline import find_headline
from webspace.extract.select.lexicon import Lexicon, Words
from webspace.extract.select.model import WEIGHTS, Model
from webspace.extract.select.outline import Outline
from webspace.extract.tree import HEADINGS, Tree

CREDIT = (
    "Trained on the WCXB dev split (Murrough Foley, CC BY 4.0), Scrapinghub's article-extraction-benchmark "
    "(MIT), Trafilatura's evaluation set (Adrien Barbaresi and contributors, Apache-2.0), the benchmark of "
    "opendatalab/magic-html (Apache-2.0) and the journal pages of Dictation354/paper-fetch-skill (MIT)."
)
INNER_FOLDS = 5
ROWS_PER_PAGE = 160
FEWEST_SITES_PER_WORD = 6
LEAST_WEIGHT = 0.025
ROUNDS = 300
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "num_leaves": 31,
    "extra_trees": True,
    "max_bin": 15,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 50,
    "feature_fraction": 0.3,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


@dataclass
class Table:
    """One row per block."""

    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, columns: Columns) -> Table:
        return cls(list(columns), np.array(np.broadcast_arrays(*columns.values()), dtype=np.float32).T)

    def plus(self, columns: Columns) -> Table:
        more = Table.of(columns)
        return Table(self.names + more.names, np.hstack([self.values, more.values]))


@dataclass
class Example:
    site: str
    outline: Outline
    words: Words
    features: Table
    #: The blocks to learn from, with their labels and weights.
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def make_example(page: Page) -> Example | None:
    document = read_page(page["html"], None)
    return example_of(
        page, document, normalise(document, Addresses(document, page["url"] or None), fold_menus=True)
    )


def make_examples(page: Page) -> list[Example]:
    return [example for example in (make_example(page), make_brief(page)) if example]


def make_brief(page: Page) -> Example | None:
    """Some articles are learnt again, cut to their opening: few labelled ones are as short as news can be."""
    is_article = page["set"] == "articles" or page.get("type", "").startswith("article")
    if not is_article or (page["set"] == "wcxb" and fold_of(page["id"], 3, "brief")):
        return None
    document = read_page(page["html"], None)
    addresses = Addresses(document, page["url"] or None)
    blocks = normalise(document, addresses, fold_menus=True).blocks
    content = [
        block for block, label in zip(blocks, label_blocks(page, blocks)[0], strict=True) if label > 0.5
    ]
    paragraphs = [
        number for number, block in enumerate(content) if block.size > 80 and block.parent.tag not in HEADINGS
    ]
    if len(paragraphs) < 5:
        return None
    end = paragraphs[fold_of(page["id"], 3, "length")] + 1
    opening, rest = content[:end], content[end:]
    first, last = blocks.index(rest[0]), blocks.index(rest[-1])
    for block in blocks[first : last + 1]:
        if block.parent.element is not None and first <= block.parent.start and block.parent.end <= last + 1:
            block.parent.element.extract()
    tree = normalise(document, addresses, fold_menus=True)
    remaining = {block.text for block in tree.blocks}
    text = "\n".join(block.text for block in (*opening, *rest) if block.text in remaining)
    return example_of({**page, "set": "briefs", "text": text}, document, tree)


def example_of(page: Page, document: Document, tree: Tree) -> Example | None:
    if not tree.blocks:
        return None
    outline = Outline(tree)
    declared = Declared(document)
    headline = find_headline(outline, declared.titles)
    features = block_features(outline, headline, document, declared, page["url"] or None)
    labels, weights = map(np.array, label_blocks(page, tree.blocks))
    # Light blocks are sampled and weighted up, which keeps the sum and saves most of the time.
    chance = np.minimum(1, ROWS_PER_PAGE * weights / (weights.sum() or 1))
    rows = np.flatnonzero(np.random.default_rng(len(labels)).random(len(labels)) < chance)
    return Example(
        site_of(page),
        outline,
        Words.of(outline),
        Table.of(features),
        rows,
        labels[rows],
        100 * weights[rows] / chance[rows],
    )


def fit_lexicons(examples: list[Example], subsets: list[np.ndarray]) -> list[Lexicon]:
    """One lexicon for each subset of the examples."""
    owner = np.concatenate([np.full(len(example.rows), number) for number, example in enumerate(examples)])
    labels = np.concatenate([example.labels for example in examples]) > 0.5
    weights = np.concatenate([example.weights for example in examples])
    sites = [example.site for example in examples for _ in example.rows]
    names = (_inherited_names(example, row) for example in examples for row in example.rows)
    text = (list(example.words.text[row]) for example in examples for row in example.rows)
    tables = []
    for lists, strength in ((names, 0.01), (text, 0.02)):
        vocabulary, counts = _count_words(list(lists), sites)
        tables.append([])
        for subset in subsets:
            chosen = subset[owner]
            regression = LogisticRegression(C=strength, max_iter=40, tol=1e-3)
            regression.fit(counts[chosen], labels[chosen], sample_weight=weights[chosen])
            pairs = zip(vocabulary, regression.coef_[0].tolist(), strict=True)
            tables[-1].append(
                {word: round(100 * weight) for word, weight in pairs if abs(weight) >= LEAST_WEIGHT}
            )
    return [Lexicon(*pair) for pair in zip(*tables, strict=True)]


def _inherited_names(example: Example, row: int) -> list[str]:
    found, region = list(example.words.inline[row]), example.outline.home[row]
    while region:
        found += example.words.regions[region]
        region = example.outline.parent[region]
    return found


def _count_words(lists: list[list[str]], sites: list[str]) -> tuple[list[str], sparse.csr_matrix]:
    by_site: dict[str, set[str]] = {}
    for words, site in zip(lists, sites, strict=True):
        by_site.setdefault(site, set()).update(words)
    spread = Counter(word for words in by_site.values() for word in words)
    vocabulary = sorted(word for word, count in spread.items() if count >= FEWEST_SITES_PER_WORD)
    column = {word: number for number, word in enumerate(vocabulary)}
    rows = [[column[word] for word in words if word in column] for words in lists]
    indexes = np.fromiter((number for row in rows for number in row), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return vocabulary, sparse.csr_matrix((np.ones(len(indexes)), indexes, starts), (len(rows), len(column)))


def fit_booster(examples: list[Example], tables: list[Table]) -> lightgbm.Booster:
    chosen = list(zip(examples, tables, strict=True))
    data = lightgbm.Dataset(
        np.vstack([table.values[example.rows] for example, table in chosen]),
        np.concatenate([example.labels for example, _ in chosen]),
        weight=np.concatenate([example.weights for example, _ in chosen]),
        feature_name=tables[0].names,
    )
    return lightgbm.train(BOOSTING, data, ROUNDS)


def train(examples: list[Example]) -> Model:
    examples = [example for example in examples if len(example.rows)]
    folds = np.array([fold_of(example.site, INNER_FOLDS, "inner") for example in examples])
    subsets = [folds != fold for fold in range(INNER_FOLDS + 1)]
    lexicons = fit_lexicons(examples, subsets)
    tables = [with_word_scores(one, lexicons[fold]) for one, fold in zip(examples, folds, strict=True)]
    return Model(lexicons[-1], export(fit_booster(examples, tables)))


def with_word_scores(example: Example, lexicon: Lexicon) -> Table:
    """Some sites lose their words, so that the forest copes with languages that the lexicon lacks."""
    if fold_of(example.site, 6, "foreign") == 0:
        lexicon = Lexicon(lexicon.names, {})
    return example.features.plus(lexicon.features(example.outline, example.words))


def export(booster: lightgbm.Booster) -> Forest:
    names = booster.feature_name()
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    tests = sorted({_test(node) for tree in trees for node in _nodes(tree) if "threshold" in node})
    numbers = {test: number for number, test in enumerate(tests)}
    leaves = [[node["leaf_value"] for node in _nodes(tree) if "leaf_value" in node] for tree in trees]
    scale = (2**16 - 1 - len(trees)) / sum(max(values) - min(values) for values in leaves)

    def flatten(node: dict[str, Any], lowest: float) -> list[int]:
        if "leaf_value" in node:
            return [round((node["leaf_value"] - lowest) * scale)]
        left = flatten(node["left_child"], lowest)
        return [~numbers[_test(node)], len(left), *left, *flatten(node["right_child"], lowest)]

    thresholds: dict[str, list[float]] = {}
    for feature, threshold in tests:
        thresholds.setdefault(names[feature], []).append(threshold)
    nodes: list[int] = []
    roots = []
    for tree, values in zip(trees, leaves, strict=True):
        roots.append(len(nodes))
        nodes += flatten(tree, min(values))
    return Forest(thresholds, nodes, roots, sum(map(min, leaves)), scale)


def _test(node: dict[str, Any]) -> tuple[int, float]:
    return node["split_feature"], float(f"{node['threshold']:.6g}")


def _nodes(node: dict[str, Any]) -> Iterable[dict[str, Any]]:
    yield node
    if "threshold" in node:
        yield from _nodes(node["left_child"])
        yield from _nodes(node["right_child"])


def save(model: Model) -> None:
    data = {"credit": CREDIT, "lexicon": model.lexicon._asdict(), "forest": asdict(model.forest)}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    WEIGHTS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    pages = read_pages(parser.parse_args().corpus, TRAINING_SETS)
    save(train([example for page in pages for example in make_examples(page)]))
    print(f"Wrote {WEIGHTS.name}: {WEIGHTS.stat().st_size:,} bytes")
