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
