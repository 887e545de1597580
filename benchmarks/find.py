"""Time the whole `webspace find` process on a small space and a large one.

    python benchmarks/find.py CORPUS_SPACE [--folder DIR]

Both spaces are filled with the texts of CORPUS_SPACE, any space of real pages, repeated as needed.
It fails if a question takes over twice as long in the large space, or if the best passage is not first there.
"""

import argparse
import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import webspace
from webspace import clock, urls
from webspace.store import files, layout, source_file

WEBSPACE = str(Path(sys.executable).with_name("webspace"))
QUESTIONS = [
    "how do I install a python package",
    "What is the best way to make a phone's battery last longer?",
    "How much does it cost to ship a new product to customers in other countries?",
    "xylophonist",
    "battery life",
    '"machine learning"',
    "C++",
    "open-source",
    "price",
]
#: These match nearly every passage, and all matches are ranked. They are timed, but have no limit.
WORST_CASES = [
    "the",
    "Our team has worked for many years to help people find the best information about new products, services"
    " and prices. We use data from customers around the world, and make time every day to read each review.",
]
#: Ten sources get this, so that a rare word matches as often in both spaces.
RARE = "The xylophonist played on."
#: The oldest source is the best answer to a question of common words, which a cap on matches would lose.
BEST = ("Using time", "People use time. Time is what people use, and people use time well.")
COMMON_QUESTION = "how do people use time?"


def fill(root, texts, count):
    """Write the files and the ledger directly: capturing 10,000 pages is not what is measured."""
    webspace.Space.create(root).close()
    with (root / layout.LEDGER).open("wb") as ledger:
        for number, (title, body) in zip(
            range(count), itertools.chain([BEST], itertools.cycle(texts)), strict=False
        ):
            url = f"https://site{number % 200}.example/{number}"
            source_id = urls.source_id(url)
            file = layout.source_name(title, source_id)
            body += f"\n{RARE}\n" if 0 < number <= 10 else ""
            (root / file).write_bytes(source_file.render({"title": title, "url": url}, body))
            row = {"v": 1, "event": "added", "id": source_id, "url": url, "fetched_at": clock.timestamp()}
            row |= {"title": title, "file": file, "tool": "fetch", **vars(files.digest(root / file))}
            ledger.write(files.json_line(row))


def seconds(root, query):
    """The processor time of one search, which other work on the machine disturbs least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([WEBSPACE, "--space", root, "find", query], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def first_search(root):
    """As in a fresh clone, with no index of any kind. This is time on the clock, since it uses all cores."""
    for cache in root.glob(".webspace/*.sqlite"):
        cache.unlink()
    started = time.perf_counter()
    seconds(root, "xylophonist")
    return time.perf_counter() - started


def megabytes(paths):
    return sum(path.stat().st_size for path in paths) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 10_000])
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--folder", type=Path, help="Keep the two spaces here, and use them again.")
    options = parser.parse_args()
    with webspace.Space.open(options.corpus) as corpus:
        entries = [entry for entry in corpus.list() if entry.file.endswith(".md")]
        texts = [(e.title, source_file.parse((corpus.path / e.file).read_bytes()).body) for e in entries]
    with tempfile.TemporaryDirectory() as scratch:
        roots = [(options.folder or Path(scratch)).absolute() / str(size) for size in options.sizes]
        for root, size in zip(roots, options.sizes, strict=True):
            if not root.exists():
                fill(root, texts, size)
                time.sleep(2)
        for root, size in zip(roots, options.sizes, strict=True):
            first = first_search(root)
            text, index = megabytes(root.glob("source/*.md")), megabytes(root.glob(".webspace/passages-*"))
            print(f"{size:,} sources, {text:.0f} MB: first search {first:.1f} s, index {index:.0f} MB")
        with webspace.Space.open(roots[1]) as large_space:
            is_best_first = large_space.find(COMMON_QUESTION)[0].title == BEST[0]
        print(f"The oldest source, which is the best, is {'first' if is_best_first else 'NOT first'}")
        print(f"{'query':50}{options.sizes[0]:>9,}{options.sizes[1]:>9,}   ratio")
        ratios = {}
        for query in QUESTIONS + WORST_CASES:
            # Alternating, so that a busy moment slows both alike.
            runs = [[seconds(root, query) for root in roots] for _ in range(options.runs)]
            small, large = map(statistics.median, zip(*runs, strict=True))
            ratios[query] = large / small
            print(f"{query[:48]:50}{small * 1000:6.0f} ms{large * 1000:6.0f} ms{ratios[query]:8.2f}")
    is_slow = max(ratios[query] for query in QUESTIONS) > 2
    sys.exit(bool(is_slow or not is_best_first))


if __name__ == "__main__":
    main()
