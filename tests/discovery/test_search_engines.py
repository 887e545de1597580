"""What each search engine is asked, and how its replies and refusals are read."""

from typing import get_args, get_type_hints
from urllib.parse import quote

import pytest
from searches import CHALLENGE, error_of

from webspace import clock
from webspace.discovery.engines import duckduckgo
from webspace.discovery.engines.table import ENGINES
from webspace.net.endpoints import Endpoint
from webspace.settings import Network, Search

pytestmark = pytest.mark.usefixtures("no_browser")


def test_the_table_of_engines_agrees_with_the_settings():
    settings = get_type_hints(Search)
    news_only = {engine.news_from for engine in ENGINES.values()} - {None}
    assert set(ENGINES) == {*get_args(settings["engine"]), *news_only}
    assert [name for name in ENGINES if f"{name}_url" not in settings] == []


def test_a_bang_is_quoted(engines, open_space):
    open_space().search("css !important rule!")
    assert engines.asked("/html/")[0]["q"] == 'css "!important" rule!'


def test_ads_are_dropped_and_redirects_unwrapped_once(engines, open_space):
    def wrapped(url):
        return f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=abc"

    target = "https://docs.example/a%20b?next=%2Fhome&q=c++"
    page = engines.page(
        ("Labelled ad", "https://shop.example/"),
        ("Plain ad", "https://duckduckgo.com/y.js?ad_domain=shop.example"),
        ("Wrapped ad", wrapped("https://duckduckgo.com/y.js?ad_domain=shop.example")),
        ("Script", wrapped("javascript:alert(1)")),
        ("Docs", wrapped(target)),
        ("Docs again", target),
        ("Not a wrapper", "https://other.example/l/?uddg=x"),
    )
    engines.site.serve("/html/", page.replace("web-result", "result--ad", 1))
    found = open_space().search("tide").web
    assert [(r.url, r.snippet) for r in found] == [
        (target, "All about Docs."),
        ("https://other.example/l/?uddg=x", "All about Not a wrapper."),
    ]


def test_the_lite_layout(engines, open_space):
    engines.site.serve(
        "/html/",
        """<table><tr class="result-sponsored"><td><a class="result-link" href="https://shop.example/">Buy</a>
        <tr class="result-sponsored"><td class="result-snippet">Now
        <tr><td><a class="result-link" href="https://a.example/">A</a>
        <tr><td><a class="result-link" href="https://b.example/">B</a>
        <tr><td class="result-snippet">On B</table>""",
    )
    assert [(r.title, r.snippet) for r in open_space().search("x").web] == [("A", None), ("B", "On B")]


@pytest.mark.parametrize(
    ("source", "body", "code"),
    [
        ("web", CHALLENGE, "challenge"),
        ("web", '<h1>New design</h1><div id="links"></div>', "unrecognised_reply"),
        ("web", "", "unrecognised_reply"),
        ("news", "<!doctype html><h1>Before you continue</h1>", "unrecognised_reply"),
        ("news", "<html><body>Sorry</body></html>", "unrecognised_reply"),
        ("news", "<rss><channel><item><title>Cut", "unrecognised_reply"),
    ],
)
def test_a_challenge_or_unknown_page_is_an_error(engines, open_space, source, body, code):
    engines.site.serve("/html/" if source == "web" else "/rss/search", body)
    assert error_of(open_space().search, "tide", source=source).code == code


def test_brave_and_its_key(engines, open_space, as_json, tmp_path):
    result = {"url": "https://a.example/", "title": "A &amp; B", "description": "<strong>Tide</strong> times"}
    engines.site.routes["/v1/web/search"] = as_json({"type": "search", "web": {"results": [result]}})
    engines.site.routes["/v1/news/search"] = as_json({"type": "news", "results": [result]})
    settings = {"search.engine": "brave", "search.brave_url": f"{engines.site.base}/v1"}
    assert "brave_key" in error_of(open_space(settings).search, "tide").hint
    space = open_space(settings | {"search.brave_key": "k-hush"})
    found = space.search("tide", time_range="1y", edition="TW:zh-Hant")
    assert [(r.title, r.snippet) for r in found.web + found.news] == [("A & B", "Tide times")] * 2
    assert {hit.headers["x-subscription-token"] for hit in engines.site.hits} == {"k-hush"}
    (web,), (news,) = engines.asked("/v1/web/search"), engines.asked("/v1/news/search")
    assert (web["freshness"], news["freshness"], web["country"], web["search_lang"]) == (
        "py",
        "pw",
        "TW",
        "zh-hant",
    )
    engines.site.routes["/v1/web/search"] = as_json({"type": "search"})
    assert space.search("zxqj", source="web").web == []
    engines.site.routes["/v1/web/search"] = as_json({"error": "bad key k-hush"}, 401)
    assert "brave_key" in error_of(space.search, "other", source="web").hint
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"k-hush" in file.read_bytes()]


