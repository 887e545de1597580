import gzip
import itertools
import json
import multiprocessing
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
from fake_clock import FakeClock
from loopback import HTML, article

from webspace import WebspaceError, clock
from webspace.providers import sitemaps

TEXT = {"Content-Type": "text/plain"}


def words(seed):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfghklmnprst", k=6)) for _ in range(8))


def html(title, *links, text=None):
    """The links are in the menu, which is not part of the stored text."""
    menu = "".join(f'<a href="{link}">Go</a>' for link in links)
    page = article(title, text or words(title))
    return page[: page.index("<nav>") + 5] + menu + page[page.index("</nav>") :]


def put(site, path, *links):
    return site.serve(path, html(f"Page {path}", *links))


def paths(result, site):
    return sorted(page.url.removeprefix(site.base) for page in result.pages if not page.failed)


def urlset(*addresses, kind=("urlset", "url")):
    entries = "".join(f"<{kind[1]}><loc>\n {url} </loc></{kind[1]}>" for url in addresses)
    return f'<?xml version="1.0"?><{kind[0]} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind[0]}>'


@pytest.fixture
def docs(site):
    put(site, "/docs/a", "deep/c", "b#part", "./")
    put(site, "/docs/b", "/docs/a?utm_source=x", "index.html")
    put(site, "/docs/deep/c", "d")
    put(site, "/docs/deep/d")
    return put(site, "/docs/", "a", "b", "/blog/", "/docs-old/", "logo.png", "mailto:a@x.example")


ALL = ["/docs/", "/docs/a", "/docs/b", "/docs/deep/c", "/docs/deep/d"]


def test_links_within_the_host_and_path_each_once_in_one_commit(site, make_site, docs, space):
    other = make_site()
    put(site, "/docs/deep/d", put(other, "/docs/x"))
    steps = []
    result = space.crawl(docs, progress=lambda *step: steps.append(step))
    assert paths(result, site) == ALL == sorted(s.url.removeprefix(site.base) for s in space.list())
    assert sorted(hit.path for hit in site.hits if "." not in hit.path) == ALL and not other.hits
    assert result.skipped == {"outside": 2, "not_a_page": 1}
    assert (steps[0][:2], steps[-1][:2]) == ((1, 3), (5, 5))
    subjects = subprocess.check_output(["git", "log", "--format=%s"], cwd=space.path, text=True).splitlines()
    assert subjects[:-1] == ["Add 5 sources from 127.0.0.1"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"depth": 0}, ALL[:1]),
        ({"depth": 1}, ALL[:3]),
        ({"depth": 2}, ALL[:4]),
        ({"max_pages": 2}, ALL[:2]),
        ({"exclude": "deep"}, ALL[:3]),
        ({"exclude": ["*/d", "/docs/b"]}, [*ALL[:2], ALL[3]]),
        ({"include": ["/docs/a", "deep/*"]}, [ALL[1], *ALL[3:]]),
        ({"include": ["/docs/*"], "exclude": ["deep/*"]}, ALL[:3]),
    ],
)
def test_limits_and_patterns(site, docs, space, options, expected):
    result = space.crawl(docs, **options)
    assert paths(result, site) == expected and len(space.list()) == len(expected)
    assert {hit.path for hit in site.hits if "." not in hit.path} == {"/docs/", *expected}
    assert ("--max-pages" in str(result)) == ("max_pages" in options)


def test_a_dry_run_lists_the_same_and_stores_nothing(site, docs, space, cli):
    for folder in (space.path, None):
        run = cli("crawl", docs, "--dry-run", "--json", cwd=folder)
        assert sorted(record["url"] for record in run.records) == [site.base + path for path in ALL]
    assert space.list() == [] and not list(space.path.glob("logs/raw/*"))
    assert cli("crawl", docs, "--json").json["error"]["code"] == "no_space"


def test_the_command_shows_progress_and_failures(site, docs, space, cli):
    del site.routes["/docs/deep/d"]
    run = cli("crawl", docs, cwd=space.path)
    assert (run.code, "Crawling: 1 of 3" in run.err) == (1, True)
    assert "4 new, 1 failed" in run.out and "HTTP 404" in run.out


