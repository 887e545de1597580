"""Time the whole `webspace find` process on a small space and a large one.

    python benchmarks/find.py CORPUS_SPACE [--folder DIR]

Both spaces are filled with the texts of CORPUS_SPACE, any space of real pages, repeated as needed.
"""

import argparse
import itertools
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
QUERIES = [
    "xylophonist",
    "battery life",
    '"machine learning"',
    "C++",
    "open-source",
    "price",
    "how do I install a python package",
    "the",
]
#: Ten sources get this, so that a rare word matches as often in both spaces.
RARE = "The xylophonist played on."


def fill(root, texts, count):
    """Write the files and the ledger directly: capturing 10,000 pages is not what is measured."""
    webspace.Space.create(root).close()
    with (root / layout.LEDGER).open("wb") as ledger:
        for number, (title, body) in zip(range(count), itertools.cycle(texts)):
            url = f"https://site{number % 200}.example/{number}"
            source_id = urls.source_id(url)
            file = layout.source_name(title, source_id)
            body += f"\n{RARE}\n" if number < 10 else ""
            (root / file).write_bytes(source_file.render({"title": title, "url": url}, body))
            row = {"v": 1, "event": "added", "id": source_id, "url": url, "fetched_at": clock.timestamp()}
            row |= {"title": title, "file": file, "tool": "fetch", **vars(files.digest(root / file))}
            ledger.write(files.json_line(row))


def seconds(root, query):
    start = time.perf_counter()
    subprocess.run([WEBSPACE, "--space", root, "find", query], check=True, capture_output=True)
    return time.perf_counter() - start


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
            first = seconds(root, QUERIES[0])
            text, index = megabytes(root.glob("source/*.md")), megabytes(root.glob(".webspace/passages-*"))
            print(f"{size:,} sources, {text:.0f} MB: first search {first:.1f} s, index {index:.0f} MB")
        print(f"{'query':36}{options.sizes[0]:>9,}{options.sizes[1]:>9,}   ratio")
        worst = 0
        for query in QUERIES:
            # Alternating, so that a busy moment slows both alike.
            runs = [[seconds(root, query) for root in roots] for _ in range(options.runs)]
            small, large = map(statistics.median, zip(*runs, strict=True))
            worst = max(worst, large / small)
            print(f"{query:36}{small * 1000:6.0f} ms{large * 1000:6.0f} ms{large / small:8.2f}")
    sys.exit(worst > 2)


if __name__ == "__main__":
    main()
