"""Score the reading of citations in reports as vendors export them.

    python -m evaluation.exports.score FOLDER [--misses N] [--save]

FOLDER holds exports.jsonl.xz. Each line has `vendor`, `report` (Markdown) and `marks`. A mark has the `line`
that it stands on, the `letters` before it (lower case, with nothing between them) and its `url`.

For each vendor, the score is the share of marks whose sentence is a claim with the mark's address and with no
piece of a link left in its text. The marks were found by script, so a few of Gemini's are really figures.
"""

import argparse
import hashlib
import json
import lzma
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import unquote

import webspace
from evaluation.scores import Score, compare
from evaluation.split import is_set_aside

PIECE_OF_A_LINK = re.compile(r"\]\(|\]\)|%2C")


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def page(url: str) -> str:
    return letters(re.sub(r"[#?].*", "", unquote(url)))


def is_read(mark: dict[str, Any], claim: webspace.Claim) -> bool:
    return (
        claim.line <= mark["line"] <= claim.end_line
        and mark["letters"] in letters(claim.text)
        and page(mark["url"]) in map(page, claim.urls)
        and not PIECE_OF_A_LINK.search(claim.text)
    )


def reports(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each report, with a name that is made from its text."""
    with lzma.open(folder / "exports.jsonl.xz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield hashlib.sha256(row["report"].encode()).hexdigest()[:12], row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--misses", type=int, default=0, help="print this many, of reports that are not set aside"
    )
    parser.add_argument("--save", action="store_true", help="keep these as the last scores")
    options = parser.parse_args()
    everything: dict[str, list[bool]] = defaultdict(list)
    set_aside: dict[str, list[bool]] = defaultdict(list)
    scores, misses = [], []
    with tempfile.TemporaryDirectory() as folder, webspace.Space.create(Path(folder) / "space") as space:
        for name, row in reports(options.folder):
            claims = space.audit(text=row["report"]).claims
            read = [any(is_read(mark, claim) for claim in claims) for mark in row["marks"]]
            everything[row["vendor"]] += read
            if is_set_aside(name):
                set_aside[row["vendor"]] += read
            else:
                misses += [(name, mark) for mark, found in zip(row["marks"], read, strict=True) if not found]
            if read:
                scores.append(Score(f"{row['vendor']}-{name}", name, mean(read)))
    for miss in misses[: options.misses]:
        print("missed:", *miss)
    for title, marks in (("all", everything), ("set aside", set_aside)):
        print(
            f"{title}:",
            ", ".join(f"{v} {mean(read):.3f} of {len(read)}" for v, read in sorted(marks.items())),
        )
    compare("exports", scores, save=options.save)


if __name__ == "__main__":
    main()
