"""When `fetch` tries again in the browser, row by row."""

import time

import pytest
from loopback import HTML, article

from webspace import WebspaceError

pytestmark = pytest.mark.usefixtures("shared")

GOOD = (200, HTML, article("Ferries", "They sail at nine."))
CHALLENGE = "<title>Just a moment...</title><p>Verifying you are human.</p>"


def is_browser(hit):
    return "Chrome" in (hit.headers.get("user-agent") or "")


def two_faced(site, plain, in_browser=GOOD):
    def answer(request):
        reply = in_browser if is_browser(request) else plain
        return reply(request) if callable(reply) else reply

    return site.serve("/page", answer)


def browser_hits(site):
    return sum(is_browser(hit) for hit in site.hits if hit.path == "/page")


@pytest.mark.parametrize(
    "plain",
    [
        *((status, HTML, "no") for status in (403, 429, 502, 503, 504)),
        pytest.param(None, id="network error"),
        pytest.param(lambda _: time.sleep(3), id="timeout"),
        pytest.param((200, HTML, ""), id="no body"),
        pytest.param((200, HTML, "<title>App</title><p>A few words.</p>"), id="short body"),
        pytest.param((200, HTML, "<p>Loading...</p><script src=/a.js></script>"), id="shell"),
        pytest.param((200, HTML, CHALLENGE), id="challenge"),
        pytest.param((403, HTML | {"cf-mitigated": "challenge"}, "no"), id="challenge header"),
    ],
    ids=lambda plain: str(plain[0]),
)
def test_retried(site, space, plain):
    page = space.fetch(two_faced(site, plain), timeout=2.5)
    assert (page.via, browser_hits(site)) == ("browser", 1)
    assert "They sail at nine." in page.text
    assert "so the browser was used" in page.notes[0]


@pytest.mark.parametrize(
    ("plain", "code"),
    [
        *(((status, HTML, "no"), "http_error") for status in (400, 401, 404, 410, 500)),
        ((302, {"Location": "ftp://127.0.0.1/x"}, ""), "invalid_url"),
        ((302, {"Location": "http://not-allowed.invalid/"}, ""), "ssrf_blocked"),
        ((200, {}, b"%PDF-1.4"), "pdf_blocked"),
        ((200, {}, b"PK\3\4"), "binary_blocked"),
        pytest.param((429, {"Retry-After": "3600"}, "no"), "http_error", id="a wait past the limit"),
    ],
)
def test_never_retried(site, space, plain, code):
    with pytest.raises(WebspaceError) as caught:
        space.fetch(two_faced(site, plain))
    assert (caught.value.code, browser_hits(site)) == (code, 0)


def test_the_browser_waits_for_retry_after(site, space):
    free_at = []

    def refuse(_):
        free_at.append(time.monotonic() + 1)
        return 429, {"Retry-After": "1"}, "slow down"

    url = two_faced(site, refuse, lambda _: GOOD if time.monotonic() >= free_at[-1] else (429, {}, "early"))
    assert space.fetch(url).via == "browser"


def test_the_modes(site, space):
    url = two_faced(site, (200, HTML, article("Plain")))
    assert (space.fetch(url).via, browser_hits(site)) == ("http", 0)
    assert space.fetch(url, browser="always").via == "browser"
    with pytest.raises(WebspaceError):
        space.fetch(two_faced(site, (403, HTML, "no")) + "?2", browser="never")
    assert sum(map(is_browser, (hit for hit in site.hits if "?2" in hit.path))) == 0


@pytest.mark.parametrize(
    "in_browser", [(200, HTML, "<p>Less.</p>"), (200, HTML, CHALLENGE), (500, HTML, "no")]
)
def test_a_short_page_is_kept_if_the_browser_does_no_better(site, space, in_browser):
    page = space.fetch(two_faced(site, (200, HTML, "<p>Closed on Sundays.</p>"), in_browser))
    assert (page.via, page.text.strip(), browser_hits(site)) == ("http", "Closed on Sundays.", 1)
    assert "plain request's text" in page.notes[0]


def test_the_first_error_stands_if_the_browser_fails_too(site, space):
    with pytest.raises(WebspaceError) as caught:
        space.fetch(site.serve("/page", "no", status=403))
    assert (caught.value.status, caught.value.message[-28:]) == (403, "The browser fared no better.")


def test_a_check_that_passes_by_itself_is_waited_for(site, space):
    passing = CHALLENGE + "<script>setTimeout(() => location = '/page?passed', 3500)</script>"
    url = site.serve("/page", lambda request: GOOD if "passed" in request.path else (503, HTML, passing))
    assert "They sail at nine." in space.browse(url).text


def test_a_check_that_stays_never_replaces_the_source(site, space):
    url = site.serve("/page", GOOD[2])
    good = space.browse(url)
    site.serve("/page", CHALLENGE)
    with pytest.raises(WebspaceError) as caught:
        space.browse(url)
    assert caught.value.code == "challenge"
    assert "They sail at nine." in space.read(good.id).text
