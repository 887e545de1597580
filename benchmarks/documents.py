"""What reading documents costs: many small files, large ordinary ones, and two that unpack to gigabytes.

Times are processor seconds of this process and its children, and memory is the most that a child has held.
"""

import resource
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from pdf_files import text, write_pdf

from webspace import WebspaceError
from webspace.extract.files import read_file
from webspace.extract.files.workers import POOL

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SENTENCE = "The marsh at the mouth of the river has been sinking for {} years, and the gauges along its edge"


def package(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return [path]


def workbook(path, rows, shared):
    links = "".join(
        f'<Relationship Id="{n}" Type="{KINDS}/{n}" Target="{n}.xml"/>'
        for n in ("worksheet", "sharedStrings")
    )
    sheet = f'<sheet name="S" xmlns:r="{KINDS}" r:id="worksheet"/>'
    relations = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
    data = "".join(f"<row>{row}</row>" for row in rows)
    parts = {
        "xl/workbook.xml": f"<workbook {MAIN}><sheets>{sheet}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships {relations}>{links}</Relationships>",
        "xl/sharedStrings.xml": f"<sst {MAIN}><si><t>{shared}</t></si></sst>",
        "xl/worksheet.xml": f"<worksheet {MAIN}><sheetData>{data}</sheetData></worksheet>",
    }
    return package(path, parts)


def one_string_in_200000_cells(folder):
    return workbook(folder / "a.xlsx", ['<c t="s"><v>0</v></c>' * 100] * 2000, "word " * 6500)


def pdf_deflated_twice(folder):
    packer = zlib.compressobj()
    once = b"".join(packer.compress(b" " * 1_000_000) for _ in range(1400)) + packer.flush()
    content = zlib.compress(once).decode("latin-1")
    return [write_pdf(folder / "a.pdf", content, stream="/Filter[/FlateDecode/FlateDecode]")]


def xlsx_of_a_million_cells(folder):
    rows = (
        "".join(f"<c><v>{row * 7919 * column % 100_003 / 10}</v></c>" for column in range(1, 11))
        for row in range(100_000)
    )
    return workbook(folder / "b.xlsx", rows, "")


def docx_of_30000_paragraphs(folder):
    body = "".join(f"<w:p>{f'<w:r><w:t>{SENTENCE.format(n)}</w:t></w:r>' * 3}</w:p>" for n in range(30_000))
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return package(
        folder / "a.docx", {"word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>"}
    )


def pdf_of_300_pages(folder):
    return [write_pdf(folder / "b.pdf", *[text(*map(SENTENCE.format, range(45)))] * 300)]


def two_hundred_small_pdfs(folder):
    return [write_pdf(folder / f"{n}.pdf", text(SENTENCE.format(n))) for n in range(200)]


def processor_seconds():
    POOL.close()
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


if __name__ == "__main__":
    small, large = (
        [two_hundred_small_pdfs],
        [pdf_of_300_pages, docx_of_30000_paragraphs, xlsx_of_a_million_cells],
    )
    with tempfile.TemporaryDirectory() as folder:
        for make in [*small, *large, one_string_in_200000_cells, pdf_deflated_twice]:
            paths, before = make(Path(folder)), processor_seconds()
            try:
                result = f"{sum(len(read_file(path).markdown) for path in paths):,} characters"
            except WebspaceError as error:
                result = str(error)
            seconds = processor_seconds() - before
            megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000
            size = paths[0].stat().st_size
            print(f"{make.__name__} ({size:,} bytes): {seconds:.1f} s, {megabytes} MB so far; {result}")
