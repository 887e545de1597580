"""Scores title, author and date on WCXB's labelled pages, beside trafilatura.

python -m evaluation.pages.metadata DATA/corpus
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from pathlib import Path

import trafilatura

import webspace
from evaluation.pages.corpus import read_pages

FIELDS = ("title", "author", "published")
#: The share of their words that an answer and its label must have in common.
LEAST_OVERLAP = {"title": 0.8, "author": 0.6}


def verdict(field: str, answer: str | None, label: str) -> str:
    if not answer:
        return "missing"
    if field == "published":
        return "right" if answer[:10] == label[:10] else "wrong"
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) - {"and"} for text in (answer, label))
    return "right" if len(ours & theirs) >= LEAST_OVERLAP[field] * len(ours | theirs) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    counts = {(engine, field): Counter() for engine in ("webspace", "trafilatura") for field in FIELDS}
    for page in read_pages(parser.parse_args().corpus, ["wcxb"]):
        ours = webspace.convert(page["html"], page["url"])
        theirs = trafilatura.extract_metadata(page["html"], default_url=page["url"])
        answers = {
            "webspace": (ours.title, ours.author, ours.published),
            "trafilatura": (theirs.title, theirs.author, theirs.date),
        }
        for engine, values in answers.items():
            for field, answer in zip(FIELDS, values, strict=True):
                if page.get(field):
                    counts[engine, field][verdict(field, answer, page[field])] += 1
    for (engine, field), count in counts.items():
        print(
            engine, field, {name: round(number / (count.total() or 1), 3) for name, number in count.items()}
        )


if __name__ == "__main__":
    main()
