import re
import subprocess

import pytest
from libraries import entry, write
from loopback import article
from private_sources import SECRET, all_that_git_has, fetch_privately, secret_page

import webspace
from spaces import assert_sound, fails_with, git, snapshot


def stock(space, site):
    """Two versions of a secret page, among other captures and the user's own commit."""
    space.fetch(site.serve("/a", article("Alpha", "The old fare.")))
    page = space.fetch(secret_page(site))
    space.fetch_many(
        [secret_page(site, more="The second draft."), site.serve("/b", article("Beta"))], force=True
    )
    space.tag(page.id, [SECRET], note=SECRET)
    space.fetch(site.serve("/a", article("Alpha", "The new fare.")), force=True)
    (space.path / "notes.md").write_text("Mine.\n")
    git(space.path, "add", "-A")
    git(space.path, "commit", "-qm", "Take notes")
    return page


def traces(space):
    on_disk = [name for name, data in snapshot(space.path).items() if SECRET.encode() in data + name.encode()]
    return on_disk + re.findall(f".*{SECRET}.*", all_that_git_has(space))


def assert_rest_is_whole(space, site):
    assert sorted(source.title for source in space.list(removed=True)) == ["Alpha", "Beta"]
    assert "The old fare." in space.read(f"{site.base}/a", at="1").text
    assert "Take notes" in git(space.path, "log", "--format=%s")
    space.fetch(site.serve("/c", article("Gamma")))
    assert str(space.check()) == "Checked 3 sources: no problems."


@pytest.mark.parametrize("removed_before", [False, True])
def test_nothing_is_left_on_any_branch_or_on_disk(space, site, cli, removed_before):
    page = stock(space, site)
    (claim,) = space.audit(text=f"It is a {SECRET} in the second draft ([memo]({page.url})).").claims
    space.verdict(claim, "supported")
    space.find("memo")
    git(space.path, "branch", "side", "HEAD~2")
    git(space.path, "tag", "-a", "-m", "Sent", "v1")
    git(space.path, "gc", "-q")
    if removed_before:
        space.remove(page.id)
    (space.path / "draft.md").write_text("Staged.\n")
    git(space.path, "add", "draft.md")
    (space.path / "notes.md").write_text("Not staged.\n")
    space.close()

    run = cli("remove", "--purge", page.id, cwd=space.path)
    assert run.code == 0, run.err
    assert re.search(r"\d+ commits on main, side, v1 will be rewritten", run.err)
    assert "push --force" in run.out
    assert git(space.path, "status", "--porcelain") == "A  draft.md\n M notes.md\n"
    assert git(space.path, "for-each-ref", "--format=%(refname:short)").split() == ["main", "side", "v1"]
    assert traces(space) == []
    assert_rest_is_whole(space, site)
    assert_sound(space.path)


