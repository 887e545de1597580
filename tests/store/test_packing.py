import time

import psutil
import pytest
from loopback import article

from spaces import assert_sound, git
from webspace.store import packing


@pytest.mark.parametrize("large", [False, True], ids=["at once", "in the background"])
def test_history_is_packed_and_every_version_still_reads(site, space, monkeypatch, large):
    monkeypatch.setattr(packing, "_LEAST_BYTES", 60_000)
    monkeypatch.setattr(packing, "LARGE_LEDGER_BYTES", 0 if large else 10**9)
    monkeypatch.setattr(packing, "_COPIES_THAT_CANNOT_WAIT", 10**9)
    for fare in range(8):
        url = site.serve("/", article("Fares", f"A crossing costs {fare} pounds."))
        space.fetch(url, force=True)
        assert "costs 0 pounds" in space.read(url, at="1").text
    give_up = time.monotonic() + 60
    while "in-pack: 0" in git(space.path, "count-objects", "-v"):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    assert [f"costs {n} pounds" in space.read(url, at=str(n + 1)).text for n in range(8)] == [True] * 8
    assert_sound(space.path)


def test_an_old_version_reads_after_the_reading_git_was_killed(site, space):
    for fare in range(2):
        space.fetch(url := site.serve("/", article("Fares", f"A crossing costs {fare} pounds.")), force=True)
    for _ in range(2):
        assert "costs 0 pounds" in space.read(url, at="1").text
        (reader,) = (
            child
            for child in psutil.Process().children()
            if "cat-file" in child.cmdline() and child.cwd() == str(space.path)
        )
        reader.kill()
