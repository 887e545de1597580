"""Which links a crawl follows, and its options."""

import json
import multiprocessing
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
from crawl_sites import ALL, TEXT, html, paths, put, words
from loopback import HTML

from webspace import WebspaceError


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


def test_force_revisits_and_finds_new_pages(site, docs, space):
    space.crawl(docs)
    put(site, "/docs/b", put(site, "/docs/new"))
    assert len(space.crawl(docs).pages) == 5
    assert [page.status for page in space.crawl(docs, force=True).pages].count("new") == 1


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
