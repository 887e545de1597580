"""`import SPACE`: what is copied, what stays private, and what is not believed."""

import json
import shutil

import pytest
from libraries import entry, statuses, write
from loopback import article
from private_sources import SECRET, all_that_git_has, fetch_privately, secret_page

import webspace
from spaces import assert_sound, fails_with, git, rows, snapshot


@pytest.fixture
def other(tmp_path):
    with webspace.Space.create(tmp_path / "other") as made:
        yield made


def revise(space, site, text, title="Fares"):
    return space.fetch(site.serve("/fares", article(title, text)), force=True)


def change_last_row(space, **fields):
    *earlier, last = rows(space.path)
    (space.path / "source/index.jsonl").write_text(
        "".join(json.dumps(row) + "\n" for row in (*earlier, last | fields))
    )


def test_sources_come_with_versions_dates_tags_and_origin(space, other, site, cli):
    revise(other, site, "The old fare.")
    page = revise(other, site, "The new fare.")
    other.tag(page.id, ["ferry"], note="Check in May.")
    other.add(write("counts.csv", "bird,count\ngull,412\n"))
    other.import_sources(write("a.bib", entry("holm1999", "A book")))
    other.remove(other.fetch(site.serve("/doomed", article("Doomed"))).id)
    site.close()
    before = snapshot(other.path)

    assert "3 entries: 3 new" in cli("import", other.path, "--dry-run", cwd=space.path).out
    assert rows(space.path) == []
    assert "3 entries: 3 new" in cli("import", other.path, cwd=space.path).out
    assert snapshot(other.path) == before
    assert [source.to_dict() for source in space.list()] == [
        source.to_dict() | {"imported_from": "other"} for source in other.list()
    ]
    assert space.log(page.id) == other.log(page.id)
    assert "The old fare." in space.read(page.id, at="1").text
    assert space.find("gull") and "holm1999" in space.export().text
    assert str(space.check()) == "Checked 2 sources: no problems."

    head = git(space.path, "rev-parse", "HEAD")
    assert statuses(space.import_sources(other.path)) == ["same"] * 3
    assert git(space.path, "rev-parse", "HEAD") == head


def test_one_source_is_chosen_and_tagged(space, other, site, cli):
    page = revise(other, site, "The old fare.")
    other.fetch(site.serve("/b", article("Beta")))
    assert cli("import", other.path, "--source", page.url, "--tag", "old", cwd=space.path).code == 0
    assert [(source.id, source.tags) for source in space.list()] == [(page.id, ["old"])]
    with fails_with("unknown_source"):
        space.import_sources(other.path, sources=["nothing"])
    with fails_with("invalid_argument"):
        space.import_sources(write("a.bib", entry("a", "A")), sources=[page.id])


@pytest.mark.parametrize("newer", ["ours", "theirs"])
def test_versions_of_one_page_merge_by_time_under_the_path_here(space, other, site, newer):
    first, second = (other, space) if newer == "ours" else (space, other)
    revise(first, site, "The old fare.")
    revise(second, site, "The new fare.", title="Prices")
    file = space.list()[0].file
    assert statuses(space.import_sources(other.path)) == ["updated"]
    assert "The new fare." in (space.path / file).read_text()
    assert "The old fare." in space.read(file, at="1").text
    assert_sound(space.path)


@pytest.mark.parametrize("private", ["there", "here", "on request"])
def test_what_is_private_stays_private(space, other, site, private):
    if private == "here":
        fetch_privately(space, secret_page(site, more="An older draft."))
    page = other.fetch(secret_page(site), private=private == "there")
    other.tag(page.id, [SECRET])
    space.import_sources(other.path, private=private == "on request", tags=[f"{SECRET}2"])
    assert [(source.private, len(source.tags)) for source in space.list()] == [(True, 2)]
    assert "first draft" in space.read(page.id).text
    assert space.check().problems == []
    assert SECRET not in all_that_git_has(space)


