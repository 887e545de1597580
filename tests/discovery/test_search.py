"""The search operation: its options, cache, pacing, output and captures."""

import itertools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_clock import FakeClock
from loopback import HTML, article
from searches import CHALLENGE, error_of

from webspace import clock
from webspace.discovery import search as search_operation

pytestmark = pytest.mark.usefixtures("no_browser")


def test_json_has_both_lists_and_says_what_the_space_has(engines, site, space, cli):
    url = site.serve("/tables", article())
    engines.web(("Tide tables", f"{url}?utm_source=ddg"), ("Other", "https://www.other.example/"))
    held = space.fetch(url)
    found = cli("search", "spring", "tide", "--json", cwd=space.path).json
    assert found["web"][0] == {
        "title": "Tide tables",
        "url": f"{url}?utm_source=ddg",
        "snippet": "All about Tide tables.",
        "source": "127.0.0.1",
        "published": "2026-03-02T10:00:00Z",
        "in_space": True,
        "id": held.id,
    }
    assert (found["web"][1]["in_space"], found["web"][1]["source"]) == (False, "other.example")
    (news,) = found["news"]
    assert (news["title"], news["source"]) == ("Spring tide due", "The Paper")
    assert (news["published"], news["snippet"]) == ("2026-12-22T08:30:00Z", None)
    space.remove(held.id)
    assert not cli("search", "spring tide", "--json", cwd=space.path).json["web"][0]["in_space"]


def test_both_engines_are_asked_at_the_same_time(engines, open_space):
    together = threading.Barrier(2, timeout=20)
    for path, reply in list(engines.site.routes.items()):
        engines.site.serve(path, lambda _, reply=reply: (together.wait(), reply)[1])
    found = open_space().search("tide")
    assert (len(found.web), len(found.news), found.warnings) == (2, 1, [])


@pytest.mark.parametrize(("source", "counts"), [("web", (1, 0)), ("news", (0, 1))])
def test_source_chooses_one_engine(engines, cli, source, counts):
    found = cli("search", "tide", "--source", source, "--json").json
    assert (engines.site.count("/html/"), engines.site.count("/rss/search")) == counts
    assert (bool(found["web"]), bool(found["news"])) == counts


def test_time_range_reaches_both_and_news_stops_at_a_week(engines, open_space):
    space = open_space()
    for time_range in (None, "1h", "6h", "24h", "7d", "30d", "1y"):
        space.search("tide", time_range=time_range, force=True)
    assert [asked.get("df") for asked in engines.asked("/html/")] == [None, "d", "d", "d", "w", "m", "y"]
    when = ["7d", "1h", "6h", "24h", "7d", "7d", "7d"]
    assert [asked["q"] for asked in engines.asked("/rss/search")] == [f"tide when:{w}" for w in when]


@pytest.mark.parametrize(
    ("edition", "region", "hl", "ceid"),
    [
        (None, "us-en", "en-US", "US:en"),
        ("TW:zh-Hant", "tw-tzh", "zh-TW", "TW:zh-Hant"),
        (" tw:ZH-hant ", "tw-tzh", "zh-TW", "TW:zh-Hant"),
        ("CN:zh", "cn-zh", "zh-CN", "CN:zh-Hans"),
        ("UK:en", "uk-en", "en-GB", "GB:en"),
        ("CA:fr", "ca-fr", "fr-CA", "CA:fr"),
        ("MX:es-419", "mx-es", "es-MX", "MX:es-419"),
        ("KE:en", "wt-wt", "en-KE", "KE:en"),
    ],
)
def test_edition(engines, open_space, edition, region, hl, ceid):
    open_space().search("潮汐 & c++", edition=edition)
    assert engines.asked("/html/") == [{"q": "潮汐 & c++", "kl": region}]
    assert engines.asked("/rss/search") == [
        {"q": "潮汐 & c++ when:7d", "hl": hl, "gl": ceid[:2], "ceid": ceid}
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"query": " \n"},
        {"query": "x" * 500},
        {"edition": "Taiwan"},
        {"time_range": "2d"},
        {"source": "images"},
        {"limit": 0},
        {"capture": -1},
    ],
)
def test_bad_arguments_are_refused_before_asking(engines, open_space, options):
    assert error_of(open_space().search, **{"query": "tide"} | options).code == "invalid_argument"
    assert not engines.site.hits


def test_results_are_cached_for_half_an_hour_and_force_skips_that(engines, open_space, cli, monkeypatch):
    space = open_space()
    assert not space.search("tide").cached
    assert cli("search", "tide", "--json").json["cached"]
    assert len(engines.site.hits) == 2
    assert not cli("search", "tide", "--json", "--force").json["cached"]
    assert not space.search("tide", edition="DE:de").cached
    fake = FakeClock(monkeypatch)
    fake.advance(25 * 60)
    assert space.search("tide").cached
    fake.advance(6 * 60)
    assert not space.search("tide").cached


def test_calls_to_one_engine_are_spaced_across_processes(engines, cli):
    arrivals = []
    engines.site.serve("/html/", lambda _: (arrivals.append(time.time()), (200, HTML, engines.page()))[1])
    spaced = {"WEBSPACE_SEARCH_INTERVAL_SECONDS": "1"}
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda word: cli("search", word, "--source", "web", env=spaced), "abc"))
    assert [run.code for run in runs] == [0, 0, 0]
    assert min(later - earlier for earlier, later in itertools.pairwise(arrivals)) > 0.5


