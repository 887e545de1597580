"""Reading each format. The samples are model-written, in the layouts that real programs export."""

import random
import unicodedata
from pathlib import Path

import pytest

from webspace.bibliography.formats import detection
from webspace.bibliography.formats.entries import Entry, Unreadable
from webspace.bibliography.formats.feeds import Subscription
from webspace.text import dates, names
from webspace.text.tex import from_tex, to_tex

SAMPLES = Path(__file__).with_name("samples")
LIND, MULLER = {"family": "Lind", "given": "Ada"}, {"family": "Müller", "given": "Jörg"}
KING, MAYO = {"family": "King", "given": "Martin", "suffix": "Jr."}, {"literal": "Mayo Clinic"}
TIDES, FARES = "https://harbour.example/tides", "https://harbour.example/fares"


def read(path):
    with detection.open_text(path) as file:
        return list(detection.reader_for(path)(file, ""))


@pytest.fixture
def read_text(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "export").write_bytes(text.encode(encoding, "replace"))
        return read(tmp_path / "export")

    return run


def test_bibtex():
    terns, chapter, book, page = read(SAMPLES / "zotero.bib")
    assert terns.fields == {
        "type": "article-journal",
        "title": "Terns of the Arctic: 50% further & faster",
        "author": [LIND, MULLER, KING, MAYO, {"literal": "山田太郎"}],
        "container-title": "Polar Biology Letters",
        "issued": "2021-03",
        "accessed": "2024-05-06",
        "volume": "44",
        "issue": "3",
        "page": "201-209",
        "ISSN": "0722-4060",
        "DOI": "10.5555/terns_21",
        "URL": "https://journal.example/terns?issue=3&part_no=1",
    }
    assert (terns.line, terns.key, terns.tags) == (3, "lind_terns_2021", ("Birds", "migration"))
    assert (terns.note, terns.files) == ("Read the methods again", ("files/12/Lind - 2021 - Terns.pdf",))
    assert chapter.fields["author"] == [{"family": "van der Ek", "given": "Bo"}, names.OTHERS]
    assert [chapter.fields[name] for name in ("title", "container-title", "issued")] == [
        "Tides",
        "The Sea",
        "2019",
    ]
    assert (book.fields["type"], book.fields["publisher-place"]) == ("book", "Bergen")
    assert page.fields == {"type": "webpage", "title": "Fares: Winter", "issued": "2023-11-05", "URL": FARES}


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("papers/a.pdf", "papers/a.pdf"),
        (":papers/a.pdf:PDF", "papers/a.pdf"),
        (r"PDF:C\:\\Ada\\a\_b.pdf:application/pdf", r"C:\Ada\a_b.pdf"),
        (r":C$\backslash$:/Ada/a.pdf:pdf", "C:/Ada/a.pdf"),
        (r"C:\Ada\a.pdf", r"C:\Ada\a.pdf"),
    ],
)
def test_attachments_as_each_program_writes_them(read_text, written, path):
    assert read_text(f"@misc{{a, title={{T}}, file={{{written}}}}}")[0].files == (path,)


def test_bibtex_as_people_and_search_engines_write_it(read_text):
    scholar, by_hand = read_text(r"""
@article{a, title={T}, journal={arXiv preprint arXiv:2408.02509}, author={World Health Organization}}
% @misc{commented, title={Out}}
@Misc (b,
  TITLE = "The {"}real{"} {\'E}tude of $\alpha$", % checked
  HowPublished = {\url{https://harbour.example/a\_b}},
  year = {in press}
)""")
    assert (scholar.fields["arxiv"], scholar.fields["type"]) == ("2408.02509", "article")
    assert scholar.fields["author"] == [{"literal": "World Health Organization"}]
    assert by_hand.fields == {
        "type": "webpage",
        "title": 'The "real" Étude of α',
        "issued": "in press",
        "URL": "https://harbour.example/a_b",
    }


def test_ris():
    terns, book = read(SAMPLES / "zotero.ris")
    assert terns.fields["author"] == [LIND, MULLER, KING, MAYO]
    wanted = {
        "issued": "2021-03",
        "accessed": "2024-05-06",
        "page": "201-209",
        "container-title": "Polar Biology",
    }
    assert wanted.items() <= terns.fields.items()
    assert (terns.note, terns.tags, terns.files) == (
        "Read the methods again",
        ("Birds", "migration"),
        ("files/12/Terns.pdf",),
    )
    assert (book.line, book.fields["editor"], book.fields["number-of-pages"]) == (
        24,
        [{"family": "Souza", "given": "Ana"}],
        "320",
    )


