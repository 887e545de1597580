"""The speed table: whole processes on loopback, as ratios within one run.

    python benchmarks/speed.py URLS [help cold batch large long history]

URLS is a file that lists at least 1,000 real pages on a loopback server. Needs trafilatura.
"""

import argparse
import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.resources import files as package_files
from pathlib import Path

from harness import WEBSPACE, generated_site, isolate, new_space, paragraphs, seconds, watch

import webspace
from webspace import clock, urls
from webspace.store import files, layout, source_file

TRAFILATURA = str(Path(sys.executable).with_name("trafilatura"))


def medians(runs, *jobs):
    """The jobs take turns, so that a busy moment slows all alike. Each is given the run's number."""
    times = [[job(run) for job in jobs] for run in range(runs)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def compare(name, ours, theirs):
    print(f"{name}: {ours:.3f} s against {theirs:.3f} s, {ours / theirs:.2f}x", flush=True)


def trafilatura(folder):
    settings = (package_files("trafilatura") / "settings.cfg").read_text()
    for old, new in (
        ("SLEEP_TIME = 5.0", "SLEEP_TIME = 0"),
        ("SSRF_PROTECTION = on", "SSRF_PROTECTION = off"),
    ):
        settings = settings.replace(old, new)
    (folder / "trafilatura.cfg").write_text(settings)
    return TRAFILATURA, "--config-file", folder / "trafilatura.cfg", "--markdown", "--links"


def listing(path, addresses):
    path.write_text("\n".join(addresses))
    return path


def help_row(folder, real):
    ours, click = (WEBSPACE, "--help"), (sys.executable, "-c", "import click")
    compare(
        "--help, to import click",
        *medians(40, lambda _: seconds(*ours), lambda _: seconds(*click)),
    )


def cold_row(folder, real):
    def ours(run):
        return seconds(WEBSPACE, "--space", new_space(folder / f"cold-{run}"), "fetch", real[run * 37])

    theirs = trafilatura(folder)
    compare(
        "one fetch, to trafilatura",
        *medians(25, ours, lambda run: seconds(*theirs, "-u", real[run * 37])),
    )


def batch_row(folder, real):
    pages = listing(folder / "300.txt", real[:: len(real) // 300][:300])

    def ours(run):
        return watch(
            WEBSPACE, "--space", new_space(folder / f"batch-{run}"), "fetch", "--from", pages
        ).seconds

    def theirs(run):
        return watch(*trafilatura(folder), "-i", pages, "-o", folder / f"theirs-{run}").seconds

    compare("300 pages, to trafilatura", *medians(3, ours, theirs))
    stored = (len([*folder.glob(pattern)]) for pattern in ("batch-0/source/*.md", "theirs-0/*"))
    print("  files written: {} and {}".format(*stored))


def fill(root, count):
    """Write the files and rows directly, then commit: capturing them is not what is measured."""
    new_space(root)
    with (root / layout.LEDGER).open("wb") as ledger:
        for number in range(count):
            title, url = f"Notes on item {number}", f"https://site{number % 200}.example/notes/{number}"
            file = layout.source_name(title, urls.source_id(url))
            body = "\n\n".join(paragraphs(number))
            (root / file).write_bytes(source_file.render({"title": title, "url": url}, body))
            row = {"v": 1, "event": "added", "id": urls.source_id(url), "url": url}
            row |= {"fetched_at": clock.timestamp(), "title": title, "file": file, "final_url": url}
            row |= {key: hashlib.sha256(f"{key}{number}".encode()).hexdigest() for key in ("raw", "content")}
            ledger.write(files.json_line(row | {"tool": "fetch", **vars(files.digest(root / file))}))
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org", "-c", "gc.auto=0")
    for step in (("add", "source"), ("commit", "-qm", "Fill"), ("repack", "-adq", "--window=0")):
        subprocess.run(["git", *identity, *step], cwd=root, check=True)
    os.sync()
    return root


def large_row(folder, real):
    spaces = [new_space(folder / "empty"), *(fill(folder / str(n), n) for n in (10_000, 100_000))]
    times = [
        [seconds(WEBSPACE, "--space", space, "fetch", real[run * 41]) for space in spaces]
        for run in range(22)
    ]
    print("the first fetch, which builds the index: {1:.1f} s and {2:.1f} s".format(*times[0]))
    # The mean counts the fetches that also pack history.
    for average in (statistics.median, statistics.mean):
        empty, *large = (average(column) for column in zip(*times[1:], strict=True))
        for name, time_taken in zip(("10,000", "100,000"), large, strict=True):
            compare(f"one more fetch into {name}, to an empty space ({average.__name__})", time_taken, empty)


def long_row(folder, real):
    site = generated_site()
    generated = [f"{site.base}/page?{number}" for number in range(5000)]
    real = real[: len(real) // 10 * 10]
    cases = (("generated", generated, "auto"), ("real", real, "never"), ("real", real, "auto"))
    for name, addresses, browser in cases:
        short, long = (
            watch(
                *(WEBSPACE, "--space", new_space(folder / f"{name}-{browser}-{step}"), "fetch"),
                *("--browser", browser, "--from", listing(folder / "list.txt", addresses[::step])),
            )
            for step in (10, 1)
        )
        compare(
            f"{len(addresses):,} {name} pages (browser {browser}), to a tenth", long.seconds, short.seconds
        )
        print(f"  memory: {long.megabytes:.0f} MB against {short.megabytes:.0f} MB")


def history_row(folder, real):
    site = generated_site()
    root, worst, started = new_space(folder / "history"), 0.0, time.perf_counter()
    with webspace.Space.open(root) as space:
        for number in range(1, 2001):
            space.fetch(f"{site.base}/page?{number}")
            if number > 1900:
                text = sum(path.stat().st_size for path in root.glob("source/*.md"))
                history = sum(path.stat().st_size for path in (root / ".git").rglob("*") if path.is_file())
                worst = max(worst, history / text)
    print(
        f"history after 2,000 captures: {history / 1e6:.1f} MB for {text / 1e6:.1f} MB of text, "
        f"{history / text:.2f}x; at worst {worst:.2f}x in the last 100; {time.perf_counter() - started:.0f} s"
    )


ROWS = {
    "help": help_row,
    "cold": cold_row,
    "batch": batch_row,
    "large": large_row,
    "long": long_row,
    "history": history_row,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urls", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    options = parser.parse_args()
    for row in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            isolate(scratch)
            ROWS[row](Path(scratch), options.urls.read_text().split())
