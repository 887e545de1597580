"""Time and peak memory on big and odd pages, each in a process of its own (Linux and macOS)."""

from __future__ import annotations

import resource
import subprocess
import sys
import time

from webspace.extract.convert import convert

SENTENCE = "The river rose in the night, and by morning the lower meadow was under water again. "
PAGES = {
    "5 MB of paragraphs": lambda: "".join(f"<p>{n} {SENTENCE}</p>" for n in range(53_000)),
    "5 MB of marked-up paragraphs": lambda: "".join(
        f"<p><b>{n}</b> {SENTENCE}<a href='/{n}'>more</a></p>" for n in range(41_000)
    ),
    "5 MB of nested divs": lambda: "".join(
        f"<div><div><div>{n} {SENTENCE[:40]}</div></div></div>" for n in range(64_000)
    ),
    "5 MB of unclosed divs": lambda: "".join(f"<div>{n} {SENTENCE[:20]}" for n in range(160_000)),
    "5 MB in one paragraph": lambda: "<p>" + "a_b *c* [d] <i>e</i> " * 240_000,
    "11,000 blocks, by the model": lambda: "".join(
        f"<div><h2>{n}</h2><p>{SENTENCE * 5}</p></div>" for n in range(5_500)
    ),
    "50,000-row table": lambda: (
        "<table><tr><th>a<th>b<th>c<th>d<th>e"
        + "".join(f"<tr><td>{n}<td>north<td>quay<td>7.10<td>yes" for n in range(50_000))
    ),
    "100,000 links in a list": lambda: (
        "<ol>" + "".join(f"<li><a href='p/{n}'>Page {n}</a>" for n in range(100_000))
    ),
    "100,000 links in a line": lambda: "".join(f"<a href='#n{n}' id='n{n}'>{n}</a> " for n in range(100_000)),
    "10,000 footnotes": lambda: (
        "".join(f"<p>Text<sup><a href='#n{n}'>{n}</a></sup>" for n in range(10_000))
        + "<ol>"
        + "".join(f"<li id='n{n}'>Note {n}" for n in range(10_000))
    ),
    "5,000 notes in sentences": lambda: (
        "<p>Text<span class=footnote><sup>1</sup>A note on the text.</span>" * 5_000
    ),
    "5,000 lists of references": lambda: "".join(f"<h2>Notes</h2><p>{n} {SENTENCE}" for n in range(5_000)),
    "a thread of 5,000 posts": lambda: "".join(
        f"<div class=post><p><a href='/u/{n}'>u{n}</a> 2024-05-12<div class=text>{SENTENCE}</div></div>"
        for n in range(5_000)
    ),
    "20,000 code blocks": lambda: "<pre>a\nb</pre><p hidden>c</p><code>d\ne</code>" * 20_000,
    "lists 10,000 deep": lambda: "<ul><li>item" * 10_000,
    "tables 10,000 deep": lambda: "<table><tr><td>cell<td>" * 10_000,
    "spans of a billion": lambda: (
        "<table><tr><th>a<th>b" + "<tr><td colspan=1000000000 rowspan=1000000000>x<td>y" * 10_000
    ),
}


def measure(name: str) -> None:
    page = f"<h1>Report</h1>{PAGES[name]()}".encode()
    started = time.process_time()
    markdown = convert(page, "https://example.org/").markdown
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{name:30} {len(page) / 1e6:4.1f} MB in {len(markdown) / 1e6:4.1f} MB out "
        f"{seconds:5.1f} s {peak:5.0f} MB"
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1])
    else:
        for page_name in PAGES:
            subprocess.run([sys.executable, __file__, page_name], check=True)