def test_csl_json():
    terns, book = read(SAMPLES / "zotero.json")
    assert (terns.key, terns.fields["title"]) == ("lind2021", "Terns (Sterna) of the Arctic")
    assert not terns.note and "note" not in terns.fields
    assert terns.fields["author"] == [{"family": "van der Ek", "given": "Bo"}, MAYO]
    assert (terns.fields["issued"], terns.fields["page"]) == ("2021-03", "201-209")
    assert (book.line, book.key, book.fields["issued"]) == (16, "sea2019", "2019-05-05")


def test_zotero_csv():
    terns, book = read(SAMPLES / "zotero.csv")
    assert (terns.key, terns.fields["author"], terns.fields["type"]) == (
        "lind2021",
        [LIND, MULLER, MAYO],
        "article-journal",
    )
    assert (terns.note, terns.tags) == ("Read again", ("Birds", "migration"))
    assert (book.key, book.fields["issued"], book.is_reference) == ("", "2019-05-25", True)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("pocket.csv", (TIDES, "2023-11-14", ("sea", "to read"), ""), (FARES, "2023-07-22", (), "")),
        (
            "raindrop.csv",
            (TIDES, "2024-03-01", ("Sea", "Tables", "boats", "to read"), "Check the\nspring tides"),
            (FARES, "2024-04-21", (), ""),
        ),
        ("readwise.csv", (TIDES, "2023-08-11", ("sea", "ada's"), ""), (FARES, "2023-08-22", (), "")),
        (
            "firefox.html",
            (
                f"{TIDES}?a=1&copy=2",
                "2023-11-14",
                ("Sea", "Tables", "boats", "to read"),
                "Check the spring tides",
            ),
            (FARES, None, (), ""),
        ),
        ("karakeep.json", (TIDES, "2023-11-14", ("boats", "Sea"), "Check, Müller"), None),
    ],
)
def test_bookmarks(name, first, second):
    items = read(SAMPLES / name)
    entries = [item for item in items if isinstance(item, Entry)]
    assert [(e.fields["URL"], e.fields.get("accessed"), e.tags, e.note) for e in entries] == [
        *filter(None, (first, second))
    ]
    assert not any(entry.is_reference for entry in entries)
    assert not any(item.is_fault for item in items if isinstance(item, Unreadable))


@pytest.mark.parametrize("name", ["feed.rss", "feed.atom", "feed.json"])
def test_feeds(name):
    (item,) = read(SAMPLES / name)
    assert item.fields == {"URL": TIDES, "title": "Tides & times", "author": [MULLER], "issued": "2021-03-14"}
    assert item.tags == ("Sea",)


def test_opml():
    assert read(SAMPLES / "feeds.opml") == [Subscription("https://harbour.example/feed?a=1&b=2", ("Küste",))]


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_how_a_file_was_saved_makes_no_difference(read_text, sample, encoding, newline):
    assert read_text(sample.read_text().replace("\n", newline), encoding) == read(sample)


@pytest.mark.parametrize("name", ["zotero.json", "feed.json", "zotero.bib", "zotero.ris", "pocket.csv"])
def test_text_pasted_with_a_code_fence_and_decomposed_accents(read_text, name):
    pasted = unicodedata.normalize("NFD", f"```text\n{(SAMPLES / name).read_text()}```\n")
    assert [item.fields for item in read_text(pasted)] == [item.fields for item in read(SAMPLES / name)]


def test_a_table_from_a_spreadsheet(read_text):
    text = (
        f"My links;;\n\n TITLE ; Url ;Date\nTides, Müller;{TIDES};25.03.2024\n;;\nFares;{FARES};01/02/2024\n"
    )
    tides, fares = read_text(text, "cp1252")
    assert (tides.line, tides.fields) == (4, {"title": "Tides, Müller", "URL": TIDES, "issued": "2024-03-25"})
    (numbers,) = read_text(f"url,date,volume\n{TIDES},43610,3.0\n")
    assert (numbers.fields["issued"], numbers.fields["volume"]) == ("2019-05-25", "3")
    assert fares.fields["issued"] == "2024" and "day or the month" in fares.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "@misc{a, title={A}}\n@misc{b, title={never closed,\n year=2020}\n@misc{c, title={C}}",
        "@misc{a, title={A}}\n@misc{b, title={B}\n year=2020}\n@misc{c, title={C}}",
        "@misc{a, title={A}}\n@misc{b}\n@misc{c, title={C}}",
        '[{"title": "A"},\n{"title": "B",, "id": 1},\n{"title": "C"}]',
        '[{"title": "A"},\n{"title": "B", "issued": {"raw": "2020"},\n{"title": "C"}]',
        '[{"title": "A"},\n{"title": "B,\n"id": 1},\n{"title": "C"}]',
        f'title,url\n"never closed,{FARES}\nA,{TIDES}\n"C",{TIDES}\n',
        f"title,url\nB, with a comma,{FARES}\nA,{TIDES}\nC,{TIDES}\n",
        f"title,url\nB,not an address\nA,{TIDES}\nC,{TIDES}\n",
        f'<DL><DT><A HREF="{TIDES}">A</A>\n<DT><A ADD_DATE="1">B</A>\n<DT><A HREF="{TIDES}">C</A>',
        "\nTI  - B\nER  - \nTY  - GEN\nTI  - A\nER  - \nty - gen\nti - C\ner -",
    ],
)
def test_a_malformed_entry_is_named_by_line_and_the_rest_are_read(read_text, text):
    items = read_text(text)
    assert [(item.line, item.is_fault) for item in items if isinstance(item, Unreadable)] == [(2, True)]
    assert [item.fields["title"] for item in items if isinstance(item, Entry)] == ["A", "C"]


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_no_damage_makes_a_reader_raise(tmp_path, sample):
    chance, path = random.Random(sample.name), tmp_path / "damaged"
    for _ in range(40):
        text = sample.read_text()
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text))
            junk = chance.choice([*'{}[]",\\@<>&$#%\n:=', "", "null", "9" * 30, r"\ud800"])
            text = text[:at] + junk + text[at + chance.choice((0, 1, 20)) :]
        path.write_text(text)
        if detection.reader_for(path):
            assert all(isinstance(item, Entry | Unreadable | Subscription) for item in read(path))


