"""Kill every command that writes, with its children, at random moments; then see that nothing is lost.

    python benchmarks/kills.py [--kills 1000] [--seed 1] [--only fetch,tag]

Each run is the real command line, forked from a process that has already imported it. The kill comes after
the command's first write. The pages change from run to run, so most captures replace a version. No repair is
run in between: `check --repair` is killed in a space of its own, so that it cannot hide what a kill did.
Every other space is inside another repository. Left out are `login`, which waits for a person, `embed`, which
needs a model and writes only a cache, and `demo`, which only runs these same commands.
"""

import argparse
import gc
import hashlib
import importlib
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from harness import HTML, Site, article, isolate, paragraphs

import webspace
from spaces import git, rows
from webspace.cli.main import main as command_line

KILLS_PER_SPACE = 125
PAGES = 12
QUOTE = "The harbour office keeps these notes"
#: How often each command is chosen. The slow ones are rare.
WEIGHTS = {
    "fetch": 12,
    "fetch-many": 8,
    "refresh": 8,
    "crawl": 6,
    "search": 4,
    "download": 3,
    "download-source": 6,
    "add": 6,
    "import": 3,
    "audit": 3,
    "cite": 4,
    "edit": 5,
    "tag": 5,
    "remove": 6,
    "find": 3,
    "report": 2,
    "export": 2,
    "request": 2,
    "init": 5,
    "repair": 6,
    "prune": 2,
    "browse": 1,
}
_CHANGES = {"os.rename", "os.remove", "os.mkdir", "sqlite3.connect"}
_FORKS = multiprocessing.get_context("fork")


def child(arguments, folder, output, tell):
    """Run a command in a process group of its own, and say when it is about to write."""
    os.setsid()
    os.chdir(folder)
    for number, path in ((1, output), (2, f"{output}.err")):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    told = []

    def watch(event, details):
        if not told and (event in _CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))):
            # Every command opens the index first. Only `find` does its writing in a database.
            is_write = event != "sqlite3.connect" or arguments[0] == "find"
            if is_write and str(folder) in str(details[0]):
                told.append(True)
                tell.send_bytes(b"writing")

    sys.addaudithook(watch)
    sys.argv = ["webspace", "--json", *map(str, arguments)]
    command_line()


