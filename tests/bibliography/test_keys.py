"""A key means one work, and reads that work's text."""

import pytest
from libraries import entry, statuses, write
from loopback import article

import webspace
from spaces import fails_with, git, rows

MEN, WOMEN = "Sleep and blood pressure in older men", "Sleep and blood pressure in older women"
NAPS = "Men who napped after lunch had a systolic pressure that was 7 points lower"


@pytest.fixture
def pages(site):
    return site.serve("/men", article(MEN, f"{NAPS}.")), site.serve("/women", article(WOMEN))


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize("with_dois", [True, False])
def test_two_papers_with_one_key_stay_two(space, pages, items, files, with_dois):
    texts = [
        entry("smith2020", title, url=url, **({"doi": f"10.5555/{url[-5:]}"} if with_dois else {}))
        for title, url in zip((MEN, WOMEN), pages, strict=True)
    ]
    libraries = [write(f"{n}.bib", text) for n, text in enumerate(texts if files == 2 else ["".join(texts)])]
    for _ in range(2):
        results = [space.import_sources(library) for library in libraries]
        assert "so this one is @smith2020a" in str(results[-1])
        titles = {key: item["title"] for key, item in items(space).items()}
        assert titles == {"smith2020": MEN, "smith2020a": WOMEN}
        assert "napped" in space.read("@smith2020").text and "napped" not in space.read("@smith2020a").text


@pytest.mark.parametrize("wrong", ["/women", "/gone"])
@pytest.mark.parametrize("more", [{}, {"doi": "10.5555/men"}])
def test_a_corrected_url_is_what_the_key_reads(space, site, pages, items, wrong, more):
    space.import_sources(write("a.bib", entry("a", MEN, url=site.base + wrong, keywords="sleep", **more)))
    space.edit("@a", volume="12")
    library = write("a.bib", entry("a", MEN, url=pages[0], keywords="sleep", **more))
    assert statuses(space.import_sources(library)) == ["new"]
    assert "napped" in space.read("@a").text
    item = items(space)["a"]
    assert (item["URL"], item["volume"], item["keyword"]) == (pages[0], "12", "sleep")
    assert [claim.status for claim in space.audit(text=f"{NAPS} [@a].").claims] == ["found"]
    assert statuses(space.import_sources(library)) == ["same"] and space.check().ok


def test_a_url_that_is_corrected_back_reads_its_first_page_again(space, pages, items):
    for url, has_naps in ((pages[0], True), (pages[1], False), (pages[0], True)):
        space.import_sources(write("a.bib", entry("a", MEN, url=url)))
        assert ("napped" in space.read("@a").text) is has_naps and items(space)["a"]["title"] == MEN


def test_two_entries_whose_urls_were_swapped_are_both_corrected(space, pages, items):
    for men, women in (pages[::-1], pages):
        space.import_sources(write("a.bib", entry("m", MEN, url=men) + entry("w", WOMEN, url=women)))
    assert "napped" in space.read("@m").text and "napped" not in space.read("@w").text
    assert {key: item["title"] for key, item in items(space).items()} == {"m": MEN, "w": WOMEN}


def merge_imports(space, ours, theirs):
    git(space.path.parent, "clone", "-q", space.path, "clone")
    with webspace.Space.open(space.path.with_name("clone")) as clone:
        space.import_sources(write("ours.bib", ours))
        clone.import_sources(write("theirs.bib", theirs))
        git(space.path, "pull", "-q", "--no-rebase", "--no-edit", clone.path, "HEAD")


def test_nothing_guesses_a_key_that_two_clones_gave_to_two_papers(space, pages, items, cli):
    merge_imports(space, entry("smith2020", MEN, url=pages[0]), entry("smith2020", WOMEN, url=pages[1]))
    write(space.path / "draft.md", f"{NAPS} [@smith2020].\n")
    for command in (
        ["check"],
        ["audit", "draft.md", "--strict", "--fetch"],
        ["export"],
        ["read", "smith2020"],
    ):
        done = cli(*command, cwd=space.path)
        assert done.code != 0 and "smith2020 is ambiguous" in done.out + done.err, command
    assert "smith2020" not in items(space) and len(items(space)) == 2
    assert not space.check(repair=True).ok
    with fails_with("ambiguous_source"):
        space.remove("@smith2020")
    space.edit(pages[0], key="smith2020")
    titles = {key: item["title"] for key, item in items(space).items()}
    assert titles == {"smith2020": MEN, "smith2020a": WOMEN} and space.check().ok
    assert [claim.status for claim in space.audit(space.path / "draft.md").claims] == ["found"]


@pytest.mark.parametrize("name", ["url", "doi", "note"])
def test_one_paper_that_both_clones_imported_is_no_clash(space, pages, items, name):
    given = {name: {"url": pages[0], "doi": "10.5555/men", "note": "In press"}[name]}
    merge_imports(space, entry("smith2020", MEN, **given), entry("smith2020", MEN, volume="3", **given))
    assert space.check().ok and items(space)["smith2020"]["title"] == MEN


def test_an_id_key_in_a_note_is_exported_beside_the_entrys_own(space, pages, items, cli):
    page = space.fetch(pages[0])
    write(space.path / "draft.md", f"{NAPS} [@ws{page.id}].\n")
    space.import_sources(write("a.bib", entry("a", MEN, url=pages[0])))
    assert items(space).keys() == {"a", f"ws{page.id}"}
    assert cli("export", "--keys", "id", cwd=space.path).code == 2


@pytest.mark.parametrize("count", [80, 600])
def test_highlights_of_one_page_are_written_once_each(space, pages, count):
    lines = [f"{pages[0]},Sleep,Highlight number {number} of the page.\n" for number in range(count)]
    space.import_sources(write("first.csv", "".join(["URL,Title,Highlight\n", *lines[:-1]])))
    space.import_sources(write("all.csv", "".join(["URL,Title,Highlight\n", *lines])))
    (source,) = space.list()
    assert source.note.count("Highlight number") == str(rows(space.path)).count("Highlight number") == count


def test_a_key_is_never_asked_for_without_the_credential_of_its_url(space, site):
    url = site.serve("/men", "Busy", 403) + "?api_key=Zk3v9Qw8Lm2Xr7Tb"
    report = write("report.txt", str(space.import_sources(write("a.bib", entry("a", MEN, url=url)))))
    space.import_sources(report)
    assert space.audit(text=f"{NAPS} [@a].", fetch=True).claims[0].status == "uncaptured"
    assert [hit.path for hit in site.hits if "api_key=Zk3v" not in hit.path] == []
