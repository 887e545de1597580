import csv
import datetime
import io
import random
import zipfile

import openpyxl
import pytest
from markdown_it import MarkdownIt

from webspace.errors import WebspaceError
from webspace.extract.files import office, read_file
from webspace.extract.files.model import DocumentFile
from webspace.extract.files.office import long_sheets

TABLE = "| città | größe |\n| --- | --- |\n| Zürich | 1,5 |\n"


def read_bytes(tmp_path, data, name="a.csv"):
    (tmp_path / "file").write_bytes(data)
    return read_file(tmp_path / "file", name).markdown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        'città,größe\nZürich,"1,5"',
        "città;größe\r\n\r\nZürich;1,5\r\n;\r\n",
        "città\tgröße\t\rZürich\t1,5\t\r",
        'sep=|\ncittà|größe\nZürich| "1,5"\n',
    ],
)
def test_csv_as_people_save_it(tmp_path, content, encoding):
    assert read_bytes(tmp_path, content.encode(encoding)) == TABLE


def test_title_and_ragged_rows(tmp_path):
    assert read_bytes(tmp_path, b"# Sales, 2024\n\na;b\n1;2;3\n4\n") == (
        "\\# Sales, 2024\n\n| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 4 |  |  |\n"
    )


def test_unclosed_quote_names_its_line(tmp_path):
    with pytest.raises(WebspaceError, match=r"broken_document.*line 3"):
        read_bytes(tmp_path, b'a,b\n1,2\n3,"x\n5,6\n')


def test_cells_stay_text(tmp_path):
    rng, parser = random.Random(1), MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pieces = [*'*_`[]()!<>\\|#~",;', "&amp;", "<b>", "a", "1"]
    for _ in range(200):
        rows = [["h1", "h2"], *(["".join(rng.choices(pieces, k=6)) for _ in "ab"] for _ in "abc")]
        content = io.StringIO()
        csv.writer(content).writerows(rows)
        tokens = parser.parse(read_bytes(tmp_path, content.getvalue().encode()))
        cells = ["".join(child.content for child in token.children) for token in tokens if token.children]
        assert cells == [value for row in rows for value in row]


def workbook_bytes(**cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Data"
    for address, value in cells.items():
        book.active[address] = value
    book.save(data)
    return data.getvalue()


def test_workbook_values(tmp_path):
    day, moment = datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 9, 30)
    data = workbook_bytes(A1="Title", B3=day, C3=moment, D3="a|b\nc", B4=3.0, C4=0.1 + 0.2, D4=True)
    assert read_bytes(tmp_path, data, "misnamed.xls") == (
        "## Data\n\nTitle\n\n| 2024-02-01 | 2024-02-01 9:30:00 | a\\|b c |\n"
        "| --- | --- | --- |\n| 3 | 0.3 | TRUE |\n"
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (45323.5, "mmm-yy", "Feb-24"),
        (45323.75, 'dddd, d mmmm yyyy "at" h:mm AM/PM', "Thursday, 1 February 2024 at 6:00 PM"),
        (45323, "[$-409]mm/dd/yy;@", "02/01/24"),
        (45323, 'yyyy"年"m"月"d"日"', "2024年2月1日"),
        (0.001, "mm:ss.0", "01:26.4"),
        (1.5, "[h]:mm", "36:00"),
        (1.5, "[$-407][h]:mm", "36:00"),
        (45323.5, "[$-de-DE]dd.mm.yyyy hh:mm", "01.02.2024 12:00"),
        (45323, "[$-407]d. mmmm yyyy", "2024-02-01"),
        (0.75, "[$-F400]h:mm:ss AM/PM", "18:00:00"),
        (-1.5, "[h]:mm", "-36:00"),
        (0.0625, "[hh]:mm:ss", "01:30:00"),
        (1.5, "[mm]:ss", "2160:00"),
        (100.26, '[h] "h" mm "min"', "2406 h 14 min"),
        (-1, "d/m/yyyy", "-1"),
        (1500, '#,##0 "days"', "1,500 days"),
    ],
)
def test_a_cell_reads_as_its_format_shows_it(tmp_path, value, code, shown):
    book = openpyxl.Workbook()
    book.active.append([value, value, "text"])
    for cell in book.active[1]:
        cell.number_format = code
    book.active["B1"].font = book.active["C1"].font = openpyxl.styles.Font(strike=True)
    book.save(tmp_path / "a.xlsx")
    assert f"| {shown} | ~~{shown}~~ | ~~text~~ |" in read_file(tmp_path / "a.xlsx").markdown


