"""Identifiers, edits and citation keys."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from loopback import article

import webspace
from spaces import fails_with, git, rows, subjects
from webspace import urls
from webspace.context.works.keys import readable_key
from webspace.settings import Resolvers
from webspace.text import identifiers

DOI = "10.5555/Terns.21"
PDF = {"Content-Type": "application/pdf"}


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("10.2196/14273", "https://doi.org/10.2196/14273"),
        (" DOI: 10.2196/14273 ", "https://doi.org/10.2196/14273"),
        ("doi:10.1002/(SICI)1:2<3>4;2-#", "https://doi.org/10.1002/(SICI)1:2%3C3%3E4;2-%23"),
        ("arXiv:2408.02509v2 [cs.CL]", "https://arxiv.org/abs/2408.02509v2"),
        ("arxiv:hep-th/9901001", "https://arxiv.org/abs/hep-th/9901001"),
        ("10.48550/arXiv.2408.02509", "https://arxiv.org/abs/2408.02509"),
    ],
)
def test_an_identifier_and_its_address_name_each_other(text, address):
    assert identifiers.address(text, Resolvers()) == address
    assert identifiers.in_address(address, Resolvers()) == identifiers.parse(text)
    with fails_with("invalid_url"):
        urls.parse(text)


@pytest.mark.parametrize(
    "text", ["10.0.8.148/a", "https://example.org/10.2196/14273", "doi:nonsense", "2408.02509"]
)
def test_other_text_is_no_identifier(text):
    assert identifiers.address(text, Resolvers()) == text and not identifiers.in_address(text, Resolvers())


@pytest.mark.parametrize(
    ("site", "url", "matches"),
    [
        ("www.example.org", "https://docs.example.org/a", True),
        ("example.org", "https://notexample.org/example.org", False),
        ("example.org:8080", "http://example.org:9090/", False),
        ("example.org/docs/15", "https://example.org/docs/15/a", True),
        ("example.org/docs/15", "https://example.org/docs/150", False),
        ("example.org", "file:example.org", False),
    ],
)
def test_the_site_filter(site, url, matches):
    assert urls.site_filter(site)(url) is matches


def test_an_identifier_works_as_a_url_and_as_a_source(space, paper, cli):
    paper()
    page = space.fetch(f"doi:{DOI}")
    assert [result.id for result in space.fetch_many([DOI])] == [page.id]
    assert space.download(DOI).status == "new" and "71,000" in space.request(f"doi:{DOI}").body
    assert space.read(DOI.lower()).id == space.tag(f"https://doi.org/{DOI}", ["birds"]).id == page.id
    assert page.id in cli("cite", f"doi:{DOI}", "Arctic terns fly", "--json", cwd=space.path).out


def test_a_paper_by_its_doi_its_page_and_its_pdf_is_one_entry(space, site, paper, pdf, items):
    file = site.serve("/terns.pdf", pdf("Terns fly far."), headers=PDF)
    ids = [space.download(file, section="source").id, space.fetch(paper(citation_pdf_url=file)).id]
    ids += [space.fetch(DOI).id, space.fetch(paper("/mirror", "The same paper, set differently.")).id]
    (item,) = items(space).values()
    assert (item["type"], item["DOI"], item["container-title"]) == ("article-journal", DOI, "Polar Biology")
    assert (item["volume"], item["issue"], item["page"], item["issued"]) == (
        "44",
        "3",
        "201-209",
        {"date-parts": [[2021, 3]]},
    )
    assert item["author"] == [
        {"family": "Lind", "given": "Ada"},
        {"family": "King", "given": "Martin", "suffix": "Jr."},
        {"literal": "Mayo Clinic"},
        {"literal": "山田 太郎"},
    ]
    note = space.path / "draft.md"
    note.write_text(" ".join(f"[@ws{source_id}]" for source_id in ids))
    assert set(items(space)) == {f"ws{source_id}" for source_id in ids}
    note.unlink()
    space.edit(ids[3], doi="")
    assert len(items(space)) == 2
    assert len(space.remove([DOI])) == 2 and [source.id for source in space.list()] == [ids[3]]


def test_papers_with_different_dois_stay_apart_though_they_name_one_pdf(space, site, paper, items):
    for name in "ab":
        space.fetch(
            paper(
                f"/{name}", name * 9, citation_doi=f"10.5555/{name}", citation_pdf_url=f"{site.base}/all.pdf"
            )
        )
    assert len(items(space)) == 2


def test_an_arxiv_id_is_known_from_its_resolver_alone(space, resolver):
    resolver.serve("/preprint/2408.02509v2", article("A preprint"))
    assert space.fetch("arXiv:2408.02509v2").id == space.read("arxiv:2408.02509").id
    assert "eprint = {2408.02509}" in space.export().text


def test_an_edit_changes_the_entry_and_not_the_text_and_survives_refresh(space, paper, items, cli):
    page = space.fetch(paper())
    stored = (space.path / page.file).read_bytes()
    options = [
        "--title",
        "Terns",
        "--author",
        "Bo Ek",
        "--author",
        "{Open Sea}",
        "--date",
        "5 May 2020",
        "--type",
        "report",
    ]
    options += [
        "--doi",
        "https://doi.org/10.5555/new",
        "--address",
        "example.org/terns",
        "--key",
        "ek20",
        "--pages",
        "",
    ]
    assert "Changed: title, authors" in cli("edit", page.id, *options, cwd=space.path).out
    assert (space.path / page.file).read_bytes() == stored
    paper(text="Arctic terns fly 90,000 kilometres in a year, further than any other bird.")
    assert space.fetch(page.url, force=True).status == "changed"
    item = items(space)["ek20"]
    assert [item.get(name) for name in ("title", "type", "DOI", "URL", "page")] == [
        *("Terns", "report", "10.5555/new", "https://example.org/terns", None)
    ]
    assert item["author"] == [{"family": "Ek", "given": "Bo"}, {"literal": "Open Sea"}]
    assert (space.list()[0].title, space.list()[0].published) == ("Terns", "2020-05-05")
    commits = subjects(space.path)
    assert space.edit("ek20", title="Terns").changed == [] and subjects(space.path) == commits
    assert space.edit("doi:10.5555/new", reset=["title", "pages"]).pages == "201-209"


@pytest.mark.parametrize(
    "options",
    [
        {"date": "01/02/2024"},
        {"date": "2021-02-30"},
        {"date": "soon"},
        {"doi": "14273"},
        {"type": "novel"},
        {"key": "a b"},
        {"key": "TAKEN"},
        {"title": " "},
        {"reset": "colour"},
        {"title": "A", "reset": "title"},
    ],
)
def test_a_bad_edit_is_refused(space, site, options):
    first, second = (space.fetch(site.serve(f"/{name}", article(name))) for name in "ab")
    space.edit(first.id, key="taken")
    before = rows(space.path)
    with fails_with("invalid_argument"):
        space.edit(second.id, **options)
    assert rows(space.path) == before


def test_edits_from_two_clones_merge(space, site, items, tmp_path):
    first, second = (space.fetch(site.serve(f"/{name}", article(name))) for name in "ab")
    git(tmp_path, "clone", "-q", space.path, "clone")
    with webspace.Space.open(tmp_path / "clone") as clone:
        space.edit(first.id, title="Ours", key="same")
        clone.edit(first.id, date="2020")
        clone.edit(second.id, key="same")
        git(space.path, "pull", "-q", "--no-rebase", "--no-edit", clone.path, "HEAD")
        git(clone.path, "pull", "-q", "--no-rebase", "--no-edit", space.path, "HEAD")
        assert items(space) == items(clone)
    merged = items(space)
    ours = merged[f"ws{first.id}"]
    assert (ours["title"], ours["issued"]) == ("Ours", {"date-parts": [[2020]]})
    assert space.read("samea").id == second.id


def test_a_readable_key_never_moves(space, paper, items):
    def titles():
        return {key: item["title"] for key, item in items(space, keys="readable").items()}

    first = space.fetch(paper())
    second = space.fetch(
        paper("/south", "They winter there.", citation_title="Terns down south", citation_doi="10.5555/s")
    )
    assert titles() == {"lind2021terns": "Terns of the Arctic", "lind2021ternsa": "Terns down south"}
    space.edit(second.id, title="Birds", authors="Bo Ek")
    paper(
        text="Arctic terns fly 90,000 kilometres in a year, further than any other bird.",
        citation_title="Sterna",
    )
    space.fetch(first.url, force=True)
    shutil.rmtree(space.path / ".webspace")
    assert titles() == {"lind2021terns": "Sterna", "lind2021ternsa": "Birds"}
    space.remove(["lind2021terns"])
    assert titles() == {"lind2021ternsa": "Birds"}
    assert space.edit(second.id, key="").key == "ek2021birds" and space.read("lind2021ternsa").id == second.id


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        (
            {"author": [{"family": "van der Møller-Ü"}], "issued": "2021-03", "title": "On the Terns"},
            "vandermolleru2021terns",
        ),
        ({"author": [{"literal": "The Mayo Clinic"}], "title": "10 Ada's tips"}, "mayoadas"),
        ({"author": [{"literal": "山田"}], "issued": "2020", "title": "海"}, "harbour2020"),
    ],
)
def test_how_a_readable_key_is_made(fields, key):
    assert readable_key(fields, "harbour.example") == key


def test_a_key_that_a_note_uses_keeps_working_after_the_entry_gets_another(space, paper, pandoc):
    page = space.fetch(paper())
    note = f"Far [@ws{page.id}], further [@lind2021terns], furthest [@Lind:21]."
    (space.path / "draft.md").write_text(note)
    Path("a.bib").write_text(f"@article{{Lind:21, title={{Terns}}, doi={{{DOI}}}}}")
    space.import_sources("a.bib")
    space.export(output="refs.bib")
    assert (
        pandoc(note, "--citeproc", "--bibliography=refs.bib", "-t", "plain").count("(Lind et al. 2021") == 3
    )
    (space.path / "draft.md").unlink()
    assert f"ids = {{ws{page.id}}}" in space.export().text and space.export().sources == 1


def test_cited_gives_what_the_notes_cite_and_names_unknown_keys(space, site, paper, items, cli):
    linked, keyed, _ = (space.fetch(site.serve(f"/{name}", article(name))) for name in "abc")
    by_doi = space.fetch(paper())
    (space.path / "draft.md").write_text(
        f"[One]({linked.url}#part) [@ws{keyed.id}, p. 3; @nobody], doi:{DOI}.\n\n"
        f"`{site.base}/c` by ada@example.org\n"
    )
    assert set(items(space, cited=True)) == {f"ws{page.id}" for page in (linked, keyed, by_doi)}
    assert "no entry has: nobody." in cli("export", "--cited", cwd=space.path).err


def test_tag_says_when_it_replaces_a_note(space, site):
    page = space.fetch(site.serve("/", article()))
    assert space.tag(page.id, note="First").replaced_note is None
    assert str(space.tag(page.id, note="Second")).endswith("\nReplaced the note: First")
    assert space.tag(page.id, ["sea"], note="Second").replaced_note is None
    assert str(space.tag(page.id, note="")).endswith("\nCleared the note: Second")


def test_a_strangers_descriptions_cannot_break_the_bibliography(space, site):
    page, chance = space.fetch(site.serve("/", article())), random.Random(1)
    names = [
        "title",
        "author",
        "issued",
        "DOI",
        "URL",
        "type",
        "citation-key",
        "other-keys",
        "entry",
        "text-in",
    ]
    values = [
        None,
        7,
        [],
        {},
        [{}],
        [[1]],
        [{"family": 3}],
        ["a,b}"],
        [page.id],
        "",
        "a,\n}@b{",
        "http://[",
        "\ud800",
    ]
    with (space.path / "source/index.jsonl").open("a") as ledger:
        for number in range(60):
            row = {
                "v": 1,
                "event": "described",
                "id": chance.choice([page.id, f"{number:012}"]),
                "url": "http://[",
            }
            row |= {"fetched_at": f"2020-01-01T00:00:{number:02}Z", "by": chance.choice(["import", "edit"])}
            print(json.dumps(row | {"fields": {name: chance.choice(values) for name in names}}), file=ledger)
    for format in ("biblatex", "csl-json", "ris", "csv", "markdown"):
        assert space.export(format=format, keys="readable").sources == space.export().sources > 1
    assert len(re.findall(r"(?m)^@\w+\{[^,\s{}]+,$", space.export().text)) == space.export().sources
    assert space.edit(page.id, title="Mine").title == "Mine"
