from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from spaces import fails_with
from webspace import WebspaceError, urls


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTPS://Example.ORG:443/a?x=1",
        " example.org/a?x=1 ",
        "https://me:pw@example.org/b/../%61?utm_medium=mail&x=1&fbclid=9#part",
    ],
)
def test_what_cannot_change_the_page_is_dropped(spelling):
    assert urls.normalise(spelling) == "https://example.org/a?x=1"


def test_what_can_change_the_page_is_kept():
    tails = ["a", "A", "a/", "a?x=1", "a?x=2", "a#/one", "a#!two", "a%2Fb", "a/b", "a?token=1", "a?token=2"]
    assert len({urls.source_id(f"https://example.org/{tail}") for tail in tails}) == len(tails)


def test_ids_never_change():
    assert urls.source_id("https://example.com/") == "0f115db062b7"


@pytest.mark.parametrize(
    "text", ["", "words and spaces", "./file.html", "javascript:go()", "http://", "notes"]
)
def test_what_is_no_address(text):
    with fails_with("invalid_url"):
        urls.parse(text)


PIECES = [*"/?&=#%@:.; \\é潮aA", "..", "%2e", "%41", "%25", "%zz", "#/", "#!", "utm_x=1", "token=t", "pwd=p"]
TAIL = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(TAIL)
def test_normalising_twice_changes_nothing(tail):
    once = urls.normalise(f"https://example.org/{tail}")
    assert urls.normalise(once) == once
    assert urls.host(once) == "example.org"


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(["https://", "ftp://", "//", "http:/"]), TAIL | st.text(max_size=20))
def test_any_text_is_an_address_or_a_named_error_and_hides_its_password(scheme, tail):
    text = f"{scheme}me:hunter2@{tail}"
    with suppress(WebspaceError):
        assert "hunter2" not in urls.normalise(text)
    assert "hunter2" not in urls.redact(text)
