"""Crawl a Sphinx site from loopback, and compare what was stored with its files.

python benchmarks/crawl_docs.py /usr/share/doc/python3.11/html
"""

import functools
import json
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import turbohtml

requested = []


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        requested.append(self.path)
        super().do_GET()

    def log_message(self, *_):
        pass


def crawl(space, base):
    requested.clear()
    started, cpu = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [sys.executable, "-m", "webspace", "crawl", base, "--json", "--allow-host", "127.0.0.1"]
    pages = list(map(json.loads, subprocess.run(command, cwd=space, capture_output=True).stdout.splitlines()))
    cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - cpu
    print(dict(Counter(page["status"] for page in pages)), end=", ")
    print(f"{len(requested)} requests, {time.monotonic() - started:.0f} s, {cpu:.0f} s of CPU")
    return pages


def words(text):
    return Counter(re.findall(r"[^\W_]+", text))


def squeezed(text):
    return "".join(re.sub(r"(?m)^[ >]+", "", text).split())


def main(root):
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}/"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "webspace", "init", folder], check=True, capture_output=True)
        pages = crawl(folder, base)
        crawl(folder, base)
        stored = {
            page["url"].removeprefix(base) or "index.html": Path(folder, page["file"]).read_text()
            for page in pages
            if page["file"]
        }
    files = {str(path.relative_to(root)) for path in root.rglob("*.html")}
    print(f"{len(files & set(stored))} of {len(files)} HTML files; missed:", sorted(files - set(stored)))
    totals, shares = Counter(), []
    for name in files & set(stored):
        body = turbohtml.parse((root / name).read_text()).select_one("div.body")
        wanted = words(" ".join(body.strings))
        kept = (wanted & words(re.sub(r"\]\([^)]*\)", " ", stored[name]))).total()
        code, flat = [squeezed(block.text) for block in body.select("pre")], squeezed(stored[name])
        totals.update(words=wanted.total(), kept=kept, code=len(code), whole=sum(c in flat for c in code))
        shares.append((round(kept / max(wanted.total(), 1), 2), name))
    print(f"{totals['kept'] / totals['words']:.1%} of words; worst pages:", sorted(shares)[:5])
    print(f"{totals['whole']} of {totals['code']} code blocks whole")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
