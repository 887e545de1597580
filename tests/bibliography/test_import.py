"""Import a reference library."""

from pathlib import Path

import pytest
from libraries import entry, statuses, write
from loopback import article

from spaces import assert_sound, fails_with, rows, snapshot, subjects

PDF = {"Content-Type": "application/pdf"}


@pytest.fixture
def library(site, paper, pdf):
    """One entry for each way of getting text, and for each way of not getting it."""
    paper()
    write("lib/files/1/gulls.pdf", pdf("Gulls follow the ferry."))
    entries = (
        entry(
            "tides",
            "Tides",
            url=site.serve("/tides", article("Tide tables")),
            keywords="Sea, boats",
            annote="Check",
        ),
        entry("lind2021", "Terns of the Arctic", author="Lind, Ada", year="2021", doi="10.5555/Terns.21"),
        entry(
            "report",
            "Ferries",
            url=site.serve("/r.pdf", pdf("Ferries run hourly."), headers=PDF),
            keywords="boats",
        ),
        entry(
            "gulls",
            "Gulls",
            url=site.serve("/gulls", article("Gulls")),
            file="PDF:files/1/gulls.pdf:application/pdf",
        ),
        entry("gone", "Lost \\& found", url=f"{site.base}/gone", keywords="lost", annote="Ask Bo"),
        "@book{knuth1984, title={The TeXbook}, author={Knuth, Donald E.}, year=1984, publisher={AW}}\n",
    )
    return write("lib/library.bib", "".join(entries))


def test_a_library_goes_in_with_one_commit_and_a_second_run_adds_nothing(space, site, library, items):
    commits = len(subjects(space.path))
    result = space.import_sources(library, tags=["thesis"])
    assert statuses(result) == ["new", "new", "new", "new", "failed", "uncaptured"]
    assert len(subjects(space.path)) == commits + 1
    listed = {source.key: source for source in space.list()}
    assert {key: source.title for key, source in listed.items()} == {
        "tides": "Tides",
        "lind2021": "Terns of the Arctic",
        "report": "Ferries",
        "gulls": "Gulls",
    }
    assert (listed["tides"].tags, listed["tides"].note) == (["boats", "sea", "thesis"], "Check")
    assert listed["report"].tags == ["boats", "thesis"]
    assert (
        "Ferries run hourly" in space.read("report").text and "follow the ferry" in space.read("@gulls").text
    )
    assert site.count("/gulls") == 0
    assert set(items(space)) == {*listed, "gone", "knuth1984"}

    ledger, site.hits[:] = rows(space.path), []
    assert statuses(space.import_sources(library, tags=["thesis"])) == [*["same"] * 4, "failed", "uncaptured"]
    assert rows(space.path) == ledger and len(subjects(space.path)) == commits + 1
    assert [hit.path for hit in site.hits] == ["/gone"]
    assert not space.check().failed


@pytest.mark.parametrize("format", ["bibtex", "biblatex", "csl-json", "ris", "csv"])
def test_an_export_imported_into_a_new_space_gives_the_same_bibliography(
    space, other_space, site, library, paper, items, format
):
    space.import_sources(library)
    space.fetch(paper("/other", "Skuas steal.", citation_title="Skuas", citation_doi="10.5555/skuas"))
    space.fetch(site.serve("/fares", article("Fares & 50% {off}")))
    space.add(write("mine.txt", "My own notes on the harbour."))
    space.edit("tides", title="Tides, corrected", key="ek2020")
    space.export(format=format, output="out/refs")
    assert "unreadable" not in other_space.import_sources("out/refs").counts
    if format != "csv":
        assert other_space.export(format=format).text == Path("out/refs").read_text()
    first, second = (
        {key: item | {"note": ""} for key, item in items(s).items()} for s in (space, other_space)
    )
    assert second == first and len(first) == 9


def test_a_note_cites_the_library_and_is_audited_and_rendered(space, library, cli, pandoc):
    assert cli("import", library, cwd=space.path).code == 1
    note = write(
        space.path / "draft.md",
        "Arctic terns fly 71,000 kilometres in a year [@lind2021].\n\n"
        "TeX sets type with great care [@knuth1984].\n",
    )
    assert [claim.status for claim in space.audit([note]).claims] == ["found", "uncaptured"]
    for name, format in (("refs.bib", "bibtex"), ("refs.json", "csl-json")):
        assert space.export(format=format, cited=True, output=name).sources == 2
        text = pandoc(note.read_text(), "--citeproc", f"--bibliography={name}", "-t", "plain")
        assert "(Lind 2021)" in text and "Knuth, Donald E. 1984." in text


