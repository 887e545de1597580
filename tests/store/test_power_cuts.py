"""A power cut or a sync client leaves files empty or cut short. That is seen, and never written over."""

import os
import shutil

import pytest
from loopback import article

import webspace
from spaces import assert_sound, fails_with, git, rows, snapshot
from webspace.store import objects

LEDGER = "source/index.jsonl"

standalone = pytest.mark.parametrize("stocked", ["standalone"], indirect=True)


def cut(path, share=0):
    path.chmod(0o644)
    os.truncate(path, int(path.stat().st_size * share))


def git_dir(space):
    return space.path / (".webspace/git" if (space.path / ".webspace/git").is_dir() else ".git")


def own_git(space, *arguments):
    return git(space.path, "--git-dir", git_dir(space), "--work-tree", space.path, *arguments).strip()


def loose(space, name):
    return objects.loose_path(git_dir(space), own_git(space, "rev-parse", name))


def versions(space):
    return sorted((source.title, source.versions) for source in space.list())


def assert_nothing_is_lost(space, site):
    """Even after git has thrown away whatever no commit names."""
    own_git(space, "reflog", "expire", "--expire=now", "--all")
    own_git(space, "gc", "--quiet", "--prune=now")
    own_git(space, "fsck")
    assert str(space.check()).endswith("no problems.")
    assert "The old fare." in space.read(site.base + "/a", at="1").text
    assert "The new fare." in space.read(site.base + "/a", at="2").text
    assert_sound(space.path)


@pytest.mark.parametrize("harm", ["emptied", "cut short", "deleted", "packed and scrambled"])
def test_a_write_restores_the_version_that_it_replaces(site, space, harm):
    page = space.fetch(site.serve("/a", article("Alpha", "The only copy.")))
    blob = rows(space.path)[0]["blob"]
    if harm == "packed and scrambled":
        git(space.path, "repack", "-adq")
        (pack,) = (space.path / ".git/objects/pack").glob("*.pack")
        entry = next(line for line in git(space.path, "verify-pack", "-v", pack).splitlines() if blob in line)
        pack.chmod(0o644)
        with pack.open("r+b") as file:
            file.seek(int(entry.split()[4]) + 20)
            file.write(bytes(20))
    else:
        path = loose(space, blob)
        path.unlink() if harm == "deleted" else cut(path, 0.5 if harm == "cut short" else 0)
    assert {problem.kind for problem in space.check().problems} == {"damaged_history"}
    space.fetch(site.serve("/a", article("Alpha", "Another text.")), force=True)
    assert "The only copy." in space.read(page.id, at="1").text


OBJECTS = ["HEAD", "HEAD^{tree}", "HEAD:source", f"HEAD:{LEDGER}", f"HEAD~:{LEDGER}", "HEAD:AGENTS.md"]


@standalone
@pytest.mark.parametrize(
    ("name", "share"),
    [
        *((name, 0) for name in ["HEAD", "refs/heads/main", "index", "config"]),
        *((name, 0.5) for name in ["refs/heads/main", "index"]),
        *((f"object {name}", 0) for name in OBJECTS),
        ("object HEAD", 0.5),
    ],
)
def test_one_file_of_git_is_mended(stocked, site, name, share):
    is_object = name.startswith("object ")
    cut(loose(stocked, name.split()[1]) if is_object else git_dir(stocked) / name, share)
    damaged = snapshot(stocked.path)
    assert "damaged_history" in {problem.kind for problem in stocked.check().problems}
    assert snapshot(stocked.path) == damaged
    # A capture in the meantime is kept, whether or not git can commit it.
    stocked.fetch(site.serve("/c", article("Gamma")))
    assert stocked.check(repair=True).ok
    assert_nothing_is_lost(stocked, site)
    assert versions(stocked) == [("Alpha", 2), ("Beta", 1), ("Gamma", 1)]


@pytest.mark.parametrize("with_reflog", [True, False])
def test_all_that_the_last_commit_wrote_is_emptied(stocked, site, with_reflog):
    before = snapshot(git_dir(stocked))
    stocked.fetch(site.serve("/b", article("Beta", "Revised.")), force=True)
    for name, data in snapshot(git_dir(stocked)).items():
        if before.get(name) != data and not (with_reflog and name.startswith("logs/")):
            cut(git_dir(stocked) / name)
    assert stocked.check(repair=True).ok
    assert versions(stocked) == [("Alpha", 2), ("Beta", 2)]
    assert stocked.log()[-1].subject == "Create the space space"
    assert_nothing_is_lost(stocked, site)