def objects_in(value):
    """Every JSON object in a result, however deep."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


class Trial:
    """One space, the commands that are run on it, and what they reported."""

    def __init__(self, folder, site, rng, usual, nested):
        self.folder, self.site, self.rng, self.usual = folder, site, rng, usual
        folder.mkdir()
        if nested:
            git(folder, "init", "-q")
        self.root, self.damaged = folder / "space", folder / "damaged"
        self.edition = 0
        #: An id, and words that one of its versions or rows must hold.
        self.reported = set()
        self.rows_seen = set()
        self.notes = ""
        site.serve("/page", self.page)
        site.serve("/file.txt", lambda hit: (200, {"Content-Type": "text/plain"}, self.text(hit.path)))
        site.serve("/search", self.results)
        for root in (self.root, self.damaged):
            self.run(["init", root])
            self.run(["fetch", *self.pages(4)], root)

    @property
    def mark(self):
        return f"Edition {self.edition} of {self.folder.name}."

    def pages(self, count):
        return [f"{self.site.base}/page?{number}" for number in self.rng.sample(range(PAGES), count)]

    def text(self, seed):
        return "\n\n".join([self.mark, f"This is {seed}.", *paragraphs(f"{seed}{self.edition}", 4)])

    def page(self, hit):
        links = " ".join(f'<a href="/page?{number}">page {number}</a>' for number in range(PAGES))
        return 200, HTML, article(hit.path, *self.text(hit.path).split("\n\n"), f"See also {links}.")

    def results(self, _):
        hits = [{"url": f"{self.site.base}/page?found{self.edition}-{n}", "title": "A page"} for n in (1, 2)]
        return 200, {"Content-Type": "application/json"}, json.dumps({"results": hits})

    def a_source(self, address=""):
        with webspace.Space.open(self.root) as space:
            return self.rng.choice([s.id for s in space.list() if s.url.startswith(address)])

    def saved(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def arguments(self, name):
        file = f"{self.site.base}/file.txt?{self.rng.randrange(3)}"
        entry = "@misc{{key{0}, title = {{{1}}}, url = {{{2}/page?cited{0}}}}}\n"
        entries = (entry.format(f"{self.edition}x{n}", self.mark, self.site.base) for n in range(2))
        return {
            "fetch": lambda: ["fetch", "--force", *self.pages(1)],
            "fetch-many": lambda: ["fetch", "--force", *self.pages(4)],
            "browse": lambda: ["browse", f"{self.site.base}/page?browsed"],
            "refresh": lambda: ["refresh", *{self.a_source("http") for _ in range(3)}],
            "crawl": lambda: ["crawl", *self.pages(1), "--force", "--max-pages=3"],
            "search": lambda: ["search", self.mark, "--source=web", "--capture=2"],
            "download": lambda: ["download", file, self.root / f"input/{self.edition}.txt"],
            "download-source": lambda: ["download", file, "--section=source"],
            "request": lambda: ["request", file, "--max-chars=200"],
            "add": lambda: ["add", self.saved(f"own{self.rng.randrange(3)}.txt", self.text("my own"))],
            "import": lambda: ["import", self.saved("library.bib", "".join(entries))],
            "audit": lambda: [
                "audit",
                "--fetch",
                "--text",
                f"[{self.mark}]({self.site.base}/page?a{self.edition})",
            ],
            "edit": lambda: ["edit", self.a_source(), "--title", self.mark],
            "tag": lambda: ["tag", self.a_source(), "--note", self.mark],
            "remove": lambda: ["remove", self.a_source()],
            "cite": lambda: [
                "cite",
                self.a_source(f"{self.site.base}/page"),
                QUOTE,
                "--to=notes.md",
                f"--comment={self.mark}",
            ],
            "find": lambda: ["find", "harbour"],
            "report": lambda: ["report"],
            "export": lambda: ["export", "--format=csl-json", "-o", "sources.json"],
            "prune": lambda: ["check", "--prune"],
            "repair": lambda: ["check", "--repair"],
            "init": lambda: ["init", self.folder / f"new{self.edition}"],
        }[name]()

    def run(self, arguments, folder=None, patience=None):
        """Gives the printed results, whether it was killed, and the seconds since its first write."""
        output, (heard, tell) = self.folder / "output", _FORKS.Pipe(duplex=False)
        process = _FORKS.Process(target=child, args=(arguments, folder or self.folder, output, tell))
        process.start()
        tell.close()
        with heard, suppress(EOFError):
            heard.recv_bytes()
        started = perf_counter()
        process.join(patience)
        if process.exitcode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()
        seconds, killed = perf_counter() - started, process.exitcode == -signal.SIGKILL
        printed = [json.loads(line) for line in output.read_bytes().splitlines(True) if line.endswith(b"\n")]
        complaints = Path(f"{output}.err").read_text()
        # `check` may find a write that is not committed yet. All else must work as if nothing had happened.
        may_fail = killed or "--prune" in arguments
        assert may_fail or process.exitcode == 0, (arguments, printed, complaints)
        assert "Traceback" not in complaints, (arguments, complaints)
        return printed, killed, seconds

    def step(self, name):
        """Run one command, and perhaps kill it. Gives whether it was killed."""
        self.edition += 1
        if name == "remove" and len(list((self.root / "source").glob("*.md"))) < 5:
            return False
        if name == "repair":
            self.damage()
        # Some runs are left to finish, so that a kill meets both a tidy space and what the last one left.
        is_spared = name not in self.usual or self.rng.random() < 0.1
        patience = None if is_spared else self.rng.uniform(0, self.usual[name])
        arguments = self.arguments(name)
        folder = {"init": self.folder, "repair": self.damaged}.get(name, self.root)
        printed, killed, seconds = self.run(arguments, folder, patience)
        if not killed:
            self.usual[name] = 0.6 * self.usual.get(name, seconds) + 0.4 * seconds
        self.note_reports(name, arguments, printed)
        if name == "init":
            self.run(arguments)
            self.assert_whole(arguments[1])
            shutil.rmtree(arguments[1])
        return killed

    def damage(self):
        root = self.damaged
        private = root / ".webspace/git"
        history = private if private.exists() else root / ".git"
        paths = [*sorted((root / "source").glob("*.md")), root / "source/index.jsonl"]
        for path in self.rng.sample([*paths, history / "index", history / "HEAD"], 3):
            path.write_bytes(b"")

    def note_reports(self, name, arguments, printed):
        for result in objects_in(printed):
            if result.get("id") and (name in ("tag", "edit") or result.get("status") in ("new", "changed")):
                self.reported.add((result["id"], self.mark))
        lines = (self.root / "source/index.jsonl").read_bytes().splitlines(True)
        self.rows_seen |= {line for line in lines if line.endswith(b"\n")}
        if name == "remove" and printed:
            assert json.loads(lines[-1])["event"] == "removed"
        if name == "cite" and (printed or (self.root / "notes.md").exists()):
            before, self.notes = self.notes, (self.root / "notes.md").read_text()
            assert self.notes.startswith(before)
            assert self.mark in self.notes or (self.notes == before and not printed)
        # A file for the user is whole, or not there.
        written = {"download": arguments[-1], "export": "sources.json", "report": "report.html"}.get(name)
        if written and (printed or (self.root / written).exists()):
            text = (self.root / written).read_text().rstrip()
            assert text.endswith({"export": "]", "report": "</html>"}.get(name, ".")), written

    def assert_whole(self, root):
        """Gives each id's rows and the text of all its versions, as git alone reads them back."""
        with webspace.Space.open(root) as space:
            checked = space.check()
            assert str(checked).endswith("no problems."), checked
            history = ("--git-dir", space.status().history)
        git(root, *history, "fsck", "--no-dangling")
        git(root, *history, "cat-file", "-e", "HEAD:webspace.toml")
        held = {}
        for row in rows(root):
            held[row["id"]] = held.get(row["id"], "") + json.dumps(row)
            for prefix in ("", "twin_"):
                if f"{prefix}blob" in row:
                    text = git(root, *history, "cat-file", "blob", row[f"{prefix}blob"])
                    assert hashlib.sha256(text.encode()).hexdigest() == row[f"{prefix}sha256"]
                    held[row["id"]] += text
        return held

    def finish(self):
        """Make one more ordinary write, which finishes what the last kill left. Gives the counts."""
        self.run(["fetch", f"{self.site.base}/page?last"], self.root)
        self.run(["find", "harbour"], self.root)
        self.run(["check", "--repair"], self.damaged)
        assert len(self.assert_whole(self.damaged)) == 4
        held = self.assert_whole(self.root)
        lines = set((self.root / "source/index.jsonl").read_bytes().splitlines(True))
        lost = sum(mark not in held.get(source_id, "") for source_id, mark in self.reported)
        versions = sum("blob" in row for row in rows(self.root))
        return Counter(
            reported=len(self.reported), lost=lost + len(self.rows_seen - lines), versions=versions
        )