def test_a_clone_is_purged_after_a_merge_and_pushed(space, site, tmp_path):
    page = stock(space, site)
    git(tmp_path, "clone", "-q", "--bare", space.path, "hub")
    git(tmp_path, "clone", "-q", "hub", "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        for number, each in enumerate((space, clone)):
            each.fetch(secret_page(site, more=f"Draft {number}."), force=True)
        git(clone.path, "pull", "-q", "--no-rebase", space.path, "main", check=False)
        assert clone.check(repair=True).ok
        (purged,) = clone.remove(page.url, purge=True)
        assert "push --force --all origin" in purged.advice
        assert traces(clone) == []
        assert clone.git("push", "--force", "--all", "origin").returncode == 0
        assert_rest_is_whole(clone, site)
    git(tmp_path, "clone", "-q", "--no-local", "hub", "again")
    with webspace.Space.open(tmp_path / "again") as again:
        assert traces(again) == []


def test_a_private_source_goes_with_no_commit_rewritten(space, site):
    space.fetch(site.serve("/a", article("Alpha")))
    page, head = fetch_privately(space, secret_page(site)), git(space.path, "rev-parse", "HEAD")
    assert "git never had it" in space.remove(page.id, purge=True)[0].advice
    assert git(space.path, "rev-parse", "HEAD") == head
    assert traces(space) == []


def test_a_librarys_entry_goes_with_its_only_source(space, site):
    write("library/Ek 2020.txt", f"On {SECRET}\n\nBy Bo Ek. A paper on {SECRET}.")
    bib = entry("ek2020", f"On {SECRET}", file="Ek 2020.txt") + entry("ek2021", "Terns")
    space.import_sources(write("library/all.bib", bib))
    space.remove(space.list()[0].id, purge=True)
    assert traces(space) == []
    assert [work.key for work in space.list(uncaptured=True)] == ["ek2021"]


def test_the_users_own_files_are_named_and_left(space, site):
    page = stock(space, site)
    (space.path / "notes.md").write_text(f"See [it]({page.url}).\n")
    (space.path / "copy.txt").write_bytes((space.path / page.file).read_bytes())
    git(space.path, "add", "copy.txt")
    git(space.path, "commit", "-qm", "Keep a copy")
    advice = space.remove(page.id, purge=True)[0].advice
    assert "name it: copy.txt, notes.md." in advice and "same content: copy.txt." in advice
    assert page.url in (space.path / "notes.md").read_text()


@pytest.mark.parametrize("obstacle", ["declined", "stash", "filter fails"])
def test_a_purge_that_does_not_go_through_changes_nothing(space, site, monkeypatch, obstacle):
    page = stock(space, site)
    if obstacle == "stash":
        (space.path / "notes.md").write_text("Changed.\n")
        git(space.path, "stash")
    elif obstacle == "filter fails":
        monkeypatch.setattr("sys.executable", "false")
    before = snapshot(space.path, skip=[".webspace", "logs"])
    with fails_with({"declined": "confirmation_declined", "stash": "git_busy"}.get(obstacle, "git_error")):
        space.remove(page.id, purge=True, confirm=lambda _: obstacle != "declined")
    assert snapshot(space.path, skip=[".webspace", "logs"]) == before


@pytest.mark.parametrize("step", ["store.rewrite.Rewrite.drop_old_history", "store.erasing.erase_rows"])
def test_an_interrupted_purge_can_be_run_again(space, site, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    page = stock(space, site)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"webspace.{step}", interrupt)
        space.remove(page.id, purge=True)
    space.remove(page.id, purge=True)
    assert traces(space) == []
    assert_rest_is_whole(space, site)


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_inside_another_repository_it_prints_steps_that_work(site, tmp_path, monkeypatch, hash_name):
    monkeypatch.setenv("FILTER_BRANCH_SQUELCH_WARNING", "1")  # or git pauses for ten seconds
    git(tmp_path, "init", "-q", f"--object-format={hash_name}", "outer")
    outer = tmp_path / "outer"
    with webspace.Space.create(outer / "my research") as space:
        page = stock(space, site)
        before = snapshot(outer, skip=["my research/.webspace/", "my research/logs"])
        with fails_with("outer_repository") as caught:
            space.remove(page.id, purge=True)
        assert snapshot(outer, skip=["my research/.webspace/", "my research/logs"]) == before

        for command in re.findall(r"^ +(\S.*)$", caught.value.hint, re.MULTILINE):
            subprocess.run(command, shell=True, cwd=outer, check=True, capture_output=True)
        space.remove(page.id, purge=True)
        assert traces(space) == []
        assert_rest_is_whole(space, site)


def test_an_address_is_purged_with_every_capture_of_it(space, site):
    page = stock(space, site)
    space.fetch(page.url, selector="h1")
    space.download(page.url, section="source")
    assert len(space.remove(page.url, purge=True)) == 3
    assert traces(space) == []
    assert_rest_is_whole(space, site)


def test_an_id_is_purged_alone_and_the_other_captures_are_named(space, site):
    page = stock(space, site)
    part = space.fetch(page.url, selector="h1")
    (purged,) = space.remove(page.id, purge=True)
    assert "other captures" in purged.advice and SECRET in space.read(part.id).text