@pytest.mark.usefixtures("refs_as_files")
@pytest.mark.parametrize("name", ["HEAD", "packed-refs", "refs/heads/main"])
def test_a_fresh_clone_is_mended_in_its_own_repository(site, space, tmp_path, name):
    for text in ("The old fare.", "The new fare."):
        space.fetch(site.serve("/a", article("Alpha", text)), force=True)
    git(tmp_path, "clone", "-q", space.path.as_uri(), "clone")
    git(tmp_path / "clone", "pack-refs", *(["--all"] if name == "packed-refs" else []))
    cut(tmp_path / "clone/.git" / name)
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert clone.check().failed
        assert clone.check(repair=True).ok
        assert clone.status().history == str(clone.path / ".git")
        assert clone.log()[0].id == space.log()[0].id
        assert "The old fare." in clone.read(site.base + "/a", at="1").text


@standalone
@pytest.mark.parametrize("part", ["idx", "pack"])
def test_a_damaged_pack(stocked, site, part):
    own_git(stocked, "gc", "--quiet")
    damaged = next(git_dir(stocked).glob(f"objects/pack/*.{part}"))
    cut(damaged, 1 - 10 / damaged.stat().st_size)  # into its checksum, so that every object can be saved
    assert stocked.check().failed
    assert stocked.check(repair=True).ok
    assert "The old fare." in stocked.read(site.base + "/a", at="1").text


def test_a_damaged_repository_that_may_be_the_users_is_named_and_left_alone(space, tmp_path):
    git(tmp_path, "clone", "-q", space.path.as_uri(), "clone")
    cut(next((tmp_path / "clone/.git").glob("objects/pack/*.pack")))
    before = snapshot(tmp_path / "clone/.git")
    with webspace.Space.open(tmp_path / "clone") as clone:
        assert [(p.kind, p.repaired) for p in clone.check(repair=True).problems] == [
            ("damaged_history", False)
        ]
    assert snapshot(tmp_path / "clone/.git") == before


def test_what_cannot_be_mended_is_named_and_the_space_goes_on(stocked, site):
    lost = [loose(stocked, "HEAD~2"), loose(stocked, rows(stocked.path)[0]["blob"])]
    for path in lost:
        cut(path)
    mended = stocked.check(repair=True)
    left = [problem for problem in mended.problems if not problem.repaired]
    assert sorted(stocked.path / problem.path for problem in left) == sorted(lost)
    assert all("Copy it from a clone" in problem.action for problem in left)
    assert "--repair" not in str(mended)
    assert stocked.fetch(site.serve("/b", article("Beta", "Revised.")), force=True).status == "changed"
    assert not stocked.status().uncommitted


def test_versions_that_a_squash_left_in_no_commit_are_kept(stocked, site):
    own_git(stocked, "reset", "--quiet", "--soft", "HEAD~3")
    own_git(stocked, "commit", "-qm", "Squash")
    assert [problem.kind for problem in stocked.check().problems] == ["uncommitted"]
    assert stocked.check(repair=True).ok
    assert_nothing_is_lost(stocked, site)


@pytest.mark.parametrize("harm", ["emptied", "cut short", "deleted", "emptied and committed"])
def test_a_write_first_puts_back_the_rows_that_the_ledger_lost(stocked, site, harm, caplog):
    stocked.tag(site.base + "/a", ["fares"])
    whole = rows(stocked.path)
    path = stocked.path / LEDGER
    path.unlink() if harm == "deleted" else cut(path, 0.4 if harm == "cut short" else 0)
    if harm == "emptied and committed":
        own_git(stocked, "commit", "-qam", "Sync")
    assert "lost_rows" in {problem.kind for problem in stocked.check().problems}
    stocked.fetch(site.serve("/c", article("Gamma")))
    assert "The ledger had lost" in caplog.text
    assert rows(stocked.path)[:-1] == whole
    assert_nothing_is_lost(stocked, site)


def test_rows_are_found_however_long_ago_their_loss_was_committed(stocked, site):
    stocked.tag(site.base + "/a", ["fares"])
    stocked.remove(site.base + "/b")
    whole = rows(stocked.path)
    for text in ("", '{"v": 2}\n', '{"v": 2}\n{"v": 3}\n'):
        (stocked.path / LEDGER).write_text(text)
        own_git(stocked, "commit", "-qam", "Carry on")
    assert stocked.check(repair=True).ok
    assert rows(stocked.path)[2:] == whole


def test_a_write_finds_rows_that_a_pull_both_brought_and_lost(site, space, tmp_path):
    space.fetch(site.serve("/a", article("Alpha")))
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        clone.tag(site.base + "/a", ["theirs"])
    cut(tmp_path / "clone" / LEDGER)
    git(tmp_path / "clone", "commit", "-qam", "Sync")
    git(space.path, "pull", "-q", tmp_path / "clone", "main")
    assert list(space.tag(site.base + "/a", ["ours"]).tags) == ["ours", "theirs"]