def test_any_text_survives_tex():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("ab é王{}\\$&%#_~^<>-`'\"", k=chance.randint(1, 12)))
        assert from_tex(to_tex(text)) == text


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("Ines Marlow", "Marlow, Ines"),
        ("Marlow, Ines", "Marlow, Ines"),
        ("J. R. O'Neil, Ana de Souza and Li Wei", "O'Neil, J. R.|de Souza, Ana|Wei, Li"),
        ("Lind, A., Ek, B.", "Lind, A.|Ek, B."),
        ("de Graaf, Inge; Silva Bezerra, Francisco G.", "de Graaf, Inge|Silva Bezerra, Francisco G."),
        ("Martin Luther King Jr.", "King, Martin Luther, Jr."),
        ("Martin Luther King, Jr., Ada Lind", "King, Martin Luther, Jr.|Lind, Ada"),
        ("King, Jr., Martin", "King, Martin, Jr."),
        ("Dr. Jane Doe, MD, FACP", "Doe, Jane"),
        ("Smith JA, van Dam B", "Smith, J. A.|van Dam, B."),
        ("William H. Press", "Press, William H."),
        ("Ada Lind et al.", "Lind, Ada|{others}"),
        ("Mayo Clinic", "{Mayo Clinic}"),
        ("Reuters", "{Reuters}"),
        ("Centers for Disease Control and Prevention", "{Centers for Disease Control and Prevention}"),
        ("Acme, Inc.", "{Acme, Inc.}"),
        ("{Hugging Face}", "{Hugging Face}"),
        ("山田 太郎", "{山田 太郎}"),
        ("王小明、李华", "{王小明}|{李华}"),
    ],
)
def test_names(byline, expected):
    found = names.split_byline(byline)
    shown = (
        f"{{{name['literal']}}}" if "literal" in name else names.in_sorting_order(name) for name in found
    )
    assert "|".join(shown) == expected
    assert [names.split_name(names.in_sorting_order(name)) for name in found] == found


def test_a_page_keeps_east_asian_names_and_its_own_name_whole():
    assert names.from_page(["山田, 太郎", "Lind, Ada"], "", "") == [{"literal": "山田 太郎"}, LIND]
    assert names.from_page([], "Stack Overflow", "Stack Overflow") == [{"literal": "Stack Overflow"}]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2021", "2021"),
        ("2021/3//", "2021-03"),
        ("2021-03-14T23:00:00-08:00", "2021-03-14"),
        ("March 2021", "2021-03"),
        ("Mar 14, 2021 9:30", "2021-03-14"),
        ("2021年3月14日", "2021-03-14"),
        ("3/14/2021", "2021-03-14"),
        ("14/3/2021", "2021-03-14"),
        ("4.3.2021", "2021-03-04"),
        ("4/3/2021", "2021"),
        ("2021-02-30", "2021-02"),
        ("Spring 2021", "2021"),
        ("1700000000000", "2023-11-14"),
        ("soon", ""),
    ],
)
def test_dates(text, date):
    assert dates.read_date(text) == date


def test_biblatex_sets_shared_data_and_commands(read_text):
    group, shared, book = read_text(
        "@set{both, entryset={a,b}}\n@xdata{aw, publisher={Addison-Wesley}}\n"
        r"@book{a, title={On \enquote{{T}erns}}, year={{\noopsort{1973c}}1981}, xdata={aw}}"
    )
    assert not (group.is_fault or shared.is_fault)
    assert book.fields == {
        "type": "book",
        "title": "On “Terns”",
        "issued": "1981",
        "publisher": "Addison-Wesley",
    }
