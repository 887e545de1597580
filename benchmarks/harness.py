"""What the benchmarks share: a site of generated pages, and running the installed command."""

import itertools
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from loopback import HTML, Site, article

from spaces import WEBSPACE

_LETTERS = random.Random(0)
_WORDS = ["".join(_LETTERS.choices("eetaoinshrdlucmfwypvbg", k=_LETTERS.randint(2, 9))) for _ in range(5000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def isolate(folder):
    """No user config, and no host but loopback."""
    os.environ["WEBSPACE_HOME"] = str(Path(folder, "home"))
    os.environ["WEBSPACE_NETWORK_ALLOWED_HOSTS"] = "127.0.0.1"
    os.environ["WEBSPACE_NETWORK_ONLY_ALLOWED_HOSTS"] = "1"


def paragraphs(seed, count=10):
    """About 400 bytes each, which compress as prose does."""
    rng = random.Random(seed)
    return [" ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=60)).capitalize() + "." for _ in range(count)]


def generated_site(count=10):
    """Each /page?ANYTHING is an article of its own."""
    site = Site()
    site.serve(
        "/page", lambda hit: (200, HTML, article(f"Page {hit.path[6:]}", *paragraphs(hit.path, count)))
    )
    return site


def new_space(path):
    subprocess.run([WEBSPACE, "init", path], check=True, capture_output=True)
    return path


def seconds(*command, cwd=None):
    started = time.perf_counter()
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)
    return time.perf_counter() - started


@dataclass
class Watched:
    seconds: float
    #: The peak of the process and all its children together, by proportional set size.
    megabytes: float


def watch(*command, output=subprocess.DEVNULL, every=0.2):
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
    while True:
        peak = max(peak, sum(map(memory, [process, *process.children(recursive=True)])))
        try:
            process.wait(every)
        except psutil.TimeoutExpired:
            continue
        return Watched(time.perf_counter() - started, peak / 1e6)


def memory(process):
    try:
        return process.memory_full_info().pss
    except psutil.Error:
        return 0
