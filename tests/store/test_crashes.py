import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import article

import webspace
from spaces import WEBSPACE, assert_sound, git, rows, subjects

KILLER = Path(__file__).with_name("kill_at_each_step.py")


@pytest.mark.parametrize("scenario", ["add", "replace an edited file", "remove"])
def test_a_kill_at_any_step_loses_nothing(site, space, tmp_path, scenario):
    url = site.serve("/page", article("Fares", "The old fare."))
    first = space.fetch(url)
    if scenario == "add":
        url = site.base + "/other"
    elif scenario != "remove":
        with (space.path / first.file).open("a") as file:
            file.write("My own remark.\n")
    site.serve(url.removeprefix(site.base), article("Fares", "The new fare."))
    operation = "remove" if scenario == "remove" else "fetch"
    subprocess.run([sys.executable, KILLER, space.path, tmp_path / "copies", operation, url], check=True)

    outcomes = set()
    for copy in (tmp_path / "copies").iterdir():
        with webspace.Space.open(copy) as survivor:
            assert "The old fare." in survivor.read(first.id, at="1").text
            assert survivor.fetch(site.serve("/next", article("Next"))).status == "new"
            outcomes.add(len(rows(copy)))
            if scenario == "replace an edited file":
                survivor.fetch(url, force=True)
                assert "My own remark." in git(copy, "log", "-p")
        assert_sound(copy)
    # Some kills came before the point of no return, and some after it.
    assert outcomes == {2, 3}


def test_a_torn_row_does_not_swallow_the_next(site, space):
    space.fetch(site.serve("/a", article("Alpha")))
    with (space.path / "source/index.jsonl").open("ab") as ledger:
        ledger.write(b'{"v": 1, "title": "\xe6\xbd')
    space.fetch(site.serve("/b", article("Be\u2028ta")))
    (space.path / ".webspace/index-2.sqlite").unlink()
    with webspace.Space.open(space.path) as reopened:
        assert len(reopened.list()) == 2


def test_the_locks_of_our_own_killed_git_are_cleared(site, space):
    for name in ("webspace/committing", "index.lock", "refs/heads/main.lock"):
        (space.path / ".git" / name).touch()
    space.fetch(site.serve("/", article()))
    assert_sound(space.path)


def test_the_lock_of_the_users_git_is_respected(site, space, cli):
    (space.path / ".git/index.lock").touch()
    run = cli("fetch", site.serve("/a", article("Alpha")), cwd=space.path)
    assert (run.code, "not yet committed" in run.err) == (0, True)
    assert {problem.kind for problem in space.check().problems} == {"uncommitted"}
    (space.path / ".git/index.lock").unlink()
    space.fetch(site.serve("/b", article("Beta")))
    assert_sound(space.path)


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_caches_may_be_damaged_at_any_time(site, space, damage):
    url = site.serve("/", article())
    space.fetch(url)
    for path in (space.path / ".webspace").glob("*.sqlite"):
        path.write_bytes(damage)
    assert space.fetch(url, force=True).status == "same"


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_batch_keeps_what_had_finished(site, space, interruption):
    urls = [site.serve(f"/{n}", article(f"Page {n}")) for n in range(3)]
    urls.append(site.serve("/slow", lambda _: site.closing.wait() and None))
    command = [WEBSPACE, "fetch", "--json", "--timeout=600", *urls]
    with subprocess.Popen(command, cwd=space.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as batch:
        reported = [json.loads(batch.stdout.readline())["id"] for _ in range(3)]
        batch.send_signal(interruption)
        assert batch.communicate(timeout=60)[1] == b"Interrupted. What had finished is kept.\n"
    assert sorted(reported) == sorted(row["id"] for row in rows(space.path))
    assert subjects(space.path)[0] == "Add 3 sources from 127.0.0.1"
    assert_sound(space.path)


def test_sixteen_processes_with_overlapping_urls(site, space):
    urls = [site.serve(f"/{n}", article(f"Page {n}")) for n in range(20)]
    commands = [[WEBSPACE, "fetch", "--force", *urls[start : start + 5]] for start in range(16)]
    running = [subprocess.Popen(c, cwd=space.path, stdout=subprocess.DEVNULL) for c in commands]
    assert [process.wait(600) for process in running] == [0] * 16
    assert sorted(row["url"] for row in rows(space.path)) == sorted(urls)
    assert git(space.path, "status", "--porcelain") == ""
    assert_sound(space.path)
