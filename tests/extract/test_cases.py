"""One small page per known kind of extraction fault. The pages are model-written."""

import json
import re
from pathlib import Path

import pytest

from webspace.extract.convert import convert
from webspace.extract.select import content

CASES = Path(__file__).parents[1] / "cases"
NAMES = sorted(path.parent.name for path in CASES.glob("*/case.json"))


def menu(name):
    return "".join(f'<li class="menu-item"><a href="/{name}/{n}">{name} {n}</a></li>' for n in range(12))


SITE_TOP = (
    '<link rel="stylesheet" href="/site.css">' * 15
    + f'<div class="top-bar"><ul class="utility">{menu("Account")}</ul></div>'
    + f'<nav class="primary-nav"><ul>{menu("Section")}{menu("Region")}</ul></nav>'
)
SITE_BOTTOM = (
    f'<aside class="sidebar"><h3>Most read</h3><ul>{menu("Popular story")}</ul></aside>'
    '<div class="newsletter"><h3>Our newsletter</h3><p>Get the best of the week in your inbox.</p></div>'
    f'<footer class="site-footer"><ul>{menu("Company")}</ul><p>Registered in England.</p></footer>'
)
SITE_TEXTS = ["Account 3", "Section 3", "Popular story 3", "your inbox", "Company 3", "Registered in"]


def in_a_site(body):
    """The page with a full site's navigation around it, which sends it through the model."""
    encoding = "utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "latin-1"
    page = re.sub(r"<body[^>]*>", lambda match: match[0] + SITE_TOP, body.decode(encoding), count=1)
    head, end, tail = page.rpartition("</body>")
    return (head + SITE_BOTTOM + end + tail).encode(encoding)


def read_case(name):
    return json.loads((CASES / name / "case.json").read_text("utf-8"))


def stored_text(name, engine="auto", dress=bytes):
    charset = read_case(name)["headers"].get("Content-Type", "").partition("charset=")[2]
    body = dress((CASES / name / "body").read_bytes())
    document = convert(body, f"http://127.0.0.1:8000/{name}/page", encoding=charset or None, engine=engine)
    if document.redirect:
        return stored_text(document.redirect.split("/")[-2], engine, dress)
    return f"author: {document.author}\npublished: {document.published}\n\n{document.markdown}"


def found(patterns, text):
    return [pattern for pattern in patterns if re.search(pattern, text, re.M)]


@pytest.mark.parametrize("name", NAMES)
def test_case(name):
    case, text = read_case(name), stored_text(name)
    assert found(case["must"], text) == case["must"]
    assert found(case["must_not"], text) == []
    assert found(case["must"], stored_text(name, "full")) == case["must"]


@pytest.mark.parametrize("name", NAMES)
def test_case_in_a_full_site(name, monkeypatch):
    monkeypatch.setattr(content, "choose_by_landmarks", lambda *_: pytest.fail("The model was not asked."))
    case, text = read_case(name), stored_text(name, dress=in_a_site)
    assert found(case["must"], text) == case["must"]
    assert found([*case["must_not"], *SITE_TEXTS], text) == []
