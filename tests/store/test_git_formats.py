"""A space works where git's refs are a reftable, and inside a repository that uses SHA-256."""

import shutil
import subprocess

import pytest
from loopback import article

import webspace
from spaces import assert_sound, git, subjects

pytestmark = pytest.mark.usefixtures("new_git_formats")


def revise(space, site, text):
    return space.fetch(site.serve("/fares", article("Fares", text)), force=True)


@pytest.fixture
def clone(space, site, tmp_path):
    revise(space, site, "The old fare.")
    git(tmp_path, "clone", "-q", space.path, "clone")
    assert git(tmp_path / "clone", "rev-parse", "--show-ref-format") == "reftable\n"
    with webspace.Space.open(tmp_path / "clone") as opened:
        yield opened


def test_a_new_space_commits(space, site):
    revise(space, site, "The old fare.")
    assert len(subjects(space.path)) == 2
    assert_sound(space.path)


def test_a_reftable_clone_commits_checks_and_runs_git(clone, site):
    assert clone.check().problems == []
    page = revise(clone, site, "The new fare.")
    assert clone.git("log", "-1", "--format=%s").stdout.startswith('Update "Fares"')
    assert "The old fare." in clone.read(page.id, at="1").text
    assert clone.check(repair=True).problems == []
    assert_sound(clone.path)


def test_nothing_is_committed_in_the_middle_of_a_revert(clone, site):
    git(clone.path, "update-ref", "REVERT_HEAD", "HEAD")
    before = subjects(clone.path)
    clone.fetch(site.serve("/other", article("Other")))
    assert subjects(clone.path) == before
    assert [problem.kind for problem in clone.check().problems] == ["unfinished_merge"]


@pytest.mark.parametrize("emptied", ["HEAD", "config", "reftable/tables.list", "reftable/*.ref", "commit"])
def test_a_reftable_clone_is_repaired_after_a_power_cut(clone, site, emptied):
    page = revise(clone, site, "The new fare.")
    head = git(clone.path, "rev-parse", "HEAD").strip()
    pattern = f"objects/{head[:2]}/{head[2:]}" if emptied == "commit" else emptied
    for path in (clone.path / ".git").glob(pattern):
        path.unlink()
        path.touch()
    assert "damaged_history" in [problem.kind for problem in clone.check().problems]
    assert clone.check(repair=True).ok
    revise(clone, site, "The last fare.")
    assert "The new fare." in clone.read(page.id, at="2").text
    assert subjects(clone.path)[-1].startswith("Create the space")
    assert_sound(clone.path)


def test_old_versions_are_read_from_a_sha256_repository(site, tmp_path):
    git(tmp_path, "init", "-q", "outer")
    with webspace.Space.create(tmp_path / "outer/研究") as space:
        for text in ("The old fare.", "The new fare."):
            page = revise(space, site, text)
            git(space.path, "add", "-A")
            git(space.path, "commit", "-qm", text)
        assert "git -C" not in space.status().advice
    git(tmp_path, "clone", "-q", "outer", "clone")
    first = git(tmp_path / "clone", "rev-parse", "HEAD~").strip()
    assert len(first) == 64
    with webspace.Space.open(tmp_path / "clone/研究") as clone:
        assert "The old fare." in clone.read(page.id, at="1").text
        assert "The old fare." in clone.read(page.id, at=first).text
        assert "old" in str(clone.diff(since="HEAD~"))
        assert str(clone.check()) == "Checked 1 source: no problems."


def test_a_space_that_was_converted_to_sha256_goes_on(space, site, tmp_path):
    for text in ("The old fare.", "The new fare."):
        page = revise(space, site, text)
    converted = shutil.copytree(space.path, tmp_path / "converted", ignore=shutil.ignore_patterns(".git"))
    git(converted, "init", "-q", "-b", "main")
    stream = git(space.path, "fast-export", "main").encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=converted, input=stream, check=True)
    with webspace.Space.open(converted) as opened:
        revise(opened, site, "The last fare.")
        assert "The old fare." in opened.read(page.id, at="1").text
        assert str(opened.check()) == "Checked 1 source: no problems."


def test_doctor_fails_when_git_runs_but_cannot_commit(space, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").write_text(
        f'#!/bin/sh\ncase "$*" in *update-ref*) echo no >&2; exit 1;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("WEBSPACE_BROWSER_PATH", str(tmp_path / "none"))

    def status():
        with webspace.Space.open(space.path) as opened:
            return next(check.status for check in opened.doctor().checks if check.name == "git")

    assert status() == "ok"
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert status() == "error"
