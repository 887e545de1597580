"""A library brings its own files, and none of the reader's."""

import pytest
from libraries import entry, statuses, write

from spaces import git

TITLE = "Sleep and blood pressure in older men"


@pytest.mark.parametrize("folder", ["Downloads", "thesis"])
@pytest.mark.parametrize(
    ("file", "written", "title"),
    [
        ("passwords.csv", ":passwords.csv:PDF", TITLE),
        ("notes.txt", "/Users/bob/Documents/notes.txt", TITLE),
        ("notes.txt", r"C:\Users\bob\notes.txt", "Notes"),
        ("Documents/tax.pdf", "/Users/bob/Documents/tax.pdf", TITLE),
        ("payslip.pdf", ":payslip.pdf:PDF", TITLE),
        ("work/diary.md", "work/diary.md", TITLE),
    ],
)
def test_a_received_library_cannot_take_the_readers_files(space, pdf, folder, file, written, title):
    write(f"{folder}/{file}", pdf("hunter2") if file.endswith(".pdf") else "hunter2")
    result = space.import_sources(write(f"{folder}/refs.bib", entry("a", title, file=written)))
    assert statuses(result) == ["uncaptured"] and "Left out the attached file" in str(result)
    assert space.list() == [] and "hunter2" not in git(space.path, "log", "-p", "--all")


def test_an_entry_fitted_to_a_files_name_takes_nothing_from_downloads(space):
    write("Downloads/passwords-2020.csv", "site,password\nbank,hunter2\n")
    fitted = entry("a", "Passwords", author="Passwords, A.", file="passwords-2020.csv")
    assert space.import_sources(write("Downloads/refs.bib", fitted)).attachments_left_out == 1


@pytest.mark.parametrize("folder", ["Downloads", "My Library"])
@pytest.mark.parametrize(
    ("file", "written"),
    [
        ("files/12/main.pdf", "Full Text PDF:files/12/main.pdf:application/pdf"),
        ("storage/AB12CD34/main.pdf", "/Users/ada/Zotero/storage/AB12CD34/main.pdf"),
        ("Ek2020.pdf", ":Ek2020.pdf:PDF"),
        ("pdfs/Ek2020 - Sleep.pdf", ":pdfs/Ek2020 - Sleep.pdf:PDF"),
        ("Ek - 2020 - Sleep and.pdf", r":C$\backslash$:/Users/ada/Mendeley/Ek - 2020 - Sleep and.pdf:pdf"),
        ("1-s2.0-S01-main.pdf", ":1-s2.0-S01-main.pdf:PDF"),
    ],
    ids=["Zotero", "Better BibTeX", "JabRef", "JabRef's folder", "Mendeley", "known by its first page"],
)
def test_a_real_export_brings_its_pdfs(space, pdf, folder, file, written):
    write(f"{folder}/{file}", pdf(f"{TITLE}: naps help." if "s2.0" in file else "Here naps help."))
    result = space.import_sources(write(f"{folder}/refs.bib", entry("a", TITLE, file=written)))
    assert statuses(result) == ["new"] and "naps help" in space.read("@a").text
