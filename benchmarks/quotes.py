"""Do sentences, copied as a reader sees them, verify, and do altered ones fail?

    python benchmarks/quotes.py SPACE [--sentences 2000] [--live]

SPACE is any space of real pages. Chromium supplies the reader's text, from each source's Markdown, or with
--live from the page's own HTML in logs/raw. It is offline and runs no scripts.
"""

import argparse
import random
import re
import shutil
import sys
import time
from collections import Counter

from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import webspace
from webspace.store.store import Store
from webspace.text.decoding import decode

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PER_SOURCE = 8


def reader_text(page, html):
    # Offline, these could only make the page wait or leave.
    html = re.sub(r"(?i)\b(?:src|srcset|href|http-equiv)(?==[^<>]*>)", r"data-\g<0>", html)
    page.set_content(html, wait_until="domcontentloaded", timeout=120_000)
    return page.evaluate("document.body?.innerText ?? ''")


def sentences_in(text):
    pieces = re.split(r"[\n\t]|(?<=[a-z0-9)][.!?]) (?=[A-Z])|(?<=[。！？])", text)
    return sorted(
        {s.strip() for s in pieces if 40 <= len(s.strip()) <= 400 and len(re.findall(r"\w+", s)) > 5}
    )


def skeleton(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def was_captured(sentence, stored):
    """Whether both its ends are there, about the right way apart. What lies between is the test."""
    bare = skeleton(sentence)
    start = stored.find(bare[:20])
    return start >= 0 and bare[-20:] in stored[start : start + len(bare) + 30]


def alterations(sentence, rng):
    if digits := list(re.finditer(r"[0-9]", sentence)):
        at = rng.choice(digits).start()
        yield "digit", sentence[:at] + str((int(sentence[at]) + rng.randint(1, 9)) % 10) + sentence[at + 1 :]
    words = list(re.finditer(r"\b[^\W\d_]{2,}\b", sentence))
    if len(words) > 3:
        word, other = rng.choice(words), rng.choice(["never", "some", "green", "the", "more"])
        if word[0].lower() != other:
            yield "word changed", sentence[: word.start()] + other + sentence[word.end() :]
        word = rng.choice(words[1:-1])
        yield "word dropped", sentence[: word.start()] + sentence[word.end() :].lstrip()
    if " not " in sentence:
        yield "not dropped", sentence.replace(" not ", " ", 1)


def note(quotes):
    """Block quotes that render as exactly these sentences."""
    escaped = ((re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", quote), url) for quote, url in quotes)
    return "".join(f"> {quote}\n>\n> — [source](<{url}>)\n\n" for quote, url in escaped)


def draw(store, wanted, live, rng):
    sources = sorted((s for s in store.index.sources() if not s.is_file), key=lambda source: source.url)
    rng.shuffle(sources)
    true, altered = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_context(java_script_enabled=False, offline=True).new_page()
        for source in sources:
            text = reader_text(page, MARKDOWN.render(store.text(source).body))
            stored = skeleton(text)
            if live:
                html = decode(store.logs.load_raw(source.current["raw"]) or b"")
                text = reader_text(page, html)
            pool = [s for s in sentences_in(text) if not live or was_captured(s, stored)]
            for sentence in rng.sample(pool, min(len(pool), PER_SOURCE, wanted - len(true))):
                true.append((sentence, source.url))
                # A page may well say the altered thing too, somewhere else.
                fresh = (pair for pair in alterations(sentence, rng) if skeleton(pair[1]) not in stored)
                altered += [(kind, quote, source.url) for kind, quote in fresh]
            if len(true) == wanted:
                break
    return true, altered


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("space")
    parser.add_argument("--sentences", type=int, default=2000)
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with webspace.Space.open(options.space) as space:
        true, altered = draw(Store(space.path), options.sentences, options.live, random.Random(options.seed))
        start = time.perf_counter()
        checked = space.verify(text=note(true))
        seconds = time.perf_counter() - start
        fakes = space.verify(text=note((quote, url) for _, quote, url in altered))
    for citation in checked.citations:
        if citation.status != "ok":
            print(f"MISSED {citation}")
    for citation in fakes.citations:
        if citation.status == "ok":
            print(f"PASSED {citation}")
    ok, pages = checked.counts["ok"], len({url for _, url in true})
    print(
        f"True: {ok:,} of {len(true):,} verify ({ok / len(true):.2%}), from {pages} pages, in {seconds:.1f} s"
    )
    kinds = dict(Counter(kind for kind, _, _ in altered))
    print(f"Altered: {fakes.counts['ok']} of {len(altered):,} verify; {len(fakes.citations):,} seen; {kinds}")
    sys.exit(ok < 0.99 * len(true) or fakes.counts["ok"] > 0)


if __name__ == "__main__":
    main()