def test_the_report_can_be_fed_back_and_the_metadata_is_kept_meanwhile(space, site, library, cli, items, pdf):
    report = cli("import", library, cwd=space.path).out
    assert f"{site.base}/gone  # {library}, line 29 (@gone): http_error" in report
    assert (items(space)["gone"]["title"], items(space)["gone"]["annote"]) == ("Lost & found", "Ask Bo")
    assert {source.key for source in space.list(uncaptured=True)} == {"gone", "knuth1984"}
    site.serve("/gone", pdf("Found again."), headers=PDF)
    retried = cli("import", write("report.txt", report), "--json", cwd=space.path)
    assert (retried.code, retried.records[-1]["counts"]) == (0, {"new": 1})
    (found,) = space.list(tags=["lost"])
    assert (found.title, found.key, found.note) == ("Lost & found", "gone", "Ask Bo")
    assert len(items(space)) == 6


def test_a_plain_fetch_completes_an_entry(space, site, library):
    space.import_sources(library)
    space.fetch(site.serve("/gone", article("Found")), force=True)
    assert [source.title for source in space.list(tags=["lost"])] == ["Lost & found"]


def test_an_entry_without_text_can_be_edited_tagged_and_removed(space, library, items):
    space.import_sources(library)
    with fails_with("unknown_source") as caught:
        space.read("knuth1984")
    assert "never captured" in caught.value.message
    assert space.edit("knuth1984", date="1986").date == "1986"
    assert space.tag("@knuth1984", ["tex"]).tags == ["tex"]
    assert list(items(space, tags=["tex"])) == ["knuth1984"]
    assert [source.status for source in space.remove(["knuth1984"])] == ["removed"]
    assert "knuth1984" not in items(space)


def test_a_file_becomes_the_text_of_an_entry_by_taking_its_key(space, library, items):
    space.import_sources(library, tags=["thesis"])
    (saved,) = space.add(write("scan.txt", "Gentle reader, this is a handbook."))
    assert space.edit(saved.id, key="knuth1984").authors == ["Knuth, Donald E."]
    assert "Gentle reader" in space.read("knuth1984").text and len(items(space, tags=["thesis"])) == 6
    assert space.list()[0].title == "The TeXbook" and len(items(space)) == 6
    assert space.import_sources(library).entries[-1].status == "same"


def test_what_the_user_took_away_stays_away(space, library, items):
    space.import_sources(library)
    space.remove(["knuth1984", "gulls", "report"])
    space.tag("tides", remove=["sea"], note="Checked it")
    space.edit("tides", title="Mine")
    assert statuses(space.import_sources(library)) == [
        "same",
        "same",
        "skipped",
        "skipped",
        "failed",
        "skipped",
    ]
    assert [items(space)["tides"][name] for name in ("title", "keyword", "annote")] == [
        "Mine",
        "boats",
        "Checked it",
    ]
    space.import_sources(library, restore=True)
    assert len(items(space)) == 6 and len(space.list()) == 4


def test_a_change_in_the_library_is_picked_up(space, library, items):
    space.import_sources(library)
    library.write_text(
        library.read_text().replace("{Ferries}", "{Boats of the north}").replace("TeXbook", "TeXbok")
    )
    assert space.import_sources(library).counts["updated"] == 1
    assert (items(space)["report"]["title"], items(space)["knuth1984"]["title"]) == (
        "Boats of the north",
        "The TeXbok",
    )
    assert len(items(space)) == 6


def test_a_dry_run_asks_for_nothing_and_writes_nothing(space, site, library):
    before = snapshot(space.path, skip=(".webspace", "logs"))
    result = space.import_sources([library, library], dry_run=True)
    assert statuses(result) == [*["new"] * 5, "uncaptured", *["same"] * 5, "uncaptured"]
    assert not site.hits and snapshot(space.path, skip=(".webspace", "logs")) == before


def test_an_interrupted_import_is_resumed(space, other_space, site, items):
    pages = [
        entry(f"k{n}", f"Page {n}", url=site.serve(f"/{n}", article(f"P{n}")), keywords="all")
        for n in range(12)
    ]
    library, seen = write("pages.bib", "".join(pages)), []

    def interrupt(done, total, label):
        seen.append((done, total))
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        space.import_sources(library, jobs=1, progress=interrupt)
    assert seen == [(1, 12), (2, 12), (3, 12)] and len(items(space)) == 12
    assert_sound(space.path)
    held = len(space.list(tags=["all"]))
    assert 3 <= held < 12 and space.import_sources(library).counts == {"same": held, "new": 12 - held}
    other_space.import_sources(library)
    assert items(space) == items(other_space)


def test_entries_that_share_an_address_or_a_key_are_not_lost(space, site, items):
    url = site.serve("/book", article("The Sea"))
    library = write(
        "book.bib",
        entry("one", "Tides, Part I", url=url)
        + entry("two", "Tides, Part II", url=url)
        + entry("again", "Tides: part I", url=url, volume="4")
        + entry("one", "Another work"),
    )
    notes = space.import_sources(library).entries[3].notes
    assert "The key one belongs to another work, so this one is @onea." in notes
    assert {key: item["title"] for key, item in items(space).items()} == {
        "one": "Tides, Part I",
        "two": "Tides, Part II",
        "onea": "Another work",
    }
    assert space.read("two").id == space.read("again").id and items(space)["one"]["volume"] == "4"
    ledger = rows(space.path)
    space.import_sources(library)
    assert rows(space.path) == ledger
    space.remove(["two"])
    assert set(items(space)) == {"one", "onea"} and len(space.list()) == 1


