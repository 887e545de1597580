"""Score the reading of PDFs against their right Markdown, beside pdf-inspector.

    python -m evaluation.pdfs.score FOLDER [--save]

FOLDER holds NAME.pdf and NAME.md for each document.

order:     how alike the words of the output and of the label are, as sequences.
tables:    F1 of pairs of neighbouring cells, on pages that have a table.
headings:  F1 of the headings' words, on pages that have one.
overall:   the mean of those three.
quotable:  the share of the label's sentences that stand in the output word for word.
invented:  the share of pages without a table on which the output has one.
"""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

import lxml.html
import pdf_inspector
from markdown_it import MarkdownIt
from rapidfuzz.distance import Indel

import webspace
from evaluation.scores import Score, compare
from evaluation.split import is_set_aside

MARKDOWN = MarkdownIt("commonmark").enable("table")
SHORTEST_QUOTABLE_WORDS = 10

#: Each measure's values. All but `quotable` have one for a page.
Measures = dict[str, list[float]]


def read_with_webspace(path: Path) -> str:
    with webspace.Space(None) as space:
        try:
            return space.read(str(path), all=True).text
        except webspace.WebspaceError:
            return ""


def read_with_pdf_inspector(path: Path) -> str:
    return pdf_inspector.process_pdf(str(path)).markdown or ""


def words(text: str) -> tuple[str, ...]:
    unhyphenated = re.sub(r"(?<=\w)-\s*(?=\w)", "", text)
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", unhyphenated).lower()))


def tree_of(markdown: str) -> lxml.html.HtmlElement:
    html = MARKDOWN.render(re.sub(r"<!--.*?-->", "", markdown))
    spaced = re.sub(r"(</t[dh]>|<br\s*/?>)", r" \1", html)
    return lxml.html.fromstring(f"<div>{spaced}</div>")


def grid_of(table: lxml.html.HtmlElement) -> dict[tuple[int, int], tuple[str, ...]]:
    grid: dict[tuple[int, int], tuple[str, ...]] = {}
    for y, row in enumerate(table.iter("tr")):
        x = 0
        for cell in row.iter("td", "th"):
            while (y, x) in grid:
                x += 1
            for down in range(int(cell.get("rowspan", 1))):
                for right in range(int(cell.get("colspan", 1))):
                    grid[y + down, x + right] = words(cell.text_content())
    return grid


def neighbours(tree: lxml.html.HtmlElement) -> Counter[Any]:
    pairs: Counter[Any] = Counter()
    for grid in map(grid_of, tree.iter("table")):
        for (y, x), cell in grid.items():
            for way, other in (("right", grid.get((y, x + 1))), ("down", grid.get((y + 1, x)))):
                if cell and other and cell != other:
                    pairs[way, cell, other] += 1
    return pairs


def heading_words(tree: lxml.html.HtmlElement) -> Counter[str]:
    headings = tree.iter("h1", "h2", "h3", "h4", "h5", "h6")
    return Counter(word for heading in headings for word in words(heading.text_content()))


def f1(got: Counter[Any], wanted: Counter[Any]) -> float:
    return 2 * (got & wanted).total() / (got.total() + wanted.total())


def measure(output: str, label: str) -> Measures:
    got, wanted = tree_of(output), tree_of(label)
    text = words(got.text_content())
    scores = {"order": Indel.normalized_similarity(text, words(wanted.text_content()))}
    if cells := neighbours(wanted):
        scores["tables"] = f1(neighbours(got), cells)
    if headings := heading_words(wanted):
        scores["headings"] = f1(heading_words(got), headings)
    scores["overall"] = mean(scores.values())
    if not cells:
        scores["invented"] = bool(neighbours(got))
    sentences = [
        words(sentence)
        for paragraph in wanted.iter("p")
        for sentence in re.split(r"(?<=[.!?])\s", paragraph.text_content())
    ]
    quotable = [
        float(" ".join(one) in " ".join(text)) for one in sentences if len(one) >= SHORTEST_QUOTABLE_WORDS
    ]
    return {name: [value] for name, value in scores.items()} | {"quotable": quotable}


def means(pages: Iterable[Measures]) -> dict[str, float]:
    pooled: Measures = defaultdict(list)
    for page in pages:
        for name, values in page.items():
            pooled[name] += values
    return {name: round(mean(values), 3) for name, values in sorted(pooled.items()) if values}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--save", action="store_true", help="keep these as the last scores")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.pdf"))
    for name, read in (("pdf-inspector", read_with_pdf_inspector), ("webspace", read_with_webspace)):
        pages = {path.stem: measure(read(path), path.with_suffix(".md").read_text("utf-8")) for path in paths}
        print(f"{name}, all:", means(pages.values()))
        print(f"{name}, set aside:", means(page for stem, page in pages.items() if is_set_aside(stem)))
    compare(
        "pdfs", [Score(stem, stem, page["overall"][0]) for stem, page in pages.items()], save=options.save
    )


if __name__ == "__main__":
    main()
