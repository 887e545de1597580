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


SECRET = "Zk3j9Qw8Lm2Xp7Vb4Nc6Ty1R"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJl"


@pytest.mark.parametrize(
    "tail",
    [
        *(f"?{name}=hunter22" for name in ("feed_token", "sessionid", "authkey", "auth", "share_token")),
        *(f"?a=1&{name}=hunter22" for name in ("PHPSESSID", "userPassword", "X-Hub-Signature", "rssToken")),
        *(f"?{name}={SECRET}" for name in ("key", "code", "rlkey", "unlocked_article_code", "zq")),
        "?invite=9f86d081884c7d659a2feaa0c55ad015",
        ";jsessionid=hunter22?x=1",
        "/b;jsessionid=hunter22/c",
        "#/view?share_token=hunter22",
        "#!feed_token=hunter22",
        "?x=1;feed_token=hunter22",
        "?next=%2Finbox%3Ffeed_token%3Dhunter22",
        "/(S(lit3py55t21z5v55vlm25s55))/page.aspx",
        f"?id={JWT}",
        f"?{JWT}",
        f"/{JWT}/view",
    ],
)
def test_a_credential_is_known_by_its_looks(tail):
    url = f"https://example.org/a{tail}"
    stored = urls.normalise(url)
    assert not any(secret in stored for secret in ("hunter22", SECRET, JWT, "9f86d081884c", "lit3py55"))
    assert urls.has_credential(url)
    assert urls.normalise(stored) == stored == urls.as_stored_today(url)


@pytest.mark.parametrize(
    "tail",
    [
        "?v=dQw4w9WgXcQ&list=PLFgquLnL59alCl_2TQvOiD5Vgm1hCaGSI",
        "?id=1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
        "?id=10.1371/journal.pone.0230416",
        "?h=da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "?report=123e4567-e89b-12d3-a456-426614174000",
        "?author=smith&authuser=0&keyword=tides&auth=1",
        "?key=smith2020tides&code=404&session=2019-2020&sessionid=42",
        f"?pageToken={SECRET}",
        "?title=COVID19_Pandemic_In_New_York_City&accession=GSE12345A7",
        "/10.1002/(SICI)1097-4636(199823)43:3%3C338::AID-JBM16%3E3.0.CO;2-B",
        ";view=fulltext",
    ],
)
def test_an_ordinary_id_stays(tail):
    url = f"https://example.org/a{tail}"
    assert urls.normalise(url) == url
    assert not urls.has_credential(url)


@pytest.mark.parametrize(
    ("prose", "safe"),
    [
        ("See [it](https://a.example/b_(c)?api_key=k3y).", "See [it](https://a.example/b_(c))."),
        ("At https://me:pw@a.example/b, twice", "At https://a.example/b, twice"),
        ("https://a.example/b?utm_source=x#part stays", "https://a.example/b?utm_source=x#part stays"),
    ],
)
def test_credentials_are_taken_out_of_prose(prose, safe):
    assert urls.without_credentials(prose) == safe
