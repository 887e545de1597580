"""Sources whose text or origin is not the plain one: scans, printed page numbers and saved pages."""

import pytest
from loopback import article
from pdf_files import scan, text, write_pdf
from programs import need

import webspace

SENTENCE = "The marsh has been sinking for sixty years."


@pytest.fixture
def scanned(tmp_path):
    need("tesseract")
    return write_pdf(
        tmp_path / "survey.pdf",
        text("A typed page."),
        scan(tmp_path, SENTENCE, "Plots gained eleven millimetres."),
    )


def opened(space, **ocr):
    return webspace.Space(space.path, settings={f"ocr.{key}": value for key, value in ocr.items()})


def test_a_scan_is_read_marked_and_never_lost(space, scanned, ledger):
    with opened(space, enabled=False) as without, opened(space, languages=["eng"]) as english:
        (saved,) = without.add(scanned)
        assert saved.notes[0] == "page 2 is a scan or picture, whose text is missing"
        (space.path / "notes.md").write_text(str(space.cite(saved.id, "A typed page.")))
        assert english.refresh(offline=True).sources[0].status == "changed"
        assert f"<!-- page 2 ocr -->\n\n{SENTENCE}" in space.read(saved.id).text
        assert "OCR" in str(space.cite(saved.id, SENTENCE))
        assert (ledger()[-1]["reason"], ledger()[-1]["notes"]) == (
            "extractor",
            ["page 2 was read by OCR, which makes mistakes"],
        )
        assert not space.verify(space.path / "notes.md").failed
        assert without.refresh(offline=True).sources[0].status == "held"
        assert SENTENCE in space.read(saved.id).text


def test_ocr_reports_progress(space, scanned):
    labels = []
    with opened(space, languages=["eng"]) as english:
        english.add(scanned, progress=lambda done, total, label: labels.append(label))
    assert labels[0] == "OCR of survey.pdf: 1 of 1 pages"


def test_a_language_that_is_not_installed_is_named(space, scanned):
    with opened(space, languages=["klingon"]) as klingon:
        assert "tesseract has no klingon" in klingon.add(scanned)[0].notes[1]


def test_a_citation_gives_the_printed_page_and_links_to_the_sheet(space, tmp_path):
    pages = [text("Cover"), text("Preface"), text(SENTENCE)]
    (saved,) = space.add(
        write_pdf(tmp_path / "a.pdf", *pages, catalog="/PageLabels<</Nums[0<</S/r>>2<</S/D/St 7>>]>>")
    )
    citation = str(space.cite(saved.id, SENTENCE))
    assert ("p. 7" in citation, "#page=3" in citation) == (True, True)


PAGE = article("Tides", "See <a href=/more>more</a> about the tides in this harbour.")
MHTML = f"""From: <Saved by Blink>
Snapshot-Content-Location: https://example.com/tides?utm_source=x
Date: Tue, 5 Mar 2024 10:00:00 +0100
MIME-Version: 1.0
Content-Type: multipart/related; type="text/html"; boundary="B"

--B
Content-Type: text/html
Content-Transfer-Encoding: quoted-printable

{PAGE.replace("=", "=3D")}
--B--
"""
SINGLE_FILE = f"""<!DOCTYPE html> <html><!--
 Page saved with SingleFile
 url: https://example.com/tides
 saved date: Tue Mar 05 2024 10:00:00 GMT+0100 (Central European Standard Time)
-->{PAGE}"""


@pytest.mark.parametrize(
    ("name", "content"), [("a.mhtml", MHTML), ("a.html", SINGLE_FILE)], ids=["MHTML", "SingleFile"]
)
def test_a_saved_page_keeps_its_address_and_date(space, site, tmp_path, ledger, name, content):
    (tmp_path / name).write_text(content)
    (saved,) = space.add(tmp_path / name)
    assert (saved.url, ledger()[0]["saved_at"]) == ("https://example.com/tides", "2024-03-05T09:00:00Z")
    assert "[more](https://example.com/more)" in space.read(saved.url).text
    assert "(https://example.com/tides" in str(space.cite(saved.id, "the tides in this harbour"))
    assert space.add(tmp_path / name)[0].status == "same"
    assert not space.check().failed
    served = site.serve(f"/{name}", content + "\n")
    assert space.download(served, section="source").url == served
