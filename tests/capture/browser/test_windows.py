"""A visible browser, under Xvfb."""

import pytest
from loopback import HTML, article

from webspace import WebspaceError
from webspace.net.browser.session import Session

# Stands in for the user's hands.
SIGNS_IN = """<form method=post action=/login><input name=user value=ada><input name=pass value=tide-pool-77>
</form><script>document.forms[0].submit()</script>"""


def headless_hits(site):
    return ["Headless" in hit.headers["user-agent"] for hit in site.hits if hit.path == "/"]


@pytest.fixture
def shy(site):
    blocked, shown = (403, HTML, "no"), (200, HTML, article("Ferries"))
    return site.serve("/", lambda request: blocked if "Headless" in request.headers["User-Agent"] else shown)


def test_a_blocked_page_is_tried_again_in_a_window(site, space, shy, display):
    page = space.browse(shy, screenshot=True)
    assert (page.title, headless_hits(site)) == ("Ferries", [True, False])
    assert "visible window" in page.notes[0]
    assert page.screenshot


def test_no_headless_opens_a_window_at_once(site, shy, cli, display):
    assert "Title: Ferries" in cli("browse", shy, "--no-headless").out
    assert headless_hits(site) == [False]


def test_with_no_display_the_block_stands_and_a_window_is_refused(site, space, shy):
    calls = [lambda: space.browse(shy), lambda: space.browse(shy, headless=False), lambda: space.login(shy)]
    for call, code in zip(calls, ["http_error", "no_display", "no_display"], strict=True):
        with pytest.raises(WebspaceError) as caught:
            call()
        assert caught.value.code == code
    assert headless_hits(site) == [True]


def test_actions_are_not_repeated_in_a_window(site, space, display):
    site.serve("/order", "no", status=403)
    url = site.serve("/", article("Shop", "<form method=post action=/order><button>Buy</button></form>"))
    with pytest.raises(WebspaceError):
        space.browse(url, actions=[{"click": "Buy"}])
    assert site.count("/order") == 1


def test_login_keeps_what_was_signed_in_to(members, space, cli, display):
    run = cli("login", members.serve("/start", SIGNS_IN), "--wait-for", "dredge the harbour", "--json")
    assert run.json == {"sites": ["127.0.0.1"], "cookies": None, "notes": []}
    assert space.browse(members.base + "/private").signed_in


@pytest.mark.parametrize("ending", ["closes the window", "quits the browser"])
def test_login_ends_and_is_kept_when_the_user(members, space, display, monkeypatch, ending):
    sync = Session.sync_cookies

    async def sync_then_leave(session):
        cookies = await sync(session)
        if cookies and session.visible and session.context.pages:
            page = session.context.pages[0]
            await (page if ending == "closes the window" else session.context).close()
        return cookies

    monkeypatch.setattr(Session, "sync_cookies", sync_then_leave)
    assert space.login(members.serve("/start", SIGNS_IN), timeout=60).notes == []
    assert "dredge the harbour" in space.browse(members.base + "/private").text


CHECK = '<form id="challenge-form">Select the ducks.</form>'
RESULTS = '<a class="result-link" href="https://tides.example/">Tide tables</a>'


@pytest.fixture
def searching(site, open_space):
    return open_space(settings={"search": {"duckduckgo_url": f"{site.base}/html/", "interval_seconds": 0}})


def clients(site):
    searches = (hit for hit in site.hits if hit.path.startswith(("/html/", "/lite/")))
    names = {"webspace": "plain", "Headless": "headless", "Chrome": "window"}
    return [
        (hit.path[1:5], next(names[sign] for sign in names if sign in hit.headers["user-agent"]))
        for hit in searches
    ]


def test_a_search_waits_for_the_user_to_pass_a_check_in_a_window(site, searching, display):
    by_hand = """<script>
        if (!/Headless/.test(navigator.userAgent)) setTimeout(() => location = "/passed", 3500)</script>"""
    site.serve("/html/", CHECK + by_hand, 403)
    site.serve("/passed", RESULTS)
    assert searching.search("tide", source="web").web[0].title == "Tide tables"
    assert clients(site) == [("html", "plain"), ("html", "headless"), ("html", "window")]


def test_a_search_tries_every_route_and_then_says_to_pass_the_check_by_hand(site, searching, display):
    site.serve("/html/", "no", 403), site.serve("/lite/", CHECK, 202)
    with pytest.raises(WebspaceError, match=r"challenge.*Pass the check by hand.*webspace login"):
        searching.search("tide", source="web")
    assert clients(site)[2:] == [("html", "window"), ("lite", "plain"), ("lite", "headless")]
