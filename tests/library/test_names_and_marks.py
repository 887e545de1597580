"""Which source a name means, whose note stands, and what is shown beside a source."""

import json

import pytest
from libraries import entry, write
from loopback import article
from private_sources import fetch_privately, store_of

import webspace
from spaces import fails_with, git


@pytest.fixture
def clone(space, tmp_path):
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as opened:
        yield opened


def pull(ours, theirs):
    git(ours.path, "pull", "-q", "--no-rebase", theirs.path, "main")


@pytest.mark.parametrize("has_text", [True, False])
def test_a_key_of_digits_is_never_an_id_prefix(space, site, has_text):
    path = next(f"/{n}" for n in range(1000) if webspace.urls.source_id(f"{site.base}/{n}")[:4].isdigit())
    other = space.fetch(site.serve(path, article("Other")))
    key = other.id[:4]
    assert space.read(key).title == "Other"
    fields = {"url": site.serve("/paper", article("Paper"))} if has_text else {}
    space.import_sources(write("ieee.bib", entry(key, "Paper", **fields)))

    assert space.edit(key, volume="3").title == "Paper"
    assert space.tag(key, ["read"]).title == "Paper"
    assert [removed.title for removed in space.remove(key)] == ["Paper"]
    for again in (space.remove, space.read):
        with fails_with("unknown_source"):
            again(key)
    assert [(source.title, source.tags) for source in space.list()] == [("Other", [])]


def test_a_co_authors_later_import_keeps_a_note_written_by_hand(space, clone, site):
    library = write("a.bib", entry("ek2020", "Terns", url=site.serve("/", article()), annote="From Zotero."))
    space.import_sources(library)
    space.tag("ek2020", note="Table 2 is wrong.")
    clone.import_sources(library)
    pull(space, clone)
    assert [source.note for source in space.list()] == ["Table 2 is wrong."]


def test_notes_written_in_two_clones_both_stay_until_one_is_replaced(space, clone, site):
    page = space.fetch(site.serve("/", article()))
    space.tag(page.id, note="Unread.")
    pull(clone, space)
    space.tag(page.id, note="Ours.")
    clone.tag(page.id, note="Theirs.")
    pull(space, clone)
    assert space.list()[0].note == "Ours.\n\nTheirs."
    assert space.tag(page.id, note="Agreed.").note == "Agreed."


def test_check_names_a_key_that_two_clones_gave_to_two_works(space, clone):
    space.import_sources(write("a.bib", entry("smith2020", "Sleep in older men", doi="")))
    clone.import_sources(write("b.bib", entry("smith2020", "Tides of the north", doi="")))
    pull(space, clone)
    (problem,) = space.check(repair=True).problems
    assert (problem.kind, problem.repaired) == ("key_clash", False)
    assert all(word in problem.message for word in ("smith2020", "older men", "Tides"))
    space.edit(space.list(uncaptured=True)[0].id, key="smith2020")
    assert space.check().problems == []


def assert_shown(space, source_id, words, count):
    (listed,) = (source for source in space.list() if source.id == source_id)
    assert words in str(listed)
    assert words in " ".join(space.read(source_id).notes)
    assert getattr(space.status(), count) == 1


def test_a_private_source_says_so_by_any_name(space, site):
    page = fetch_privately(space, site.serve("/", article()))
    assert_shown(space, page.id, "private", "private")
    assert space.read(space.path / page.file).private
    space._context.confined = True
    assert space.read(page.file).id == page.id


def test_an_archived_copy_gives_its_date(space, site):
    page = space.fetch(site.serve("/", article()))
    version = store_of(space).source(page.id).current | {"archived_at": "2019-03-04T05:06:07Z"}
    store_of(space).writer.write("updated", page.id, page.url, version)
    assert_shown(space, page.id, "archived copy of 2019-03-04", "archived")
    assert space.read(page.id, at="1").notes == []
    assert [version.provenance for version in space.log(page.id)] == ["archived copy of 2019-03-04", None]


def test_a_retracted_paper_says_so(space, site, cli):
    page = space.fetch(site.serve("/", article()))
    notice = {"kind": "retraction", "label": "Retraction", "doi": "10.5555/r", "date": "2010-02-06"}
    store_of(space).writer.write(
        "described", page.id, page.url, {"by": "registry", "fields": {"notices": [notice]}}
    )
    assert_shown(space, page.id, "retracted", "retracted")
    assert json.loads(cli("list", "--json", cwd=space.path).out)["retracted"] is True


def test_a_file_says_whether_it_stands_for_a_link_or_only_claims_one(space, site):
    (paper,) = space.add(write("paper.txt", "Terns fly far."), stands_for=f"{site.base}/paywalled")
    saved = f"<!-- saved from url=({len(site.base) + 5:04}){site.base}/page -->\n{article()}"
    (claim,) = space.add(write("page.html", saved))
    assert_shown(space, paper.id, "stands for this link", "stand_ins")
    assert_shown(space, claim.id, "claims to be saved from", "claimed")
