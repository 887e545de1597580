import json
from html import escape
from urllib.parse import parse_qs, urlsplit

import pytest
from crawl_sites import put

import webspace

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def open_space(tmp_path):
    """Open one space, again and again, with the settings as they stand at the time."""
    opened = []

    def open_it(settings=None, topic="", **options):
        opened.append(webspace.Space.create(tmp_path / "own", topic=topic, settings=settings, **options))
        return opened[-1]

    yield open_it
    for space in opened:
        space.close()


@pytest.fixture
def llms_on(monkeypatch):
    monkeypatch.delenv("WEBSPACE_FETCH_LLMS_TXT")


class Engines:
    """DuckDuckGo and Google News on loopback."""

    def __init__(self, site):
        self.site = site
        self.web(("Tide tables", "https://tides.example/tables"), ("Pasta recipes", "https://food.example/"))
        self.news(("Spring tide due", "https://paper.example/tide"))

    @staticmethod
    def page(*results):
        rows = "".join(
            f"""<div class="result results_links web-result"><h2><a class="result__a" href="{escape(url)}">
            {escape(title)}</a></h2><div class="result__extras__url"><span class="result__icon"></span>
            <span>&nbsp; 2026-03-02T10:00:00.0000000</span></div>
            <a class="result__snippet">All about <b>{escape(title)}</b>.</a></div>"""
            for title, url in results
        )
        nothing = '<div class="result result--no-result"><span class="no-results">No results.</span></div>'
        return f'<!doctype html><title>Results</title><div id="links">{rows or nothing}</div>'

    @staticmethod
    def feed(*results):
        items = "".join(
            f"""<item><title>{escape(title)} - The Paper</title><link>{escape(url)}</link>
            <pubDate>Tue, 22 Dec 2026 08:30:00 GMT</pubDate><description>&lt;a&gt;x&lt;/a&gt;</description>
            <source url="https://paper.example">The Paper</source></item>"""
            for title, url in results
        )
        return f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>{items}</channel></rss>'

    def web(self, *results):
        self.site.serve("/html/", self.page(*results))

    def news(self, *results):
        self.site.serve("/rss/search", self.feed(*results), headers={"Content-Type": "application/xml"})

    def asked(self, path):
        """The fields of each request to a path."""
        return [
            {
                name: values[0]
                for name, values in parse_qs(hit.body.decode() or urlsplit(hit.path).query).items()
            }
            for hit in self.site.hits
            if urlsplit(hit.path).path == path
        ]


@pytest.fixture
def engines(make_site, monkeypatch):
    site = make_site()
    monkeypatch.setenv("WEBSPACE_SEARCH_DUCKDUCKGO_URL", f"{site.base}/html/")
    monkeypatch.setenv("WEBSPACE_SEARCH_NEWS_URL", f"{site.base}/rss/search")
    monkeypatch.setenv("WEBSPACE_SEARCH_INTERVAL_SECONDS", "0")
    return Engines(site)


@pytest.fixture
def as_json():
    return lambda value, status=200: (status, JSON, json.dumps(value))


@pytest.fixture
def ledger():
    return lambda space: [
        json.loads(line) for line in (space.path / "source/index.jsonl").read_text().splitlines()
    ]


@pytest.fixture
def docs(site):
    put(site, "/docs/a", "deep/c", "b#part", "./")
    put(site, "/docs/b", "/docs/a?utm_source=x", "index.html")
    put(site, "/docs/deep/c", "d")
    put(site, "/docs/deep/d")
    return put(site, "/docs/", "a", "b", "/blog/", "/docs-old/", "logo.png", "mailto:a@x.example")


@pytest.fixture
def no_browser(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("WEBSPACE_BROWSER_PATH", str(tmp_path / "absent"))
