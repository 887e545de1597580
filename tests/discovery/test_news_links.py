import base64
import json

import pytest
from loopback import article

from webspace import WebspaceError

RESOLVER = "/_/DotsSplashUi/data/batchexecute"
SIGNED = '<c-wiz><div jscontroller="x" data-n-a-sg="SIGN" data-n-a-ts="1790000000"></div></c-wiz>'


def resolves_to(engines, url):
    rows = [["wrb.fr", "Fbv4je", json.dumps(["garturlres", url, 1])], ["di", 10]]
    engines.site.serve(RESOLVER, f")]}}'\n\n{json.dumps(rows)}")
    return engines.site.serve("/rss/articles/CBMiAU_yqL", SIGNED) + "?oc=5"


def test_fetching_a_news_link_captures_the_publishers_page(engines, site, open_space, ledger):
    story = site.serve("/story", article("Spring tide due"))
    link = resolves_to(engines, story)
    engines.news(("Spring tide due", link))
    space = open_space()
    page = space.fetch(link)
    assert (page.title, page.final_url) == ("Spring tide due", story)
    assert [(row["event"], row["url"]) for row in ledger(space)] == [("added", story), ("aliased", link)]
    ((call,),) = json.loads(engines.asked(RESOLVER)[0]["f.req"])
    assert (call[0], json.loads(call[1])[2:]) == ("Fbv4je", ["CBMiAU_yqL", 1790000000, "SIGN"])
    assert space.fetch(story).id == space.fetch(link, force=True).id == page.id
    assert space.search("tide").news[0].id == page.id
    assert engines.site.count(RESOLVER) == 1


def test_capture_goes_through_the_link(engines, site, open_space, ledger):
    story = site.serve("/story", article())
    engines.news(("Spring tide due", resolves_to(engines, story)))
    space = open_space()
    assert space.search("tide", source="news", capture=1).news[0].in_space
    assert (ledger(space)[0]["url"], ledger(space)[0]["query"]) == (story, "tide")


@pytest.mark.parametrize("padding", [0, 200])
def test_an_old_id_holds_the_address_itself(engines, site, open_space, padding):
    story = site.serve("/story" + "x" * padding, article())
    size = bytes([len(story)] if len(story) < 128 else [len(story) % 128 + 128, len(story) // 128])
    name = (
        base64.urlsafe_b64encode(b'\x08\x13"' + size + story.encode() + b"\xd2\x01\x00").decode().rstrip("=")
    )
    assert open_space().fetch(f"{engines.site.base}/rss/articles/{name}").final_url == story
    assert not engines.site.hits


def test_a_link_that_simply_redirects(engines, site, open_space):
    story = site.serve("/story", article())
    assert (
        open_space().fetch(engines.site.serve("/rss/articles/a", "", 302, {"Location": story})).final_url
        == story
    )


@pytest.mark.parametrize(
    ("path", "reply", "code"),
    [
        ("/rss/articles/CBMiAU_yqL", (200, {}, article("Before you continue")), "unresolved_link"),
        (RESOLVER, (200, {}, ')]}\'\n\n[["wrb.fr","Fbv4je",null]]'), "unresolved_link"),
        (RESOLVER, (200, {}, "nothing"), "unresolved_link"),
        (RESOLVER, (429, {}, ""), "http_error"),
    ],
)
def test_googles_own_page_is_never_stored(engines, site, open_space, path, reply, code):
    link = resolves_to(engines, site.serve("/story", article()))
    engines.site.routes[path] = reply
    space = open_space()
    with pytest.raises(WebspaceError, match=code):
        space.fetch(link)
    assert space.list() == []


def test_the_publishers_address_passes_the_guard(engines, site, open_space, monkeypatch):
    monkeypatch.setenv("WEBSPACE_NETWORK_ALLOWED_HOSTS", engines.site.host)
    with pytest.raises(WebspaceError, match="ssrf_blocked"):
        open_space().fetch(resolves_to(engines, site.serve("/story", article())))
    assert not site.hits


CONSENT = (302, {"Location": "https://consent.google.com/m?continue=x"}, "")


def test_the_articles_page_is_asked_before_the_feeds_link(engines, site, open_space):
    story = site.serve("/story", article())
    link = resolves_to(engines, story)
    engines.site.routes["/rss/articles/CBMiAU_yqL"] = CONSENT
    engines.site.serve("/articles/CBMiAU_yqL", SIGNED)
    assert open_space().fetch(link).final_url == story


def test_a_visitor_from_the_eu_has_answered_the_cookie_question(engines, site, open_space):
    story = site.serve("/story", article())
    engines.news(("Spring tide due", resolves_to(engines, story)))
    for path, reply in list(engines.site.routes.items()):
        engines.site.serve(path, lambda h, reply=reply: reply if "SOCS=" in str(h.headers) else CONSENT)
    assert open_space().search("tide", source="news", capture=1).captured[0].final_url == story
