import csv
import io
import json
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from programs import need

from spaces import fails_with, rows
from webspace import config
from webspace.text.bibliography import WRITERS, Reference

AWKWARD = [
    r"50% of R&D_costs {rise} in $US #1 ~ a^b \input{x} <b> --help",
    "=HYPERLINK(1)",
    "电池, 寿命 and Ünï",
    "[x](javascript:alert(1)) *not bold* @misc{x,}",
]
REFERENCE = Reference(
    "1a", "T", "", "2024-05-06T07:00", "S", "https://e.com/a_b?c=%20&d={e}", "2026-01-02", *"vf", "", ""
)


def pandoc(text, *arguments):
    done = subprocess.run(
        [need("pandoc"), "--fail-if-warnings", *arguments], input=text.encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.parametrize(
    ("format", "reader"), [("bibtex", "bibtex"), ("bibtex", "biblatex"), ("csl-json", "csljson")]
)
def test_pandoc_reads_back_what_was_written(format, reader):
    references = [replace(REFERENCE, id=str(n), title=text, author=text) for n, text in enumerate(AWKWARD)]
    items = json.loads(pandoc(WRITERS[format](references), "-f", reader, "-t", "csljson"))
    titles = [item["title"].removeprefix('<span class="nocase">').removesuffix("</span>") for item in items]
    assert titles == AWKWARD
    assert {len(item["author"]) for item in items} == {1}
    assert items[0]["accessed"] == {"date-parts": [[2026, 1, 2]]}
    assert items[0]["issued"]["date-parts"][0][0] == 2024
    assert items[0]["URL"].startswith("https://e.com/a_b?c=%20&d=")


def test_a_lone_brace_does_not_swallow_the_next_entry():
    text = WRITERS["bibtex"](
        [replace(REFERENCE, id=str(n), title=t) for n, t in enumerate(["{a", "b}", "c"])]
    )
    assert len(json.loads(pandoc(text, "-f", "bibtex", "-t", "csljson"))) == 3
    assert all(entry.count("{") == entry.count("}") for entry in text.split("@misc"))


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("Ines Marlow", ["Marlow"]),
        ("J. R. O'Neil, Ana de Souza and Li Wei", ["O'Neil", "de Souza", "Wei"]),
        ("Reuters", ["Reuters"]),
        ("World Health Organization", ["World Health Organization"]),
        ("Marlow, Ines", ["Marlow, Ines"]),
    ],
)
def test_a_byline_is_split_only_when_it_clearly_lists_people(byline, names):
    (item,) = json.loads(WRITERS["csl-json"]([replace(REFERENCE, author=byline)]))
    assert [name.get("family") or name["literal"] for name in item["author"]] == names


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(delimiter):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "a;=1+1"]
    table = WRITERS["csv"]([replace(REFERENCE, title=text, author=text, note=text) for text in risky])
    cells = [cell for row in csv.reader(io.StringIO(table), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))]


def test_markdown_keeps_titles_as_text():
    html = MarkdownIt().render(WRITERS["markdown"]([replace(REFERENCE, title=text) for text in AWKWARD]))
    assert (
        html.count("<a ") == html.count("<li>") == len(AWKWARD) and "<em>" not in html and "<b>" not in html
    )


def test_a_space_is_exported_and_can_be_cited_from(space, capture, cli):
    page = capture("/a", "Tide tables")
    capture("/b", "Fares")
    space.tag(page.id, ["tides"])
    table = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv", cwd=space.path).out)))
    assert [row["title"] for row in table] == ["Fares", "Tide tables"]
    assert (table[1]["url"], table[1]["accessed"]) == (page.url, rows(space.path)[0]["fetched_at"][:10])
    assert cli("export", "--tag", "tides", "-o", "refs.bib", cwd=space.path).out.startswith("Wrote 1 source")
    for output in (page.file, "source/index.jsonl", "webspace.toml", "input"):
        with fails_with("invalid_argument"):
            space.export(output=space.path / output)
    paper = pandoc(
        f"See [@ws{page.id}].", "--citeproc", f"--bibliography={space.path / 'refs.bib'}", "-t", "plain"
    )
    assert "Tide" in paper and page.url in paper


def test_templates_are_listed_and_printed_whole(cli):
    listed = cli("templates", "--json").records
    assert len(listed) >= 5 and all(
        set(t) == {"name", "category", "title", "desc"} and all(t.values()) for t in listed
    )
    assert (
        cli("templates", "timeline").out == (config.bundled_templates() / "pages/timeline.html").read_text()
    )
    refused = cli("templates", "../space/AGENTS.md")
    assert refused.code == 1 and "unknown_template" in refused.err and "research-brief" in refused.err


def test_users_add_their_own_templates(space, tmp_path):
    for folder in (tmp_path / "home/templates", space.path / "templates"):
        folder.mkdir()
    (tmp_path / "home/templates/Memo.HTML").write_text("<TITLE>Mémo &amp; co</TITLE>", encoding="utf-16")
    (space.path / "templates/timeline.html").write_text("<p>Ours")
    (space.path / "templates/leak.html").symlink_to(tmp_path / "home/templates/Memo.HTML")
    listed = {entry.name: entry for entry in space.templates()}
    assert (listed["Memo"].title, listed["Memo"].category) == ("Mémo & co", "custom") and "leak" not in listed
    assert space.templates("timeline").html == "<p>Ours"
