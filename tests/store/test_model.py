"""Random operations on a real space, against a dictionary."""

import random
import shutil

import pytest
from loopback import article

import webspace
from spaces import assert_sound, git, rows

STEPS = 60


class Machine:
    def __init__(self, space, site, seed):
        self.space, self.site, self.random = space, site, random.Random(seed)
        #: Every text that each URL has stored, oldest first.
        self.versions = {}
        self.present = set()
        self.tags = {}

    def capture(self, url):
        text = f"At {url} the fare is {self.random.randrange(3)} euros."
        self.site.serve(url.removeprefix(self.site.base), article("Fares", text))
        expected = (
            "new" if url not in self.present else "same" if self.versions[url][-1] == text else "changed"
        )
        before = (len(rows(self.space.path)), len(self.space.log()))
        assert self.space.fetch(url, force=True).status == expected
        if expected == "same":
            assert (len(rows(self.space.path)), len(self.space.log())) == before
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
        shutil.rmtree(self.space.path / ".webspace")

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

    def step(self):
        upsets = [self.lose_caches, self.reopen, self.reorder_ledger, self.damage_and_repair]
        action = self.random.choice([*[self.capture] * 6, self.fail, self.remove, self.tag, *upsets])
        action(f"{self.site.base}/{self.random.randrange(4)}")
        listed = {source.url: (source.versions, set(source.tags)) for source in self.space.list()}
        assert listed == {url: (len(self.versions[url]), self.tags.get(url, set())) for url in self.present}
        for url in self.present:
            assert self.versions[url][-1] in self.space.read(url).text


@pytest.mark.parametrize("seed", range(4))
def test_the_store_behaves_like_its_model(space, site, seed):
    machine = Machine(space, site, seed)
    for _ in range(STEPS):
        machine.step()
    for url, texts in machine.versions.items():
        for number, text in enumerate(texts, 1):
            assert text in machine.space.read(url, at=str(number)).text
    machine.space.close()
    assert_sound(space.path)
