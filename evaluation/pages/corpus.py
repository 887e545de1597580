"""Reads the labelled pages, and turns each page's label into a label for each of its blocks."""

from __future__ import annotations

import json
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from webspace.extract.tree import PageBlock

TRAINING_SETS = ("wcxb", "articles", "snippets", "mixed", "journals")
# The licence of the Chinese set allows measuring only.
SETS = (*TRAINING_SETS, "chinese")
Page = dict[str, Any]
# Each Chinese or Japanese character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_SHINGLE = 4
# The small set is the only one whose labels are strict about what surrounds an article.
_SET_WEIGHTS = {"wcxb": 1.0, "articles": 4.5, "mixed": 2.0, "journals": 1.0, "briefs": 1.0}
_SNIPPET_WEIGHT = 0.12


def read_pages(folder: Path, sets: Iterable[str]) -> Iterator[Page]:
    for name in sets:
        with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
            yield from ({**json.loads(line), "set": name} for line in lines)


def site_of(page: Page) -> str:
    """The host without its subdomains, so that no site is on both sides of a split."""
    labels = (urlsplit(page["url"] or "").hostname or page["id"]).split(".")
    return ".".join(
        labels[-3:]
        if len(labels) > 2 and labels[-2] in ("co", "com", "org", "ac", "gov", "net")
        else labels[-2:]
    )


def fold_of(site: str, folds: int, salt: str = "") -> int:
    return zlib.crc32((site + salt).encode()) // 7 % folds


def label_blocks(page: Page, blocks: list[PageBlock]) -> tuple[list[float], list[float]]:
    """For each block, how much of it is content, and how much it should count in training."""
    if page["set"] == "snippets":
        return _label_by_snippets(page, blocks)
    wanted = _words(page["text"])
    words = [_words(block.text) for block in blocks]
    labels = _drop_extra_copies(_coverage(words, wanted, page["text"]), words, wanted)
    found = sum(label * len(one) for label, one in zip(labels, words, strict=True))
    if found < 0.4 * len(wanted) or not wanted:
        return labels, [0.0] * len(blocks)
    # A page is scored as a whole, so a word matters more where the content is short.
    scale = _SET_WEIGHTS[page["set"]] / (0.8 * found + 0.2 * sum(map(len, words)) + 50)
    return labels, [scale * (min(len(one), 200) + 1) if one else 0.0 for one in words]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def _coverage(words: list[tuple[str, ...]], wanted: tuple[str, ...], text: str) -> list[float]:
    shingles = {wanted[at : at + _SHINGLE] for at in range(len(wanted))}
    lines = {_words(line) for line in re.split(r"\n|\||: | - ", text)}
    flat = tuple(word for one in words for word in one)
    covered = [False] * len(flat)
    for at in range(len(flat) - _SHINGLE + 1):
        if flat[at : at + _SHINGLE] in shingles:
            covered[at : at + _SHINGLE] = [True] * _SHINGLE
    labels, at = [], 0
    for one in words:
        share = 1.0 if one and one in lines else sum(covered[at : at + len(one)]) / (len(one) or 1)
        labels.append(min(1.0, max(0.0, (share - 0.25) * 2)))
        at += len(one)
    return labels


def _drop_extra_copies(
    labels: list[float], words: list[tuple[str, ...]], wanted: tuple[str, ...]
) -> list[float]:
    """Text that the page has more often than the label belongs to the copies with content around them."""
    copies = Counter(words)
    places = defaultdict(list)
    for index, one in enumerate(words):
        if one and labels[index] > 0.5 and copies[one] > 1:
            places[one].append(index)
    support = [label * min(len(one), 20) / copies[one] ** 2 for label, one in zip(labels, words, strict=True)]
    text = f" {'  '.join(wanted)} "
    for one, indexes in places.items():
        allowed = max(1, text.count(f" {'  '.join(one)} "))
        for index in sorted(indexes, key=lambda at: -sum(support[max(at - 2, 0) : at + 4]))[allowed:]:
            labels[index] = 0.0
    return labels


def _label_by_snippets(page: Page, blocks: list[PageBlock]) -> tuple[list[float], list[float]]:
    texts = ["".join(block.text.split()) for block in blocks]
    labels, weights = [0.0] * len(blocks), [0.0] * len(blocks)
    for key, label in (("without", 0.0), ("with", 1.0)):
        for snippet in page[key]:
            squeezed = "".join(snippet.split())
            holders = [index for index, text in enumerate(texts) if squeezed in text]
            for index in holders if label == 0 or len(holders) == 1 else ():
                labels[index], weights[index] = label, _SNIPPET_WEIGHT / len(holders)
    return labels, weights
