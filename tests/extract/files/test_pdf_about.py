"""What a paper says of itself."""

import pytest
from pdf_files import text, write_pdf

from webspace.extract.files import read_file

TITLE = "Brushwood fences double the silt on a sinking marsh"
HEAD = text("Brushwood fences double the silt", "on a sinking marsh", size=17, top=700)
NAMES = "BT /F 11 Tf 72 650 Td (Ada Lind) Tj /F 7 Tf 4 Ts (1,2) Tj "
NAMES += "/F 11 Tf 0 Ts (, Bo van Chen and C. D. Okafor) Tj ET "
BODY = text("Coastal Institute, Leiden University", size=8, top=634) + text("Abstract", font="B", top=590)
BODY += text(*["The marsh at the mouth of the river has been sinking for sixty years now"] * 8, top=574)
AUTHORS = ("Ada Lind", "Bo van Chen", "C. D. Okafor")


@pytest.fixture
def read(tmp_path):
    return lambda page, **more: read_file(write_pdf(tmp_path / "2408.pdf", page, **more))


def test_a_preprint(read):
    stamp = "BT /F 20 Tf 0 1 -1 0 32 230 Tm (arXiv:2408.02509v2  [cs.CL]  5 Aug 2024) Tj ET"
    paper = read(HEAD + NAMES + BODY + stamp, info="/Title(main.dvi)/CreationDate(D:20250101)")
    assert (paper.title, paper.authors) == (TITLE, AUTHORS)
    assert (paper.arxiv_id, paper.published, paper.doi) == ("2408.02509", "2024-08-05", None)


def test_a_journal_article_with_a_typesetters_metadata(read):
    masthead = text("Coastal Letters", size=22, top=740) + text(
        "Received 2 May 2020; Published: 14 March 2021", size=8, top=615
    )
    footer = text("Coastal Letters 12, 201. https://doi.org/10.2196/14273.", size=8, top=40)
    paper = read(
        masthead + HEAD + NAMES + BODY + footer, info="/Title(Template for authors)/Author(Tom Setter)"
    )
    assert (paper.title, paper.authors) == (TITLE, AUTHORS)
    assert (paper.doi, paper.published) == ("10.2196/14273", "2021-03-14")


@pytest.mark.parametrize(
    "lines",
    [
        ["References", "Smith, J. Tides. doi:10.1000/other", "arXiv:2101.00001"],
        ["The data are at doi:10.5281/zenodo.1, and we follow arXiv:2101.00001."],
        ["https://doi.org/10.1145/nnnnnnn.nnnnnnn"],
    ],
)
def test_the_identifiers_of_other_works_are_not_taken(read, lines):
    paper = read(HEAD + NAMES + BODY + "".join(text(line, top=440 - 30 * n) for n, line in enumerate(lines)))
    assert (paper.doi, paper.arxiv_id, paper.published) == (None, None, None)


def test_xmp(read):
    xmp = '<x:xmpmeta><d xmlns:prism="p" prism:doi="10.1000/no">'
    xmp += "<prism:coverDate>2019-07-01</prism:coverDate></d></x:xmpmeta>"
    packet = f"<</Length {len(xmp)}>>stream\n{xmp}\nendstream"
    paper = read(HEAD + BODY, catalog="/Metadata 6 0 R", more=[packet])
    assert (paper.doi, paper.published, paper.author) == ("10.1000/no", "2019-07-01", None)


def test_what_is_doubtful_stays_blank(read):
    letter = read(
        text("Dear Ada,", "Thank you for the tiles."), info="/Title(Microsoft Word - a.doc)/Author(jsmith)"
    )
    assert (letter.title, letter.author, letter.published) == ("2408", None, None)


def test_a_title_with_a_footnote_under_the_journals_name(read):
    title = "BT /F 17 Tf 72 700 Td (Fences double the silt on a marsh) Tj /F 9 Tf 7 Ts (*) Tj 0 Ts ET "
    page = text("Coastal Letters", size=22, top=740) + title + NAMES + BODY
    paper = read(page, info="/Author(Please see https://doi.org/10.2196/14273)")
    assert (paper.title, paper.authors) == ("Fences double the silt on a marsh", AUTHORS)


def test_names_in_capitals_and_a_dated_draft(read):
    names = text("ADA LIND and IAN MCDONALD", size=11, top=650)
    paper = read(text("Draft version February 26, 2021", size=8, top=750) + HEAD + names + BODY)
    assert (paper.authors, paper.published) == (("Ada Lind", "Ian McDonald"), "2021-02-26")


def test_a_title_that_starts_like_a_section(read):
    masthead = text("COASTAL LETTERS", font="B", size=8, top=740)
    paper = read(masthead + text("Introduction to brushwood fences", size=17) + NAMES + BODY)
    assert (paper.title, paper.authors) == ("Introduction to brushwood fences", AUTHORS)


def test_the_year_beside_the_papers_own_doi(read):
    line = text("Coastal Letters 160 \\(2008\\), 17-46", "https://doi.org/10.2196/14273", size=8, top=440)
    paper = read(HEAD + NAMES + BODY + line)
    assert (paper.doi, paper.published) == ("10.2196/14273", "2008")
