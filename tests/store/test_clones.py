import pytest
from loopback import article

import webspace
from spaces import assert_sound, fails_with, git, rows, snapshot


@pytest.fixture
def clones(site, space, tmp_path):
    space.fetch_many([site.serve(f"/{name}", article(name)) for name in ("shared", "doomed", "stable")])
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        yield space, clone


def revise(space, site, name, *paragraphs, title=None):
    return space.fetch(site.serve(f"/{name}", article(title or name, *paragraphs)), force=True)


def pull(ours, theirs, how="--no-rebase"):
    git(ours.path, "pull", "-q", how, theirs.path, "main", check=False)


def test_different_urls_merge_cleanly(clones, site):
    ours, theirs = clones
    revise(ours, site, "ours")
    revise(ours, site, "shared", "Revised.")
    revise(theirs, site, "theirs")
    theirs.remove(site.base + "/doomed")
    pull(ours, theirs)
    assert ours.check().problems == []
    assert sorted(source.title for source in ours.list()) == ["ours", "shared", "stable", "theirs"]
    assert_sound(ours.path)


def test_the_same_capture_on_both_sides_merges_cleanly(clones, site):
    for space in clones:
        revise(space, site, "both")
    pull(*clones)
    assert clones[0].check().problems == []
    assert len(clones[0].list()) == 4


@pytest.mark.parametrize(("name", "title"), [("shared", None), ("fresh", None), ("fresh", "Retitled")])
@pytest.mark.parametrize("newer", [0, 1])
def test_one_url_with_two_texts_is_settled_by_repair(clones, site, name, title, newer):
    ours, theirs = clones
    revise(clones[1 - newer], site, name, "The earlier text.")
    page = revise(clones[newer], site, name, "The later text.", title=title)
    pull(ours, theirs)
    assert ours.check().failed
    assert ours.check(repair=True).ok
    assert "The later text." in ours.read(page.id).text
    assert "The earlier text." in ours.read(page.id, at=str(ours.log(page.id)[1].version)).text
    assert_sound(ours.path)
    git(theirs.path, "pull", "-q", "--ff-only", ours.path, "main")
    assert theirs.check().problems == []


@pytest.mark.parametrize("removed_last", [True, False])
def test_a_removal_against_a_refresh_goes_by_time(clones, site, removed_last):
    ours, theirs = clones
    steps = [lambda: ours.remove(site.base + "/shared"), lambda: revise(theirs, site, "shared", "Revised.")]
    for step in reversed(steps) if removed_last else steps:
        step()
    pull(ours, theirs)
    assert ours.check(repair=True).ok
    assert len(ours.list()) == (2 if removed_last else 3)
    assert "Revised." in ours.read(site.base + "/shared", at="2").text
    assert_sound(ours.path)


def test_a_conflict_in_the_users_notes_is_left_to_the_user(clones, site):
    for number, space in enumerate(clones):
        revise(space, site, "shared", f"Text {number}.")
        (space.path / "notes.md").write_text(f"Note {number}\n")
        git(space.path, "add", "notes.md")
        git(space.path, "commit", "-qm", "Take notes")
    ours, theirs = clones
    pull(ours, theirs)
    assert [p.kind for p in ours.check(repair=True).problems if not p.repaired] == ["unfinished_merge"]
    assert git(ours.path, "diff", "--name-only", "--diff-filter=U") == "notes.md\n"
    git(ours.path, "commit", "-qam", "Merge")
    assert ours.check().problems == []


def test_a_rebase_is_settled_and_left_to_continue(clones, site):
    ours, theirs = clones
    revise(ours, site, "shared", "The earlier text.")
    revise(theirs, site, "shared", "The later text.")
    pull(ours, theirs, "--rebase")
    ours.check(repair=True)
    git(ours.path, "-c", "core.editor=true", "rebase", "--continue")
    # The commit that first held the earlier text is gone for good after this.
    git(ours.path, "reflog", "expire", "--expire=now", "--all")
    git(ours.path, "gc", "-q", "--prune=now")
    assert ours.check().problems == []
    assert_sound(ours.path)


def test_a_merge_in_an_outer_repository_is_mended_without_touching_it(site, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "one")

    def commit_text(name, text):
        with webspace.Space.create(tmp_path / name / "space") as space:
            revise(space, site, "shared", text)
        git(tmp_path / name, "add", ".")
        git(tmp_path / name, "commit", "-qm", text)

    commit_text("one", "The first text.")
    git(tmp_path, "clone", "-q", "one", "two")
    commit_text("one", "The second text.")
    commit_text("two", "The third text.")
    git(tmp_path / "one", "pull", "-q", "--no-rebase", "../two", "main", check=False)
    outer = snapshot(tmp_path / "one/.git")
    with webspace.Space.open(tmp_path / "one/space") as space:
        assert space.check(repair=True).ok
        texts = [space.read(site.base + "/shared", at=at).text for at in "123"]
        assert space.read(site.base + "/shared").text == texts[2]
    assert all(word in text for word, text in zip(("first", "second", "third"), texts, strict=True))
    assert snapshot(tmp_path / "one/.git") == outer


def test_a_fresh_clone_deduplicates_finds_and_verifies(clones, site):
    _, clone = clones
    assert clone.fetch(site.base + "/stable", force=True).status == "same"
    assert clone.fetch(site.serve("/copy", article("stable"))).status == "duplicate"
    assert [row["event"] for row in rows(clone.path)] == ["added"] * 3 + ["aliased"]
    assert [hit.title for hit in clone.find('"about doomed"')] == ["doomed"]
    (clone.path / "notes.md").write_text(f'"what is known about stable" [source]({site.base}/stable)\n')
    assert [citation.status for citation in clone.verify(clone.path / "notes.md").citations] == ["ok"]


def test_a_shallow_clone_says_what_it_lacks(site, space, tmp_path):
    for text in ("Old.", "New."):
        page = revise(space, site, "page", text)
    git(tmp_path, "clone", "-q", "--depth=1", space.path.as_uri(), "shallow")
    with webspace.Space.open(tmp_path / "shallow") as shallow:
        checked = shallow.check()
        assert (checked.ok, checked.unavailable_versions) == (True, 1)
        assert str(checked).startswith("Checked 1 source: this copy's history lacks 1 version.")
        with fails_with("version_unavailable"):
            shallow.read(page.id, at="1")