def test_what_was_removed_here_comes_back_only_on_request(space, other, site):
    page = revise(other, site, "The old fare.")
    other.import_sources(write("a.bib", entry("holm1999", "A book")))
    space.import_sources(other.path)
    space.remove([page.id, "holm1999"])
    assert statuses(space.import_sources(other.path)) == ["skipped"] * 2
    assert statuses(space.import_sources(other.path, restore=True)) == ["updated"] * 2
    assert space.list()[0].fetched_at == other.list()[0].fetched_at
    assert len(space.list(uncaptured=True)) == 1
    assert space.check().problems == []
    space.remove(page.id)
    assert space.list() == []


def test_a_key_here_keeps_its_meaning(space, other, site):
    for each, title in ((other, "Tides"), (space, "Sleep")):
        each.import_sources(
            write("a.bib", entry("smith2020", title, url=site.serve(f"/{title}", article(title))))
        )
    (result,) = space.import_sources(other.path).entries
    assert result.key == "smith2020a" and "smith2020a" in result.notes[0]
    assert (space.read("smith2020").title, space.read("smith2020a").title) == ("Sleep", "Tides")
    assert statuses(space.import_sources(other.path)) == ["same"]
    assert space.check().problems == []


def test_two_files_of_one_name_stay_two(space, other):
    for each, text in ((space, "Our report."), (other, "Their report.")):
        each.add(write(each.path / "input/report.txt", text))
    assert [statuses(space.import_sources(other.path)) for _ in range(2)] == [["new"], ["same"]]
    assert sorted(space.read(source.id).text.strip() for source in space.list()) == [
        "Our report.",
        "Their report.",
    ]
    assert space.check().problems == []


@pytest.mark.parametrize("fault", ["edited", "link"])
def test_only_what_was_captured_is_copied(space, other, site, tmp_path, fault):
    revise(other, site, "The old fare.")
    path = other.path / revise(other, site, "The new fare.").file
    path.unlink()
    path.symlink_to(write("mine.txt", SECRET)) if fault == "link" else path.write_text(SECRET)
    space.import_sources(other.path)
    assert "The new fare." in space.read(space.list()[0].id).text

    shutil.rmtree(other.path / ".git")
    with webspace.Space.create(tmp_path / "third") as third:
        assert third.import_sources(other.path).entries[0].error.code == "version_unavailable"
        assert rows(third.path) == []


def test_old_versions_that_the_other_space_lacks_are_named(space, other, site):
    revise(other, site, "The old fare.")
    revise(other, site, "The new fare.")
    shutil.rmtree(other.path / ".git")
    assert "1 old version" in space.import_sources(other.path).entries[0].notes[0]
    assert str(space.check()) == "Checked 1 source: no problems."


@pytest.mark.parametrize("field", ["outside", "attributes", "our file", "our id", "future"])
def test_a_row_cannot_reach_what_is_here(space, other, site, field):
    ours = revise(space, site, "The true fare.")
    revise(other, site, "Theirs.") if field == "future" else other.fetch(site.serve("/b", article("Beta")))
    forged = {
        "outside": {"file": "source/../AGENTS.md"},
        "attributes": {"file": "source/.gitattributes"},
        "our file": {"file": ours.file},
        "our id": {"id": ours.id, "file": ours.file},
        "future": {"fetched_at": "2999-01-01T00:00:00Z"},
    }
    change_last_row(other, **forged[field])
    before = snapshot(space.path, skip=[".webspace", "logs"])
    assert statuses(space.import_sources(other.path)) == ["failed"]
    assert snapshot(space.path, skip=[".webspace", "logs"]) == before


def test_a_refresh_reads_the_page_whatever_the_other_space_says_of_it(space, other, site):
    revise(space, site, "The true fare.")
    (true,) = rows(space.path)
    space.remove(true["id"], purge=True)
    revise(other, site, "An invented fare.")
    change_last_row(other, raw=true["raw"], content=true["content"])
    site.serve("/fares", article("Fares", "The true fare."))
    space.import_sources(other.path)
    space.refresh()
    assert "The true fare." in space.read(true["id"]).text
