"""A crawl that is interrupted or out of time keeps its pages, and can go on."""

import signal
import subprocess
import sys
import threading

import pytest
from crawl_sites import ALL, TEXT, paths, put, urlset
from fake_clock import FakeClock

from webspace import WebspaceError, clock


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_crawl_resumes_without_fetching_again(site, docs, space, how):
    reached, good = threading.Event(), site.routes["/docs/deep/c"]
    site.serve("/docs/deep/c", lambda _: reached.set() or (site.closing.wait() and None))
    with subprocess.Popen(
        [sys.executable, "-m", "webspace", "crawl", docs], cwd=space.path, stderr=subprocess.DEVNULL
    ) as process:
        assert reached.wait(60)
        process.send_signal(how)
    site.routes["/docs/deep/c"] = good
    for cache in space.path.glob(".webspace/cache*"):
        cache.unlink()
    result = space.crawl(docs)
    assert [page.status for page in result.pages] == ["kept"] * 3 + ["new"] * 2
    assert [site.count(path) for path in ALL] == [1, 1, 1, 2, 1]
    assert not subprocess.check_output(["git", "status", "--porcelain"], cwd=space.path)


def test_a_crawl_can_be_cancelled(site, docs, space):
    stop = threading.Event()
    with clock.cancellable(stop), pytest.raises(WebspaceError, match="cancelled"):
        space.crawl(docs, progress=lambda *_: stop.set())
    assert len(space.list()) == 1


@pytest.mark.parametrize("delay", [4, 15])
def test_calls_with_a_time_budget_each_get_further_and_the_last_has_everything(
    site, space, monkeypatch, delay
):
    FakeClock(monkeypatch)
    maps = [site.serve(f"/map{n}.xml", urlset(put(site, f"/listed{n}"))) for n in range(4)]
    site.serve("/sitemap.xml", urlset(*maps, kind=("sitemapindex", "sitemap")))
    site.serve("/robots.txt", f"User-agent: *\nCrawl-delay: {delay}", headers=TEXT)
    start = put(site, "/", "/dead1", "/dead2", "/dead3", put(site, "/linked"))
    results = []
    while len(results) < 15 and (not results or results[-1].warnings):
        with clock.time_budget(40):
            results.append(space.crawl(start))
    assert "Call again with the same arguments" in results[0].warnings[0] and results[0]._way_on
    assert (results[-1].warnings, results[-1].remaining, len(space.list())) == ([], 0, 6)
    assert [page.error.status for page in results[-1].pages if page.failed] == [404] * 3
    assert {site.count(hit.path) for hit in site.hits if hit.path != "/robots.txt"} == {1}
    space.crawl(start)
    assert site.count("/sitemap.xml") == site.count("/dead1") == 2


def test_pages_under_way_when_the_budget_ends_count_as_remaining(site, docs, space, monkeypatch):
    fake, good = FakeClock(monkeypatch), site.routes["/docs/deep/c"]
    site.serve("/docs/deep/c", lambda _: fake.advance(100) or (site.closing.wait() and None))
    with clock.time_budget(100):
        result = space.crawl(docs, timeout=500)
    assert (paths(result, site), result.remaining, result.failed) == (ALL[:3], 1, False)
    site.routes["/docs/deep/c"] = good
    assert paths(space.crawl(docs), site) == ALL


def test_a_crawl_delay_that_no_call_could_outlast_is_refused_at_once(site, docs, space):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 60", headers=TEXT)
    with clock.time_budget(40), pytest.raises(WebspaceError, match="from a shell"):
        space.crawl(docs)
