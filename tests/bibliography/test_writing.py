"""What is exported, as pandoc, BibTeX and spreadsheets read it."""

import csv
import io
import json
import re
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from programs import need

from webspace.bibliography.export import WRITERS
from webspace.bibliography.formats import bibtex_reader, csl
from webspace.bibliography.formats.entries import Reference
from webspace.context.works.fields import TYPES

AWKWARD = [
    r"50% of R&D_costs {rise} in $US #1 ~ a^b \input{x} <b> --help",
    "=HYPERLINK(1)",
    "电池, 寿命 and Ünï",
    "[x](javascript:alert(1)) *not bold* @misc{x,}",
]
URL = "https://e.com/a_b?c=%20&d=~e"
PAGE = {"type": "webpage", "title": "T", "issued": "2024-05-06", "accessed": "2026-01-02", "URL": URL}
AUTHORS = [{"family": "de Graaf", "given": "Inge"}, {"family": "King", "given": "Martin", "suffix": "Jr."}]
FULL = PAGE | {
    "author": [*AUTHORS, {"literal": "Mayo Clinic"}],
    "editor": AUTHORS[:1],
    "container-title": "Polar Biology",
}
FULL |= {
    "volume": "44",
    "issue": "3",
    "page": "201-209",
    "publisher": "Harbour",
    "DOI": "10.5555/a_b",
    "note": "In press",
}


def written(format, *field_sets, **more):
    return WRITERS[format]([Reference(f"k{n}", PAGE | fields, **more) for n, fields in enumerate(field_sets)])


@pytest.mark.parametrize(
    ("format", "reader"),
    [("bibtex", "bibtex"), ("bibtex", "biblatex"), ("biblatex", "biblatex"), ("csl-json", "csljson")],
)
def test_pandoc_reads_back_what_was_written(pandoc, format, reader):
    text = written(format, *({"title": text, "author": [{"literal": text}]} for text in AWKWARD))
    items = json.loads(pandoc(text, "-f", reader, "-t", "csljson"))
    assert [
        item["title"].removeprefix('<span class="nocase">').removesuffix("</span>") for item in items
    ] == AWKWARD
    assert {len(item["author"]) for item in items} == {1}
    assert (items[0]["accessed"], items[0]["issued"]) == (
        {"date-parts": [[2026, 1, 2]]},
        {"date-parts": [[2024, 5, 6]]},
    )
    assert items[0]["URL"] == URL


def test_pandoc_knows_the_entry_types(pandoc):
    kinds = [
        "article-journal",
        "article-newspaper",
        "book",
        "chapter",
        "paper-conference",
        "report",
        "thesis",
    ]
    for format, wanted in (("bibtex", kinds), ("biblatex", [*kinds, "webpage", "dataset"])):
        text = written(format, *(FULL | {"type": kind} for kind in wanted))
        assert [
            item["type"] for item in json.loads(pandoc(text, "-f", "biblatex", "-t", "csljson"))
        ] == wanted


@pytest.mark.parametrize(
    ("format", "reader"), [("bibtex", bibtex_reader), ("biblatex", bibtex_reader), ("csl-json", csl)]
)
def test_every_type_is_read_back_as_it_was_written(format, reader):
    given = [FULL | {"type": kind, "title": AWKWARD[n % 4]} for n, kind in enumerate(TYPES)]
    assert [entry.fields for entry in reader.read(io.StringIO(written(format, *given)))] == given


@pytest.mark.parametrize("style", ["plain", "alpha"])
def test_classic_bibtex_styles_print_the_names_and_the_address(style):
    kinds = ["webpage", "article-journal", "paper-conference", "report", "thesis"]
    Path("refs.bib").write_text(
        written("bibtex", *(FULL | {"type": kind, "title": AWKWARD[0]} for kind in kinds))
    )
    Path("paper.aux").write_text(f"\\citation{{*}}\n\\bibstyle{{{style}}}\n\\bibdata{{refs}}\n")
    done = subprocess.run([need("bibtex"), "paper"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    printed = re.sub(r"[\s~]+", " ", Path("paper.bbl").read_text())
    assert printed.count(rf"\url{{{URL.replace('~', ' ')}}}. Accessed 2026-01-02") == len(kinds)
    assert printed.count("Inge de Graaf, Martin King, Jr., and {Mayo Clinic}") == len(kinds)
    assert "44(3):201--209, May 2024" in printed


def test_a_lone_brace_does_not_swallow_the_next_entry(pandoc):
    text = written("bibtex", {"title": "{a"}, {"title": "b}"}, {"URL": "https://e.com/{"})
    assert len(json.loads(pandoc(text, "-f", "bibtex", "-t", "csljson"))) == 3
    assert all(entry.count("{") == entry.count("}") for entry in text.split("@misc"))


def test_a_note_cannot_end_an_ris_entry():
    assert written("ris", {}, note="One\nER  - \nTY  - BOOK").splitlines().count("ER  - ") == 1


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(delimiter):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "a;=1+1"]
    table = written("csv", *({"title": text, "author": [{"literal": text}] * 2} for text in risky), note="=1")
    cells = [cell for row in csv.reader(io.StringIO(table), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))]


def test_markdown_keeps_titles_as_text():
    html = MarkdownIt().render(written("markdown", *({"title": text} for text in AWKWARD)))
    assert (
        html.count("<a ") == html.count("<li>") == len(AWKWARD) and "<em>" not in html and "<b>" not in html
    )


@pytest.mark.parametrize("format", ["bibtex", "biblatex"])
def test_a_publisher_and_a_series_come_through_pandoc_as_they_are(pandoc, format):
    fields = {
        "type": "book",
        "title": "T",
        "publisher": "Chapman and Hall",
        "collection-title": "The R Series",
    }
    text = WRITERS[format]([Reference("a", fields)])
    (item,) = json.loads(pandoc(text, "-f", format, "-t", "csljson"))
    assert item["publisher"] == "Chapman and Hall" and "The R Series" in item["collection-title"]
    assert next(bibtex_reader.read(io.StringIO(text))).fields == fields
