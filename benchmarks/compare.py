"""Time and memory of this version against another one, the two taking turns.

    python benchmarks/compare.py CORPUS_FOLDER OTHER_PYTHON [cold extraction batch]

CORPUS_FOLDER has wcxb.jsonl.xz, as described in evaluation/README.md. OTHER_PYTHON is the interpreter of an
environment that has the other version, and its `webspace` command beside it.
"""

import argparse
import json
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Site, isolate, watch

COLD_FETCHES = 25
BATCH_PAGES = 300
BATCH_RUNS = 3

# Converts each page that it is sent, and answers with the CPU time so far and its peak memory in bytes.
CONVERTER = """
import json, resource, sys, time, webspace
spent = 0.0
for line in sys.stdin:
    html, url = json.loads(line)
    started = time.process_time()
    webspace.convert(html, url)
    spent += time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(spent, peak, flush=True)
"""


def read_pages(corpus):
    with lzma.open(corpus / "wcxb.jsonl.xz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def serve(corpus, step, count):
    site = Site()
    pages = (page for number, page in enumerate(read_pages(corpus)) if number % step == 0)
    return [site.serve(f"/{page['id']}", page["html"]) for page in pages][:count]


def fetch_command(python, folder):
    """The start of a command that fetches into a new space."""
    program, space = Path(python).with_name("webspace"), Path(tempfile.mkdtemp(dir=folder), "space")
    subprocess.run([program, "init", space], check=True, capture_output=True)
    return [program, "--space", space, "fetch"]


def in_turns(pythons, rounds, measure):
    """Each version's median of every figure that `measure` gives. Neither version always goes first."""
    figures = [[], []]
    for number in range(rounds):
        for side in (number % 2, 1 - number % 2):
            figures[side].append(measure(pythons[side], number))
    return [[statistics.median(column) for column in zip(*rows, strict=True)] for rows in figures]


def report(name, units, ours, theirs):
    for unit, one, other in zip(units, ours, theirs, strict=True):
        print(f"{name}, {unit}: {one:.3f} against {other:.3f}, {one / other:.2f}x", flush=True)


def cold_row(corpus, pythons, folder):
    addresses = serve(corpus, 37, COLD_FETCHES)

    def measure(python, number):
        command = [*fetch_command(python, folder), "--browser", "never", addresses[number]]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, addresses[number]
        return time.perf_counter() - started, usage.ru_utime + usage.ru_stime

    def memory(python, number):
        return [watch(*fetch_command(python, folder), addresses[number], every=0.01).megabytes]

    in_turns(pythons, 1, measure)  # compiles the modules
    report("one cold fetch", ("s", "s of CPU"), *in_turns(pythons, COLD_FETCHES, measure))
    report("one cold fetch", ("MB",), *in_turns(pythons, 5, memory))


def extraction_row(corpus, pythons, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1, "cwd": folder}
    converters = [subprocess.Popen([python, "-c", CONVERTER], **pipes) for python in pythons]
    figures = [None, None]
    for number, page in enumerate(read_pages(corpus), 1):
        for side in (number % 2, 1 - number % 2):
            print(json.dumps([page["html"], page["url"]]), file=converters[side].stdin)
            spent, peak = map(float, converters[side].stdout.readline().split())
            figures[side] = 1000 * spent / number, peak / 1e6
    for converter in converters:
        converter.communicate()
    report("extraction", ("ms of CPU a page", "MB"), *figures)


def batch_row(corpus, pythons, folder):
    listing = folder / "pages.txt"
    listing.write_text("\n".join(serve(corpus, 4, BATCH_PAGES)))

    def measure(python, _):
        watched = watch(*fetch_command(python, folder), "--from", listing)
        return watched.seconds, watched.megabytes

    report(f"{BATCH_PAGES} pages", ("s", "MB"), *in_turns(pythons, BATCH_RUNS, measure))


ROWS = {"cold": cold_row, "extraction": extraction_row, "batch": batch_row}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("other_python")
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        # An installed package has its modules compiled, whatever this shell says.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        for row in options.rows:
            ROWS[row](options.corpus, [sys.executable, options.other_python], Path(scratch))
