"""Random operations on a real space, against a dictionary. MODEL_SEEDS=100 makes a longer run."""

import os
import random
import shutil
from pathlib import Path

import pytest
from fake_clock import FakeClock
from loopback import article

import webspace
from spaces import git, rows
from webspace.store import objects

STEPS = 60


class Machine:
    def __init__(self, space, site, seed, clock):
        self.space, self.site, self.random, self.clock = space, site, random.Random(seed), clock
        #: Every text that each URL has stored, oldest first.
        self.versions = {}
        self.present = set()
        self.tags = {}

    def capture(self, url, counts=True):
        text = f"At {url} the fare is {self.random.randrange(3)} euros."
        self.site.serve(url.removeprefix(self.site.base), article("Fares", text))
        expected = (
            "new" if url not in self.present else "same" if self.versions[url][-1] == text else "changed"
        )
        before = counts and (len(rows(self.space.path)), len(self.space.log()))
        assert self.space.fetch(url, force=True).status == expected
        if expected == "same":
            assert not counts or (len(rows(self.space.path)), len(self.space.log())) == before
        else:
            self.versions.setdefault(url, []).append(text)
            self.present.add(url)

    def fail(self, url):
        body, status = self.random.choice([("no", 500), ("<title>Just a moment...</title>Wait", 200)])
        self.site.serve(url.removeprefix(self.site.base), body, status)
        assert self.space.fetch_many([url], force=True)[0].failed

    def remove(self, url):
        if url in self.present:
            self.space.remove(url)
            self.present.remove(url)

    def tag(self, url):
        if url in self.present:
            add, drop = self.random.sample("abc", 2)
            self.space.tag(url, [add], remove=[drop])
            self.tags[url] = (self.tags.get(url, set()) | {add}) - {drop}

    def lose_caches(self, _):
        shutil.rmtree(self.space.path / ".webspace", ignore_errors=True)

    def reopen(self, _):
        self.space.close()
        self.space = webspace.Space.open(self.space.path)

    def reorder_ledger(self, _):
        path = self.space.path / "source/index.jsonl"
        lines = path.read_bytes().splitlines(keepends=True)
        self.random.shuffle(lines)
        path.write_bytes(b"".join(lines))
        git(self.space.path, "commit", "-qam", "Reorder, as a merge would", "--allow-empty")

    def damage_and_repair(self, url):
        if url in self.present:
            path = self.space.path / self.space.read(url).file
            path.unlink() if self.random.random() < 0.5 else path.write_text("scribbled")
            assert self.space.check(repair=True).ok

    def cut(self, path):
        """Empty a file, or cut it short at any byte. An object may have been packed, and have no file."""
        if not path.exists():
            return
        path.chmod(0o644)
        os.truncate(path, self.random.choice([0, self.random.randrange(path.stat().st_size + 1)]))

    def cut_ledger_and_write(self, url):
        self.cut(self.space.path / "source/index.jsonl")
        self.capture(url, counts=False)
        self.space.check(repair=True)  # takes out a torn line, if there is one
        assert self.space.check().problems == []

    def cut_a_cache(self, _):
        self.space.close()
        if found := sorted(filter(Path.is_file, self.space.path.glob(".webspace/*"))):
            self.cut(self.random.choice(found))
        self.space = webspace.Space.open(self.space.path)

    def cut_current_object_and_write(self, url):
        if url in self.present:
            blob = self.space.log(url)[0].blob
            self.cut(objects.loose_path(self.space.path / ".git", blob))
            self.capture(url)
            assert self.space.check(repair=True).ok

    def cut_files_and_repair(self, _):
        """Any few files of which the space has a second copy, or can make one."""
        root = self.space.path
        names = ["HEAD", "index", "refs/heads/main", "logs/HEAD"]
        tip = git(root, "rev-parse", "HEAD", "HEAD^{tree}").split()
        paths = [*(root / ".git" / name for name in names), *sorted((root / "source").glob("*.md"))]
        # The last commit and the ledger are each other's second copy.
        paths += self.random.choice(
            [[root / "source/index.jsonl"], [objects.loose_path(root / ".git", name) for name in tip]]
        )
        for path in self.random.sample(paths, self.random.randint(1, 3)):
            self.cut(path)
        mended = self.space.check(repair=True)
        assert mended.ok, str(mended)

    def skew_clock(self, _):
        self.clock.skew(self.random.choice([0, 30, 7200, 2 * 86_400, 10**9]) * self.random.choice([-1, 1]))

    def step(self):
        upsets = [self.lose_caches, self.reopen, self.reorder_ledger, self.damage_and_repair, self.skew_clock]
        upsets += [self.cut_ledger_and_write, self.cut_a_cache, self.cut_current_object_and_write]
        upsets += [self.cut_files_and_repair, self.skew_clock]
        action = self.random.choice([*[self.capture] * 8, self.fail, self.remove, self.tag, *upsets])
        action(f"{self.site.base}/{self.random.randrange(4)}")
        listed = {source.url: (source.versions, set(source.tags)) for source in self.space.list()}
        assert listed == {url: (len(self.versions[url]), self.tags.get(url, set())) for url in self.present}
        for url in self.present:
            assert self.versions[url][-1] in self.space.read(url).text


@pytest.mark.parametrize("seed", range(int(os.environ.get("MODEL_SEEDS", 3))))
def test_the_store_behaves_like_its_model(space, site, seed, monkeypatch):
    machine = Machine(space, site, seed, FakeClock(monkeypatch))
    for _ in range(STEPS):
        machine.step()
    for url, texts in machine.versions.items():
        for number, text in enumerate(texts, 1):
            assert text in machine.space.read(url, at=str(number)).text
    assert machine.space.check().problems == []
    machine.space.close()
    git(space.path, "fsck")
    assert git(space.path, "status", "--porcelain") == ""
