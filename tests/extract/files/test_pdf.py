import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from webspace.errors import WebspaceError
from webspace.extract.files import read_file
from webspace.extract.files.pdf import reader

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def text(*lines, size=10, top=700):
    return f"BT /F {size} Tf {size * 1.2} TL 72 {top} Td " + " ".join(f"({s}) Tj T*" for s in lines) + " ET "


def write_pdf(path, *pages, trailer=""):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]/Resources{font}>>",
        "<</Title(Cell study)/Author(A. Volta)>>",
    ]
    for content in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    path.write_bytes((body + table + end).encode())
    return path


def test_pages_headings_and_reflowed_paragraphs(tmp_path):
    first = text("Results", size=18, top=740) + text(
        "The cells were cycled at room temperature for a very long exam-",
        "ination, and they kept most of their capacity until the test was",
        "over.",
        "A second paragraph.",
    )
    document = read_file(write_pdf(tmp_path / "no-extension", first, text("<!-- page 9 --> *a*")))
    assert document.markdown.split("\n\n") == [
        "<!-- page 1 -->",
        "## Results",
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


def test_a_power_stays_a_power(tmp_path):
    page = "BT /F 10 Tf 72 700 Td (about 10) Tj /F 7 Tf 4 Ts (8) Tj /F 10 Tf 0 Ts ( cells) Tj ET"
    assert "about 10<sup>8</sup> cells" in read_file(write_pdf(tmp_path / "a.pdf", page)).markdown


def test_scans(tmp_path):
    partly = read_file(write_pdf(tmp_path / "a.pdf", text("Words"), SCAN, SCAN, ""))
    assert partly.notes == ("pages 2-3 are scans or pictures, whose text is missing",)
    with pytest.raises(WebspaceError, match="scanned_document"):
        read_file(write_pdf(tmp_path / "b.pdf", SCAN))


def test_encrypted(tmp_path):
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    with pytest.raises(WebspaceError, match="encrypted_document"):
        read_file(write_pdf(tmp_path / "a.pdf", text("Words"), trailer=lock))


def test_too_many_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 1)
    with pytest.raises(WebspaceError, match=r"too_large.*2 pages"):
        read_file(write_pdf(tmp_path / "a.pdf", text("a"), text("b")))


def test_threads(tmp_path):
    paths = [write_pdf(tmp_path / f"{n}.pdf", text(f"Text {n}")) for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert [d.markdown.split()[-1] for d in pool.map(read_file, paths)] == [str(n) for n in range(40)]


def test_damage_is_survived_or_named(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", text("One line", "Two lines"), SCAN)
    good, rng = path.read_bytes(), random.Random(1)
    for _ in range(200):
        cut = rng.randrange(len(good))
        path.write_bytes(good[:cut] + rng.choice([b"", rng.randbytes(4) + good[cut + 4 :]]))
        try:
            assert read_file(path).markdown.startswith("<!-- page 1 -->")
        except WebspaceError as error:
            assert error.code in ("broken_document", "scanned_document")