def test_two_versions_of_a_paper_stay_two(space, items):
    space.import_sources(
        write("a.bib", entry("a", "Tides", journal="Sea") + entry("b", "Tides", journal="Land"))
    )
    assert {key: item["container-title"] for key, item in items(space).items()} == {"a": "Sea", "b": "Land"}


def test_one_library_in_two_formats_is_one_library(space, library, items):
    space.import_sources(library)
    ris = "".join(
        line for line in space.export(format="ris").text.splitlines(True) if not line.startswith("ID")
    )
    before = items(space)
    space.import_sources(write("library.ris", ris))
    assert items(space) == before


def test_the_doi_is_tried_when_the_url_fails(space, site, paper):
    paper()
    (result,) = space.import_sources(
        write("a.bib", entry("a", "T", url=f"{site.base}/x", doi="10.5555/Terns.21"))
    ).entries
    assert result.status == "new" and "71,000" in space.read("a").text


def test_a_stub_is_filled_in_from_its_page_and_gets_a_key(space, paper, items):
    space.import_sources(write("a.ris", f"TY  - JOUR\nTI  - Terns\nUR  - {paper()}\nER  - \n"))
    ((key, item),) = items(space).items()
    assert (key, item["title"], item["DOI"], len(item["author"])) == ("terns", "Terns", "10.5555/Terns.21", 4)


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        ({"title": "Terns of the {A}rctic"}, ("10.5555/Terns.21", "Polar Biology", "44", "201-209")),
        (
            {"title": "Terns", "doi": "10.5555/terns.21", "journal": "Polar Biol."},
            ("10.5555/terns.21", "Polar Biol.", "44", "201-209"),
        ),
        ({"title": "A reply to Lind"}, (None, None, None, None)),
        ({"title": "Terns of the Arctic", "volume": "7"}, (None, None, "7", None)),
    ],
)
def test_a_finished_entry_takes_what_it_lacks_only_from_its_own_page(space, paper, items, given, filled):
    space.import_sources(write("a.bib", entry("a", url=paper(), **given)))
    item = items(space)["a"]
    assert tuple(map(item.get, ("DOI", "container-title", "volume", "page"))) == filled
    assert (item["author"], item["issued"]) == ([{"family": "Ek", "given": "Bo"}], {"date-parts": [[2020]]})


def test_the_url_is_captured_when_the_attached_file_is_broken(space, paper, items):
    write("cut.pdf", b"%PDF-1.4\n1 0 obj")
    library = write("a.bib", entry("a", "Terns", url=paper(), file="cut.pdf"))
    (result,) = space.import_sources(library).entries
    assert result.status == "new" and "cut.pdf" in result.notes[0]
    assert "71,000" in space.read("@a").text and list(items(space)) == ["a"]
    assert space.import_sources(library).counts == {"same": 1}


def test_only_documents_under_the_exports_folder_are_attached(space, pdf):
    outside = write("private.txt", "Not for the space.")
    write("lib/.hidden/notes.txt", "Nor this.")
    write("lib/files/2/moved.pdf", pdf("It was moved."))
    Path("lib/link.txt").symlink_to(outside)
    paths = [
        "../private.txt",
        outside,
        "link.txt",
        ".hidden/notes.txt",
        r"C:\Users\ada\lib\files\2\moved.pdf",
    ]
    result = space.import_sources(
        write("lib/a.bib", "".join(entry(f"k{n}", f"T{n}", file=p) for n, p in enumerate(paths)))
    )
    assert statuses(result) == [*["uncaptured"] * 4, "new"] and result.attachments_left_out == 4


def test_zoteros_export_folder_is_read_as_its_library(space, library):
    library.rename("lib/lib.bib")
    assert space.import_sources("lib").counts["new"] == 4


def test_a_library_from_the_web_cannot_name_local_files(space, site):
    path = write("mine.txt", "My own notes.")
    assert statuses(space.import_sources(site.serve("/a.bib", entry("a", "T", file=path)))) == ["uncaptured"]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("none.bib", None, "file_not_found"),
        ("empty.bib", "", "unsupported_document"),
        ("a.zip", b"PK\x03\x04\0", "unsupported_document"),
        ("a.csv", "name,age\nAda,3\nBo,4\n", "unsupported_document"),
    ],
)
def test_a_file_that_is_no_library_is_an_error(space, name, content, code):
    with fails_with(code):
        space.import_sources(name if content is None else write(name, content))
