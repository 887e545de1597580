"""One small page per known kind of extraction fault. The pages are model-written."""

import json
import re
from pathlib import Path

import pytest

from webspace.extract.convert import convert

CASES = Path(__file__).parents[1] / "cases"


def convert_case(name, engine):
    headers = json.loads((CASES / name / "case.json").read_text("utf-8"))["headers"]
    charset = headers.get("Content-Type", "").partition("charset=")[2]
    body = (CASES / name / "body").read_bytes()
    document = convert(body, f"http://127.0.0.1:8000/{name}/page", encoding=charset or None, engine=engine)
    return convert_case(document.redirect.split("/")[-2], engine) if document.redirect else document


@pytest.mark.parametrize(
    "folder", sorted(path.parent for path in CASES.glob("*/case.json")), ids=lambda path: path.name
)
def test_case(folder):
    case = json.loads((folder / "case.json").read_text("utf-8"))
    markdown = convert_case(folder.name, "auto").markdown
    assert [pattern for pattern in case["must"] if not re.search(pattern, markdown, re.M)] == []
    assert [pattern for pattern in case["must_not"] if re.search(pattern, markdown, re.M)] == []
    whole = convert_case(folder.name, "full").markdown
    assert [pattern for pattern in case["must"] if not re.search(pattern, whole, re.M)] == []
