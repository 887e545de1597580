import pytest
from libraries import entry, write
from loopback import article
from private_sources import SECRET, all_that_git_has, fetch_privately, secret_page

import webspace
from spaces import assert_sound, fails_with, git, snapshot


def test_a_clone_gets_all_of_a_shared_source_and_nothing_of_another(space, site, tmp_path, cli):
    url = site.serve("/memo", article("Memo", "The first draft."))
    fetch_privately(space, url)
    page = fetch_privately(space, site.serve("/memo", article("Memo", "The second draft.")))
    space.tag(page.id, ["board"], note="Ask Kim.")
    (claim,) = space.audit(text=f"This is the second draft ([memo]({url})).").claims
    space.verdict(claim, "supported")
    fetch_privately(space, secret_page(site))
    dates = [version.fetched_at for version in space.log(page.id)]

    assert "Shared, with 2 versions" in cli("share", page.id, cwd=space.path).out
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        (shared,) = clone.list()
        assert (shared.id, shared.private, shared.tags, shared.note) == (
            page.id,
            False,
            ["board"],
            "Ask Kim.",
        )
        assert [version.fetched_at for version in clone.log(page.id)] == dates
        assert "first draft" in clone.read(page.id, at="1").text
        assert clone.audit(text=f"This is the second draft ([memo]({url})).").claims[0].verdict
    assert not any(b"second draft" in data for data in snapshot(space.path / "source/.private").values())
    assert str(space.check()) == "Checked 2 sources: no problems."
    assert SECRET not in all_that_git_has(space)
    assert_sound(space.path)


def test_a_private_version_of_a_public_source_becomes_its_newest(space, site):
    page = space.fetch(site.serve("/", article("Fares", "The old fare.")))
    fetch_privately(space, site.serve("/", article("Fares", "The members' fare.")))
    assert space.share(page.id).file == page.file
    assert "members' fare" in (space.path / page.file).read_text()
    assert "in git already" in space.share(page.id).advice
    assert space.check().problems == []
    assert_sound(space.path)


@pytest.mark.parametrize("has_text", [True, False])
def test_a_private_entry_is_shared_by_its_key(space, site, has_text):
    fields = {"url": site.serve("/", article("Terns"))} if has_text else {}
    space.import_sources(write("a.bib", entry("ek2020", "Terns", **fields)), private=True)
    assert "ek2020" not in space.export().text
    assert not space.share("ek2020").private
    assert "ek2020" in space.export().text


def test_an_edit_by_hand_is_neither_shared_nor_lost(space, site):
    page = fetch_privately(space, site.serve("/", article("Memo")))
    (space.path / page.file).write_text(SECRET)
    space.share(page.id)
    assert SECRET not in all_that_git_has(space)
    assert [path.read_text() for path in space.path.glob("source/.private/recovered/*/*")] == [SECRET]


def test_sharing_in_the_middle_of_a_merge_loses_no_version(space, site):
    for text in ("The first draft.", "The second draft."):
        page = fetch_privately(space, site.serve("/", article("Memo", text)))
    (space.path / ".git/MERGE_HEAD").write_text(git(space.path, "rev-parse", "HEAD"))
    with fails_with("git_busy"):
        space.share(page.id)
    assert "second draft" in space.read(page.id).text
    (space.path / ".git/MERGE_HEAD").unlink()
    assert space.share(page.id).versions == 2
    assert "first draft" in space.read(page.id, at="1").text
    assert_sound(space.path)
