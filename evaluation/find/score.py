"""How often is the answer in what webspace shows? Scored on labelled questions, beside plain BM25.

    python -m evaluation.find.score FOLDER [--set papers] [--every 4] [--save]

FOLDER holds SET.json.xz, with `documents` (`title`, `text`) and `questions` (`question`, `evidence`, and
`document`, an index).

find:  the set's documents are added to one space, and each question is put to `Space.find` as typed.
       It counts if the evidence is in the first 4,000 characters of the printed hits.
focus: `Space.read(document, focus=question, max_chars=1500)`. It counts if the evidence is in the view.
bm25:  the baseline, over passages of 800 bytes that are printed whole, under the same two budgets.

Only letters and digits are compared, so markup neither helps nor hurts.
With WEBSPACE_FIND_MODEL set, the search is also by meaning.
"""

import argparse
import json
import lzma
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import bm25s

import webspace
from evaluation.scores import Score, compare
from evaluation.split import is_set_aside

SETS = ("papers", "claims", "chinese", "japanese", "paraphrases")
FIND_CHARS = 4000
FOCUS_CHARS = 1500
PASSAGE_BYTES = 800
HITS = 30
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"

Record = dict[str, Any]
#: For each question, the printed hits and the focused view.
Views = Iterator[tuple[str, str]]


def bare(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def shows(text: str, question: Record) -> bool:
    return any(bare(evidence) in bare(text) for evidence in question["evidence"])


def webspace_views(documents: list[Record], questions: list[Record]) -> Views:
    with tempfile.TemporaryDirectory() as folder, webspace.Space.create(Path(folder) / "space") as space:
        files = [Path(folder) / f"document-{number}.md" for number in range(len(documents))]
        for file, document in zip(files, documents, strict=True):
            file.write_text(f"# {document['title']}\n\n{document['text']}\n", encoding="utf-8")
        ids = [added.id for added in space.add(files)]
        if os.environ.get("WEBSPACE_FIND_MODEL"):
            space.embed()
        for question in questions:
            hits = "\n".join(map(str, space.find(question["question"], limit=HITS)))
            view = space.read(ids[question["document"]], focus=question["question"], max_chars=FOCUS_CHARS)
            yield hits, view.text


def passages(text: str) -> Iterator[str]:
    passage = ""
    for sentence in re.split(r"(?<=[.!?] )|(?<=[。\uff01\uff1f\n])", text):
        if passage and len((passage + sentence).encode()) > PASSAGE_BYTES:
            yield passage
            passage = ""
        passage += sentence
    yield passage


def terms(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    runs = re.findall(f"[{UNSPACED}]+", text)
    pairs = [run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))]
    return re.findall(rf"[^\W{UNSPACED}]+", text) + pairs


def bm25_views(documents: list[Record], questions: list[Record]) -> Views:
    cut = [(number, passage) for number, one in enumerate(documents) for passage in passages(one["text"])]
    index = bm25s.BM25()
    index.index(
        [terms(f"{documents[number]['title']} {passage}") for number, passage in cut], show_progress=False
    )
    for question in questions:
        ranked = [
            cut[place] for place in (-index.get_scores(terms(question["question"]))).argsort(kind="stable")
        ]
        hits = "\n".join(f"{documents[number]['title'][:80]}\n{passage}" for number, passage in ranked[:HITS])
        view = "\n".join(passage for number, passage in ranked if number == question["document"])
        yield hits, view[:FOCUS_CHARS]


def score_set(folder: Path, name: str, every: int, save: bool) -> None:
    with lzma.open(folder / f"{name}.json.xz", "rt", encoding="utf-8") as file:
        data = json.load(file)
    numbered = [(number, one) for number, one in enumerate(data["questions"]) if one["evidence"]][::every]
    questions = [question for _, question in numbered]
    for searcher, views in (("bm25", bm25_views), ("webspace", webspace_views)):
        scores: dict[str, list[Score]] = {"find": [], "focus": []}
        for (number, question), (hits, view) in zip(
            numbered, views(data["documents"], questions), strict=True
        ):
            title = data["documents"][question["document"]]["title"]
            scores["find"].append(Score(str(number), title, int(shows(hits[:FIND_CHARS], question))))
            scores["focus"].append(Score(str(number), title, int(shows(view, question))))
        for measure, found in scores.items():
            aside = [score.value for score in found if is_set_aside(score.group)]
            overall = mean(score.value for score in found)
            print(f"{name}, {searcher}, {measure}: {overall:.3f}; set aside, {mean(aside):.3f}")
    for measure, found in scores.items():
        compare(f"{measure}-{name}", found, save=save)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", action="append", choices=SETS)
    parser.add_argument("--every", type=int, default=1, help="score only every Nth question")
    parser.add_argument("--save", action="store_true", help="keep these as the last scores")
    options = parser.parse_args()
    for name in options.set or SETS:
        score_set(options.folder, name, options.every, options.save)


if __name__ == "__main__":
    main()