def test_sitemaps_with_indexes_and_gzip(site, make_site, space):
    other = make_site()
    site.serve("/robots.txt", f"Sitemap: {site.base}/maps/index.xml", headers=TEXT)
    children = [
        f"{site.base}/maps/{name}" for name in ("index.xml", "a.xml.gz", "b.txt", "bad.xml.gz", "gone.xml")
    ]
    site.serve("/maps/index.xml", urlset(*children, kind=("sitemapindex", "sitemap")))
    listed = [put(site, "/docs/one"), put(site, "/shop/x"), put(other, "/docs/y")]
    site.serve("/maps/a.xml.gz", gzip.compress(urlset(*listed).encode()), headers={})
    site.serve("/maps/b.txt", f"\ufeff{put(site, '/docs/two')}\r\n\r\n", headers=TEXT)
    site.serve("/maps/bad.xml.gz", b"\x1f\x8bnot gzip")
    site.serve("/docs/sitemap.xml", urlset(put(site, "/docs/three")))
    result = space.crawl(put(site, "/docs/"))
    assert paths(result, site) == ["/docs/", "/docs/one", "/docs/three", "/docs/two"] and not other.hits
    assert [warning.split()[0] for warning in result.warnings] == children[3:]


FEEDS = {
    "sitemap": urlset("{}"),
    "rss": '<rss version="2.0"><channel><link>/</link><item><link>{}</link></item></channel></rss>',
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
        <entry><link rel="edit" href="/docs/edit"/><link href="{}"/></entry></feed>""",
}


@pytest.mark.parametrize("form", FEEDS)
def test_robots_txt_may_name_a_sitemap_on_another_host_or_a_feed(site, make_site, space, form):
    cdn = make_site()
    part = cdn.serve("/part", FEEDS[form].format(put(site, "/docs/unlinked")))
    foreign = cdn.serve("/foreign", FEEDS[form].format(put(cdn, "/docs/x")))
    index = cdn.serve("/index", urlset(part, foreign, kind=("sitemapindex", "sitemap")))
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /part\nSitemap: {index}", headers=TEXT)
    result = space.crawl(put(site, "/docs/"))
    assert (paths(result, site), result.warnings) == (["/docs/", "/docs/unlinked"], [])
    assert cdn.count("/docs/x") == 0


def test_a_named_sitemap_that_gives_nothing_is_reported(site, make_site, open_space):
    refused = make_site()
    named = [site.serve("/map", "<html>Welcome</html>"), refused.serve("/map", urlset())]
    site.serve("/robots.txt", "".join(f"Sitemap: {url}\n" for url in named), headers=TEXT)
    empty, blocked = open_space({"network.allowed_hosts": [site.host]}).crawl(put(site, "/")).warnings
    assert "lists no pages" in empty and "not in allowed_hosts" in blocked and not refused.hits


def test_a_copy_named_md_txt_is_the_same_page(site, llms_on, space):
    copy = site.serve("/docs/a.md.txt", f"# Copy of A\n\n{words('a')}\n", headers=TEXT)
    site.serve("/llms.txt", f"# Docs\n\n- [A]({copy})\n", headers=TEXT)
    put(site, "/docs/a")
    result = space.crawl(put(site, "/docs/", "a"))
    assert [(page.url.removeprefix(site.base), page.title) for page in result.pages[1:]] == [
        ("/docs/a", "Copy of A")
    ]
    assert (site.count("/docs/a"), site.count("/docs/a.md.txt")) == (0, 1)


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_a_sitemap_serves_without_a_start_page(site, space, start):
    site.serve("/sitemap.xml", urlset(put(site, "/one")))
    assert paths(space.crawl(site.base + start), site) == ["/one"]


def test_a_damaged_sitemap_gives_only_its_own_addresses(tmp_path):
    (tmp_path / "secret").write_text("hush")
    whole = urlset("http://x.example/a?b=1&amp;c=2", "<![CDATA[http://x.example/b]]>", "&e;").encode()
    whole = whole.replace(b"?><", f'?><!DOCTYPE u [<!ENTITY e SYSTEM "{tmp_path}/secret">]><'.encode(), 1)
    whole = whole.replace(
        b"</url>", b'<i:image xmlns:i="i"><i:loc>http://x.example/i</i:loc></i:image></url>'
    )
    expected = ["http://x.example/a?b=1&c=2", "http://x.example/b"]
    assert sitemaps.parse(whole)["pages"] == expected
    for length in range(len(whole)):
        assert set(sitemaps.parse(whole[:length])["pages"]) <= set(expected)


@pytest.mark.parametrize("start", ["/docs/", "/docs/llms.txt"])
def test_llms_txt_gives_pages_by_their_copies(site, llms_on, space, start):
    site.serve(
        "/docs/llms.txt",
        "# D\n- [A](a.md)\n- [B](b.html.md)\n- [C](c)\n- [Top](./)\n- [X](/x.md)",
        headers=TEXT,
    )
    site.serve("/docs/a.md", f"# A\n\n{words(1)} [B](b.html.md) [D](d)", headers=TEXT)
    site.serve("/docs/b.html.md", f"# B\n\n{words(2)}", headers=TEXT)
    for path in ("/docs/c", "/docs/d"):
        put(site, path)
    put(site, "/docs/", "a/", "b.html")
    result = space.crawl(site.base + start)
    first = "/docs/a/" if start == "/docs/" else "/docs/a"
    assert (
        paths(result, site) == ["/docs/", first, "/docs/b.html", "/docs/c", "/docs/d"] and not result.failed
    )
    assert max(site.count(hit.path) for hit in site.hits) == 1


def test_a_site_that_answers_in_markdown_is_still_walked_by_its_menu(site, llms_on, space):
    page, copy = (200, HTML, html("Top", "a")), (200, {"Content-Type": "text/markdown"}, "# Top\n\nHello.")
    put(site, "/a")
    start = site.serve("/", lambda handler: copy if "markdown" in handler.headers["Accept"] else page)
    assert paths(space.crawl(start), site) == ["/", "/a"]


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


class Endless(dict):
    def __init__(self, page):
        self.page = page

    def get(self, path, default=None):
        if path == "/":
            return 200, HTML, html("Top", "/trap/0/", "/real")
        if path.startswith("/trap"):
            return 200, HTML, self.page(path)
        return (200, HTML, html("Real")) if path == "/real" else default


def calendar(path):
    n = int(path.split("/")[2])
    month = time.strftime("%B", (2000, n % 12 + 1, 1, 0, 0, 0, 0, 1, 0))
    return html(
        f"{month} {n // 12}", f"/trap/{n + 1}/", f"/trap/{n - 1}/", f"/trap/{n + 12}/", text="No events."
    )


@pytest.mark.parametrize(
    "page",
    [
        calendar,
        lambda path: html(path, "more/"),
        lambda path: html("Same", *(f"/trap/0/?sid={words(path + n)[:6]}" for n in "abc")),
        lambda path: html(path, f"{path}{'&' if '?' in path else '?'}sort=up"),
    ],
)
def test_link_traps_end(site, space, page):
    site.routes = Endless(page)
    result = space.crawl(site.base)
    assert "/real" in paths(result, site) and result.skipped["trap"]
    assert len(site.hits) < 70 and not result.remaining


def test_many_pages_alike_and_long_chains_are_not_traps(site, space):
    alike = [site.serve(f"/v{n}", html(f"Release {n}", text="Bugs were fixed.")) for n in range(70)]
    for n in range(70):
        put(site, f"/part/{n}", *([f"{n + 1}"] if n < 69 else []))
    assert len(space.crawl(put(site, "/", *alike, "/part/0"), dry_run=True).pages) == 141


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


def test_force_revisits_and_finds_new_pages(site, docs, space):
    space.crawl(docs)
    put(site, "/docs/b", put(site, "/docs/new"))
    assert len(space.crawl(docs).pages) == 5
    assert [page.status for page in space.crawl(docs, force=True).pages].count("new") == 1


def test_a_crawl_can_be_cancelled(site, docs, space):
    stop = threading.Event()
    with clock.cancellable(stop), pytest.raises(WebspaceError, match="cancelled"):
        space.crawl(docs, progress=lambda *_: stop.set())
    assert len(space.list()) == 1


def test_the_start_url_may_redirect_to_where_the_site_is(site, make_site, docs, space):
    old = make_site().serve("/manual", "", 301, {"Location": docs})
    for _ in range(2):
        result = space.crawl(old)
        assert (result.url, len(result.pages), len(space.list())) == (docs, 5, 5)
    assert site.count("/docs/") == 1


def test_a_page_as_the_start_means_its_folder(site, docs, space):
    put(site, "/docs/deep/index.html", "c", "../a")
    assert len(space.crawl(f"{docs}deep/index.html").pages) == 3
    assert "start from a shorter path" in str(space.crawl(f"{docs}b"))


def test_a_password_is_used_and_never_written(site, docs, space):
    result = space.crawl(docs.replace("://", "://ann:hush@"))
    assert all("authorization" in hit.headers for hit in site.hits if hit.path in ALL)
    assert "hush" not in json.dumps(result.to_dict())
    assert not [file for file in space.path.rglob("*") if file.is_file() and b"hush" in file.read_bytes()]


def test_workers_in_other_processes_give_the_same(site, docs, space):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /docs/x", headers=TEXT)
    site.serve("/docs/deep/d", "", 302, {"Location": put(site, "/docs/x")})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert paths(space.crawl(docs, executor=executor), site) == ALL[:4]
    assert site.count("/docs/x") == 0


@pytest.mark.parametrize(
    ("url", "options", "code"),
    [
        ("/nothing/", {}, "http_error"),
        ("/llms.txt", {}, "empty_page"),
        ("/", {"timeout": 0}, "invalid_argument"),
        ("/", {"depth": -1}, "invalid_argument"),
        ("/", {"max_pages": 0}, "invalid_argument"),
    ],
)
def test_a_bad_start(site, space, url, options, code):
    with pytest.raises(WebspaceError, match=code):
        space.crawl(site.base + url, **options)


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