def test_a_turn_that_cannot_come_in_time_is_refused(engines, open_space):
    space = open_space({"search.interval_seconds": 600})
    space.search("one", source="web")
    assert "600 s apart" in error_of(space.search, "two", source="web").message
    assert engines.site.count("/html/") == 1


def test_a_stalled_engine_ends_at_the_limit_and_the_other_still_answers(engines, open_space, monkeypatch):
    assert search_operation.LIMIT_SECONDS == 90
    monkeypatch.setattr(search_operation, "LIMIT_SECONDS", 2)
    engines.site.serve("/html/", lambda _: engines.site.closing.wait() and None)
    found = open_space().search("tide")
    assert (found.web, len(found.news)) == ([], 1)
    assert "timeout" in found.warnings[0]


def test_a_search_can_be_cancelled(engines, open_space):
    stop = threading.Event()
    engines.site.serve("/html/", lambda _: stop.set() or (engines.site.closing.wait() and None))
    with clock.cancellable(stop):
        assert error_of(open_space().search, "tide").code == "cancelled"


@pytest.mark.parametrize(("broken", "working"), [("/html/", "news"), ("/rss/search", "web")])
def test_one_failure_is_a_warning_and_is_not_cached(engines, cli, broken, working):
    good = engines.site.routes[broken]
    engines.site.serve(broken, "down", 500)
    run = cli("search", "tide", "--json")
    assert (run.code, bool(run.json[working])) == (0, True)
    assert "HTTP 500" in run.json["warnings"][0] and "Warning" in run.err
    engines.site.routes[broken] = good
    again = cli("search", "tide", "--json").json
    assert again["web"] and again["news"] and not again["warnings"]


def test_a_failure_beside_an_empty_list_is_not_no_results(engines, open_space, cli):
    engines.site.serve("/html/", CHALLENGE)
    engines.news()
    space = open_space()
    run = cli("search", "tide", "--json", cwd=space.path)
    assert (run.code, run.json["error"]["code"]) == (1, "challenge")
    call = json.loads((space.path / "logs/webfetch-history.jsonl").read_text().splitlines()[-1])
    assert (call["tool"], call["query"], call["status"]) == ("search", "tide", "error")


def test_truly_nothing(engines, cli):
    engines.web()
    engines.news()
    run = cli("search", "zxqj")
    assert (run.code, run.out.startswith("No results.")) == (0, True)


def test_the_printed_list_is_bounded_and_inert(engines, open_space):
    engines.news(*[(f"Story {n}", f"https://paper.example/{n}") for n in range(100)])
    engines.web(("\x1b[2JTide\ntables" + "!" * 5000, "https://tides.example/"))
    space = open_space()
    found = space.search("tide")
    assert len(found.news) == 100 and "[90 more: search again with --limit 100]" in str(found)
    assert len(str(found)) < 2000 and "\x1b" not in str(found)
    assert "Story 99" in str(space.search("tide", limit=100))
    assert len(space.search("tide", limit=3).news) == 3


def test_capture_fetches_the_top_results_and_records_the_query(engines, site, open_space, cli, ledger):
    first, third = site.serve("/1", article("One")), site.serve("/3", article("Three"))
    engines.web(("One", first), ("Gone", f"{site.base}/2"), ("Three", third), ("Four", f"{site.base}/4"))
    space = open_space()
    run = cli("search", "spring tide", "--capture", 3, "--json", cwd=space.path)
    assert [page.get("status") for page in run.json["captured"]] == ["new", None, "new"]
    assert [result["in_space"] for result in run.json["web"]] == [True, False, True, False]
    assert {(row["url"], row["query"]) for row in ledger(space)} == {
        (url, "spring tide") for url in (first, third)
    }
    assert (run.code, site.count("/4")) == (1, 0)
    assert cli("search", "tide", "--capture", 1, "--json").json["error"]["code"] == "no_space"


def test_naming_an_endpoint_allows_it_but_no_page_on_it(engines, open_space, monkeypatch):
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    page = engines.site.serve("/admin", article())
    engines.web(("Admin", page))
    assert error_of(open_space().search, "tide").code == "ssrf_blocked"
    assert not engines.site.hits
    found = open_space({"network.only_allowed_hosts": False}).search("tide", capture=1)
    assert found.web and found.captured[0].error.code == "ssrf_blocked"
    assert engines.site.count("/admin") == 0


def test_an_endpoint_cannot_redirect_to_another_private_port(engines, site, open_space, monkeypatch):
    monkeypatch.delenv("WEBSPACE_NETWORK_ALLOWED_HOSTS")
    engines.site.serve("/rss/search", "", 302, {"Location": site.serve("/", engines.feed())})
    space = open_space({"network.only_allowed_hosts": False})
    assert error_of(space.search, "tide", source="news").code == "ssrf_blocked"
    assert not site.hits


def test_results_that_the_time_budget_left_uncaptured_are_counted(engines, site, open_space, monkeypatch):
    fake = FakeClock(monkeypatch)
    engines.web(("Slow", site.serve("/", lambda _: fake.advance(100) or (site.closing.wait() and None))))
    with clock.time_budget(25):
        found = open_space().search("tide", source="web", capture=1)
    assert (found.captured, "1 result not captured" in found.warnings[0]) == ([], True)
