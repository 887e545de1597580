import pytest

from webspace.bibliography.formats.url_lists import read_urls

A, B = "https://example.org/a", "https://example.org/b_(c)"


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# list\r\n\r\n- [ ] {A}.\r\n1) [https://example.org/label]({B})\r\n",
        f"{A}, {B}",
        f"see {A} (and {B})",
        f'Title,URL\n"One, two",{A}\nThree,{B}\n,\n',
        f"My sources\nurl;note\n{A};good\n{B};bad",
        f"| name | link |\n|---|---|\n| a | {A} |\n| b | <{B}> |",
        f'["{A}", "{B}"]',
    ],
)
def test_the_same_two_addresses(text):
    assert read_urls(text)[0] == [A, B]


def test_commas_and_routes_are_part_of_an_address():
    urls = ["https://example.org/@1.5,2.5,9z", "https://example.org/#/route", "example.org/plain"]
    assert read_urls("\n".join(urls)) == (urls, [])


def test_lines_with_no_address_are_reported():
    assert read_urls(f"{A}\n\nsomething else") == ([A], [3])
