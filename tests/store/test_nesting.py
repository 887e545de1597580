"""Which repository is the space's own, and how a space keeps its versions inside someone else's."""

import shlex
import shutil
import subprocess

import pytest
from loopback import article

import webspace
from spaces import assert_sound, git, rows, snapshot, subjects


@pytest.fixture
def project(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "project")
    commit(tmp_path / "project", "code.py")
    return tmp_path / "project"


def commit(root, file):
    (root / file).write_text(file)
    git(root, "add", ".")
    git(root, "commit", "-qm", f"Write {file}")


def capture(root, site, text):
    with webspace.Space.create(root) as space:
        return space.fetch(site.serve("/a", article("Alpha", text)), force=True)


@pytest.mark.usefixtures("sha1_projects")
@pytest.mark.parametrize("how", ["as a subtree", "at the top", "as a subtree, and committed to once"])
def test_a_project_that_merged_a_space_in_stays_the_users(site, space, project, how):
    space.fetch(site.serve("/b", article("Beta")))
    git(project, "fetch", "-q", space.path, "main")
    if how == "at the top":
        git(project, "merge", "-q", "--allow-unrelated-histories", "FETCH_HEAD")
    else:
        # What `git subtree add` does.
        git(project, "merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "FETCH_HEAD")
        git(project, "read-tree", "--prefix=research/", "-u", "FETCH_HEAD")
        git(project, "commit", "-qm", "Add the research")
    if how.endswith("once"):
        shutil.copy(space.path / "webspace.toml", project)
        git(project, "add", ".")
        git(project, "-c", "user.email=webspace@localhost", "commit", "-qm", "Create the space project")
        (project / ".git/webspace").mkdir()
        (project / ".git/webspace/.git").touch()
    before = snapshot(project / ".git")
    capture(project, site, "The fare.")
    assert snapshot(project / ".git") == before
    assert_sound(project)


@pytest.mark.usefixtures("sha1_projects")
@pytest.mark.parametrize("how", ["whole", "shallow", "rebased"])
def test_a_clone_knows_its_own_repository(site, space, project, tmp_path, how):
    commit(space.path, "first.md")
    if how == "rebased":
        git(space.path, "pull", "-q", "--rebase", project, "main")
    space.fetch(site.serve("/b", article("Beta")))
    commit(space.path, "second.md")
    git(tmp_path, "clone", "-q", *(["--depth=3"] if how == "shallow" else []), space.path.as_uri(), "clone")
    capture(tmp_path / "clone", site, "The fare.")
    assert subjects(tmp_path / "clone")[0].startswith('Add "Alpha"')


@pytest.mark.usefixtures("sha1_projects")
def test_the_advice_keeps_versions_through_a_clone_and_a_clean(site, project, tmp_path, cli):
    root = project / "my research"
    assert "`git clean -x` deletes" in cli("init", root).out
    for text in ("The old fare.", "The new fare."):
        page = capture(root, site, text)
    commit(project, "notes.md")
    git(tmp_path, "clone", "-q", project.as_uri(), "before")
    with webspace.Space.open(tmp_path / "before/my research") as clone:
        assert str(clone.check()).startswith("Checked 1 source: this copy's history lacks 1 version.")

    subprocess.run(shlex.split(cli("status", cwd=root).out.splitlines()[-1]), check=True, capture_output=True)
    git(project, "clean", "-xffdq")
    git(tmp_path, "clone", "-q", project.as_uri(), "after")
    for copy in (root, tmp_path / "after/my research"):
        with webspace.Space.open(copy) as space:
            assert str(space.check()) == "Checked 1 source: no problems."
            assert "The old fare." in space.read(page.id, at="1").text
            assert "git clean" in space.status().advice


def test_a_standalone_space_gets_no_such_advice(space):
    assert space.status().advice is None


def test_rows_on_another_branch_of_the_project_are_not_lost_rows(site, project):
    capture(project / "space", site, "The fare.")
    commit(project, "notes.md")
    git(project, "checkout", "-qb", "other")
    with webspace.Space.open(project / "space") as space:
        space.fetch(site.serve("/b", article("Beta")))
        commit(project, "more.md")
        git(project, "checkout", "-q", "main")
        assert space.check().problems == []
        space.fetch(site.serve("/c", article("Gamma")))
        assert sorted(source.title for source in space.list()) == ["Alpha", "Gamma"]


def test_a_new_space_does_not_inherit_the_rows_of_an_earlier_one(site, project):
    capture(project / "space", site, "The fare.")
    commit(project, "notes.md")
    shutil.rmtree(project / "space")
    with webspace.Space.create(project / "space") as space:
        space.fetch(site.serve("/b", article("Beta")))
        commit(project, "more.md")
        assert space.check().problems == []
    assert len(rows(project / "space")) == 1


def test_init_asks_for_a_contact_until_there_is_one(tmp_path, cli):
    assert "network.contact" in cli("init", tmp_path / "one").out
    known = {"WEBSPACE_NETWORK_CONTACT": "kim@example.org"}
    assert "network.contact" not in cli("init", tmp_path / "two", env=known).out
