"""A small file cannot take the machine."""

import subprocess
import sys
import threading
import zipfile
import zlib

import psutil
import pytest
from pdf_files import text, write_pdf

from webspace import WebspaceError, clock
from webspace.extract.files import failures, read_file
from webspace.extract.files.workers import POOL


@pytest.fixture
def ordinary(tmp_path):
    return write_pdf(tmp_path / "ordinary.pdf", text("Words"))


def workers():
    return {
        child.pid
        for child in psutil.Process().children()
        if "webspace.extract.files.worker" in child.cmdline()
    }


def deflated_twice(path, piece, times):
    packer = zlib.compressobj(1)
    once = b"".join(packer.compress(piece) for _ in range(times)) + packer.flush()
    return write_pdf(path, zlib.compress(once).decode("latin-1"), stream="/Filter[/FlateDecode/FlateDecode]")


def test_a_pdf_that_unpacks_to_too_much(tmp_path, monkeypatch, ordinary):
    monkeypatch.setattr(failures, "memory_limit", lambda _: 150 * failures.MB)
    with pytest.raises(WebspaceError, match=r"too_large: a.pdf needs more memory"):
        read_file(deflated_twice(tmp_path / "a.pdf", b" " * failures.MB, 300))
    assert "Words" in read_file(ordinary).markdown


def test_one_long_string_in_many_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(failures, "memory_limit", lambda _: 200 * failures.MB)
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    rows = ("<row>" + '<c t="s"><v>0</v></c>' * 100 + "</row>") * 2000
    sheets = f'<sheets><sheet name="S" xmlns:r="{kinds}" r:id="worksheet"/></sheets>'
    links = "".join(
        f'<Relationship Id="{n}" Type="{kinds}/{n}" Target="{n}.xml"/>'
        for n in ("worksheet", "sharedStrings")
    )
    package = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", f"<workbook {main}>{sheets}</workbook>")
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships {package}>{links}</Relationships>")
        archive.writestr("xl/sharedStrings.xml", f"<sst {main}><si><t>{'word ' * 6500}</t></si></sst>")
        archive.writestr("xl/worksheet.xml", f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>")
    with pytest.raises(WebspaceError, match="too_large"):
        read_file(tmp_path / "a.xlsx")


def test_a_file_that_takes_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr(failures, "time_limit", lambda _: 0.3)
    with pytest.raises(WebspaceError, match=r"too_large.*too long"):
        read_file(write_pdf(tmp_path / "a.pdf", *[text(*["many words " * 9] * 50)] * 1000))


def test_cancelling_ends_the_child(ordinary):
    POOL.close()
    stop = threading.Event()
    stop.set()
    with clock.cancellable(stop), pytest.raises(WebspaceError, match="cancelled"):
        read_file(ordinary)
    assert workers() == set()


def test_one_child_reads_many_files_and_a_dead_one_is_replaced(ordinary):
    POOL.close()
    read_file(ordinary)
    (first,) = workers()
    for _ in range(5):
        read_file(ordinary)
    assert workers() == {first}
    child = psutil.Process(first)
    child.kill()
    child.wait()
    assert "Words" in read_file(ordinary).markdown


def test_a_script_needs_no_main_guard_and_the_working_folder_is_not_imported(tmp_path, ordinary):
    (tmp_path / "work/pypdfium2.py").write_text("raise SystemExit('imported')")
    (tmp_path / "script.py").write_text(
        f"import webspace\nprint(webspace.Space(None).read({str(ordinary)!r}).text)"
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", tmp_path / "script.py"], capture_output=True, text=True
    )
    assert (done.stdout.count("Words"), done.stderr) == (1, "")
