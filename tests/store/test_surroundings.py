"""A space works, or fails by name and loses nothing, wherever it is put."""

import json
import os
import resource
import shutil
import subprocess

import pytest
from loopback import article, long_article

import webspace
from spaces import WEBSPACE, assert_sound, git, rows, snapshot, subjects


def two_versions(space, site):
    for text in ("The old fare.", "The new fare."):
        page = space.fetch(site.serve("/", article("潮汐 fares", text)), force=True)
    assert "The old fare." in space.read(page.id, at="1").text
    return page


@pytest.fixture
def outer(tmp_path):
    """Someone's repository, with a change staged."""
    git(tmp_path, "init", "-q", "-b", "main", "outer")
    (tmp_path / "outer/code.py").write_text("one\n")
    git(tmp_path / "outer", "add", ".")
    git(tmp_path / "outer", "commit", "-qm", "Start")
    (tmp_path / "outer/code.py").write_text("two\n")
    git(tmp_path / "outer", "add", ".")
    return tmp_path / "outer"


@pytest.mark.parametrize("place", ["research", "."])
def test_an_outer_repository_is_never_touched(site, outer, place, cli):
    before = snapshot(outer / ".git")
    with webspace.Space.create(outer / place) as space:
        page = two_versions(space, site)
        assert cli("git", "log", "--format=%s", cwd=space.path).out.startswith("Update ")
    assert snapshot(outer / ".git") == before
    untracked = git(outer, "-c", "core.quotepath=false", "ls-files", "--others", "--exclude-standard")
    assert page.file in untracked
    assert not any(name in untracked for name in (".webspace", "logs"))
    assert_sound(outer / place)


def test_an_outer_repository_in_mid_rebase(site, outer, monkeypatch):
    git(outer, "commit", "-qm", "Two")
    git(outer, "rebase", "--exec", "false", "HEAD~", check=False)
    assert (outer / ".git/rebase-merge").is_dir()
    before = snapshot(outer / ".git")
    # As they are inside a hook.
    monkeypatch.setenv("GIT_DIR", str(outer / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(outer / ".git/index"))
    with webspace.Space.create(outer / "research") as space:
        two_versions(space, site)
        assert space.check().ok
    assert snapshot(outer / ".git") == before


def test_what_the_user_staged_in_the_space_stays_staged(site, space):
    (space.path / "notes.md").write_text("draft")
    git(space.path, "add", "notes.md")
    two_versions(space, site)
    assert git(space.path, "status", "--porcelain") == "A  notes.md\n"


def test_the_users_hooks_signing_filters_and_autocrlf(site, tmp_path):
    (tmp_path / "hooks").mkdir()
    for name in ("pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        (tmp_path / "hooks" / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/hook-ran\nexit 1\n")
        (tmp_path / "hooks" / name).chmod(0o755)
    (tmp_path / "ignore").write_text("*.md\n*.jsonl\n")
    (tmp_path / "gitconfig").write_text(
        f"[core]\nhooksPath={tmp_path}/hooks\nautocrlf=true\nsafecrlf=true\nexcludesFile={tmp_path}/ignore\n"
        "[commit]\ngpgsign=true\n[gpg]\nprogram=false\n[user]\nname=Kim\nemail=kim@example.org\n"
    )
    with webspace.Space.create(tmp_path / "space") as space:
        two_versions(space, site)
        assert space.log()[0].author == "Kim"
    assert not (tmp_path / "hook-ran").exists()
    git(tmp_path, "-c", "core.hooksPath=none", "clone", "-q", "space", "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert clone.check().problems == []


def test_no_git_identity(site, space):
    two_versions(space, site)
    assert space.log()[0].author == "webspace"


def test_no_git_program(site, tmp_path, cli):
    no_git = {"PATH": str(tmp_path / "home")}
    assert cli("init", tmp_path / "space", env=no_git).code == 0
    url = site.serve("/", article("Fares", "The old fare."))
    run = cli("fetch", url, cwd=tmp_path / "space", env=no_git)
    assert (run.code, "git program is not on PATH" in run.err) == (0, True)
    site.serve("/", article("Fares", "The new fare."))
    refused = cli("fetch", url, "--force", "--json", cwd=tmp_path / "space", env=no_git)
    assert refused.json["error"]["code"] == "git_missing"
    assert "The old fare." in cli("read", url, cwd=tmp_path / "space", env=no_git).out
    assert cli("fetch", url, "--force", cwd=tmp_path / "space").code == 0
    assert_sound(tmp_path / "space")


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_space_with_an_awkward_name(site, tmp_path, outer, carry, nested):
    home = outer if nested else tmp_path
    with webspace.Space.create(home / "-my 研究 [1]") as space:
        page = two_versions(space, site)
    carry(home / "-my 研究 [1]", tmp_path / "new 場所")
    with webspace.Space.open(tmp_path / "new 場所") as moved:
        moved.fetch(site.serve("/", article("潮汐 fares", "The last fare.")), force=True)
        assert [version.version for version in moved.log(page.id)] == [3, 2, 1]
    assert_sound(tmp_path / "new 場所")
    if carry is shutil.copytree:
        assert len(rows(home / "-my 研究 [1]")) == 2
        assert_sound(home / "-my 研究 [1]")


def test_a_repository_smuggled_into_a_clone_runs_nothing(site, space, tmp_path, cli):
    shutil.copytree(space.path / ".git", space.path / ".webspace/git", ignore=shutil.ignore_patterns(".git"))
    git(space.path, "--git-dir=.webspace/git", "config", "core.pager", f"touch {tmp_path}/ran")
    run = cli("git", "--paginate", "log", cwd=space.path)
    assert (run.code, "unsafe_path" in run.err) == (1, True)


def test_a_read_only_space_can_be_read(site, space):
    page = space.fetch(site.serve("/a", article()))
    space.close()
    shutil.rmtree(space.path / ".webspace")
    # Root writes anywhere unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        done = subprocess.run([*as_user, WEBSPACE, "--json", *arguments], cwd=space.path, capture_output=True)
        return json.loads(done.stdout)

    subprocess.run(["chmod", "-R", "a-w", space.path], check=True)
    try:
        assert run("read", page.id)["title"] == run("find", "harbour")["title"] == "Tide tables"
        assert run("check")["ok"]
        assert run("fetch", site.serve("/b", article("Other")))["error"]["code"] == "permission_denied"
    finally:
        subprocess.run(["chmod", "-R", "u+w", space.path], check=True)


@pytest.mark.parametrize("room", [0, 300, 3000, 20_000])
def test_a_full_disk(site, space, room):
    url = site.serve("/", article())
    space.fetch(url)
    site.serve("/", long_article())
    done = subprocess.run(
        [WEBSPACE, "fetch", "--force", "--json", url],
        cwd=space.path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert b"Traceback" not in done.stderr
    assert json.loads(done.stdout)["error"]["code"] == "disk_full"
    assert space.read(url).title == "Tide tables"
    assert space.fetch(url, force=True).status == "changed"
    assert subjects(space.path)[0].startswith("Update ")
    assert_sound(space.path)


def test_a_disk_that_fills_in_the_middle_of_a_row(site, space):
    space.fetch_many([site.serve(f"/{n}", article(f"Page {n}")) for n in range(10)])
    room = (space.path / "source/index.jsonl").stat().st_size + 100
    done = subprocess.run(
        [WEBSPACE, "fetch", "--json", site.serve("/last", article("Last"))],
        cwd=space.path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert json.loads(done.stdout)["error"]["code"] == "disk_full"
    space.fetch(site.base + "/last")
    assert len(rows(space.path)) == 11
    assert_sound(space.path)