def warm_up(scratch, site):
    """Import and load here, once, what the commands would each spend most of their time on."""
    package = Path(webspace.__file__).parent
    for room in ("ops", "extract", "providers", "text", "cli"):
        for path in (package / room).rglob("[!_]*.py"):
            with suppress(ImportError):  # it needs an extra
                importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    with webspace.Space.create(scratch / "warm") as space:
        space.fetch(site.serve("/warm", article()))
        space.find("harbour")
        space.report()
        space.check()
    gc.freeze()


def main(scratch, kills, weights, rng):
    site, usual, killed, totals = Site(), {}, Counter(), Counter()
    os.environ.update(WEBSPACE_SEARCH_ENGINE="searxng", WEBSPACE_SEARCH_SEARXNG_URL=site.base)
    os.environ.update(WEBSPACE_SEARCH_INTERVAL_SECONDS="0", WEBSPACE_FETCH_LLMS_TXT="0")
    warm_up(scratch, site)
    for number, start in enumerate(range(0, kills, KILLS_PER_SPACE)):
        trial = Trial(scratch / f"trial{number}", site, rng, usual, nested=number % 2)
        while killed.total() < min(kills, start + KILLS_PER_SPACE):
            (name,) = rng.choices(list(weights), list(weights.values()))
            killed[name] += trial.step(name)
        totals += trial.finish()
        print(f"{killed.total()} kills so far", file=sys.stderr)
    print(", ".join(f"{name} {count}" for name, count in killed.most_common()))
    print(
        f"{killed.total()} kills: {totals['lost']} of {totals['reported']} reported results lost; "
        f"{totals['versions']} versions read back"
    )
    return totals["lost"] > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=lambda names: names.split(","), default=list(WEIGHTS))
    options = parser.parse_args()
    # Left in place after a failure, to be looked at.
    scratch = Path(tempfile.mkdtemp(prefix="webspace-kills-")).resolve()
    isolate(scratch)
    chosen = {name: WEIGHTS[name] for name in options.only}
    has_lost = main(scratch, options.kills, chosen, random.Random(options.seed))
    shutil.rmtree(scratch) if not has_lost else print(f"The spaces are in {scratch}.")
    raise SystemExit(has_lost)
