import json
import re
import shutil
from pathlib import Path

import pytest
from libraries import entry
from loopback import article
from private_sources import SECRET, all_that_git_has, fetch_privately, secret_page, store_of

import webspace
from spaces import assert_sound, fails_with, git, rows


def test_a_private_source_works_here_and_never_reaches_git(stocked, site):
    (stocked.path / ".gitignore").write_text("/input/\n")
    page = fetch_privately(stocked, secret_page(site))
    stocked.fetch(secret_page(site, more="The second draft."), force=True)
    stocked.tag(page.id, [SECRET], note=f"A {SECRET}.")
    stocked.edit(page.id, title=f"{SECRET} again")
    stocked.fetch(site.serve("/c", article("Gamma")))

    assert [entry.title for entry in stocked.list() if entry.private] == [f"{SECRET} again"]
    assert "first draft" in stocked.read(page.id, at="1").text
    assert "second draft" in stocked.read(page.file).text
    assert stocked.find(SECRET)[0].id == page.id
    assert stocked.check(repair=True).problems == []
    stocked.remove(page.id)
    assert "second draft" in stocked.read(page.id, at="2").text
    assert_sound(stocked.path)
    assert SECRET not in all_that_git_has(stocked)
    assert page.id not in all_that_git_has(stocked)


def test_a_private_version_of_a_public_source_leaves_the_public_one_alone(stocked, site):
    before = rows(stocked.path)
    page = fetch_privately(stocked, secret_page(site, "/b"))
    stocked.tag(page.id, [SECRET])
    assert SECRET in stocked.read(page.id).text
    assert rows(stocked.path) == before
    assert store_of(stocked).public().source(page.id).title == "Beta"
    assert stocked.check().problems == []

    stocked.remove(page.id)
    assert not list(stocked.path.glob(f"source/**/*{page.id}.md"))
    assert_sound(stocked.path)
    assert SECRET not in all_that_git_has(stocked)


def test_a_private_address_that_leads_to_a_public_source_stays_private(stocked, site):
    writer, beta = store_of(stocked).writer, stocked.list()[0]
    with writer.locked(private=True):
        writer.write("aliased", beta.id, f"{site.base}/{SECRET}")
    writer.write("unaliased", beta.id, f"{site.base}/{SECRET}")
    writer.commit()
    assert not stocked.list()[0].private
    assert SECRET not in all_that_git_has(stocked)


def test_another_part_of_a_private_page_is_private(space, site):
    fetch_privately(space, secret_page(site))
    space.fetch(secret_page(site), selector="h1", accept=True)
    assert [entry.private for entry in space.list()] == [True, True]


def test_a_public_page_is_no_alias_of_a_private_one(space, site):
    fetch_privately(space, site.serve("/mine", article("Same")))
    page = space.fetch(site.serve("/everyones", article("Same")))
    assert page.status == "new"
    assert [row["id"] for row in rows(space.path)] == [page.id]


def test_the_public_view_has_nothing_private(stocked, site):
    page = fetch_privately(stocked, secret_page(site))
    stocked.read(page.id)
    blob = store_of(stocked).source(page.id).current["blob"]
    public = stocked._context.public()
    assert sorted(work.title for work in public.works) == ["Alpha", "Beta"]
    assert public.store.lookup(page.url) is None
    assert public.store.history.read_blob(blob) is None
    logged = json.dumps(list(public.store.logs.calls()))
    assert SECRET not in logged and f"{site.base}/b" in logged


def test_a_co_authors_row_cannot_name_a_private_file(space, site):
    page = fetch_privately(space, secret_page(site))
    row = store_of(space).source(page.id).current | {"id": "a" * 12, "url": "https://example.org/"}
    (space.path / "source/index.jsonl").write_text(json.dumps(row) + "\n")
    assert store_of(space).public().lookup("a" * 12) is None


