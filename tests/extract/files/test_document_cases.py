"""Each folder in cases/ has a file, and patterns that its Markdown must and must not match."""

import json
import re
from pathlib import Path

import pytest
from pdf_files import text, write_pdf

from webspace.extract.files import read_file

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/case.json"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder):
    case = json.loads((folder / "case.json").read_text())
    (path,) = folder.glob("input.*")
    document = read_file(path, "a name with no suffix")
    assert [pattern for pattern in case["must"] if not re.search(pattern, document.markdown, re.M)] == []
    assert [pattern for pattern in case["must_not"] if re.search(pattern, document.markdown, re.M)] == []
    assert [note for note in case.get("notes", []) if note not in "; ".join(document.notes)] == []


def test_a_sentence_that_crosses_a_stamped_page_can_be_cited(space):
    folder = Path(__file__).parent / "cases/pdf-margin-stamp-a"
    source = space.add(folder / "input.pdf")[0].id
    for quote in json.loads((folder / "case.json").read_text())["quotes"]:
        assert space.cite(source, quote).quote == quote


@pytest.mark.parametrize("stamped", [(0,), (0, 1)])
def test_a_stamp_on_few_pages_leaves_the_sentence_whole(space, tmp_path, stamped):
    stamp = "BT /F 12 Tf 0 1 -1 0 30 300 Tm (arXiv:2408.02509v1 [cs.CL] 5 Aug 2024) Tj ET "
    pages = [
        text("The survey began in spring.", top=500) + text("The ice front has moved back by", top=450),
        text("twice as much as it did in any year before the survey.", top=500),
    ]
    pages = [page + (stamp if number in stamped else "") for number, page in enumerate(pages)]
    source = space.add(write_pdf(tmp_path / "a.pdf", *pages))[0].id
    assert space.cite(source, "moved back by twice as much").quote == "moved back by twice as much"
