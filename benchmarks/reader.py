"""Measure the CPU time that the reader spends on each kind of page, in a large space.

python benchmarks/reader.py [--sources 10000] [--folder DIR]
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import httpx
import psutil
from harness import WEBSPACE, isolate, new_space, paragraphs

from webspace import clock, urls
from webspace.store import files, layout, source_file

#: A page that takes longer than this, after its first time, fails the benchmark.
BUDGET_SECONDS = 0.5


def fill(root, count):
    """Write the files and the ledger directly, since capturing is not what is measured."""
    new_space(root)
    with (root / layout.LEDGER).open("wb") as ledger:
        for number in range(count):
            url, title = f"https://site{number % 200}.example/{number}", f"Page {number}"
            file = layout.source_name(title, source_id := urls.source_id(url))
            text = "\n\n".join(paragraphs(number))
            (root / file).write_bytes(source_file.render({"title": title, "url": url}, text))
            row = {"v": 1, "event": "added", "id": source_id, "url": url, "fetched_at": clock.timestamp()}
            row |= {"title": title, "file": file, "tool": "fetch", **vars(files.digest(root / file))}
            ledger.write(files.json_line(row))
    claims = (
        f"{paragraphs(n)[3][:150]} ([a](https://site{n}.example/{n})).\n\n" for n in range(min(count, 200))
    )
    (root / "notes.md").write_text("".join(claims))


def cpu_seconds(server, address):
    before = sum(server.cpu_times()[:2])
    httpx.get(address, timeout=600).raise_for_status()
    return sum(server.cpu_times()[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sources", type=int, default=10_000)
    parser.add_argument("--folder", type=Path, help="Keep the space here, and use it again.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        root = (options.folder or Path(scratch)).absolute() / str(options.sources)
        if not root.exists():
            fill(root, options.sources)
        words = "+".join(paragraphs(0)[0].split()[:3])
        pages = {
            "library": "",
            "a note with 200 claims": "notes/notes.md",
            "library, filtered": "?site=site7.example&since=2020-01-01&state=cited",
            "search": f"?q={words}",
            "search, filtered": f"?q={words}&state=uncited",
            "a source": f"sources/{urls.source_id('https://site0.example/0')}",
        }
        command = [WEBSPACE, "--space", root, "serve", "--no-open", "--json"]
        with psutil.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                base, worst = json.loads(server.stdout.readline())["url"], 0
                print(f"{'':24}{'first':>10}{'then':>10}")
                for name, path in pages.items():
                    first, *later = (cpu_seconds(server, base + path) for _ in range(6))
                    worst = max(worst, usual := statistics.median(later))
                    print(f"{name:24}{first * 1000:7.0f} ms{usual * 1000:7.0f} ms")
            finally:
                server.terminate()
    raise SystemExit(worst > BUDGET_SECONDS)


if __name__ == "__main__":
    main()