@standalone
def test_nothing_is_written_while_both_the_ledger_and_git_are_damaged(stocked, site):
    for path in (stocked.path / LEDGER, git_dir(stocked) / "refs/heads/main"):
        cut(path)
    before = snapshot(stocked.path / "source")
    with fails_with("git_error"):
        stocked.fetch(site.serve("/a", article("Alpha", "The last fare.")))
    assert snapshot(stocked.path / "source") == before
    assert stocked.check(repair=True).ok
    assert_nothing_is_lost(stocked, site)


def test_rows_that_were_never_committed_come_back_too(site, space):
    (space.path / ".git/index.lock").touch()
    space.fetch(site.serve("/a", article("Alpha")))
    (space.path / ".git/index.lock").unlink()
    whole = rows(space.path)
    cut(space.path / LEDGER)
    space.fetch(site.serve("/b", article("Beta")))
    assert rows(space.path)[:-1] == whole
    assert_sound(space.path)


@pytest.mark.parametrize(
    ("name", "by"),
    [
        ("index (Kim's conflicted copy 2026-01-31).jsonl", "repair"),
        ("index.sync-conflict-20260131-120000-ABCDEFG.jsonl", "write"),
        ("index-LAPTOP.jsonl", "write"),
        ("index 2.jsonl", "repair"),
        ("index.jsonl.conflict1", "repair"),
    ],
)
def test_a_sync_clients_copy_of_the_ledger_is_merged(site, space, tmp_path, name, by):
    page = space.fetch(site.serve("/a", article("Alpha")))
    with webspace.Space.open(shutil.copytree(space.path, tmp_path / "laptop")) as laptop:
        laptop.tag(page.id, ["theirs"])
        theirs = laptop.fetch(site.serve("/b", article("Beta")))
    space.tag(page.id, ["ours"])
    shutil.copy(laptop.path / LEDGER, space.path / "source" / name)
    shutil.copy(laptop.path / theirs.file, space.path / theirs.file)
    assert "conflict_copy" in {problem.kind for problem in space.check().problems}
    space.check(repair=True) if by == "repair" else space.tag(theirs.id, ["theirs"])
    assert {source.title: list(source.tags) for source in space.list()}["Alpha"] == ["ours", "theirs"]
    assert space.check().problems == []
    assert_sound(space.path)


def test_a_version_whose_only_copy_is_a_sync_clients_is_kept(site, space, tmp_path):
    page = space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
    with webspace.Space.open(shutil.copytree(space.path, tmp_path / "laptop")) as laptop:
        laptop.fetch(site.serve("/a", article("Alpha", "The new fare.")), force=True)
    space.fetch(site.serve("/a", article("Alpha", "The last fare.")), force=True)
    for file in (LEDGER, page.file):
        shutil.copy(laptop.path / file, space.path / " (conflicted copy).".join(file.rsplit(".", 1)))
    assert space.check(repair=True).ok
    assert "The last fare." in space.read(page.id).text
    assert_nothing_is_lost(space, site)


@pytest.mark.parametrize("file", ["webspace.toml", ".gitignore", "source/.gitattributes"])
def test_an_emptied_file_of_the_skeleton(space, file):
    whole = (space.path / file).read_bytes()
    cut(space.path / file)
    assert [problem.path for problem in space.check().problems] == [file]
    assert space.check(repair=True).ok
    assert (space.path / file).read_bytes() == whole


def test_an_emptied_source_is_not_served_as_the_page(site, space):
    page = space.fetch(url := site.serve("/a", article("Alpha", "The fare.")))
    for path in (space.path / page.file, *(space.path / "logs/raw").iterdir()):
        cut(path)
    assert "The fare." in space.fetch(url).text
    assert all(path.stat().st_size for path in (space.path / "logs/raw").iterdir())
    assert_sound(space.path)


def test_whatever_shows_an_edited_source_says_so(site, space):
    for text in ("The old fare.", "The new fare."):
        page = space.fetch(site.serve("/a", article("Alpha", text)), force=True)

    def shown():
        space.report()
        results = [space.read(page.id), *space.find("fare"), space.diff(), space.fetch(page.url)]
        return [*map(str, results), (space.path / "report.html").read_text()]

    before = shown()
    with (space.path / page.file).open("a") as file:
        file.write("\nThe fare is free.\n")
    said = [
        new.lower().count("edited") > old.lower().count("edited")
        for old, new in zip(before, shown(), strict=True)
    ]
    assert said == [True] * 5


def test_every_file_of_git_emptied_at_once(stocked, site):
    for name in snapshot(git_dir(stocked)):
        cut(git_dir(stocked) / name)
    with webspace.Space.open(stocked.path) as reopened:
        mended = reopened.check(repair=True)
        (lost,) = (problem for problem in mended.problems if not problem.repaired)
        assert "It is a version of source/alpha-" in lost.message
        assert (reopened.check().ok, reopened.check().unavailable_versions) == (True, 1)
        assert "no problems" not in str(reopened.check())
        assert "The new fare." in reopened.read(site.base + "/a").text
