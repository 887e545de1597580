"""Each folder in cases/ has a file, and patterns that its Markdown must and must not match."""

import json
import re
from pathlib import Path

import pytest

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
