import pytest

from webspace.errors import WebspaceError
from webspace.text.pages import Page, page_at, pages_in, select_pages

TEXT = "front\n" + "".join(f"<!-- page {n} -->\n\ntext {n}\n\n" for n in range(1, 6))


@pytest.mark.parametrize(("spec", "pages"), [("2", [2]), ("5, 1-2,2", [1, 2, 5]), ("4-", [4, 5])])
def test_select(spec, pages):
    assert select_pages(TEXT, spec) == "\n".join(f"<!-- page {n} -->\n\ntext {n}\n" for n in pages)


@pytest.mark.parametrize("spec", ["", "0", "6", "3-2", "1-9", "a", "1,,2", "-1"])
def test_bad_spec(spec):
    with pytest.raises(WebspaceError, match=r"invalid_argument.*1 to 5"):
        select_pages(TEXT, spec)


def test_text_without_pages():
    assert page_at("text", 1) is None
    with pytest.raises(WebspaceError, match="no pages"):
        select_pages("text", "1")


def test_page_at():
    assert [page_at(TEXT, line) for line in (1, 2, 5, 6, 99)] == [None, 1, 1, 2, 5]


def test_a_marker_may_carry_a_label_and_ocr():
    text = '<!-- page 1 label="iii" -->\na\n<!-- page 2 ocr -->\nb\n<!-- page 3 label="A-1" ocr -->\nc\n'
    assert list(pages_in(text).values()) == [Page(1, "iii", False), Page(2, "2", True), Page(3, "A-1", True)]
    assert select_pages(text, "2") == "<!-- page 2 ocr -->\nb\n"