def test_a_long_sheet_is_one_table(tmp_path, monkeypatch):
    monkeypatch.setattr(long_sheets, "_PIECE_BYTES", 900)
    book = openpyxl.Workbook()
    for number in range(100):
        book.active.append(["secret", "early" if number < 3 else None, number, "x"])
    book.active.column_dimensions["A"].hidden = True
    book.create_sheet("Next").append([1, 2])
    book.save(tmp_path / "a.xlsx")
    in_pieces = office.read_xlsx(DocumentFile(tmp_path / "a.xlsx", "a.xlsx")).markdown
    assert in_pieces == read_file(tmp_path / "a.xlsx").markdown
    assert "|  | 99 | x |\n\n## Next" in in_pieces


def test_a_vast_sparse_sheet_is_refused(tmp_path):
    with pytest.raises(WebspaceError, match="too_large"):
        read_bytes(tmp_path, workbook_bytes(A1=1, XFD1048576=2), "a.xlsx")


def ods_bytes(repeat):
    value = 'office:value-type="float" office:value="7"'
    cell = f'<table:table-cell table:number-columns-repeated="{repeat}" {value}/>'
    row = f'<table:table-row table:number-rows-repeated="{repeat}">{cell}</table:table-row>'
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        names = " ".join(
            f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
        )
        sheet = f'<office:spreadsheet><table:table table:name="S">{row}</table:table></office:spreadsheet>'
        body = f"<office:body>{sheet}</office:body>"
        archive.writestr("content.xml", f"<office:document-content {names}>{body}</office:document-content>")
    return data.getvalue()


def test_ods(tmp_path):
    assert read_bytes(tmp_path, ods_bytes(2), "a") == "## S\n\n| 7 | 7 |\n| --- | --- |\n| 7 | 7 |\n"
    with pytest.raises(WebspaceError, match="too_large"):
        read_bytes(tmp_path, ods_bytes(9000), "a")


def test_damage_is_survived_or_named(tmp_path):
    good, rng = workbook_bytes(A1="a", B1=2), random.Random(2)
    for _ in range(150):
        cut = rng.randrange(4, len(good))
        try:
            read_bytes(tmp_path, good[:cut] + rng.randbytes(3) + good[cut + 3 :], "a.xlsx")
        except WebspaceError as error:
            assert error.code.endswith("_document") or error.code == "too_large"


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ('"Best film\t1\nA 5"\t2\n', ['"Best film | 1', 'A 5" | 2']),
        ('"Best" film\t1\nOther\t2\n', ['"Best" film | 1', "Other | 2"]),
        ('"Never closed\t1\nOther\t2\n', ['"Never closed | 1', "Other | 2"]),
        ('a\t"open\nclosed"\t2\n', ['a | "open', 'closed" | 2']),
        ('"Quoted"\t1\n"say ""hi"""\t2\n', ["Quoted | 1", 'say "hi" | 2']),
        ('"two\nlines"\t1\n', ["two<br>lines | 1"]),
    ],
)
def test_a_quotation_mark_in_a_tsv_cell_swallows_no_row(tmp_path, rows, shown):
    lines = read_bytes(tmp_path, f"name\tcount\n{rows}".encode(), "a.tsv").splitlines()
    assert lines == [f"| {row} |" for row in ["name | count", "--- | ---", *shown]]
