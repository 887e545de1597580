"""A crawl obeys robots.txt, and slows down or stops for a site in trouble."""

import itertools

import pytest
from crawl_sites import ALL, TEXT, html, paths, put
from fake_clock import FakeClock
from loopback import HTML

from webspace import WebspaceError, clock


def test_robots_txt_covers_links_redirects_copies_and_listings(site, make_site, llms_on, space):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: WebSpace\nDisallow: /*secret\nAllow: /open-secret\n"
    site.serve("/robots.txt", f"\ufeff{rules}Disallow: /*.md$\nDisallow: /sitemap.xml", headers=TEXT)
    site.serve("/llms.txt", "# S\n- [A](/a.md)", headers=TEXT)
    site.serve("/moved", "", 301, {"Location": put(site, "/secret2")})
    site.serve("/forward", '<meta http-equiv="refresh" content="0; url=/secret2">')
    other = make_site()
    site.serve("/away", "", 302, {"Location": put(other, "/")})
    for path in ("/a", "/open-secret", "/secret"):
        put(site, path)
    result = space.crawl(put(site, "/", "secret", "open-secret", "moved", "forward", "away"))
    assert paths(result, site) == ["/", "/a", "/open-secret"] and not result.failed
    assert result.skipped == {"robots": 1, "redirected": 3} and not other.hits
    assert not {"/secret", "/secret2", "/a.md", "/sitemap.xml"} & {hit.path for hit in site.hits}


@pytest.mark.parametrize(
    ("status", "rules"),
    [(200, "User-agent: *\nDisallow: /"), (500, ""), (200, "User-agent: *\nCrawl-delay: 86400")],
)
def test_a_site_that_may_not_be_crawled(site, docs, space, status, rules):
    site.serve("/robots.txt", rules, status, TEXT)
    with pytest.raises(WebspaceError, match="robots_blocked"):
        space.crawl(docs)
    assert len(site.hits) == 1


def timed(site, paths):
    """When each of these routes is asked for."""
    arrivals = []
    for path in paths:
        site.serve(path, lambda _, reply=site.routes[path]: (arrivals.append(clock.monotonic()), reply)[1])
    return arrivals


def test_the_crawl_delay_separates_requests(site, docs, space, monkeypatch):
    FakeClock(monkeypatch)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 20", headers=TEXT)
    arrivals = timed(site, ["/robots.txt", *ALL])
    assert paths(space.crawl(docs), site) == ALL
    assert min(later - earlier for earlier, later in itertools.pairwise(arrivals)) >= 20


def test_a_429_slows_the_crawl_and_loses_no_page(site, space, monkeypatch):
    FakeClock(monkeypatch)
    names = [f"/{n}" for n in range(6)]
    for name in names:
        put(site, name)
    arrivals = timed(site, names)
    answers = iter([lambda _: (429, {"Retry-After": "1"}, "")])
    site.serve("/0", lambda handler, page=site.routes["/0"]: next(answers, page)(handler))
    started = clock.monotonic()
    result = space.crawl(put(site, "/", *names), jobs=1)
    assert paths(result, site) == ["/", *names] and not result.failed
    # One request may already have been under way.
    assert arrivals[1] - started >= 1 and site.count("/0") == 2
    assert min(later - earlier for earlier, later in itertools.pairwise(arrivals[1:])) >= 0.5


def test_a_burst_of_429s_is_waited_out(site, space, monkeypatch):
    FakeClock(monkeypatch)
    opens = []

    def limited(handler):
        opens.append(opens[0] if opens else clock.monotonic() + 1)
        return (200, HTML, html(handler.path)) if clock.monotonic() > opens[0] else (429, {}, "")

    result = space.crawl(put(site, "/", *(site.serve(f"/{n}", limited) for n in range(12))))
    assert len(paths(result, site)) == 13 and not result.failed


def test_a_long_retry_after_stops_the_crawl_and_the_next_run_goes_on(site, docs, space):
    good = site.routes["/docs/a"]
    site.serve("/docs/a", "", 429, {"Retry-After": "3600"})
    assert "The crawl stopped" in str(space.crawl(docs))
    site.routes["/docs/a"] = good
    assert paths(space.crawl(docs), site) == ALL


def test_a_page_that_hangs_is_tried_twice_and_the_rest_are_kept(site, docs, space):
    site.serve("/docs/deep/d", lambda _: site.closing.wait() and None)
    last = space.crawl(docs, timeout=1.5).pages[-1]
    assert (last.error.code, site.count("/docs/deep/d"), len(space.list())) == ("timeout", 2, 4)


def test_a_site_that_goes_down_stops_the_crawl(site, space):
    names = [site.serve(f"/{n}", "", 502) for n in range(300)]
    result = space.crawl(put(site, "/", *names))
    assert result.failed and "The crawl stopped" in str(result) and result.remaining > 150
