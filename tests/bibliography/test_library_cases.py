"""Libraries as databases and programs export them. Each folder of `cases` is one, model-written."""

import json
from pathlib import Path

import pytest
from libraries import write

from spaces import fails_with

CASES = sorted(Path(__file__).with_name("cases").iterdir())


def on_one_line(value):
    return " ".join(value.split()) if isinstance(value, str) else value


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(space, items, folder):
    case = json.loads((folder / "case.json").read_bytes())
    assert "unreadable" not in space.import_sources(folder / case["input"]).counts
    exported = items(space).values()
    for wanted in case["entries"]:
        assert wanted in [{name: on_one_line(item.get(name)) for name in wanted} for item in exported]


UNREAD_LISTS = {
    "RefWorks": "RT Journal Article\nA1 Lind, A\nT1 Sleep\nJF Ward Studies\nYR 2020\n",
    "Ovid": "<1>\nAuthors\n  Lind A.\nTitle\n  Sleep.\n\n<2>\nAuthors\n  Ek B.\nTitle\n  Naps.\n",
    "Cochrane": "Record #1 of 1\nID: CN-001\nAU: Ek B\nTI: Terns\nSO: Birds\nYR: 2019\n",
    "Refer": "%A Lind, Ada\n%T Sleep\n%D 2020\n\n%A Ek, Bo\n%T Naps\n%D 2021\n",
    "PubMed's abstracts": "1. Ward Stud. 2020;12:1-9.\n\nSleep in men.\n\nLind A.\n\nPMID: 123\n",
    "PubMed's ids": "32123456\r\n32123457\r\n",
    "PubMed's XML": '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet>\n<PubmedArticleSet/>',
    "Scopus": "Scopus\nEXPORT DATE: 1 May 2024\n\nLind A.\nSleep\n(2020) Ward, 12\n\nSOURCE: Scopus\n",
    "CSL YAML": "---\nreferences:\n- id: a\n  title: Sleep\n",
    "LaTeX": "\\begin{thebibliography}{9}\n\\bibitem{a} A. Lind, Sleep, 2020.\n\\end{thebibliography}",
    "APA": "Lind, A. (2020). Sleep in men. Ward Studies.\nEk, B. (2021). Naps in women. Ward Studies.\n",
    "Chicago": "Lind, Ada. Sleep in Men. Oslo, 2020.\n\nEk, Bo. Naps in Women. Oslo, 2021.\n",
}


@pytest.mark.parametrize("text", UNREAD_LISTS.values(), ids=UNREAD_LISTS)
def test_a_list_of_works_that_cannot_be_read_is_not_imported(space, text):
    with fails_with("unsupported_document"):
        space.import_sources(write("papers/export.txt", text))
    assert space.import_sources("papers").counts == {"skipped": 1} and space.list() == []


def test_prose_that_ends_with_references_is_a_document(space):
    text = "The men slept less than their doctors had advised. " * 10 + "\n\n" + UNREAD_LISTS["APA"]
    assert space.import_sources(write("essay.txt", text)).counts == {"new": 1}


def test_references_that_give_dois_are_asked_for_by_them(space, paper, items):
    paper()
    text = "1. Lind A. Terns. Polar Biol. 2021;44:201-9. doi: 10.5555/Terns.21.\n2. Ek B. Gulls. 2019.\n"
    assert space.import_sources(write("references.txt", text)).counts == {"new": 1, "skipped": 1}
    assert [item["DOI"] for item in items(space).values()] == ["10.5555/Terns.21"]