@pytest.mark.parametrize("planted", ["index.jsonl", ".gitignore"])
def test_a_private_folder_that_git_tracks_is_refused(space, site, tmp_path, planted):
    (space.path / "source/.private").mkdir()
    (space.path / "source/.private" / planted).write_text("")
    git(space.path, "add", "-f", "source/.private")
    git(space.path, "commit", "-m", "Plant it")
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        with fails_with("unsafe_path"):
            fetch_privately(clone, secret_page(site))
        assert SECRET not in all_that_git_has(clone)


@pytest.mark.parametrize("gitignore", ["", "!*\n"])
def test_no_way_in_leaks_whatever_the_gitignore_says(stocked, site, gitignore):
    (stocked.path / ".gitignore").write_text(gitignore)
    page = fetch_privately(stocked, secret_page(site))
    table = site.serve(f"/{SECRET}.csv", f"move,name\n1,{SECRET}\n", headers={"Content-Type": "text/csv"})
    stocked.download(table, section="source", private=True)
    stocked.download(table, private=True)
    Path(f"{SECRET}.txt").write_text(f"A file on {SECRET}.")
    stocked.add(f"{SECRET}.txt", private=True)
    Path("library.bib").write_text(
        entry(f"{SECRET}2020", f"On {SECRET}", url=secret_page(site, f"/{SECRET}-2", "More."), annote=SECRET)
        + entry(f"{SECRET}2021", f"Unread {SECRET}", keywords=SECRET)
    )
    stocked.import_sources("library.bib", private=True, tags=[SECRET])
    stocked.import_sources("library.bib")
    stocked.tag(f"{SECRET}2021", [f"{SECRET}-too"], note=SECRET)
    stocked.edit(page.id, key=f"{SECRET}-key")
    with fails_with("http_error"):
        fetch_privately(stocked, site.serve(f"/{SECRET}-gone", "", status=403))
    (claim,) = stocked.audit(text=f"It is a {SECRET} in the first draft ([memo]({page.url})).").claims
    stocked.verdict(claim, "supported", comment=SECRET)
    stocked.find(SECRET)
    secret_page(site, more="The second draft.")
    stocked.refresh()
    stocked.report()
    (stocked.path / page.file).write_text(f"Edited {SECRET}.")
    assert stocked.check(repair=True).ok

    assert not re.findall(f".*{SECRET}.*", all_that_git_has(stocked))


@pytest.mark.parametrize(
    ("kind", "file", "text"),
    [
        ("missing_file", "*.md", None),
        ("edited_file", "*.md", "My own words."),
        ("not_ignored", ".gitignore", None),
        ("unlisted_file", "stray.md", "My own words."),
    ],
)
def test_check_finds_and_mends_damage_to_private_sources(space, site, kind, file, text):
    page = fetch_privately(space, secret_page(site))
    folder = space.path / "source/.private"
    path = next(folder.glob(file), folder / file)
    path.write_text(text) if text else path.unlink()
    checked = space.check()
    assert (checked.sources, [problem.kind for problem in checked.problems]) == (1, [kind])
    assert space.check(repair=True).ok
    assert "first draft" in space.read(page.id).text
    assert [kept.read_text() for kept in folder.glob("recovered/*/*")] == ([text] if text else [])
    assert SECRET not in all_that_git_has(space)


def test_logs_that_were_deleted_and_made_again_are_no_damage(space, site):
    page = fetch_privately(space, secret_page(site))
    shutil.rmtree(space.path / "logs")
    space.read(page.id)
    assert space.check().problems == []
    (space.path / ".gitignore").write_text("/input/\n")
    assert [problem.path for problem in space.check().problems] == ["logs/.gitignore"]


def test_check_mends_a_torn_private_ledger_and_names_a_tracked_one(space, site):
    fetch_privately(space, secret_page(site))
    with (space.path / "source/.private/index.jsonl").open("a") as file:
        file.write('{"v": 1, "ev')
    git(space.path, "add", "-f", "source/.private/index.jsonl")
    repaired = {problem.kind: problem.repaired for problem in space.check(repair=True).problems}
    assert repaired == {"torn_row": True, "private_in_git": False}
    assert len(space.list()) == 1
