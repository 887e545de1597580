"""Processes, open files and memory over many `browse` calls in one program. Linux only.

python benchmarks/browser_calls.py [--calls 1000]

One call in ten fails, and one in ten opens a popup. Memory is the proportional set size.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

import webspace

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from loopback import HTML, Site, article


def usage():
    own = psutil.Process()
    processes = files = memory = 0
    for child in own.children(recursive=True):
        with suppress(psutil.Error):
            memory += child.memory_full_info().pss
            files += child.num_fds()
            processes += 1
    return (
        f"python: {own.memory_full_info().pss / 1e6:4.0f} MB, {own.num_fds()} files, "
        f"{threading.active_count()} threads | browser: {memory / 1e6:4.0f} MB, {files} files, "
        f"{processes} processes"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    calls = parser.parse_args().calls
    site = Site()
    site.serve("/page", lambda request: (200, HTML, article(f"Page {request.path}")))
    site.serve("/popup", article("Popup", "<script>open('/page')</script>"))
    paths = ["/missing", "/popup", *["/page"] * 8]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WEBSPACE_HOME"] = folder
        settings = {"network.only_allowed_hosts": True}
        with webspace.Space(None, allow_hosts=[site.host], settings=settings) as space:
            start, failed = time.perf_counter(), 0
            for number in range(1, calls + 1):
                try:
                    space.browse(f"{site.base}{paths[number % 10]}?{number}", scroll=0)
                except webspace.WebspaceError as error:
                    failed += error.status != 404
                site.hits.clear()
                if number % 100 == 99:
                    print(f"{number:5} {time.perf_counter() - start:5.0f} s | {usage()}", flush=True)
    print(f"closed        | {usage()}\nunexpected failures: {failed}")


if __name__ == "__main__":
    main()