def test_searxng_news_keeps_its_engines_and_drops_old_stories(engines, open_space, as_json):
    def instance(request):
        if not request.headers["Accept-Language"] or "text/html" not in request.headers["Accept"]:
            return 429, {}, "Too Many Requests"
        dates = {"new": clock.timestamp(), "old": clock.timestamp(clock.now() - 8 * 86_400), "undated": None}
        results = [
            {"url": f"https://a.example/{n}", "title": n, "publishedDate": d} for n, d in dates.items()
        ]
        return as_json({"results": [] if "time_range" in request.path else results})

    engines.site.serve("/search", instance)
    space = open_space({"search.engine": "searxng", "search.searxng_url": engines.site.base})
    assert [story.title for story in space.search("tide", source="news").news] == ["new", "undated"]
    space.search("tide", source="news", time_range="24h")
    assert engines.asked("/search")[1]["time_range"] == "day"
    engines.site.serve("/search", "Too Many Requests", 429)
    assert "pass_ip" in error_of(space.search, "other").hint


@pytest.mark.parametrize(
    ("edition", "sent"), [("SG:en", ("ALL", "en")), ("KE:sw", ("ALL", None)), ("ZA:en", ("ZA", "en"))]
)
def test_brave_takes_only_some_countries_and_languages(engines, open_space, as_json, edition, sent):
    def brave(_):
        asked = engines.asked("/web/search")[-1]
        for name, known in (("country", ("ZA", "ALL")), ("search_lang", ("en", None))):
            if asked.get(name) not in known:
                return as_json({"error": {"meta": {"errors": [{"loc": ["query", name]}]}}}, 422)
        return as_json({"web": {"results": [{"url": "https://a.example/", "title": "A"}]}})

    engines.site.serve("/web/search", brave)
    settings = {"engine": "brave", "brave_url": engines.site.base, "brave_key": "k"}
    assert open_space({"search": settings}).search("tide", source="web", edition=edition).web
    asked = engines.asked("/web/search")[-1]
    assert (asked["country"], asked.get("search_lang")) == sent


@pytest.mark.parametrize(
    ("status", "body"),
    [
        *((status, "") for status in (200, 202, 403, 429)),
        *((status, CHALLENGE) for status in (200, 503)),
        (200, '<div data-testid="anomaly-modal">'),
    ],
)
def test_any_refusal_leads_to_the_other_front_end_which_is_then_asked_first(
    engines, open_space, status, body
):
    engines.site.routes["/lite/"] = engines.site.routes["/html/"]
    engines.site.serve("/html/", body, status)
    space = open_space()
    assert space.search("tide", source="web").web and space.search("ebb", source="web").web
    assert [hit.path for hit in engines.site.hits] == ["/html/", "/lite/", "/lite/"]
    engines.web(("Back", "https://back.example/"))
    engines.site.serve("/lite/", body, status)
    assert space.search("flood", source="web").web[0].title == "Back"


@pytest.mark.parametrize(
    ("url", "other"),
    [
        ("https://html.duckduckgo.com/html/", "https://lite.duckduckgo.com/lite/"),
        ("https://lite.duckduckgo.com/lite", "https://html.duckduckgo.com/html"),
        ("https://html.example/html/ddg", None),
    ],
)
def test_the_other_front_end_is_worked_out_from_the_setting(url, other):
    found = duckduckgo.other_front_end(Endpoint(Network(), "search.duckduckgo_url", url))
    assert (found and found.url) == other


def test_when_all_is_refused_the_hint_fits_the_machine(engines, open_space):
    engines.site.serve("/html/", CHALLENGE, 202)
    assert "lets browsers in" in error_of(open_space().search, "tide", source="web").hint
    with_key = open_space({"search.brave_key": "k"})
    assert 'search.engine = "brave"' in error_of(with_key.search, "tide", source="web").hint


def test_searxng(engines, open_space, as_json):
    result = {
        "url": "https://a.example/",
        "title": "A",
        "content": "On A",
        "publishedDate": "2026-01-02T03:04:05+01:00",
    }
    engines.site.routes["/sx/search"] = as_json({"results": [result, {"url": None}, 7]})
    space = open_space({"search.engine": "searxng", "search.searxng_url": f"{engines.site.base}/sx/"})
    found = space.search("tide", time_range="30d", edition="DE:de")
    assert [(r.title, r.snippet, r.published) for r in found.web] == [("A", "On A", "2026-01-02T02:04:05Z")]
    asked = {
        (a["categories"], a.get("time_range"), a["language"], a["format"])
        for a in engines.asked("/sx/search")
    }
    assert asked == {("general", "month", "de-DE", "json"), ("news", None, "de-DE", "json")}
    assert len(engines.site.hits) == 2
    engines.site.routes["/sx/search"] = as_json(
        {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}
    )
    assert "CAPTCHA" in error_of(space.search, "other").message
    engines.site.serve("/sx/search", "Forbidden", 403)
    assert "search.formats" in error_of(space.search, "other").hint
    assert error_of(open_space({"search.engine": "searxng"}).search, "tide").code == "invalid_config"
