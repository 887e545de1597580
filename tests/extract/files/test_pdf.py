import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from pdf_files import PICTURE, rule, text, write_pdf

from webspace.audit.quotes.matching import find_quote
from webspace.errors import WebspaceError
from webspace.extract.files import read_file
from webspace.text.pages import pages_in


def test_pages_headings_and_reflowed_paragraphs(tmp_path):
    first = text("Results", size=18, top=740) + text(
        "The cells were cycled at room temperature for a very long exam-",
        "ination, and they kept most of their capacity until the test was",
        "over.",
        "A second paragraph.",
    )
    info = "/Title(Cell study)/Author(A. Volta)"
    document = read_file(write_pdf(tmp_path / "no-extension", first, text("<!-- page 9 --> *a*"), info=info))
    assert document.markdown.split("\n\n") == [
        "<!-- page 1 -->",
        "# Results",
        "The cells were cycled at room temperature for a very long examination, and they kept most of their"
        " capacity until the test was over.",
        "A second paragraph.",
        "<!-- page 2 -->",
        "\\<!-- page 9 --> \\*a\\*\n",
    ]
    assert (document.title, document.author, document.notes) == ("Cell study", "A. Volta", ())


def test_a_compound_keeps_its_hyphen_at_a_line_end(tmp_path):
    page = text("One well-known fact about cells leads to another well-", "known fact.")
    assert "another well-known fact." in read_file(write_pdf(tmp_path / "a.pdf", page)).markdown


@pytest.mark.parametrize(
    ("drawn", "shown", "has_note"),
    [
        (rule(96.5, 703, 113.2, 703), "~~400~~", False),
        ("96.5 702.5 19.4 0.6 re f", "~~400~~", False),  # with the space after it
        (rule(96.5, 703, 105, 703) + rule(105, 703, 113.2, 703), "~~400~~", False),
        (rule(96.5, 699, 113.2, 699), "400", False),  # an underline
        (rule(96.5, 708, 113.2, 708), "400", False),  # an overline
        (rule(60, 703, 400, 703), "400", False),  # the rule of a table or a chart
        (rule(96.5, 703, 102, 703), "400", True),
    ],
)
def test_a_line_through_a_word(tmp_path, drawn, shown, has_note):
    document = read_file(write_pdf(tmp_path / "a.pdf", text("Take 400 250 mg") + drawn))
    assert f"Take {shown} 250 mg" in document.markdown
    assert bool(find_quote(document.markdown, "Take 400")) == (shown == "400")
    assert ("part of a word" in str(document.notes)) == has_note


def test_a_passage_that_an_annotation_strikes_out(tmp_path):
    page = text("Take 400 mg after each of the exam-", "inations today.")
    areas = "96 709 234 709 96 697 234 697 72 697 107 697 72 685 107 685"
    annotation = f"/Annots[<</Subtype/StrikeOut/Rect[72 685 234 709]/QuadPoints[{areas}]>>]"
    document = read_file(write_pdf(tmp_path / "a.pdf", page, page=annotation))
    assert "Take ~~400 mg after each of the examinations~~ today." in document.markdown


def test_a_power_stays_a_power(tmp_path):
    page = "BT /F 10 Tf 72 700 Td (about 10) Tj /F 7 Tf 4 Ts (8) Tj /F 10 Tf 0 Ts ( cells) Tj ET"
    assert "about 10<sup>8</sup> cells" in read_file(write_pdf(tmp_path / "a.pdf", page)).markdown


def test_scans(tmp_path):
    partly = read_file(write_pdf(tmp_path / "a.pdf", text("Words"), PICTURE, PICTURE, ""))
    assert partly.notes[:2] == ("pages 2-3 are scans or pictures, whose text is missing", "page 4 is blank")
    with pytest.raises(WebspaceError, match="scanned_document"):
        read_file(write_pdf(tmp_path / "b.pdf", PICTURE))


def test_page_numbers_in_the_footer_become_labels(tmp_path):
    pages = [
        text("Words") + (text(f"Coastal Letters 12 {number}", top=40) if number else "")
        for number in (0, 202, 203)
    ]
    markdown = read_file(write_pdf(tmp_path / "a.pdf", *pages)).markdown
    assert [page.label for page in pages_in(markdown).values()] == ["201", "202", "203"]


def test_encrypted(tmp_path):
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    with pytest.raises(WebspaceError, match="encrypted_document"):
        read_file(write_pdf(tmp_path / "a.pdf", text("Words"), trailer=lock))


def test_too_many_pages(tmp_path):
    with pytest.raises(WebspaceError, match=r"too_large.*5,001 pages"):
        read_file(write_pdf(tmp_path / "a.pdf", *[""] * 5001))


def test_threads(tmp_path):
    paths = [write_pdf(tmp_path / f"{n}.pdf", text(f"Text {n}")) for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert [d.markdown.split()[-1] for d in pool.map(read_file, paths)] == [str(n) for n in range(40)]


def test_damage_is_survived_or_named(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", text("One line", "Two lines"), PICTURE)
    good, rng = path.read_bytes(), random.Random(1)
    for _ in range(100):
        cut = rng.randrange(len(good))
        path.write_bytes(good[:cut] + rng.choice([b"", rng.randbytes(4) + good[cut + 4 :]]))
        try:
            assert read_file(path).markdown.startswith("<!-- page 1 -->")
        except WebspaceError as error:
            assert error.code in ("broken_document", "scanned_document")
